"""`enelink info`."""

import json
import sys

import enelink
from enelink.cli.options import JsonOption, KbOption
from enelink.cli.report import report_lines
from enelink.cli.table import table


def info(kb: KbOption = None, as_json: JsonOption = False) -> None:
    """Show what a knowledge base holds, what it was built from, and how well the build did."""
    facts = enelink.load(kb).info
    if as_json:
        print(json.dumps(facts, ensure_ascii=False, indent=1))
        return
    rows = [(name.replace("_", " "), facts[name]) for name in ("path", "format_version", "wiki", "language")]
    rows.append(("size", f"{facts['file']['size'] / 1e6:,.1f} MB"))
    rows += [(name.replace("_", " "), f"{count:,}") for name, count in facts["counts"].items()]
    rows += [("built from", source["name"]) for source in facts["sources"]]
    settings = facts.get("settings", {}).items()
    rows += [
        (name.replace("_", " "), ", ".join(v) if isinstance(v, list) else v) for name, v in settings if v
    ]
    sys.stdout.write(table(rows))
    if "report" in facts:
        print("", *report_lines(facts["report"]), sep="\n")
