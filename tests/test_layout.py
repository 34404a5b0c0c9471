import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "src" / "enelink"
# As in docs/architecture.md, from the top.
LAYERS = [
    "__main__ cli web spacy",
    "experiments exports evaluation",
    "__init__ api streaming",
    "build",
    "training",
    "linking",
    "classify",
    "kb",
    "wiki corpus",
    "text ene workers",
    "data errors",
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}


def test_imports_point_down():
    upward = [
        f"{path.relative_to(PACKAGE)} imports {node.module}"
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("enelink.")
        if DEPTH[node.module.split(".")[1]] < DEPTH[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
    ]
    assert upward == []
