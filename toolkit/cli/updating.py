"""``querist check --update``: learn the system again, and replace its model."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

from querist import reports
from querist.automata.analysis import Diff, diff
from querist.automata.errors import UsageError
from querist.automata.formats import check_destination
from querist.automata.machines import DFA, Machine, Mealy, Moore
from querist.automata.model import Model
from querist.automata.parts import MealyProduct
from querist.automata.symbols import Alphabet, Symbol
from querist.checking import Check
from querist.checking.replay import inputs_for
from querist.cli import outputs, workspace
from querist.cli.status import Status
from querist.learners.result import Result
from querist.learning import learn
from querist.queries.budget import StopReason
from querist.queries.errors import NondeterminismError, StaleJournalError
from querist.queries.systems.source import Source


@dataclass(frozen=True)
class Update:
    result: Result[Any]
    changes: Diff | None
    """From the old model to the new; None if learning did not converge."""

    @property
    def status(self) -> Status:
        if self.changes is None:
            return (
                Status.DIFFERENT if self.result.violated else Status.after(self.result.stop_reason)
            )
        changed = self.changes.unfinished[0] is None and not self.changes.equivalent
        return Status.DIFFERENT if changed or self.result.violated else Status.OK

    def as_json(self) -> dict[str, object]:
        changes = self.changes and reports.as_json(self.changes)
        return {"result": reports.as_json(self.result), "changes": changes}

    def __str__(self) -> str:
        result, unchanged = (
            self.result,
            "The model was left as it was; run the command again to go on.",
        )
        if self.changes is not None:  # They follow in full, so the evidence need not list them.
            notes = takewhile(lambda note: "the earlier model" not in note, result.evidence.notes)
            result = replace(result, evidence=replace(result.evidence, notes=tuple(notes)))
        return f"Learning again:\n{result}\n\n{self.changes or unchanged}"


class Updater:
    def __init__(
        self, path: Path, model: Model, system: object, given: Iterable[Symbol] | None
    ) -> None:
        """`given` is what the options say about the inputs."""
        if not isinstance(model, MealyProduct) and type(model) not in (DFA, Moore, Mealy):
            raise UsageError("--update applies to DFAs, Moore and Mealy machines, and products")
        assert isinstance(model, Machine | MealyProduct)
        if given is not None and not all(symbol in Alphabet(given) for symbol in model.alphabet):
            raise UsageError("--update would drop the inputs that --input or --alphabet leave out")
        if not outputs.holds_model(path):
            raise UsageError(f"--update cannot write {path}; convert it with querist render")
        check_destination(path)
        self._path, self._model = path, model
        own = Source.of(system).setting("alphabet") if given is None else given
        self._inputs: Iterable[Symbol] = inputs_for(system, model, None) if own is None else own
        kept = [symbol for symbol in model.alphabet if symbol in Alphabet(self._inputs)]
        self.shared_inputs = "".join(kept) if isinstance(self._inputs, str) else kept
        """The inputs that both the model and the system have."""

    def is_due(self, outcome: Check) -> bool:
        """Learning would outvote a difference that shows only some of the time."""
        if outcome.stop_reason not in (StopReason.CONVERGED, StopReason.DIFFERENT):
            return False
        differs = outcome.mismatch is not None and outcome.frequency is None
        other_inputs = Alphabet(self._inputs).identities() != self._model.alphabet.identities()
        return differs or other_inputs or self._model.unfinished is not None

    def relearn(self, name: str, system: object, outcome: Check, **options: Any) -> Update:
        """`name` is the system's on the command line, and `options` are those of `learn`."""
        journal = None
        if not isinstance(system, Model):
            run = workspace.run_name(name, Source.of(system).fingerprint, "update")
            journal, _ = workspace.default_journal(run, self._path)
        attempt = partial(
            learn,
            system,
            self._inputs,
            previous=self._model,
            examples=[] if outcome.mismatch is None else [outcome.mismatch.word],
            outputs_on="transitions" if self._model.labels_edges else "states",
            journal=journal,
            **options,
        )
        try:
            try:
                result = attempt()
            except StaleJournalError:  # The system has changed again since an unfinished update.
                assert journal is not None
                journal.unlink()
                result = attempt()
        except NondeterminismError as error:
            result = error.result
        changes = diff(self._model, result.model, ("old", "new")) if result.converged else None
        return Update(result, changes)
