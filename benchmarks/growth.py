"""How each command's time and memory grow when its job is ten times as large.

Usage: python benchmarks/growth.py [PATTERN]

Prints a Markdown table of processor time and peak memory, each command in a fresh process. Growth
is the ratio of the two times, less the time of a tiny job, if the usual job takes clearly longer.
"""

import contextlib
import json
import os
import random
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from timing.clock import Timing, apart, command, level_the_field

_SYSTEM = """
import json
document = json.load(open("{name}.json"))
rows, outputs = document["transitions"], document["outputs"]
class System:
    alphabet = document["alphabet"]
    def reset(self):
        self.state = 0
    def step(self, symbol):
        state, code = self.state, self.alphabet.index(symbol)
        self.state = rows[state][code]
        return outputs[state][code]
"""


def machines(states: int, shape: str = "random") -> None:
    """A machine, the same with one changed target and output, and each as a system."""
    import querist

    if shape == "random":
        machine = querist.random_mealy(states, "abcd", "wxyz", seed=1)
        rows = list(map(list, machine.transitions))
        outputs = [[machine.values[label] for label in row] for row in machine.labels]
    else:  # A counter, whose last state only a long word reaches.
        rows = [[(n + 1) % states, max(0, n - 1), n, 0] for n in range(states)]
        outputs = [["x" if n < states - 1 else "y", "x", "z", "w"] for n in range(states)]
    for name in ("model", "other"):
        machine = querist.Mealy("abcd", rows, outputs)
        querist.save(machine, f"{name}.json")
        Path(f"{name}.py").write_text(_SYSTEM.format(name=name))
        rows[states // 2][2], outputs[-1][1] = states // 3, "new"
    querist.save(querist.load("model.json"), "model.dot")


def counters(states: int) -> None:
    machines(states, "counter")


def unrelated(states: int) -> None:
    import querist

    for seed, name in enumerate(("model", "other")):
        querist.save(querist.random_mealy(states, "abcd", "wxyz", seed=seed), f"{name}.json")


def acceptor(states: int) -> None:
    import querist

    querist.save(querist.random_dfa(states, "abcd", seed=1), "model.json")


def sessions(count: int) -> None:
    """A log of a machine with 30 states, and of the same after a change."""
    import querist

    machines(30)
    model, rng = querist.load("model.json"), random.Random(1)
    with open("log.csv", "w") as log:
        print("case,time,input,output", file=log)
        for case in range(count):
            word = rng.choices("abcd", k=rng.randint(5, 35))
            for time, step in enumerate(zip(word, model.run(word))):
                print(case, time, *step, sep=",", file=log)


def words(count: int) -> None:
    import querist

    dfa, rng = querist.random_dfa(30, "abc", seed=1), random.Random(1)
    drawn = ("".join(rng.choices("abc", k=rng.randint(1, 20))) for _ in range(count))
    Path("words.csv").write_text("word,label\n" + "".join(f"{w},{dfa.accepts(w)}\n" for w in drawn))


def bands(count: int) -> None:
    Path("bands.py").write_text(f"def line(x):\n    return int(x * {count} * 0.999999)\n")


def openapi(count: int) -> None:
    body = {"type": "object", "properties": {"id": {"type": "integer"}, "name": {"type": "string"}}}
    content = {"content": {"application/json": {"schema": body}}}
    paths = {}
    for number in range(count):
        operation = {"tags": [f"t{number}"], "responses": {"200": content}}
        paths[f"/things{number}"] = {"post": operation | {"requestBody": content}}
        paths[f"/things{number}/{{id}}"] = {"get": operation, "delete": operation}
    Path("api.json").write_text(json.dumps({"openapi": "3.0.0", "info": {}, "paths": paths}))


def recording(count: int) -> None:
    def entry(method: str, path: str, reply: dict[str, str]) -> dict[str, object]:
        content = {"mimeType": "application/json", "text": json.dumps(reply)}
        return {
            "request": {"method": method, "url": f"http://localhost:8000{path}", "headers": []},
            "response": {"status": 200, "headers": [], "content": content},
        }

    rng, entries = random.Random(1), []
    for _ in range(count // 2):
        name = f"{rng.getrandbits(64):016x}"
        entries += entry("POST", "/carts", {"id": name}), entry("GET", f"/carts/{name}", {})
    Path("visit.har").write_text(json.dumps({"log": {"entries": entries}}))


def nothing(_: int) -> None:
    pass


_RULES = "--never 'a/w b/x c/y d/z a/w' --ltl 'G (a/w -> F b)'"

JOBS: list[tuple[str, Callable[[int], None], str, int]] = [
    ("render model.json -o out.svg", machines, "states", 8),
    ("render model.json -o out.svg", counters, "states of a counter", 1000),
    ("render model.dot --minimize -o out.json", machines, "states", 2000),
    ("diff model.json other.json", machines, "states", 2000),
    ("diff model.json other.json", counters, "states of a counter", 1000),
    ("diff model.json other.json", unrelated, "states, unrelated", 200),
    ("diff model.json other.json --report out.html", machines, "states", 1000),
    ("check model.json model.py:System", machines, "states", 200),
    ("check model.json model.py:System", counters, "states of a counter", 30),
    ("check model.json other.py:System", machines, "states, one changed", 200),
    (f"check model.json {_RULES}", machines, "states", 1000),
    (f"check model.json model.py:System {_RULES}", machines, "states", 200),
    ("check model.json --never a/w --report out.html", machines, "states", 1000),
    ("check model.json --never a/y --report out.html", counters, "states of a counter", 500),
    ("check model.json --traces log.csv", sessions, "sessions", 2000),
    ("check other.json --traces log.csv --json", sessions, "sessions", 2000),
    ("learn model.py:System --traces log.csv --no-journal -o out.json", sessions, "sessions", 500),
    ("infer log.csv -o out.json", sessions, "sessions", 1000),
    ("infer words.csv -o out.json", words, "words", 5000),
    ("generate model.json", acceptor, "states", 500),
    ("generate model.json --rejected", acceptor, "states", 500),
    ("generate model.json -n {}", lambda _: acceptor(30), "words", 5000),
    ("cover bands.py:line -r x=0.0..1.0 -m {}", bands, "outcomes", 100),
    ("cover bands.py:line -r x=0.0..1.0 -m {} --method random", bands, "outcomes", 200),
    ("init api.json --tag t0 --url http://localhost:8000 -o out.toml", openapi, "resources", 200),
    ("init visit.har -o out.toml", recording, "requests", 500),
    ("bench mealy:states=5 -l kv -t exact --measure stop --seeds {}", nothing, "runs", 20),
]


def prepare(index: int, size: int) -> None:
    JOBS[index][1](size)


def timed(index: int, size: int) -> Timing:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        apart(prepare, index, size)  # A child's peak memory starts at its parent's.
        return command("-m querist " + JOBS[index][0].format(size))


def main(pattern: str = "") -> None:
    level_the_field()
    os.environ["PYTHONPATH"] = str(Path(__file__).parent.resolve())
    print("| Command | Usual job | Seconds | At 10 times | Growth | MB | At 10 times |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for index, (arguments, _, unit, size) in enumerate(JOBS):
        if re.search(pattern, f"{arguments} {unit}"):
            tiny, usual, large = (timed(index, n) for n in (4, size, 10 * size))
            beyond = usual.seconds - tiny.seconds
            growth = f"{(large.seconds - tiny.seconds) / beyond:.0f}" if beyond > 0.05 else ""
            seconds = f"{usual.seconds:.2f} | {large.seconds:.2f} | {growth}"
            memory = f"{usual.megabytes:.0f} | {large.megabytes:.0f}"
            print(
                f"| `{arguments.format('N')}` | {size:,} {unit} | {seconds} | {memory} |",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
