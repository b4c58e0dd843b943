"""What a description seems to lack, judged by the outputs of a few steps."""

import re
from collections.abc import Iterable, Iterator, Sequence

from querist.automata.symbols import Symbol, identity, show, show_word
from querist.trying.attempts import Step

_CLOCKS = {
    "date": r"(?:\w{3}, )?\d\d? \w{3} \d{4} \d\d:\d\d:\d\d",
    "timestamp": r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*",
    "time": r"\b\d\d?:\d\d:\d\d(?:\.\d+)?",
}
"""These are suspect even if two tries agree, since both may fall in one second."""
_VALUES = {"uuid": r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"}
_TOKEN = re.compile(r"(\w(?:[\w.-]*\w)?)")
_CONTEXT = 12
_COUNTER_DIGITS = 4
_RESET = {
    True: "give `reset` messages or a `reset_command` that clear it, `restart = true`, or "
    "{{fresh}} in the names of what inputs create",
    False: "make reset() restore all that steps change",
}


def corrections(messages: Sequence[str]) -> list[str]:
    """Of the messages that correct the same keys, the last has the values to use."""
    latest = {tuple(re.findall(r"`(\w+) =", message)): message for message in messages}
    return list(latest.values())


def about_clocks(steps: Iterable[Step], described: bool) -> Iterator[str]:
    for step in steps:
        text = step.output if isinstance(step.output, str) else ""
        for name, pattern in _CLOCKS.items():
            if re.search(pattern, text):
                hide = _hide({name: pattern}, described)
                yield f"{show_word(step.inputs)} shows the time. {hide}"
                break


def about_pairs(
    pairs: Sequence[tuple[Step, Step]], described: bool, stepwise: bool
) -> Iterator[str]:
    """Each pair has the same inputs, tried at different times. A `described` system has keys."""
    answered = [pair for pair in pairs if pair[0].failure is pair[1].failure is None]
    for first, second in answered:
        if identity(first.output) == identity(second.output):
            yield from about_clocks([first], described)
            continue
        outputs = " and then ".join(_quote(step.output) for step in (first, second))
        seen = f"{show_word(first.inputs)} gave {outputs}"
        masks, counts = _masks(show(first.output), show(second.output))
        reset = _RESET[described] if stepwise else "keep nothing from one word to the next"
        if not masks:
            yield f"{seen}. Either it chooses at random, or state survives a reset: {reset}."
        elif counts:
            hide = _hide(masks, described)
            yield f"{seen}. If that is state which survives a reset, {reset}. Or else: {hide}"
        else:
            yield f"{seen}. {_hide(masks, described)}"
    distinct = {identity(step.output) for pair in answered for step in pair}
    if described and stepwise and len(answered) > 1 and len(distinct) == 1:
        yield (
            f"Every input gave {_quote(answered[0][0].output)}. If that is a refusal, check the "
            "address, the credentials and `newline`; if not, `keep` may keep too little."
        )


def _quote(output: Symbol) -> str:
    return f"{show(output)!r:.120}"


def _hide(masks: dict[str, str], described: bool) -> str:
    if not described:
        return "Leave what varies out of the output."
    lines = "".join(f"\n    {name} = '{pattern}'" for name, pattern in masks.items())
    return f"Add this under [mask], or under [capture] if a later input needs it:{lines}"


def _masks(first: str, second: str) -> tuple[dict[str, str], bool]:
    """Patterns that make two outputs equal, and whether what differs may be a count.

    There are none if the outputs differ in their words or their shape.
    """
    masks = {}
    for name, pattern in (_CLOCKS | _VALUES).items():
        if re.search(pattern, first) and re.search(pattern, second):
            masks[name] = pattern
            first, second = (re.sub(pattern, f"<{name}>", text) for text in (first, second))
    ours, theirs = _TOKEN.split(first), _TOKEN.split(second)
    if ours[::2] != theirs[::2]:
        return {}, False
    counts, start = False, 0
    for index in range(1, len(ours), 2):
        one, other = ours[index], theirs[index]
        if one == other:
            continue
        numbers = all(re.fullmatch(r"[\d.]+", each) for each in (one, other))
        small = numbers and max(len(one), len(other)) <= _COUNTER_DIGITS
        # A number at the very start is a status, and a short word is a word.
        if (small and index == 1 and not ours[0]) or not (numbers or _is_random(one + other)):
            return {}, False
        before = "".join(ours[start:index]).rpartition(" | ")[2]
        context = re.search(rf"[^'>]{{,{_CONTEXT}}}\Z", before)
        assert context is not None
        words = re.findall(r"[a-z]{2,}", before.lower())
        name = words[-1] if words else "value"
        name += str(len(masks) + 1) * (name in masks)
        escaped = re.sub(r"([\\^$.|?*+()\[\]{}])", r"\\\1", context[0])
        masks[name] = escaped + (r"([\d.]+)" if numbers else r"(\w[\w.-]*)")
        counts, start = counts or small, index + 1
    return masks, counts


def _is_random(text: str) -> bool:
    """Whether two tokens, joined, look like ids rather than words."""
    return len(text) >= 8 and bool(re.search(r"\d|[a-z][A-Z]", text))
