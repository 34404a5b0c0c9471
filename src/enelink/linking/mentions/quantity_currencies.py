"""The rows that currencies.tsv adds to the tables of units, prefixes and joins."""

from enelink import data

_DOUBTFUL = "?"


def _currency_rows() -> tuple[list[list[str]], list[list[str]], list[list[str]]]:
    units, prefixes, joins = [], [], []
    for code, *fields in data.rows("ja/quantities/currencies.tsv"):
        countries, names, alone, signs, hundredths = ([] if f == "-" else f.split() for f in fields)
        signs += [] if code == "=" else [code]
        code = code.removesuffix(_DOUBTFUL)
        sure = [sign for sign in signs if not sign.endswith(_DOUBTFUL)]
        doubtful = [sign.removesuffix(_DOUBTFUL) for sign in signs if sign not in sure]
        words = [country + gap + name for country in countries for gap in ("", "・", "_") for name in names]
        words += (names if alone == ["="] else alone) + sure
        units.append(["Money", "*", code, " ".join(words)])
        prefixes.append(["Money", "bare Money", code, " ".join(sure)])
        prefixes.append(["Money", "price", code, " ".join(doubtful)])
        joins.append([" ".join(words), " ".join(hundredths), "- と 、", "=", "100"])
    subunits = sorted({name for row in joins for name in row[1].split()})
    return [*units, ["?", "*", "-", " ".join(subunits)]], prefixes, joins


UNIT_ROWS, PREFIX_ROWS, JOIN_ROWS = _currency_rows()
