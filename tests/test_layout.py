import ast
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "src" / "enelink"
# As in docs/architecture.md, from the top.
LAYERS = [
    "__main__ cli web spacy",
    "experiments exports evaluation",
    "__init__ api",
    "matching",
    "streaming",
    "build",
    "training",
    "linking",
    "classify",
    "kb",
    "wiki corpus",
    "text ene workers resources",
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


def _imports(path, modules):
    """The package's modules that a file imports, inside functions and for type checking too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield name if (name := f"{node.module}.{alias.name}") in modules else node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_there_is_no_import_cycle():
    modules = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for path in PACKAGE.rglob("*.py")
    }
    graph = {name: set(_imports(path, modules)) & modules.keys() for name, path in modules.items()}
    order = list(TopologicalSorter(graph).static_order())  # A cycle raises, and names its modules.
    assert order.index("enelink.kb.store") < order.index("enelink.api")
