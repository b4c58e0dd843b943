"""What holds for every format: nothing is lost, and bad input gets one of our errors."""

import json
import os
import random
import re
import sys
from collections import namedtuple
from fractions import Fraction
from http import HTTPStatus
from pathlib import Path

import numpy
import pytest

from querist.automata.errors import FormatError, LimitError, QueristError
from querist.automata.formats import decode_symbol, encode_symbol, envelope, load, read_text, save
from querist.automata.formats.dot import reader, writer
from querist.automata.machines import DFA, Mealy, Moore, random_dfa
from querist.automata.symbols import UNKNOWN, identity

Reply = namedtuple("Reply", "code text")
SYMBOLS = [
    *("GET /x", "007", "200", 200, "'200'", -1, None, True, 1, 1.0, ("a", 1), 'a"b', "<Tab>"),
    *("a\\b", "a\\", "²", "\n", "", " ", "&amp;", "*/", "a, b", "a|b", "\0", "\ud800", "é" * 9000),
    *(b"\xff", float("nan"), float("inf"), frozenset([1, "a"]), (), UNKNOWN, Fraction(1, 3)),
    *(HTTPStatus.OK, Reply(1, ("x",)), numpy.int64(3), numpy.bool_(False)),
]
SIZE = len(SYMBOLS)
ROWS = [[(state + code) % SIZE if code else None for code in range(SIZE)] for state in range(SIZE)]
MACHINES = [
    DFA(SYMBOLS, ROWS, [1, 5], 3, names=SYMBOLS),
    Moore(SYMBOLS, ROWS, SYMBOLS, 3, names=range(SIZE)),
    Mealy(SYMBOLS, ROWS, [SYMBOLS[::-1]] * SIZE, 3),
    Mealy("", [[]], [[]]),
    DFA("ab", [[None, None], [None, None]], [], 1, names=["node", "start"]),
]
DOOR = Mealy(
    ["open", 7], [[1, 0], [None, 0]], [["ok", None], [None, ("a", 1)]], names=["shut", "a b"]
)


def everything(machine):
    return (
        type(machine),
        list(machine.alphabet.identities()),
        machine.initial,
        machine.transitions,
        [[identity(machine.values[label]) for label in row] for row in machine.labels],
        machine.names,
    )


@pytest.mark.parametrize("suffix", [".json", ".DOT"])
@pytest.mark.parametrize("machine", MACHINES, ids=repr)
def test_a_saved_model_comes_back_whole(machine, suffix, tmp_path):
    path = tmp_path / f"model_v1.2{suffix}"
    save(machine, path)
    assert list(tmp_path.iterdir()) == [path]
    assert everything(load(path)) == everything(machine)


@pytest.mark.parametrize("name", ["version-1.json", "version-1.dot"])
def test_files_of_earlier_releases_open(name):
    assert everything(load(Path(__file__).parent / "stored" / name)) == everything(DOOR)


def test_a_class_that_is_not_imported_stays_so():
    stored = {"enum": ["this:Colour", "RED"]}
    symbol = decode_symbol(stored)
    assert (repr(symbol), encode_symbol(symbol)) == ("RED", stored)
    assert "this" not in sys.modules


def test_a_failed_save_leaves_the_older_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "model.json"
    path.write_text("older")
    with pytest.raises(FormatError, match="cannot store <object"):
        save(Moore("a", [[0]], [object()]), path)
    with pytest.raises(FormatError, match="there is no folder"):
        save(DOOR, tmp_path / "missing" / "model.json")
    with pytest.raises(FormatError, match=r"must end in \.json"):
        save(DOOR, tmp_path / "model")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(FormatError, match="No space left"):
        save(DOOR, path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "older"


def test_saving_keeps_links_and_permissions(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.touch(0o600)
    link.symlink_to(real)
    save(DOOR, link)
    assert load(real).equivalent(DOOR)
    assert real.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [
        (b"", FormatError, "not valid JSON"),
        (b"\xff\xfe{", FormatError, "not UTF-8"),
        (b"[]", FormatError, "not a querist model"),
        (b'{"format": "querist-model", "version": 2}', FormatError, "version 2 is unknown"),
        (b'{"format": "querist-model", "version": 1, "kind": "os"}', FormatError, "not a kind"),
        (b"[" * 100_000, LimitError, "nested deeper"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_name_the_file_and_the_cause(content, error, message, tmp_path):
    (tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(error, match=rf"bad\.json: .*{message}"):
        load(tmp_path / "bad.json")


def test_limits_on_size_and_nesting(tmp_path):
    (tmp_path / "large").write_text("x" * 11)
    with pytest.raises(LimitError, match="limit of 10 bytes"):
        read_text(tmp_path / "large", 10)
    with pytest.raises(LimitError, match="100 levels"):
        decode_symbol(json.loads("[" * 101 + "]" * 101))


@pytest.mark.parametrize("module", [envelope, reader], ids=["json", "dot"])
def test_any_text_gives_a_model_or_our_error(module, capfd):
    typed = Moore([b"x", HTTPStatus.OK, Fraction(1, 2)], [[0, 0, 0]], [numpy.int8(1)])
    dumps = envelope.dumps if module is envelope else writer.dumps
    texts = [dumps(model) for model in (DOOR, random_dfa(2, "ab"), typed)]
    if module is reader:
        texts += [re.sub(r"/\*.*\*/", "", text) for text in texts]
        texts.append("digraph {a -> b [label=<x | y<br/>z>]; b -> a [label=<<b>x</b>/z>]}")
    samples = [re.findall(r'"\w*"|\w+|\s+|.', text) for text in texts]
    pieces = [*(p for sample in samples for p in sample), *"{}[]<>\\|%", "[]", "{}", "-1", "1e999"]
    rng, loaded = random.Random(0), 0
    for _ in range(2000):
        sample = list(rng.choice(samples))
        for _ in range(rng.choice([1, 1, 2, 5])):
            at = rng.randrange(len(sample))
            sample[at : at + rng.randrange(3)] = rng.choices(pieces, k=rng.randrange(2))
        try:
            model = module.loads("".join(sample))
        except QueristError:
            continue
        assert everything(module.loads(dumps(model)))[:5] == everything(model)[:5]
        loaded += 1
    assert loaded > 200
    assert capfd.readouterr() == ("", "")


def test_any_value_in_any_json_field_gives_a_model_or_our_error():
    scalars = [None, True, -1, 0, 5, 0.5, "", "dfa", "int8", {}]
    tags = ["float", "bytes", "set", "enum", "namedtuple", "numpy", "fraction", "unknown"]
    values = [*scalars, *([a, b] for a in scalars for b in scalars)]
    values += [[{tag: value}] for tag in tags for value in values] + [[value] for value in values]
    for model in (DFA("a", [[0]], []), Moore("a", [[0]], [0]), Mealy("a", [[0]], [[0]])):
        document = envelope.to_document(model)
        for key, value in ((key, value) for key in [*document, "names"] for value in values):
            try:
                assert len(envelope.from_document({**document, key: value})) == 1
            except QueristError:
                continue
