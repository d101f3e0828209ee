import ast
from pathlib import Path

import actionbow

# Infrastructure first, then the pipeline of docs/architecture.md.
ORDER = [
    *("_utils", "evaluation", "recordings", "features", "codebook", "encoding", "classifiers"),
    *("segmentation", "io", "datasets", "models", "studies", "plots", "widgets"),
    *("reporting", "workflows", "notebook_api", "__init__", "cli", "__main__"),
]


def iter_imported_packages(path):
    # An import for annotations alone does not run.
    statements = [
        node for node in ast.parse(path.read_bytes()).body if not ast.unparse(node).startswith("if TYPE_CHECKING")
    ]
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("actionbow"):
            yield from (f"{node.module}.{alias.name}".split(".")[1] for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (f"{alias.name}.__init__".split(".")[1] for alias in node.names if "actionbow" in alias.name)


def test_imports_follow_the_flow_one_way():
    package = Path(actionbow.__file__).parent
    backwards = [
        (str(path.relative_to(package)), part)
        for path in package.rglob("*.py")
        for part in iter_imported_packages(path)
        if ORDER.index(part) > ORDER.index(path.relative_to(package).parts[0].removesuffix(".py"))
    ]
    assert backwards == []
