"""The API reference, the notebooks' imports, and the examples and links in the docs."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import generate_api
import nbformat
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def iter_public_callables():
    members = generate_api.list_steps()
    for module_name in ("actionbow", *generate_api.list_notebook_modules()):
        members |= generate_api.list_exports(module_name)
    for member in filter(callable, members.values()):
        yield member
        if inspect.isclass(member):
            yield from filter(callable, generate_api.list_members(member).values())


def find_undocumented_parameters(member):
    """A parameter needs an entry under Parameters. A one-line docstring may instead name it in backticks."""
    docstring = generate_api.parse_docstring(member)
    names = {name.strip(" *") for item in docstring.params for name in item.arg_name.split(",")}
    names |= set(re.findall(r"`(\w+)`", docstring.short_description or ""))
    missing = [parameter.name for parameter in generate_api.list_parameters(member) if parameter.name not in names]
    return missing if docstring.short_description else ["(no docstring)"]


def test_the_api_reference_is_current():
    assert generate_api.API_PATH.read_text(encoding="utf-8") == generate_api.generate_page(), "run `make docs`"


def test_every_public_parameter_is_documented():
    missing = {
        f"{member.__module__}.{member.__qualname__}": names
        for member in iter_public_callables()
        if (names := find_undocumented_parameters(member))
    }
    assert missing == {}


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_notebooks_use_only_the_documented_names(path):
    modules = ["actionbow", *generate_api.list_notebook_modules()]
    documented = {f"{module}.{name}" for module in modules for name in generate_api.list_exports(module)}
    documented |= {*modules, *generate_api.STEP_NAMES}
    cells = nbformat.read(path, as_version=4).cells
    nodes = list(ast.walk(ast.parse("\n".join(cell.source for cell in cells if cell.cell_type == "code"))))
    imports = {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imports |= {alias.asname or alias.name: prefix + alias.name for alias in node.names}
    used = {name for name in imports.values() if name.startswith("actionbow")}
    for node in nodes:
        match node:
            case ast.Attribute(ast.Name(name), attribute) if imports.get(name) in modules:
                used.add(f"{imports[name]}.{attribute}")
    assert used
    assert used - documented == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_resolve(tmp_path, page):
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    examples = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    commands = [["-c", "\n".join(examples)]] if examples else []
    commands += [["-m", *line.split()] for line in re.findall(r"^\$ (actionbow .*?)(?:\s+#.*)?$", text, re.MULTILINE)]
    for arguments in commands:
        result = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stderr
