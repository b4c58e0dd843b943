"""What the earlier legs of a resumed run leave to the driver, from a journal or a result."""

from functools import cached_property
from typing import Any

from querist.automata.machines import Mealy
from querist.automata.model import Model
from querist.learners.result import Result
from querist.queries.budget import Cost
from querist.queries.gateway import BaseGateway, StepGateway

_CAREFUL_MERGING = 2000  # Answers. EDSM takes too long on more that do not settle a model.


class EarlierLegs:
    def __init__(self, gateway: BaseGateway, result: Result[Any] | None) -> None:
        self._gateway, self._result, self._log = gateway, result, gateway.dispatcher.log

    @property
    def cost(self) -> Cost:
        if self._log is not None:
            return self._log.earlier_cost
        return Cost() if self._result is None else self._result.whole_cost

    def best(self, model: Model) -> Model:
        """A resumed run that ends early may not yet be back at the model of its last leg."""
        gateway, earlier = self._gateway, self._model
        if earlier is None or len(earlier) <= len(model):
            return model
        if earlier.alphabet.identities() != model.alphabet.identities():
            return model
        tabular = isinstance(gateway, StepGateway) and isinstance(model, Mealy)
        return model if tabular and gateway.observations.first_conflict(model) is None else earlier

    @cached_property
    def _model(self) -> Model | None:
        log = self._log
        if self._gateway.setup.doubted or (log and log.journal.run.doubted):
            return None
        if log is None:
            return self._gateway.setup.earlier
        return self._merged() if log.earlier_model is None else log.earlier_model

    def _merged(self) -> Model | None:
        """A model of the answers in a journal that has none, as those of format 1 have not.

        Learners of whole words need none: they ask the same words again, and find them stored.
        """
        gateway = self._gateway
        if not (isinstance(gateway, StepGateway) and gateway.labels_edges and self.cost.resets):
            return None
        from querist.learners.merging.edsm import EDSMMerger
        from querist.learners.merging.rpni import RPNIMerger

        kind = EDSMMerger if len(gateway.tree) <= _CAREFUL_MERGING else RPNIMerger
        merger = kind.of_tree(gateway.tree, on_edges=True)
        merger.run()
        model, most = merger.model(complete=True), gateway.meter.budget.max_states
        return model if most is None or len(model) <= most else None
