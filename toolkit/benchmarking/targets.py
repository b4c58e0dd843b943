"""The models of a benchmark: files, folders and random families."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from querist.automata.errors import UsageError
from querist.automata.formats import READERS, load
from querist.automata.formats.files import PathLike
from querist.automata.machines import Machine, random_dfa, random_mealy, random_moore
from querist.learners.experiments.processes import digest

MAX_TRANSITIONS = 1_000_000
_FAMILY = re.compile(r"(dfa|moore|mealy):(.*)", re.IGNORECASE)

Models: TypeAlias = PathLike | Machine | Iterable[PathLike | Machine] | Mapping[str, Machine]


@dataclass(frozen=True)
class Family:
    """Random minimal machines of one size. Each seed draws another."""

    kind: str
    states: int
    inputs: int = 2
    outputs: int = 2

    @property
    def transitions(self) -> int:
        return self.states * self.inputs

    def draw(self, seed: int) -> Machine:
        if self.kind == "dfa":
            return random_dfa(self.states, range(self.inputs), seed=seed)
        make = random_mealy if self.kind == "mealy" else random_moore
        return make(self.states, range(self.inputs), range(self.outputs), seed=seed)

    def fingerprint(self) -> str:
        return repr(self)


@dataclass(frozen=True)
class Fixed:
    machine: Machine

    @property
    def transitions(self) -> int:
        return len(self.machine) * len(self.machine.alphabet)

    def draw(self, seed: int) -> Machine:
        return self.machine

    def fingerprint(self) -> str:
        m = self.machine
        return digest(
            repr((m.kind, list(m.alphabet), m.initial, m.transitions, m.labels, m.values))
        )


Target: TypeAlias = Family | Fixed


def read_targets(models: Models) -> dict[str, Target]:
    if isinstance(models, Mapping):
        return {str(name): _fixed(model, name) for name, model in models.items()}
    given = [models] if isinstance(models, str | os.PathLike | Machine) else models
    if not isinstance(given, Iterable):
        raise UsageError(f"models are paths, families or machines, not {type(given).__name__}")
    found = [each for index, one in enumerate(given, 1) for each in _expand(one, index)]
    uses = Counter(short for short, _, _ in found)
    return {short if uses[short] == 1 else full: target for short, full, target in found}


def _model_files(path: PathLike) -> list[Path]:
    """The models directly in a folder, or else the path itself."""
    if not os.path.isdir(path):
        return [Path(path)]
    files = [file for file in sorted(Path(path).glob("[!.]*")) if file.suffix.lower() in READERS]
    if not files:
        raise UsageError(f"the folder {path} has no file that ends in {' '.join(READERS)}")
    return files


def _expand(given: object, index: int) -> Iterator[tuple[str, str, Target]]:
    """Targets, each with a short name and an unambiguous one."""
    if not isinstance(given, str | os.PathLike):
        name = f"model {index}"
        yield name, name, _fixed(given, name)
    elif os.path.exists(given):
        for file in _model_files(given):
            yield file.stem, str(file), _fixed(load(file), str(file))
    elif match := _FAMILY.fullmatch(os.fspath(given)):
        yield match[0], match[0], _family(match[1].lower(), match[2])
    else:
        raise UsageError(
            f"{given} is not a file, a folder or a family such as mealy:states=50,inputs=4"
        )


def _fixed(model: object, name: str) -> Fixed:
    if not isinstance(model, Machine) or model.kind == "text":
        kind = type(model).__name__
        raise UsageError(f"{name} is a {kind}; a benchmark takes DFAs, Moore and Mealy machines")
    machine = model.minimize()
    if not (machine.is_complete and len(machine.alphabet)):
        raise UsageError(f"{name} lacks transitions, so it cannot stand in for a system")
    return Fixed(machine)


def _family(kind: str, text: str) -> Family:
    known = ["states", "inputs"] + ["outputs"] * (kind != "dfa")
    try:
        pairs = [pair.split("=") for pair in text.lower().split(",")]
        sizes = {name.strip(): int(number) for name, number in pairs}
    except ValueError:
        sizes = {}
    if "states" not in sizes or len(sizes) < len(pairs) or sizes.keys() - set(known):
        form = ",".join(f"{name}=N" for name in known)
        raise UsageError(f"cannot read {kind}:{text}; write {kind}:{form}")
    family = Family(kind, **sizes)
    if min(family.states, family.inputs, family.outputs - 1) < 1:
        raise UsageError(f"{kind}:{text} needs at least one state, one input and two outputs")
    if max(family.transitions, family.outputs) > MAX_TRANSITIONS:
        raise UsageError(f"{kind}:{text} has more than {MAX_TRANSITIONS:,} transitions or outputs")
    return family
