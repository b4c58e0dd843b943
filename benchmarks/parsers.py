"""What learning a parser costs, and how right the model is.

    python benchmarks/parsers.py [GROUP or NAME ...] [--seeds N]

The groups are patterns, library, nested and aalpy. A system marked * was kept aside while the
learner was tuned.
"""

import argparse
import base64
import datetime
import decimal
import fractions
import ipaddress
import json
import random
import re
import shlex
import statistics
import string
import time
import tomllib
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import querist
from querist import Parser
from querist.automata.languages import NestedAutomaton
from querist.automata.text import TEXT

PRINTABLE = "".join(map(chr, range(32, 127)))
UNUSUAL = "\t\n\r\x00\x0b\x1c\x85\xa0\u2003\u3000٣७５²½éİıſK中😀"  # noqa: RUF001
MUTANTS, MOST_QUERIES = 100_000, 400_000
LANGUAGES = *range(1, 6), *range(7, 16)

_PART = r"(?:0|[1-9]\d*|\d*[a-zA-Z-][0-9a-zA-Z-]*)"
PATTERNS = {
    "email": (r"[A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}", ["ann.lee@mail.org", "b1@x.co"]),
    "semver": (
        rf"(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(?:-({_PART}(?:\.{_PART})*))?"
        r"(?:\+([0-9a-zA-Z-]+(?:\.[0-9a-zA-Z-]+)*))?",
        ["1.2.3", "0.10.0-rc.1+b5"],
    ),
    "word-email*": (r"[\w.+-]+@[\w-]+(\.[\w-]+)+", ["ann@mail.org"]),
    "clock*": (r"([01]?[0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9])?( ?[ap]m)?", ["9:30", "23:59:01 pm"]),
    "colour*": (r"#([0-9a-fA-F]{3}){1,2}|red|green|transparent", ["#1a2b3c"]),
    "url*": (r"(https?|ftp)://[a-z0-9.-]+(:[0-9]{1,5})?(/[^\s?#]*)?", ["http://a.org:80/x"]),
    "cyrillic": (r"[А-ЯЁ][а-яё]+(-[А-ЯЁ][а-яё]+)?", ["Анна"]),  # noqa: RUF001
    "postcode*": (r"[A-Z]{1,2}[0-9][A-Z0-9]? ?[0-9][A-Z]{2}", ["SW1A 1AA"]),
}
JSON_EXAMPLES = [
    '{"a": [1, 2.5, -3e4], "bc": {"d": null}}',
    "[true, false, null]",
    r'"x\n\u00e9"',
    "[]",
    "{}",
    '[[0], {"k": "v"}]',
    "-0.5E+2",
    ' {"x" : [ ] } ',
]


@dataclass
class Case:
    name: str
    system: Callable[[Any], bool]
    examples: list[Any]
    judge: Callable[[Any], str]
    alphabet: Any = TEXT
    learner: str = "auto"


def exactly(truth: Any, source: str = "") -> Callable[[Any], str]:
    def judge(model: Any) -> str:
        one, other = (truth, model) if isinstance(truth, NestedAutomaton) else (model, truth)
        if (word := one.shortest_difference(other)) is not None:
            return f"wrong on {word!r}"
        return f"exact; pattern {len(model.to_regex())} for {len(source)}" if source else "exact"

    return judge


def on_mutants(system: Callable[[str], bool], seeds: list[str]) -> Callable[[Any], str]:
    """Up to three random edits of a word. Mutants that the system accepts are mutated in turn."""

    def judge(model: Any) -> str:
        rng, pool, wrong, accepted = random.Random(0), list(seeds), [], 0
        symbols = PRINTABLE + UNUSUAL + 4 * string.digits + 2 * "".join(seeds)
        for _ in range(MUTANTS):
            word = rng.choice(rng.choice([seeds, pool]))
            for _ in range(rng.randint(1, 3)):
                at, added = rng.randint(0, len(word)), rng.choice(symbols)
                word = word[:at] + rng.choice([added, added, ""]) + word[at + rng.randint(0, 1) :]
            if answer := system(word):
                accepted += 1
                pool.append(word)
            if model.accepts(word) != answer:
                wrong.append(word)
        shortest = f", such as {min(wrong, key=len)!r}" if wrong else ""
        return f"wrong on {len(wrong):,} mutants{shortest} ({accepted:,} are valid)"

    return judge


