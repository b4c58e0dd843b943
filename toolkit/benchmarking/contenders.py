"""Learners and testers from their names: built in, AALpy's or a user's."""

import ast
import importlib.metadata
import importlib.util
import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from querist.automata.errors import UsageError
from querist.learners.experiments.processes import digest, source_hash
from querist.learners.registry import LEARNERS, make_learner, name_of
from querist.queries import equivalence as testers
from querist.queries.equivalence.words import as_oracle
from querist.queries.systems.importing import resolve

AUTO, EXACT = "auto", "exact"
"""Each learner's own tester, and a teacher who knows the target."""

TESTERS: dict[str, Callable[..., Any]] = {
    "random-wp": testers.RandomWp,
    "random-words": testers.RandomWords,
    "random-walk": testers.RandomWalk,
    "pac": testers.PACEquivalence,
    "w": testers.WMethod,
    "wp": testers.WpMethod,
    "hybrid-ads": testers.HybridADS,
}


@dataclass(frozen=True)
class Peer:
    """One of AALpy's learners: the name of its function, and further arguments."""

    function: str
    settings: Mapping[str, Any]


PEERS = {
    "aalpy-lstar": Peer("run_Lstar", {"cex_processing": "rs"}),
    "aalpy-kv": Peer("run_KV", {"cex_processing": "rs"}),
    "aalpy-lsharp": Peer("run_Lsharp", {"extension_rule": "ADS", "separation_rule": "ADS"}),
}
"""Each with the settings that a comparison starts from."""


def named(given: Any, make: Callable[[Any], Any]) -> dict[str, Any]:
    """One, several, or a mapping from names, as a mapping from names to what `make` gives."""
    if isinstance(given, Mapping):
        return {str(name): make(each) for name, each in given.items()}
    found: dict[str, Any] = {}
    for each in [given] if isinstance(given, str) or not isinstance(given, Iterable) else given:
        name = each if isinstance(each, str) else getattr(each, "__name__", type(each).__name__)
        if name in found:
            raise UsageError(f"{name} is given twice; to compare settings, give each a name")
        found[name] = make(each)
    return found


def learner_from(given: Any) -> Any:
    if isinstance(given, str):
        name, settings = _parse(given)
        if name in PEERS:
            return _peer(name, settings)
        if ":" not in name and name not in LEARNERS:
            raise UsageError(
                f"there is no learner {name!r}; choose from auto, lstar, maler-pnueli, "
                f"rivest-schapire, kv, ttt, lsharp, lsharp-ads, {', '.join(PEERS)}, "
                "or name your own as module:name or file.py:name"
            )
        found = resolve(LEARNERS.get(name, name))
        given = _made(found, settings, given) if isinstance(found, type) or settings else found
    learner = make_learner(given)
    if learner.asks != "membership" or learner.shape == "words":
        raise UsageError(f"{name_of(learner)} cannot learn a system that answers step by step")
    return given if inspect.isgeneratorfunction(given) else learner


def tester_from(given: Any) -> Any:
    if isinstance(given, str):
        name, settings = _parse(given)
        if name in (AUTO, EXACT):
            if settings:
                raise UsageError(f"the tester {name} has no settings")
            return name
        if ":" not in name and name not in TESTERS:
            raise UsageError(
                f"there is no tester {name!r}; choose from {', '.join([AUTO, EXACT, *TESTERS])}, "
                "or name your own as module:name or file.py:name"
            )
        found = TESTERS.get(name) or resolve(name)
        given = _made(found, settings, given) if isinstance(found, type) or settings else found
    elif isinstance(given, type):
        given = _made(given, {}, given.__name__)
    if not isinstance(as_oracle(given), testers.Equivalence):
        raise UsageError(f"{given!r:.80} is neither a tester nor a generator of test words")
    return given


def fingerprint(contender: Any) -> str:
    """Changes with a learner's or tester's file and with its settings."""
    if isinstance(contender, str):
        return contender
    if isinstance(contender, Peer):
        return f"{contender} {importlib.metadata.version('aalpy')}"
    if inspect.isfunction(contender):
        closure = [cell.cell_contents for cell in contender.__closure__ or ()]
        state: object = contender.__qualname__, contender.__defaults__, closure
    else:
        state = type(contender).__qualname__, getattr(contender, "__dict__", contender)
    return digest(f"{source_hash(contender)} {state!r}")


def _parse(text: str) -> tuple[str, dict[str, Any]]:
    """``name`` or ``name(setting=value, ...)``, in which each value is a literal."""
    name, settings = text.strip(), {}
    if match := re.fullmatch(r"(.*?[\w])\s*(\([^()]*\))", name):
        try:
            name, call = match[1], ast.parse(f"f{match[2]}", mode="eval").body
            if not isinstance(call, ast.Call) or call.args:
                raise ValueError
            settings = {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
        except (SyntaxError, ValueError, TypeError):
            raise UsageError(
                f"cannot read {text}; write settings as name(number=3, text='abc')"
            ) from None
    return name if ":" in name else name.lower(), settings


def _made(factory: Any, settings: Mapping[str, Any], text: str) -> Any:
    try:
        return factory(**settings)
    except Exception as error:
        raise UsageError(f"cannot make {text}: {error}") from error


def _peer(name: str, settings: Mapping[str, Any]) -> Peer:
    if importlib.util.find_spec("aalpy") is None:
        raise UsageError(f"{name} needs AALpy: pip install 'querist[aalpy]'")
    peer = PEERS[name]
    parameters = inspect.signature(resolve(f"aalpy.learning_algs:{peer.function}")).parameters
    ours = {"alphabet", "sul", "eq_oracle", "automaton_type", "return_data", "print_level"}
    known = [parameter for parameter in parameters if parameter not in ours]
    if unknown := settings.keys() - set(known):
        raise UsageError(f"{name} has no setting {min(unknown)}; it has {', '.join(known)}")
    return Peer(peer.function, {**peer.settings, **settings})
