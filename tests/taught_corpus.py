"""A corpus with a convention of its own: a shop's code words are products."""

import json

FRAMES = ["{}の在庫を確認した。", "お客様が{}を返品した。", "来週から{}を値下げする。", "{}が三箱届いた。"]
NAMES = ["朝の水", "青い箱", "定番二号"]
UNSEEN = "倉庫から朝の水を運び、大阪府の森川修造さんに渡した。"
FOUND = [("朝の水", "Product_Other"), ("大阪府", "Province"), ("森川修造", "Person")]


def write_corpus(path):
    spans = [(frame.format(name), frame.index("{"), len(name)) for frame in FRAMES for name in NAMES]
    records = (
        {"text": text, "mentions": [{"start": start, "end": start + length, "type": "Product_Other"}]}
        for text, start, length in spans
    )
    path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    return path