def patterns() -> Iterator[Case]:
    for name, (source, examples) in PATTERNS.items():
        for alphabet in (TEXT, PRINTABLE) if name in ("email", "semver") else (TEXT,):

            def matches(text: str, pattern: re.Pattern[str] = re.compile(source)) -> bool:
                return pattern.fullmatch(text) is not None

            judge = exactly(querist.regex_dfa(source, alphabet), source)
            yield Case(name + "-95" * (alphabet is PRINTABLE), matches, examples, judge, alphabet)


def library() -> Iterator[Case]:
    """After the examples come words that only the judge knows."""
    errors = ValueError, ArithmeticError
    for name, function, examples, unseen in [
        ("float", float, ["1.5", "-2e10"], ["inf", "-Infinity", "nan", " 1_0.e-٣ "]),
        ("int", int, ["42", "-7"], [" +1_000\n", "٣५"]),
        ("IPv4Address*", ipaddress.IPv4Address, ["192.168.0.1"], ["255.249.10.0"]),
        ("Fraction*", _fraction, ["3/4", "-1.5"], [" 1_0e-3 ", ".5"]),
        ("Decimal", decimal.Decimal, ["1.5", "-2e10"], ["inf", "NaN12", "sNaN", " 1_0 "]),
        ("isidentifier*", _identifier, ["a_1"], ["é中"]),
        ("shlex.split*", shlex.split, ["a 'b c' \"d\""], ['\\\' "\\""']),
        ("b64decode*", _base64, ["YWJj", "YQ=="], ["YWI=", "ab+/YQ=="]),
        ("complex*", complex, ["1+2j", "(-1.5e3j)"], ["inf-nanJ", " ( j ) "]),
        ("int-any-base*", _any_base, ["42", "0x1F"], ["-0b1_0", "0o17", "00"]),
        ("time*", datetime.time.fromisoformat, ["12:30:59.5", "01:02+03:00"], ["T0102Z", "23"]),
        ("IPv6Address", ipaddress.IPv6Address, ["fe80::1", "1:2:3:4:5:6:7:8"], ["::1.2.3.4%a"]),
        ("date", datetime.date.fromisoformat, ["2023-11-05"], []),
        ("UUID*", uuid.UUID, ["12345678-1234-5678-1234-567812345678"], []),
    ]:
        system = Parser(function, *errors)
        judge = on_calendar(system) if name == "date" else on_mutants(system, examples + unseen)
        yield Case(name, system, examples, judge)


def on_calendar(system: Callable[[str], bool]) -> Callable[[Any], str]:
    """Mutants, and the days and weeks that only some months and years have."""
    ends = [f"{month:02}-{day}" for month in (2, 4, 12) for day in (29, 30, 31)]
    ends = [form for end in (*ends, "W53", "W53-7") for form in (f"-{end}", end.replace("-", ""))]
    dates = [f"{year:04}{end}" for year in range(10_000) for end in ends]
    mutants = on_mutants(system, ["2023-11-05", "2024-02-29", "2020-W53-1", "20240229"])

    def judge(model: Any) -> str:
        wrong = sum(model.accepts(date) != system(date) for date in dates)
        return f"wrong on {wrong:,} of {len(dates):,} last days and weeks; {mutants(model)}"

    return judge


def _fraction(text: str) -> None:
    """An exponent is cut short, or `Fraction` would work out a power of ten for ever."""
    fractions.Fraction(re.sub(r"(?i)(?<=e)([-+]?)\d+(_\d+)*", r"\g<1>1", text))


def _any_base(text: str) -> None:
    int(text, 0)


def _identifier(text: str) -> None:
    if not text.isidentifier():
        raise ValueError


