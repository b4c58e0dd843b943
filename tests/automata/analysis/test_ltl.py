import itertools
import random
import shutil
import subprocess

import pytest

from querist import LimitError, Mealy, Moore, QueristError, random_mealy
from querist.automata.analysis import LTL

SESSION = Mealy(
    ["login", "logout", "read"], [[1, 0, 0], [1, 0, 1]], [["ok", "ok", 403], ["ok", "ok", 200]]
)
ATOMS = {
    "a": ("p", lambda i, o: i == "a"),
    "/1": ("q", lambda i, o: o == 1),
    "b/0": ("(!p & !q)", lambda i, o: (i, o) == ("b", 0)),
    "[^a/1 b/1]": ("(!q)", lambda i, o: o != 1),
    "true": ("true", lambda i, o: True),
}


def random_formula(rng, size):
    if size == 0:
        return rng.choice(list(ATOMS))
    operator = rng.choice([*"!XFGFG&|UWR", "->", "<->"])
    if operator in "!XFG":
        return operator, random_formula(rng, size - 1)
    left = rng.randrange(size)
    return operator, random_formula(rng, left), random_formula(rng, size - 1 - left)


def written(formula, atom=str):
    if isinstance(formula, str):
        return atom(formula)
    operator, *parts = formula
    texts = [written(part, atom) for part in parts]
    return f"({' '.join([*texts[:-1], operator, texts[-1]])})"


def holds(formula, steps, loop):
    """At each position of a lasso, by the textbook definitions."""
    if isinstance(formula, str):
        return [ATOMS[formula][1](*step) for step in steps]
    operator, *parts = formula
    values = [holds(part, steps, loop) for part in parts]
    a, b, size = values[0], values[-1], len(steps)

    def at(i):
        future = [*range(i, size), *range(size - loop, size)]
        until = any(b[j] and all(a[k] for k in future[:n]) for n, j in enumerate(future))
        match operator:
            case "X":
                return a[future[1]]
            case "F":
                return any(a[j] for j in future)
            case "G":
                return all(a[j] for j in future)
            case "U":
                return until
            case "W":
                return until or all(a[j] for j in future)
            case "R":
                return all(b[j] or any(a[k] for k in future[:n]) for n, j in enumerate(future))
        x, y = a[i], b[i]
        return {"!": not x, "&": x and y, "|": x or y, "->": not x or y, "<->": x == y}[operator]

    return [at(i) for i in range(size)]


def lassos(machine, start=(), longest=5):
    for length in range(1, longest + 1):
        for rest in itertools.product("ab", repeat=length):
            word = start + rest
            steps = list(zip(word, machine.run(word)))
            for loop in range(1, length + 1):
                if machine.state_after(word[:-loop]) == machine.state_after(word):
                    yield steps, loop


@pytest.mark.parametrize("seed", range(10))
def test_verdicts_agree_with_brute_force(seed):
    rng, machine = random.Random(seed), random_mealy(1 + seed % 3, "ab", (0, 1), seed=seed)
    every = list(lassos(machine))
    for _ in range(25):
        formula = random_formula(rng, rng.randint(1, 5))
        found = LTL(written(formula)).violations(machine)
        shortest = next((len(s) for s, loop in every if not holds(formula, s, loop)[0]), None)
        assert found or shortest is None
        for trace in (violation.trace for violation in found):
            word = trace.word
            if trace.loop:
                assert machine.state_after(word[: -trace.loop]) == machine.state_after(word)
                assert shortest is None or len(word) <= shortest + 3
                runs = [(list(zip(word, machine.run(word))), trace.loop)]
            else:
                runs = lassos(machine, word, 3)
            assert not any(holds(formula, steps, loop)[0] for steps, loop in runs)


@pytest.mark.skipif(not shutil.which("ltl2tgba"), reason="Spot is not installed")
@pytest.mark.parametrize("seed", range(6))
def test_verdicts_agree_with_spot(seed, tmp_path):
    rng, machine = random.Random(seed), random_mealy(2 + seed, "ab", (0, 1), seed=seed)
    lines = ['HOA: v1 Start: 0 AP: 2 "p" "q" Acceptance: 0 t --BODY--']
    for state in range(len(machine)):
        lines.append(f"State: {state}")
        for symbol in "ab":
            guard = f"{'!' * (symbol != 'a')}0 & {'!' * (machine.output(state, symbol) != 1)}1"
            lines.append(f"[{guard}] {machine.successor(state, symbol)}")
    (tmp_path / "model.hoa").write_text("\n".join([*lines, "--END--"]))
    formulas = [random_formula(rng, rng.randint(3, 12)) for _ in range(150)]

    def run(*command, text):
        return subprocess.run(command, input=text, capture_output=True, text=True).stdout

    negated = "\n".join("!" + written(each, lambda atom: ATOMS[atom][0]) for each in formulas)
    automata = run("ltl2tgba", "--low", "--name=%L", text=negated)
    violated = run("autfilt", f"--intersect={tmp_path / 'model.hoa'}", "--stats=%M", text=automata)
    ours = [n for n, each in enumerate(formulas, 1) if LTL(written(each)).violations(machine)]
    assert ours == list(map(int, violated.split()))
    assert 0 < len(ours) < len(formulas)


