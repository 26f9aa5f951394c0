"""The linters, and the manual's code."""

import ast
import doctest
import graphlib
import re
import shlex
import shutil
import sys

import pytest
from conftest import BUILD, PROJECT, run

import rootsweep


def test_mypy():
    run(sys.executable, "-m", "mypy", "--cache-dir", BUILD / "tests/mypy-cache", cwd=PROJECT)


def test_ruff():
    if not shutil.which("ruff"):
        pytest.skip("ruff is missing. With micromamba or conda in PATH, packaging/test.sh gets it")
    run("ruff", "check", "--no-cache", "--config", ".ci/ruff.toml", "engine", "packaging", "tests", cwd=PROJECT)


def test_no_modules_import_each_other_in_a_circle():
    imports = graphlib.TopologicalSorter()
    for path in (PROJECT / "engine/python/rootsweep").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level > 0:
                imports.add(path.stem, *([node.module] if node.module else [alias.name for alias in node.names]))
    assert "_system" in list(imports.static_order())


def test_the_manual_shows_what_happens(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (PROJECT / "docs/python.md").read_text().replace("\n```", "\n\n```")
    examples = doctest.DocTestParser().get_doctest(page, {}, "python.md", "docs/python.md", 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for failed, attempted in runner.run(examples), doctest.testmod(rootsweep):
        assert attempted > 0 and failed == 0


@pytest.mark.parametrize(("page", "count"), [("docs/tutorial.md", 4), ("README.md", 1)])
def test_the_commands_shown_print_what_is_shown(page, count):
    jobs = re.findall(r"```console\n\$ rootsweep (.*)\n([^`]*)```", (PROJECT / page).read_text())
    assert len(jobs) == count
    for command, shown in jobs:
        printed = run(BUILD / "bin/rootsweep", *shlex.split(command), cwd=PROJECT / "resources/examples").stdout
        lines = [" ".join(line.split()) for line in printed.splitlines()]
        for line in shown.splitlines():
            pattern = ".*".join(re.escape(part) for part in " ".join(line.split()).split("..."))
            assert any(re.fullmatch(pattern, found) for found in lines), f"{line}\nis not in\n{printed}"


@pytest.mark.parametrize("performance", ["docs/performance.md", "tests/bench/performance.md.in"])
def test_every_link_leads_somewhere_and_every_page_and_picture_is_linked(performance):
    """The page of figures is checked as it is, and as the next measurement will write it."""
    pages = {path: path.read_text() for path in [*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")]}
    pages[PROJECT / "docs/performance.md"] = (PROJECT / performance).read_text()
    prose = {path: re.sub(r"```.*?```", "", text, flags=re.DOTALL) for path, text in pages.items()}
    linked = set()
    for path, text in prose.items():
        for link in re.findall(r"\]\(([^):]+)\)", re.sub(r"`.*?`", "", text)):
            name, _, anchor = link.partition("#")
            target = path.parent / name if name else path
            assert target.exists(), f"{path.name} links to {link}"
            linked.add(target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", prose[target].lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{path.name} links to {link}"
    assert not {*PROJECT.glob("docs/*.md"), *PROJECT.glob("docs/images/*")} - linked
