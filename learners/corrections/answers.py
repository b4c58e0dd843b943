"""What a correcting system may answer."""

from querist.automata.errors import ModelError, UsageError
from querist.automata.symbols import Alphabet, Codes, Symbol


def read_correction(alphabet: Alphabet, word: Codes, answer: Symbol) -> Codes | None:
    """The corrected word: True stands for `word` itself, and None for there being none."""
    if answer is True or answer is None:
        return word if answer else None
    if not isinstance(answer, str | bytes | tuple):
        raise UsageError(f"a correction is a whole word, True or None, not {answer!r:.60}")
    try:
        return alphabet.encode(answer)
    except ModelError as error:
        raise UsageError(f"cannot read the correction {answer!r:.60}: {error}") from None
