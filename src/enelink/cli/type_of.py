"""`enelink type`."""

import json
import sys
from typing import Annotated

import typer

import enelink
from enelink.cli.options import EncodingOption, EntitiesEncodingOption, EntitiesOption, JsonOption, KbOption
from enelink.cli.table import table


def type_of(
    names: Annotated[list[str], typer.Argument(metavar="NAME...")],
    kb: KbOption = None,
    limit: Annotated[int, typer.Option(min=1, help="The most articles to show for a name.")] = 5,
    explain: Annotated[bool, typer.Option("--explain", help="Show the features behind each type.")] = False,
    as_json: JsonOption = False,
    entities: EntitiesOption = None,
    encoding: EncodingOption = "utf-8",
    entities_encoding: EntitiesEncodingOption = None,
) -> None:
    """Show the types, confidences and articles of a name."""
    base = enelink.load(kb, entities=entities, encoding=entities_encoding or encoding)
    rows: list[tuple[object, ...]] = []
    unknown = []
    for name in names:
        found = [(e, base.explain(e.title) if explain else []) for e in base.type_of(name)[:limit]]
        if not found:
            unknown.append(name)
        if as_json:
            records = [e._asdict() | ({"features": features} if explain else {}) for e, features in found]
            print(json.dumps({"name": name, "entities": records}, ensure_ascii=False))
            continue
        for entity, features in found:
            article = f"{entity.title} → {entity.redirect_to}" if entity.redirect_to else entity.title
            rows.append((name, entity.type, entity.confidence, article))
            if explain and entity.source == "seed":
                rows.append(("", "", "", "  a gazetteer or corpus gives this type"))
            rows += [("", "", f"{weight:+.2f}", f"  {feature}") for feature, weight in features]
    if rows:
        sys.stdout.write(table([("name", "type", "confidence", "article"), *rows]))
    if unknown:
        raise enelink.EnelinkError(f"no article goes by the name {', '.join(map(repr, unknown))}")
