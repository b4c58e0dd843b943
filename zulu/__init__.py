"""The Zulu competition: the most accurate DFA from a fixed number of membership queries."""

from querist.zulu.entrants import ENTRANTS
from querist.zulu.isolation import Outcome, play
from querist.zulu.leaderboard import Leaderboard, Standing
from querist.zulu.matches import Match
from querist.zulu.referee import BudgetSpent, Entrant, Face, Refusal, enter
from querist.zulu.tasks import ZULU_2010, Setting, Task, parse_settings
from querist.zulu.tournaments import tournament

__all__ = [
    "ENTRANTS",
    "ZULU_2010",
    "BudgetSpent",
    "Entrant",
    "Face",
    "Leaderboard",
    "Match",
    "Outcome",
    "Refusal",
    "Setting",
    "Standing",
    "Task",
    "enter",
    "parse_settings",
    "play",
    "tournament",
]
