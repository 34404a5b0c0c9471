"""The dump's template redirects, by which a page reaches a rule under a name that no rule has."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from enelink.build.workspace import Workspace, atomic
from enelink.classify.pages import Page
from enelink.classify.rules import has_template_rule
from enelink.wiki.templates import Role, template_role

_LONGEST_CHAIN = 4
_FILE = "template-redirects.json"
_TELLING = (Role.INFOBOX, Role.DISAMBIGUATION)


@dataclass(frozen=True)
class TemplateRedirects:
    """The template that each name leads to, where that has a rule, is an infobox or marks disambiguation."""

    targets: dict[str, str]

    @classmethod
    def collect(cls, workspace: Workspace) -> "TemplateRedirects":
        """Gather them from a scanned dump, and keep them for `load`."""
        steps: dict[str, str] = {}
        for part in workspace.parts("template_redirects"):
            steps.update(zip(*pq.read_table(part).to_pydict().values(), strict=True))
        targets = {}
        for name, target in steps.items():
            for _ in range(_LONGEST_CHAIN):
                target = target if has_template_rule(target) else steps.get(target, target)
            telling = has_template_rule(target) or template_role(target)[1] in _TELLING
            # A name with a rule of its own may be the more exact: many lead to one general infobox.
            if telling and not has_template_rule(name):
                targets[name] = target
        with atomic(workspace.folder / _FILE) as temporary:
            temporary.write_bytes(orjson.dumps(targets))
        return cls(targets)

    @classmethod
    def load(cls, folder: Path) -> "TemplateRedirects":
        """Those that `collect` left in a workspace's folder."""
        return cls(orjson.loads((folder / _FILE).read_bytes()))

    def follow(self, page: Page) -> Page:
        """A page with its templates under the names that they lead to."""
        if self.targets.keys().isdisjoint((*page.infobox, *page.templates)):
            return page
        infoboxes, others = (
            [self.targets.get(name, name) for name in it] for it in (page.infobox, page.templates)
        )
        infoboxes += [name for name in others if template_role(name)[1] == Role.INFOBOX]
        return page._replace(infobox=infoboxes, templates=[name for name in others if name not in infoboxes])

    def mark_disambiguation(self, templates: pa.ChunkedArray) -> NDArray[np.bool_]:
        """Whether each page's list of templates has one that leads to a disambiguation template."""
        names = [name for name, to in self.targets.items() if template_role(to)[1] == Role.DISAMBIGUATION]
        lists, marked = templates.combine_chunks(), np.zeros(len(templates), np.bool_)
        found = pc.is_in(lists.flatten(), pa.array(names, pa.string()))
        marked[pc.list_parent_indices(lists).filter(found).to_numpy()] = True
        return marked