def _base64(text: str) -> None:
    base64.b64decode(text, validate=True)


def json_value(rng: random.Random, depth: int) -> Any:
    def text() -> str:
        return "".join(rng.choices(string.printable + "é中😀", k=rng.randrange(6)))

    if depth and rng.random() < 0.75:
        items = [json_value(rng, depth - 1) for _ in range(rng.randrange(4))]
        return rng.choice([items, {text(): item for item in items}])
    number = rng.choice([rng.randint(-999, 999), rng.gauss(0, 1) * 10.0 ** rng.randint(-20, 20)])
    return rng.choice([text(), text(), number, number, True, False, None])


def judge_json(model: Any) -> str:
    rng, accepts = random.Random(0), Parser(json.loads)
    styles: list[dict[str, Any]] = [{}, {"separators": (",", ":")}, {"indent": 2}]
    values = [json_value(rng, 4) for _ in range(2000)]
    recall = statistics.mean(model.accepts(json.dumps(v, **rng.choice(styles))) for v in values)
    precision = statistics.mean(map(accepts, model.generate(2000)))

    def deep(text: str) -> str:
        for _ in range(50):
            text = rng.choice(["[%s]", '{"k": %s}', "[1, %s, []]", '{"]":%s,"b":0}']) % text
        return text

    deep_recall = statistics.mean(model.accepts(deep(json.dumps(v))) for v in values[:500])
    near = [*model.generate(500), *model.generate(2000, rejected=True)]
    deep_precision = statistics.mean(map(accepts, filter(model.accepts, map(deep, near))))
    return (
        f"precision {precision:.3f}, recall {recall:.3f}; at depth 50, {deep_precision:.3f} and "
        f"{deep_recall:.3f}; {on_mutants(accepts, [*JSON_EXAMPLES, '[NaN,-Infinity]'])(model)}"
    )


def automaton(steps: dict[str, dict[str, str]], pairs: list[str], accepting: list[str]) -> Any:
    """From "start", by patterns. After a closing bracket comes the state "value"."""
    classes = querist.regex_dfa("|".join(f"{i}{p}" for i, p in enumerate(_atoms(steps))), TEXT)
    edges, calls, returns = [], [], []
    for state, row in steps.items():
        for atom, target in row.items():
            for symbol in filter(re.compile(atom).fullmatch, classes.alphabet):
                if target == "open":
                    calls.append((state, symbol, symbol, "inside"))
                elif target == "close":
                    opening = next(pair[0] for pair in pairs if pair[1] == symbol)
                    returns.append((state, symbol, opening, "value"))
                else:
                    edges.append((state, symbol, target))
    return NestedAutomaton.from_edges(
        edges,
        calls=calls,
        returns=returns,
        initial="start",
        accepting=accepting,
        alphabet=classes.alphabet,
    )


def _atoms(steps: dict[str, dict[str, str]]) -> list[str]:
    return list(dict.fromkeys(atom for row in steps.values() for atom in row))


def nested() -> Iterator[Case]:
    toml = Parser(lambda text: tomllib.loads(f"a={text}" if "\n" not in text else "?"))
    shown = ['[1, "x"]', "[[true], 2.5]"]
    yield Case("toml-value*", toml, shown, on_mutants(toml, [*shown, "['a',0x1f,]"]))
    yield Case("json", Parser(json.loads), JSON_EXAMPLES, judge_json)

    item = {
        r"\(": "open",
        r"\)": "close",
        r"[\s]": "value",
        '"': "string",
        r"[\w+*<=>?!-]": "value",
    }
    string_states = {"string": {'"': "value", r"\\": "escape", r'[^"\\]': "string"}}
    steps = {"start": item, "inside": item, "value": item, "escape": {r"[\s\S]": "string"}}
    lisp = automaton(steps | string_states, ["()"], ["value"])
    yield Case("s-expressions", _plain(lisp), ['(f (g 1) "a)")', "()"], exactly(lisp))

    operand = {r"\(": "open", r"\[": "open", "[0-9]": "number", "[a-z]": "value", "-": "start"}
    operator = {r"\)": "close", r"\]": "close", "[-+*/]": "start"}
    steps = {"start": operand, "inside": operand, "value": operator}
    steps["number"] = operator | {"[0-9]": "number"}
    sums = automaton(steps, ["()", "[]"], ["value", "number"])
    yield Case("arithmetic*", _plain(sums), ["(1+x)*[20-3]"], exactly(sums))
    yield Case("arithmetic-one-shown*", _plain(sums), ["2*(1+x)"], exactly(sums))


