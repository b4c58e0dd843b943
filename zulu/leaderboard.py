"""The results of a tournament: as a ranking, a table, CSV, JSON and a plot."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from querist.automata.drawing import PICTURES
from querist.automata.formats.files import PathLike, checked_suffix, write_atomically
from querist.learners.experiments.intervals import margin
from querist.learners.experiments.tables import aligned, as_csv
from querist.zulu.matches import Match, mean_score

VERSION = 1
SUFFIXES = (".csv", ".json", *PICTURES)


class Standing(NamedTuple):
    entrant: str
    scale: float
    score: float
    """The mean over all matches. A failure counts as 0."""
    low: float | None
    high: float | None
    """A 95% confidence interval of the mean on these tasks; None if there was only one seed."""
    queries: float
    seconds: float
    matches: int
    failures: int


@dataclass(frozen=True, repr=False)
class Leaderboard:
    matches: tuple[Match, ...]

    def standings(self, tasks: Iterable[str] | None = None) -> list[Standing]:
        """Best first within each scale of the budget, over all tasks or the named ones."""
        wanted = None if tasks is None else set(map(str, tasks))
        groups = defaultdict(list)
        for match in self.matches:
            if wanted is None or match.task in wanted:
                groups[match.entrant, match.scale].append(match)
        return sorted(map(_standing, groups.values()), key=lambda row: (-row.scale, -row.score))

    def __repr__(self) -> str:
        lines = [("Entrant", "Budget", "Score", "95% interval", "Queries", "Seconds", "Failures")]
        lines += [
            (
                row.entrant,
                f"{row.scale:.0%}",
                f"{row.score:.2f}",
                "-" if row.low is None else f"{row.low:.2f} to {row.high:.2f}",
                f"{row.queries:,.0f}",
                f"{row.seconds:.1f}",
                f"{row.failures} of {row.matches}",
            )
            for row in self.standings()
        ]
        return aligned(lines)

    def to_csv(self) -> str:
        return as_csv(Standing._fields, self.standings())

    def to_json(self) -> str:
        document = {
            "format": "querist-zulu-leaderboard",
            "version": VERSION,
            "standings": [row._asdict() for row in self.standings()],
            "matches": [match._asdict() for match in self.matches],
        }
        return json.dumps(document, indent=1) + "\n"

    def save(self, path: PathLike) -> None:
        """Write the standings (.csv), those and every match (.json), or a plot (.svg .png .pdf)."""
        suffix = check_destination(path)
        if suffix in (".csv", ".json"):
            write_atomically(path, self.to_csv() if suffix == ".csv" else self.to_json())
        else:
            from querist.zulu.plots import plot

            entrants = list(dict.fromkeys(row.entrant for row in self.standings()))
            plot(self.matches, entrants, path)


def check_destination(path: PathLike) -> str:
    """Fail now if saving to `path` is bound to fail later. Gives the suffix."""
    return checked_suffix(path, SUFFIXES, "a leaderboard")


def _standing(matches: list[Match]) -> Standing:
    by_task = defaultdict(list)
    for match in matches:
        by_task[match.task].append(match.score)
    score = mean_score((match.score for match in matches), len(matches))
    half = margin(list(by_task.values()))
    return Standing(
        matches[0].entrant,
        matches[0].scale,
        score,
        None if half is None else max(0.0, score - half),
        None if half is None else min(100.0, score + half),
        fmean(match.queries for match in matches),
        fmean(match.seconds for match in matches),
        len(matches),
        sum(match.failure is not None for match in matches),
    )
