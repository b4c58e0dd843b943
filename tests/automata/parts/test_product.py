import random

import pytest

import querist
from querist import Mealy, MealyProduct
from querist.automata.errors import FormatError, LimitError, ModelError
from querist.automata.parts import Dependencies, divide


def part(name, states, seed, shared=()):
    inputs = [f"{name}{i}" for i in range(2)]
    return querist.random_mealy(states, [*inputs, *shared], ["x", "y", name], seed=seed)


def product(seed, sizes=(3, 4, 2), shared=()):
    return MealyProduct(
        part(n, size, 10 * seed + i, shared) for i, (n, size) in enumerate(zip("abcdefghij", sizes))
    )


def changed(model, index, state, code):
    old = model.parts[index]
    outputs = [[old.output(s, symbol) for symbol in old.alphabet] for s in range(len(old))]
    outputs[state][code] = "changed"
    new = Mealy(old.alphabet, old.transitions, outputs, old.initial)
    return MealyProduct([*model.parts[:index], new, *model.parts[index + 1 :]])


def by_definition(model, word):
    """Each output is that of the first part that has the input, on the inputs that it has."""
    outputs = []
    for length, symbol in enumerate(word, 1):
        owner = next(each for each in model.parts if symbol in each.alphabet)
        outputs.append(owner.answer([s for s in word[:length] if s in owner.alphabet]))
    return tuple(outputs)


@pytest.mark.parametrize("shared", [(), ("s",)])
@pytest.mark.parametrize("seed", range(5))
def test_a_product_and_its_table_run_words_by_the_definition(seed, shared):
    model, rng = product(seed, shared=shared), random.Random(seed)
    flat = model.flatten()
    for _ in range(20):
        word = rng.choices(model.alphabet, k=15)
        assert model.run(word) == flat.run(word) == by_definition(model, word)
        assert model.along([word]).run(word) == model.run(word)


@pytest.mark.parametrize("shared", [(), ("s",)])
@pytest.mark.parametrize("seed", range(8))
def test_the_shortest_difference_is_as_short_as_that_of_the_tables(seed, shared):
    one = product(seed, shared=shared)
    other = changed(one, seed % 3, 1, seed % 2)
    length = len(one.flatten().shortest_difference(other.flatten()))
    for left, right in [(one, other), (one.flatten(), other), (one, other.flatten())]:
        word = left.shortest_difference(right)
        assert len(word) == length
        assert one.answer(word) != other.answer(word)
    assert one.equivalent(one.flatten())


@pytest.mark.parametrize("seed", range(8))
def test_a_table_divides_into_parts_that_behave_like_it(seed):
    flat = product(seed).flatten()
    found = divide(flat)
    assert len(found.parts) >= 3
    assert found.flatten().equivalent(flat)
    whole = querist.random_mealy(12, "abc", "xy", seed=seed)
    assert len(divide(whole).parts) == 1


@pytest.mark.parametrize("suffix", [".json", ".dot"])
def test_millions_of_states_are_saved_and_drawn_without_a_table(tmp_path, suffix):
    model = product(1, sizes=[6] * 10)
    assert model.simplest() is model
    with pytest.raises(LimitError, match="10 parts as one machine"):
        model.flatten()
    loaded = querist.load(querist.save(model, tmp_path / f"m{suffix}"))
    assert len(loaded.parts) == 10
    assert loaded.equivalent(model)
    cut = querist.load(querist.save(model.as_unfinished("cut"), tmp_path / f"u{suffix}"))
    assert cut.unfinished == "cut"
    picture = model.diagram(show_all=True)
    assert len({node.state for node in picture.nodes}) == 60
    assert len(picture.initial) == 10


@pytest.mark.parametrize("parts", ["[]", "[1]", "[{}]", '"a"'])
def test_a_malformed_product_is_refused(tmp_path, parts):
    head = '"format": "querist-model", "version": 1, "kind": "product", "alphabet": ["a"]'
    (tmp_path / "m.json").write_text(f'{{{head}, "parts": {parts}}}')
    with pytest.raises((FormatError, ModelError)):
        querist.load(tmp_path / "m.json")


def test_joining_two_groups_leaves_a_third_that_shares_an_input_with_them():
    dependencies = Dependencies(4)
    for own in (1, 2, 3):
        dependencies.add(0, own)
        dependencies.add(own, own)
    dependencies.join(frozenset({0, 1, 2}))
    assert dependencies.groups() == [{0, 1, 2}, {0, 3}]
