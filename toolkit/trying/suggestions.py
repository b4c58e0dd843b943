"""What a description seems to lack, judged by the outputs of a few steps."""

import re
from collections.abc import Iterable, Iterator, Sequence

from querist.automata.symbols import Symbol, identity, show, show_word
from querist.trying.attempts import Step

_CLOCKS = {
    "date": r"(?:\w{3}, )?\d\d? \w{3} \d{4} \d\d:\d\d:\d\d",
    "timestamp": r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*",
    "time": r"\b\d\d?:\d\d:\d\d(?:\.\d+)?",
    "unix_time": r"\b(?:1[7-9]|20)\d{8}\b",
    "duration": r"\b\d+\.\d+(?: \+ \d+\.\d+)* ?(?:ms|s|secs?|seconds)\b",
}
"""These are suspect even if two tries agree, since both may fall in one second."""
_VALUES = {"uuid": r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"}
_FORMATS = {"numbered": re.compile(rb"\d{3}-"), "resp": re.compile(rb"[*$%]\d+\r\n")}
_TOKEN = re.compile(r"(\w(?:[\w.-]*\w)?)")
_CONTEXT = 12
_COUNTER_DIGITS = 4
_UNTIL = " Or, if a pattern fits the end of every reply, give it as `until`, which is quicker."
_RESET = {
    True: "give `reset` messages or a `reset_command` that clear it, `restart = true`, or "
    "{{fresh}} in the names of what inputs create",
    False: "make reset() restore all that steps change",
}


def about_waits(corrections: Sequence[str], steps: Iterable[Step]) -> Iterator[str]:
    """Of the `corrections` to the same keys, the last has the values to use."""
    latest = {tuple(re.findall(r"`(\w+) =", message)): message for message in corrections}
    received = [each.data for step in steps for each in step.traffic if each.direction != "sent"]
    known = [name for name, start in _FORMATS.items() if any(map(start.match, received))]
    for keys, message in latest.items():
        if "format" in keys and known:
            yield f'Some replies span several lines; set `format = "{known[0]}"`.'
        else:
            quicker = _UNTIL if "format" in keys else ""
            yield f"{message[0].upper()}{message[1:]}.{quicker}"


def about_clocks(steps: Iterable[Step], described: bool) -> Iterator[str]:
    inputs, masks = dict[str, None](), dict[str, str]()
    for step in steps:
        text = step.output if isinstance(step.output, str) else ""
        for name, pattern in _CLOCKS.items():
            text, found = re.subn(pattern, "", text)
            if found:
                inputs[show_word(step.inputs)], masks[name] = None, pattern
    if masks:
        yield f"There is a time in the output of {', '.join(inputs)}. {_hide(masks, described)}"


def about_pairs(
    pairs: Sequence[tuple[Step, Step]], described: bool, stepwise: bool
) -> Iterator[str]:
    """Each pair has the same inputs, tried at different times. A `described` system has keys."""
    answered = [pair for pair in pairs if pair[0].failure is pair[1].failure is None]
    yield from about_clocks([first for first, _ in answered], described)
    reset = _RESET[described] if stepwise else "keep nothing from one word to the next"
    names: dict[str, str] = {}
    suggested, unexplained = set(_CLOCKS), dict[str, str]()
    for first, second in answered:
        if identity(first.output) == identity(second.output):
            continue
        outputs = " and then ".join(_quote(step.output) for step in (first, second))
        seen = f"{show_word(first.inputs)} gave {outputs}"
        masks, counts = _masks(show(first.output), show(second.output), names)
        new = {name: pattern for name, pattern in masks.items() if name not in suggested}
        suggested.update(new)
        if not masks:
            unexplained.setdefault(show_word(first.inputs), seen)
        elif new and counts:
            hide = _hide(new, described)
            yield f"{seen}. If that is state which survives a reset, {reset}. If not: {hide}"
        elif new:
            yield f"{seen}. {_hide(new, described)}"
    if unexplained:
        (_, seen), *others = unexplained.items()
        seen += f"; {', '.join(dict(others))} changed too" * bool(others)
        yield f"{seen}. Either it chooses at random, or state survives a reset: {reset}."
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


def _masks(first: str, second: str, names: dict[str, str]) -> tuple[dict[str, str], bool]:
    """Patterns that make two outputs equal, and whether what differs may be a count.

    There are none if the outputs differ in their words or their shape. `names` has the name of
    each pattern that has been suggested, since a table cannot have one name twice.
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
        pair = ours[index], theirs[index]
        if pair[0] == pair[1]:
            continue
        before = "".join(ours[start:index]).rpartition(" | ")[2]
        numbers = all(re.fullmatch(r"[\d.]+", each) for each in pair)
        small = numbers and max(map(len, pair)) <= _COUNTER_DIGITS
        # A small number at the start of a line is a status, and a short word is a word.
        if (small and not before) or not (numbers or _is_random("".join(pair))):
            return {}, False
        context = re.split(r"['>]", before)[-1][-_CONTEXT:]
        escaped = re.sub(r"([\\^$.|?*+()\[\]{}])", r"\\\1", context)
        # With no word to find it by, only its length tells a value from other text.
        words = re.findall(r"[a-z]{2,}", context.lower())
        repeat = "+" if words or small else f"{{{min(map(len, pair)) * 3 // 4 + 1},}}"
        pattern = escaped + (r"([\d.]" if numbers else r"([\w.-]") + f"{repeat})"
        name = words[-1] if words else "value"
        name += str(len(names) + 1) * (name in (*names.values(), *_CLOCKS, *_VALUES))
        masks[names.setdefault(pattern, name)] = pattern
        counts, start = counts or small, index + 1
    return masks, counts


def _is_random(text: str) -> bool:
    """Whether two tokens, joined, look like ids rather than words."""
    return len(text) >= 8 and bool(re.search(r"\d|[a-z][A-Z]", text))
