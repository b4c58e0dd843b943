"""The words of a regular language in order: by length, then by the alphabet."""

from bisect import bisect

from querist.automata.errors import UsageError
from querist.automata.machines import DFA
from querist.automata.probabilistic import EmptyLanguageError
from querist.automata.symbols import Word


def check_position(index: int) -> None:
    if not isinstance(index, int) or index < 0:
        raise UsageError(f"a presentation is numbered from 0, so it has no word {index!r}")


class Enumeration:
    """Finds a word from its position by counting, without listing the words before it."""

    def __init__(self, language: DFA) -> None:
        self._dfa = dfa = language.trim()
        # Entry [n][state] counts the accepted continuations of length n. The last serves UNDEFINED.
        self._counts = [[*(int(dfa.is_accepting(state)) for state in range(len(dfa))), 0]]
        self._shorter = [0, self._counts[0][dfa.initial]]

    def __getitem__(self, index: int) -> Word:
        """A finite language starts over after its last word."""
        check_position(index)
        rows, counts, shorter = self._dfa.transitions, self._counts, self._shorter
        while shorter[-1] <= index and any(counts[-1]):
            counts.append([*(sum([counts[-1][t] for t in row]) for row in rows), 0])
            shorter.append(shorter[-1] + counts[-1][self._dfa.initial])
        if not shorter[-1]:
            raise EmptyLanguageError("there is no word to present: the language is empty")
        index %= shorter[-1]
        length = bisect(shorter, index) - 1
        index -= shorter[length]
        state, codes = self._dfa.initial, []
        for ahead in reversed(counts[:length]):
            code = 0
            while index >= ahead[rows[state][code]]:
                index -= ahead[rows[state][code]]
                code += 1
            codes.append(code)
            state = rows[state][code]
        return self._dfa.alphabet.decode(codes)
