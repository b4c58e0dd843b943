"""Every snippet and example runs, and every link between pages leads somewhere."""

import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLES = [p for p in sorted((ROOT / "examples").rglob("*.py")) if "__main__" in p.read_text()]


def snippets(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def name(path):
    return str(path.relative_to(ROOT))


def run(script, folder):
    done = subprocess.run([sys.executable, script], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("page", [page for page in PAGES if snippets(page)], ids=name)
def test_snippets_run(page, tmp_path):
    script = tmp_path / "page.py"
    script.write_text("\n".join(snippets(page)))
    run(script, tmp_path)


@pytest.mark.parametrize("example", EXAMPLES, ids=name)
def test_example_runs_and_shows_something(example, tmp_path):
    assert run(example, tmp_path).strip()


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_every_name_can_be_imported_as_shown(page):
    text = page.read_text()
    for dotted in set(re.findall(r"(?<![\w./-])querist(?:\.[A-Za-z_]\w*)+", text)):
        pkgutil.resolve_name(dotted)
    for module, names in re.findall(r"from (querist[\w.]*) import ([\w, ]+)", text):
        for each in names.split(","):
            pkgutil.resolve_name(f"{module}:{each.strip()}")


def test_the_reference_is_current(tmp_path):
    page = (ROOT / "docs" / "reference.md").read_text()
    assert page == run(ROOT / ".ci" / "reference.py", tmp_path), "run `make reference`"