def test_a_lasso_is_short_and_shows_its_loop():
    [violation] = LTL("G (logout -> F read)").violations(SESSION)
    assert (violation.trace.word, violation.trace.loop) == (("logout",), 1)
    [violation] = LTL("G F read -> G (login/ok -> F logout)").violations(SESSION)
    assert (violation.trace.word, violation.trace.loop) == (("login", "read"), 1)
    assert str(violation.trace).splitlines()[-2:] == [
        "  (from here on, repeated for ever)",
        "  read   200",
    ]


def test_a_finite_violation_has_no_loop():
    [violation] = LTL("G (login -> X !read/200)").violations(SESSION)
    assert (violation.trace.word, violation.trace.loop) == (("login", "read"), 0)


@pytest.mark.parametrize(
    "formula",
    [
        "!read/200 W login",
        "G(logout->X(!read/200 W login))",
        "GF login && GF read && G !logout => GF /200",
        "[]<> login -> <>/ok",
        'G!"read"/~50',
        "G . & true",
        "login | logout & false | [logout read]",
        "G (read/200 <-> /200)",
    ],
)
def test_spellings_and_precedence(formula):
    assert LTL(formula).violations(SESSION) == []
    assert LTL(f"!({formula})").violations(SESSION) != []


def test_names_that_begin_like_operators():
    names = ["GET", "Fin", "X1", "USER", "R", "true-ish", "a-b", "a.b"]
    machine = Mealy(names, [[0] * 8], [["ok"] * 8])
    assert LTL('G (GET | Fin | X1 | USER | "R" | true-ish | a-b | a.b)').violations(machine) == []


@pytest.mark.parametrize(
    ("formula", "idle"),
    [
        ("G (login/403 -> F logout)", ["login/403"]),
        ("G ((logout & X read/200) -> F login)", ["logout & X read/200"]),
        ("G (login -> X (read/403 -> X logout))", ["read/403"]),
        ("G (login -> X (read -> /200))", []),
        ("(G (login/403 -> read)) -> G (read -> [/200 /403])", []),
    ],
)
def test_a_premise_that_never_occurs_is_named(formula, idle):
    assert LTL(formula).violations(SESSION) == []
    assert LTL(formula).idle_premises(SESSION) == idle


def test_a_partial_machine_violates_only_by_what_it_defines():
    machine = Moore("ab", [[1, None], [None, None]], ["idle", "busy"])
    assert LTL("F /done").violations(machine) == []
    assert LTL("G !/busy").violations(machine)[0].trace.word == ("a",)


def test_many_fairness_conditions_are_no_burden():
    names = [f"i{n}" for n in range(20)]
    machine = Mealy(names, [[0] * 20], [[0] * 20])
    [violation] = LTL(" & ".join(f"G F {name}" for name in names) + " -> F /1").violations(machine)
    assert set(violation.trace.word[-violation.trace.loop :]) == set(names)


@pytest.mark.parametrize(
    "formula",
    [
        "X " * 101 + "i0",
        "(" * 6000 + "i0" + ")" * 6000,
        " | ".join(f"G !i{n}" for n in range(24)) + " | F /0",
        "G (" + " <-> ".join(f"F i{n}" for n in range(24)) + ")",
    ],
    ids=["operators", "length", "states", "moves"],
)
def test_a_formula_past_a_limit_is_refused(formula):
    names = [f"i{n}" for n in range(24)]
    with pytest.raises(LimitError, match="limit"):
        LTL(formula).violations(Mealy(names, [[0] * 24], [[1] * 24]))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("G (login", "ends too soon"),
        ("G login read", "cannot have 'read' at position 9"),
        ("G login*", "cannot have"),
        ("G logn", "no input logn"),
        ("F /OK", "did you mean ok"),
        (" ", "formula for ltl is empty"),
    ],
)
def test_slips_are_errors_and_never_a_pass(formula, message):
    with pytest.raises(QueristError, match=message):
        LTL(formula).violations(SESSION)
