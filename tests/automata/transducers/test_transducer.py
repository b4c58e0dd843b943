import json
import pickle
import random
from itertools import takewhile

import pytest
from brute import words_up_to

import querist
from querist.automata.transducers import Transducer, random_transducer

WORDS = words_up_to("ab", 7)
STORED = """{"format": "querist-model", "version": 1, "kind": "transducer", "alphabet": ["a", "b"],
"initial": 0, "initial_output": "<", "transitions": [[1, null], [1, 0]],
"outputs": [["x", ""], ["", "yy"]], "final_outputs": [null, ">"]}"""


def common_prefix(words):
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*words))
    return "".join(column[0] for column in columns)


def small(rng):
    """Outputs so poor that many states are equivalent, late, dead or unreachable."""
    states = range(rng.randint(1, 3))
    rows = [[rng.choice([*states, *states, None]) for _ in "ab"] for _ in states]
    outputs = [[rng.choice(["", "", "x", "xx", "xy"]) for _ in "ab"] for _ in states]
    finals = [rng.choice(["", "x", "y", None]) for _ in states]
    return Transducer("ab", rows, outputs, finals, rng.choice(["", "x"]))


def test_a_stored_transducer_loads_and_translates(tmp_path):
    (tmp_path / "t.json").write_text(STORED)
    model = querist.load(tmp_path / "t.json")
    assert [model.translate(w) for w in ("aaba", "a", "", "b", "ab")] == [
        "<xyyx>",
        "<x>",
        None,
        None,
        None,
    ]
    assert (model.initial_output, model.output(1, "b"), model.final_output(1)) == ("<", "yy", ">")
    assert model.successor(1, "b") == 0


def test_shortest_difference_is_the_first_that_brute_force_finds():
    rng = random.Random(0)
    for _ in range(600):
        left, right = small(rng), small(rng)
        first = next((w for w in WORDS if left.translate(w) != right.translate(w)), None)
        assert left.shortest_difference(right) == right.shortest_difference(left) == first


def test_a_difference_that_only_the_second_lag_shows():
    same = Transducer("ab", [[1, 1], [None, None]], [["x", "x"], [None, None]], [None, "y"])
    late = Transducer("ab", [[1, 1], [None, None]], [["", "x"], [None, None]], [None, "xy"])
    assert same.shortest_difference(late) == ("b",)


def test_onward_and_minimal_forms_keep_the_function():
    rng = random.Random(1)
    for _ in range(150):
        model = small(rng)
        onward, minimal = model.onward(), model.minimize()
        translations = list(map(model.translate, WORDS))
        assert list(map(onward.translate, WORDS)) == translations
        assert list(map(minimal.translate, WORDS)) == translations
        assert onward.initial_output == common_prefix([t for t in translations if t is not None])

        residuals = set()
        for prefix in words_up_to("ab", 2):
            row = [model.translate(prefix + suffix) for suffix in words_up_to("ab", 4)]
            if defined := [cell for cell in row if cell is not None]:
                shared = len(common_prefix(defined))
                residuals.add(tuple(cell if cell is None else cell[shared:] for cell in row))
        assert len(minimal) == max(1, len(residuals))


def test_a_long_chain_minimises():
    size = 5000
    rows = [[state + 1] for state in range(size)] + [[None]]
    chain = Transducer("a", rows, [["x"]] * (size + 1), [None] * size + [""])
    assert chain.minimize().initial_output == "x" * size
    assert chain.equivalent(chain.minimize())


def test_symbols_keep_their_types(tmp_path):
    model = Transducer([0, "0"], [[0, 0]], [[(1,), (True, None)]], [("end",)], ())
    querist.save(model, tmp_path / "t.json")
    for copy in (querist.load(tmp_path / "t.json"), pickle.loads(pickle.dumps(model))):
        assert repr(copy.translate([0, "0"])) == "(1, True, None, 'end')"
        assert copy.equivalent(model)
    other = Transducer(["0", 0], [[0, 0]], [[(True, None), (True,)]], [("end",)], ())
    assert model.shortest_difference(other) == (0,)


def test_random_transducers_are_seeded_and_of_the_size_asked():
    model = random_transducer(30, "ab", "xy", final=0.5, seed=3)
    assert len(model.minimize()) == 30
    assert model.equivalent(random_transducer(30, "ab", "xy", final=0.5, seed=3))
    assert not model.equivalent(random_transducer(30, "ab", "xy", final=0.5, seed=4))


def test_the_picture_folds_copied_inputs():
    model = Transducer("abc<", [[0] * 4], [["a", "b", "c", "&lt;"]], ["!"])
    assert model.diagram().edges[0].lines == (("a, b, c", "(itself)"), ("<", "&lt;"))
    assert "&amp;lt;" in model.diagram().to_svg()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("outputs", [["x"], ["", ""]], "shape of the transitions"),
        ("outputs", [[3, ""], ["", ""]], "a string or an array"),
        ("final_outputs", [""], "final outputs for 1"),
        ("transitions", [[7, 0], [0, 0]], "not a state"),
        ("transitions", [0, 1], "an array for each state"),
    ],
)
def test_a_malformed_file_names_its_fault(tmp_path, name, value, message):
    (tmp_path / "t.json").write_text(json.dumps(json.loads(STORED) | {name: value}))
    with pytest.raises(querist.QueristError, match=message):
        querist.load(tmp_path / "t.json")
