"""``--steps``: a learner's run as a page to click through."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from querist import reports
from querist.automata.errors import UsageError
from querist.cli.outputs import Files
from querist.reports.page import check_report_path

Steps = Annotated[
    Path | None,
    Option("--steps", metavar="PAGE.html", help="Write the learner's moves as a page."),
]

ACTIVE = ("lstar", "maler-pnueli", "rivest-schapire", "kv", "ttt", "lsharp", "lsharp-ads")
PASSIVE = ("rpni", "edsm")


class Recorder:
    """Listens to `learner` if there is a `path`. Its `name` must be among those that can tell."""

    def __init__(self, path: Path | None, learner: Any, name: str, able: tuple[str, ...]) -> None:
        self._path, self._name, self._steps = path, name, list[Any]()
        if path is not None:
            check_report_path(path)
            if name not in able:
                choice = ", ".join(able)
                raise UsageError(f"--steps needs a learner that explains its moves: -l {choice}")
            learner.on_step = self._add

    def write(self, files: Files, subject: str) -> None:
        def write(path: Path) -> None:
            if not self._steps:
                raise UsageError("the run ended before the learner's first move")
            reports.report(self._steps, path, f"{self._name} on {subject}")

        files.write(self._path, write)

    def _add(self, step: object) -> bool:
        """One step more than a page shows tells it that the run went on."""
        from querist.reports.steps import MAX_STEPS

        self._steps.append(step)
        return len(self._steps) <= MAX_STEPS
