"""Print the reference of public names, docs/reference.md, from their docstrings."""

import inspect

import querist

SUBJECTS = {
    "Running": ("querist.learning", "querist.inference", "querist.learners", "querist.traces"),
    "Using a model": ("querist.checking", "querist.reports", "querist.automata.analysis"),
    "Systems": ("querist.queries.systems", "querist.queries.structural"),
    "Testers and oracles": ("querist.queries.equivalence", "querist.queries.oracles"),
    "Finding outcomes": ("querist.covering", "querist.queries.induced"),
    "Errors": ("querist.automata.errors", "querist.queries.errors"),
    "Models and files": ("querist.automata",),
}


def subject_of(value):
    module = getattr(value, "__module__", "querist.automata")
    found = (subject for subject, places in SUBJECTS.items() if module.startswith(places))
    return next(found, "Running")


def summary(value):
    """The first paragraph of the docstring, on one line of a table."""
    if value is querist.END:  # It is None, which can have no docstring.
        return "Stands for the end of the word in a distribution over next symbols."
    text = (inspect.getdoc(value) or "").split("\n\n")[0]
    return " ".join(text.split()).replace("``", "`").replace("|", "\\|")


def reference():
    rows = {subject: [] for subject in SUBJECTS}
    for name in sorted(querist.__all__, key=lambda name: (name.lower(), name)):
        if not inspect.ismodule(value := getattr(querist, name)):
            rows[subject_of(value)].append(f"| `{name}` | {summary(value)} |")
    lines = [
        "# Reference",
        "",
        "The names in `querist`. `help()` gives the arguments of each.",
        "`make reference` writes this page from the docstrings.",
    ]
    for subject, table in rows.items():
        lines += ["", f"## {subject}", "", "| Name | What it is |", "|---|---|", *table]
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference())
