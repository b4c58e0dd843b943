"""The outcome of `check` as JUnit XML, which CI servers show as a list of tests."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from querist.automata.analysis import Trace
from querist.automata.formats.files import (
    PathLike,
    checked_suffix,
    write_atomically,
)
from querist.automata.wording import counted
from querist.checking.outcome import Check, Verdict
from querist.queries.budget import StopReason

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_Problem = Literal["failure", "error", "skipped"]


class _Case(NamedTuple):
    name: str
    problem: _Problem | None
    message: str
    details: list[str]
    seconds: float = 0.0


def write_junit(outcome: Check, path: PathLike, name: str = "querist") -> None:
    """Write one test case for the system, one for the log, and one for each property."""
    check_junit_path(path)
    cases = list(_cases(outcome))
    problems = [case.problem for case in cases]
    totals = {
        "name": name,
        "tests": str(len(cases)),
        "failures": str(problems.count("failure")),
        "errors": str(problems.count("error")),
        "time": f"{outcome.cost.seconds:.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(
        root, "testsuite", totals, skipped=str(problems.count("skipped"))
    )
    for case in cases:
        test = ElementTree.SubElement(
            suite, "testcase", name=case.name, classname=name, time=f"{case.seconds:.3f}"
        )
        if case.problem is None:
            report = ElementTree.SubElement(test, "system-out")
        else:
            report = ElementTree.SubElement(test, case.problem, message=case.message)
        report.text = "\n".join(filter(None, [case.message, *case.details]))
    ElementTree.indent(root)
    text = _NOT_XML.sub(lambda odd: ascii(odd[0])[1:-1], ElementTree.tostring(root, "unicode"))
    write_atomically(path, f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n')


def check_junit_path(path: PathLike) -> None:
    checked_suffix(path, [".xml"], "a JUnit file")


def _cases(outcome: Check) -> Iterator[_Case]:
    unfinished = outcome.model.unfinished
    failure: _Problem = "failure" if unfinished is None else "skipped"
    if unfinished is not None:
        yield _Case("the model is finished", "error", f"learning stopped early: {unfinished}", [])
    problem: _Problem | None
    if outcome.stop_reason is not None:
        details = outcome.claims()
        if outcome.mismatch is not None:
            details = _shown([(outcome.mismatch_title(), outcome.mismatch)])
        if outcome.mismatch is not None or outcome.stop_reason is StopReason.DIFFERENT:
            problem = failure
        else:
            problem = None if outcome.stop_reason is StopReason.CONVERGED else "error"
        name = "the system follows the model"
        yield _Case(name, problem, outcome.message, details, outcome.cost.seconds)
    if outcome.sessions:
        problem, details = (
            failure if outcome.deviations else None,
            list(map(str, outcome.deviations)),
        )
        message = f"{len(details):,} of {counted(outcome.sessions, 'session')} refused"
        yield _Case("the model allows the recorded sessions", problem, message, details)
    for verdict in outcome.verdicts:
        yield _property_case(verdict, outcome)


def _property_case(verdict: Verdict, outcome: Check) -> _Case:
    """Unless the system confirmed a violation, a verdict is worth only what the model is."""
    rule, message = verdict.property, verdict.conclusion()
    problem: _Problem | None = None if verdict.status() == "holds" else "failure"
    if not verdict.confirmed():
        if verdict.status() == "stale":
            problem = "skipped"
        elif outcome.model.unfinished is not None:
            problem, message = "skipped", f"{message}, which is unfinished"
        elif outcome.mismatch is not None and problem is None:
            problem, message = "skipped", f"{message}, from which the system differs"
    warnings = [f"Warning: {warning}" for warning in verdict.warnings()]
    details = [rule.description, rule.definition, *warnings, *_shown(verdict.traces())]
    return _Case(str(rule), problem, message, details)


def _shown(traces: Iterable[tuple[str, Trace]]) -> list[str]:
    return [f"\n{title}:\n{trace}" for title, trace in traces]
