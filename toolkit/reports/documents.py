"""Outcomes as JSON. Symbols are encoded as in a model file."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from querist.automata.errors import QueristError, UsageError
from querist.automata.formats.codec import Json, encode_symbol
from querist.automata.formats.envelope import to_document
from querist.automata.symbols import Symbol
from querist.learners.result import Result
from querist.queries.evidence import Evidence

if TYPE_CHECKING:
    from querist.automata.analysis import Cause, Diff, Frequency, Trace, Verdict
    from querist.checking.outcome import Check

VERSION = 1


def as_json(outcome: Result[Any] | Diff | Check) -> dict[str, Json]:
    """What ``--json`` prints, as values that `json.dumps` accepts."""
    from querist.automata.analysis import Diff
    from querist.checking.outcome import Check

    if isinstance(outcome, Result):
        kind, fields = "result", _result(outcome)
    elif isinstance(outcome, Diff):
        kind, fields = "diff", _diff(outcome)
    elif isinstance(outcome, Check):
        kind, fields = "check", _check(outcome)
    else:
        raise UsageError(f"a {type(outcome).__name__} is not an outcome of learn, diff or check")
    return {"format": f"querist-{kind}", "version": VERSION, **fields}


def _result(result: Result[Any]) -> dict[str, Json]:
    try:
        model = to_document(result.model)
    except QueristError:  # Symbols that JSON cannot hold must not cost the rest of the result.
        model = None
    return {
        "converged": result.converged,
        "stop_reason": str(result.stop_reason),
        "message": result.message,
        "states": len(result.model),
        "parts": result.product and [len(part) for part in result.product.parts],
        "cost": asdict(result.cost),
        "whole_cost": asdict(result.whole_cost),
        "learner": result.learner,
        "evidence": _evidence(result.evidence),
        "rounds": [each._asdict() for each in result.rounds],
        "violated": result.violated,
        "properties": list(map(_verdict, result.verdicts)),
        "changes": result.changes and _diff(result.changes),
        "model": model,
    }


def _diff(diff: Diff) -> dict[str, Json]:
    return {
        "equivalent": diff.equivalent,
        "names": list(diff.names),
        "unshared_inputs": [list(map(_symbol, inputs)) for inputs in diff.unshared],
        "unfinished": list(diff.unfinished),
        "causes": list(map(_cause, diff.causes)),
    }


def _cause(cause: Cause) -> dict[str, Json]:
    return {
        "kind": cause.kind,
        "description": cause.description,
        "states": list(cause.states),
        "witness": _trace(cause.witness),
        "related": list(map(_cause, cause.related)),
    }


def _check(check: Check) -> dict[str, Json]:
    seen: dict[str, Json] = {"shortest": check.shortest, "frequency": _frequency(check.frequency)}
    seen["description"] = check.mismatch_title()
    evidence = _evidence(check.evidence) | {"claims": check.claims()}
    return {
        "passed": check.passed,
        "failed": check.failed,
        "stop_reason": check.stop_reason and str(check.stop_reason),
        "message": check.message,
        "mismatch": check.mismatch and _trace(check.mismatch) | seen,
        "cost": asdict(check.cost),
        "evidence": evidence if check.mismatch is None else None,
        "unfinished": check.model.unfinished,
        "properties": list(map(_verdict, check.verdicts)),
        "sessions": check.sessions,
        "deviations": [
            {"case": each.case, "step": each.step, "reason": each.reason, **_trace(each.trace)}
            for each in check.deviations
        ],
    }


def _probability(verdict: Verdict) -> Json:
    from querist.automata.analysis.risks import Risk

    if not (isinstance(verdict, Risk) and verdict.strategy.model.has_chances):
        return None
    within, greatest = verdict.strategy.within, verdict.strategy.probability
    return {"within": within, "least": verdict.least, "greatest": greatest, "ever": verdict.ever}


def _verdict(verdict: Verdict) -> dict[str, Json]:
    return {
        "kind": verdict.property.keyword,
        "pattern": verdict.property.pattern,
        "name": verdict.property.name,
        "description": verdict.property.description,
        "status": verdict.status(),
        "holds": verdict.status() == "holds",
        "conclusion": verdict.conclusion(),
        "probability": _probability(verdict),
        "unseen_outputs": list(verdict.unseen_outputs),
        "idle_premises": list(verdict.idle_premises),
        "violations": [
            {
                **_trace(each.trace),
                "confirmed": each.confirmed,
                "state": each.state,
                "frequency": _frequency(each.frequency),
                "turns": each.turns,
            }
            for each in verdict.violations
        ],
    }


def _frequency(frequency: Frequency | None) -> Json:
    return frequency and asdict(frequency)


def _evidence(evidence: Evidence) -> dict[str, Json]:
    facts = ("exact", "extra_states", "epsilon", "delta", "resets", "symbols")
    return {
        "claims": evidence.claims(),
        "methods": list(evidence.methods),
        **{name: getattr(evidence, name) for name in facts},
    }


def _trace(trace: Trace) -> dict[str, Json]:
    return {
        "inputs": list(map(_symbol, trace.word)),
        "outputs": {
            side: [_symbol(step.outputs[index]) for step in trace.steps]
            for index, side in enumerate(trace.sides)
        },
        **({"loop": trace.loop} if trace.loop else {}),
    }


def _symbol(symbol: Symbol) -> Json:
    try:
        return encode_symbol(symbol)
    except QueristError:
        return {"repr": repr(symbol)}
