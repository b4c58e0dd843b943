"""Which column of a log holds the case, the input, the output and the time."""

import re
from collections.abc import Mapping, Sequence

from querist.automata.errors import FormatError, UsageError
from querist.automata.samples.columns import WORD_NAMES, truth

USUAL_NAMES = {
    "case": "case:concept:name case case_id case_name session session_id trace trace_id run run_id "
    "test_case test_id connection connection_id conn conn_id conversation_id correlation_id",
    "input": "concept:name input activity activity_name event event_name event_type action "
    "request command operation",
    "output": "output response reply status status_code result outcome",
    "time": "step seq sequence_number time:timestamp timestamp time ts datetime complete_timestamp "
    "end_time start_timestamp start_time created_at date",
}
"""Of several columns of time, the first in this order counts."""
LIFECYCLE = "lifecycle:transition"


class NotALogError(FormatError):
    """A file lacks the columns of a log, and may hold words instead."""


def _key(name: str) -> str:
    """Letter case, spaces and punctuation make no difference: ``Case ID`` is ``case_id``."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


_USUAL = {role: list(map(_key, names.split())) for role, names in USUAL_NAMES.items()}
_CERTAIN = set(map(_key, ["case:concept:name", "concept:name", *USUAL_NAMES]))


class Roles:
    """The user's choice of columns, and the usual names for the rest."""

    def __init__(self, chosen: Mapping[str, str] | None = None) -> None:
        """`chosen` maps a role to a name, to names joined by ``+``, or to "" for no column."""
        self.chosen = dict(chosen or {})
        for role, name in self.chosen.items():
            if role not in USUAL_NAMES or not isinstance(name, str):
                roles = ", ".join(USUAL_NAMES)
                raise UsageError(f"a column is named for one of {roles}, not {role}={name!r:.40}")
        named = [part for name in self.chosen.values() for part in (name, *name.split("+"))]
        self._known = set(map(_key, [LIFECYCLE, *named])).union(*_USUAL.values()) - {""}

    def knows(self, name: str) -> bool:
        """Whether a column of this name could have a role."""
        return _key(name) in self._known

    def assign(self, names: Sequence[str]) -> dict[str, list[str]]:
        """The columns of each role, which may be none."""
        found = {role: _find(name, names) for role, name in self.chosen.items()}
        taken = {name for columns in found.values() for name in columns}
        usual = {
            role: [
                name for key in keys for name in names if _key(name) == key and name not in taken
            ]
            for role, keys in _USUAL.items()
            if role not in found
        }
        columns = usual | found
        # A file of words has a column for them, a single column, or no header.
        of_words = any(n.strip().lower() in WORD_NAMES or truth(n) is not None for n in names)
        unrelated = len(names) == 1 or not (columns["case"] or columns["input"])
        error = NotALogError if of_words or unrelated else FormatError
        if not columns["input"]:
            raise error(f"no column holds the input; {_choose('input', names)}")
        if not columns["case"] and "case" not in found:
            raise error(
                f"no column says which session a step belongs to; {_choose('case', names)}, "
                "or give --column case= if the file is one session"
            )
        return {
            role: found[role] if role in found else _best(role, usual[role]) for role in USUAL_NAMES
        }


def lifecycle_column(names: Sequence[str]) -> str | None:
    return next((name for name in names if _key(name) == _key(LIFECYCLE)), None)


def _best(role: str, rivals: list[str]) -> list[str]:
    if role == "time":
        named = {_key(name): name for name in rivals}
        if rivals and _key(rivals[0]) == "time" and "date" in named:
            return [named["date"], named["time"]]
        return rivals[:1]
    rivals = [name for name in rivals if _key(name) in _CERTAIN] or rivals
    if len(rivals) > 1:
        raise FormatError(
            f"both {rivals[0]} and {rivals[1]} could hold the {role}; "
            f"choose with --column {role}=NAME"
        )
    return rivals


def _find(wanted: str, names: Sequence[str]) -> list[str]:
    found = []
    for part in [wanted] if wanted in names else filter(None, wanted.split("+")):
        alike = [name for name in names if name == part] or [
            name for name in names if _key(name) == _key(part)
        ]
        if len(alike) != 1:
            count = "more than one" if alike else "no"
            raise FormatError(f"there is {count} column {part!r:.40} among {_listed(names)}")
        found += alike
    return found


def _choose(role: str, names: Sequence[str]) -> str:
    return f"choose one of {_listed(names)} with --column {role}=NAME"


def _listed(names: Sequence[str]) -> str:
    return f"({', '.join(f'{name:.40}' for name in names[:20])}{', ...' * (len(names) > 20)})"