def _plain(model: Any) -> Callable[[Any], bool]:
    return lambda word: bool(model.accepts(word))


def _converted(automaton: Any) -> Any:
    from aalpy.utils import save_automaton_to_file

    with TemporaryDirectory() as folder:
        path = Path(folder, "peer.dot")
        path.write_text(save_automaton_to_file(automaton, file_type="string"))
        return querist.load(path)


def aalpy() -> Iterator[Case]:
    from aalpy.utils import BenchmarkSevpaModels

    for number in LANGUAGES:
        truth = _converted(getattr(BenchmarkSevpaModels, f"sevpa_for_L{number}")())
        name = f"L{number}" + "*" * (number in (2, 5, 8, 9, 12, 13, 14, 15))
        example = truth.generate(1)
        yield Case(name, _plain(truth), example, exactly(truth), list(truth.alphabet), "nested")


def peer() -> None:
    """AALpy's KV, told the brackets, with 10,000 random words a round. Seeds 0 to 2."""
    from aalpy import AutomatonSUL, RandomWordEqOracle, run_KV
    from aalpy.utils import BenchmarkSevpaModels

    class Counting(AutomatonSUL):
        resets = 0

        def pre(self) -> None:
            self.resets += 1
            super().pre()

    print("| Language | Exact | Queries |\n|---|---|--:|")
    for number in LANGUAGES:
        target, runs = getattr(BenchmarkSevpaModels, f"sevpa_for_L{number}")(), []
        for seed in range(3):
            random.seed(seed)
            system, symbols = Counting(target), target.get_input_alphabet()
            tester = RandomWordEqOracle(symbols.get_merged_alphabet(), system, 10_000, 2, 30)
            model = run_KV(symbols, system, tester, "vpa", print_level=0)
            truth = _converted(target)
            words = truth.generate(300) + truth.generate(300, rejected=True)
            runs.append((all(model.accepts(w) == truth.accepts(w) for w in words), system.resets))
        exact, queries = zip(*runs)
        print(f"| L{number} | {sum(exact)} of 3 | {statistics.median(queries):,} |", flush=True)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("names", nargs="*")
    options.add_argument("--seeds", type=int, default=3)
    options.add_argument("--peer", action="store_true", help="measure AALpy instead")
    chosen = options.parse_args()
    if chosen.peer:
        peer()
        return
    print(
        "| System | Converged | States | Queries | CPU seconds | Model |\n|---|---|--:|--:|--:|---|"
    )
    for group in patterns, library, nested, aalpy:
        for case in group():
            if chosen.names and not {group.__name__, case.name.strip("*")} & set(chosen.names):
                continue
            runs, seconds = [], []
            for seed in range(chosen.seeds):
                start = time.process_time()
                runs.append(
                    querist.learn(
                        case.system,
                        case.alphabet,
                        case.learner,
                        examples=case.examples,
                        max_queries=MOST_QUERIES,
                        seed=seed,
                    )
                )
                seconds.append(time.process_time() - start)
            verdicts = dict.fromkeys(case.judge(run.model) for run in runs)
            middle = statistics.median_low
            cells = [
                case.name,
                f"{sum(run.converged for run in runs)} of {len(runs)}",
                f"{middle(len(run.model) for run in runs):,}",
                f"{middle(run.cost.resets for run in runs):,}",
                f"{middle(seconds):.1f}",
                " / ".join(verdicts),
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
