"""A model's systematic tests as a pytest file."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from pprint import pformat

from querist.automata.analysis.outcomes import FALSE_ALARMS
from querist.automata.analysis.traces import outputs_of
from querist.automata.choosing import ChoosingMachine
from querist.automata.errors import FormatError, ModelError
from querist.automata.formats import encode_symbol
from querist.automata.formats.envelope import to_document
from querist.automata.formats.files import (
    PathLike,
    checked_suffix,
    write_atomically,
)
from querist.automata.model import Model
from querist.automata.symbols import Symbol
from querist.checking.replay import inputs_for
from querist.checking.suite import specification, systematic_tests
from querist.naming import open_system, relative_name
from querist.queries.systems.source import Source

_HEADING = '"""Tests of a system against its model, written by querist (format 1).'

# Everything that is filled in is a Python literal, so no symbol or name can become code.
_TEMPLATE = f'''{_HEADING}

Each case gives inputs and the outputs expected of them. Together they take every transition of
the model and check the state that it leads to.
"""

from pathlib import Path

import pytest

from querist.checking.replay import Replay
from querist.naming import open_system

CASES = [
{{cases}}
]


@pytest.fixture(scope="module")
def system():
    opened = open_system({{system}}, folder=Path(__file__).parent)
    with Replay(opened, {{alphabet!r}}, {{outputs_on!r}}) as replay:
        yield replay


@pytest.mark.parametrize(
    ("inputs", "outputs"), CASES, ids=[" ".join(map(str, inputs))[:200] for inputs, _ in CASES]
)
def test_system_follows_model(system, inputs, outputs):
    system.verify(inputs, outputs)
'''

_SAMPLING_TEMPLATE = f'''{_HEADING}

The system chooses its outputs, so every transition is sampled and the counts are compared.
Sampling alone fails this test in at most {FALSE_ALARMS:.0%} of runs.
"""

from pathlib import Path

import querist
from querist.automata.formats.envelope import from_document
from querist.naming import open_system

MODEL = {{model}}


def test_system_follows_model():
    model, system = from_document(MODEL), open_system({{system}}, folder=Path(__file__).parent)
    outcome = querist.check(model, system, model.alphabet)
    assert outcome.passed, str(outcome)
'''


def export_pytest(
    model: Model,
    system: PathLike,
    path: PathLike,
    alphabet: Iterable[Symbol] | None = None,
    *,
    calls: Sequence[str] = (),
    reject_on: Sequence[str] = (),
) -> int:
    """Write tests of the system that `open_system` finds by this name, and give their number."""
    check_test_path(path)
    if getattr(model, "kind", None) == "text":
        raise ModelError("a model of text cannot be exported as tests; use querist generate")
    opened = open_system(system, calls=calls, reject_on=reject_on)
    folder = Path(path).parent
    arguments = [repr(relative_name(os.fspath(system), folder))]
    if calls:
        arguments.append(f"calls={list(calls)!r}")
    if reject_on:
        arguments.append(f"reject_on={[relative_name(name, folder) for name in reject_on]!r}")
    if isinstance(model, ChoosingMachine):
        document = to_document(model.with_alphabet(inputs_for(opened, model, alphabet)))
        literal = pformat(document, width=100, sort_dicts=False)
        write_atomically(
            path, _SAMPLING_TEMPLATE.format(model=literal, system=", ".join(arguments))
        )
        return 1

    machine, stepwise = specification(model), Source.of(opened).stepwise
    inputs = inputs_for(opened, machine, alphabet)
    machine = specification(machine.with_alphabet(inputs))
    words = [word for word in systematic_tests(machine, stepwise) if word]
    cases = []
    for codes in words if machine.labels_edges else [(), *words]:
        word = machine.alphabet.decode(codes)
        outputs = outputs_of(machine, word) if stepwise else [machine.answer(word)]
        cases.append((list(map(encode_symbol, word)), list(map(encode_symbol, outputs))))

    text = _TEMPLATE.format(
        cases="\n".join(f"    {case!r}," for case in cases),
        system=", ".join(arguments),
        alphabet=inputs if isinstance(inputs, str) else list(map(encode_symbol, inputs)),
        outputs_on="transitions" if machine.labels_edges else "states",
    )
    write_atomically(path, text)
    return len(cases)


def check_test_path(path: PathLike) -> None:
    """An earlier export may be replaced, but never someone's own code."""
    checked_suffix(path, [".py"], "a test file")
    old = Path(path).read_bytes() if os.path.exists(path) else b""
    if old.strip() and _HEADING.encode() not in old:
        raise FormatError(f"cannot write {path}: it exists, and querist did not write it")
