"""Shortest paths from a page up to the root category."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

# Each category that reaches a root, with its distance from it and its parent on the way (None for a root).
Paths = dict[str, tuple[int, str | None]]


def paths_to_root(parents: Mapping[str, Sequence[str]], root: str | None) -> Paths:
    """Search the graph breadth first. With no `root`, every category page without a parent is one."""
    children = defaultdict(list)
    for name, above in parents.items():
        for parent in above:
            children[parent].append(name)
    queue = [root] if root else [name for name, above in parents.items() if not above]
    paths: Paths = dict.fromkeys(queue, (0, None))
    for name in queue:
        for child in children[name]:
            if child not in paths:
                paths[child] = (paths[name][0] + 1, name)
                queue.append(child)
    return paths


def shortest_path(categories: Iterable[str], paths: Paths) -> list[str]:
    """The categories between a page and the root, which is left out. Empty if none leads there."""
    name = min((name for name in categories if name in paths), key=lambda name: paths[name][0], default=None)
    path = []
    while name is not None and (parent := paths[name][1]) is not None:
        path.append(name)
        name = parent
    return path
