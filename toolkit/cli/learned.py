"""Where `querist learn` puts its model and report, during the run and at its end."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from querist import reports
from querist.automata.errors import QueristError
from querist.automata.formats import holds_finished_model, save, unfinished_path
from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.cli.outputs import Files, holds_model
from querist.learners.result import Result

_REFRESH = 5.0  # Seconds between looks at the model so far.
_DRAWN_MEANWHILE = 100  # States. Laying out more would hold up the run.


class Destinations:
    """What did not converge never replaces what did: it goes to ``NAME.partial.EXT``."""

    def __init__(self, paths: list[Path], report: Path | None, title: str) -> None:
        self._paths, self._report, self._title = paths, report, title
        self._all = [*paths, *filter(None, [report])]
        self._latest: Model | None = None

    def propose(self, hypothesis: Model) -> None:
        self._latest = hypothesis

    @contextmanager
    def kept_current(self) -> Iterator[None]:
        """Keep the proposed hypothesis in the unfinished files, from a thread of its own."""
        over = threading.Event()

        def refresh() -> None:
            written = None
            while not over.wait(_REFRESH):
                if written is not (written := self._latest) and written is not None:
                    with suppress(QueristError):
                        self._write_meanwhile(written)

        thread = threading.Thread(target=refresh, name="querist files", daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()

    def write(self, result: Result[Any]) -> Files:
        models = [path for path in self._paths if holds_model(path)]
        # A picture or a report cannot say what it shows, so it goes with the models.
        kept = any(map(holds_finished_model, models))
        doubtful = not models or result.error is not None or result.stop_reason == "interrupted"

        def place(path: Path) -> Path:
            occupied = kept or (doubtful and path.exists())
            return unfinished_path(path) if occupied and not result.converged else path

        files = Files()
        files.save(result.model, [*map(place, self._paths)], result.product)
        page = partial(reports.report, result, title=self._title)
        files.write(self._report and place(self._report), page)
        for path in set(self._all).intersection(files.written):
            with suppress(OSError):
                unfinished_path(path).unlink()
        return files

    def _write_meanwhile(self, model: Model) -> None:
        model = model.minimize() if isinstance(model, Machine) else model
        model, small = model.as_unfinished("the run is still going"), len(model) <= _DRAWN_MEANWHILE
        for path in self._paths:
            if small or holds_model(path):
                save(model, unfinished_path(path))
        if small and self._report is not None:
            reports.report(model, unfinished_path(self._report), title=self._title)
