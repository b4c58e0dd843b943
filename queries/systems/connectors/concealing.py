"""Finding secrets in text, whole or in part, and however they are spelt.

The text is read as it stands and again after each round of undoing escapes. In each reading,
without regard to letter case, every window of a secret's spellings is looked for. Overlapping
finds are joined, and replaced in the original text.
"""

import base64
import html
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

DISTINCTIVE = 6
"""A shorter value, such as 1, occurs in other text by chance. It counts only as a whole word."""
SUBSTANTIAL = 8
"""A piece of this length is concealed, and so is half of a secret, if that is distinctive."""
_ROUNDS = 4
"""How many layers of escapes are undone."""
_KEY = 4
"""Windows are filed under so many of their first characters."""

_ESCAPE = re.compile(
    r"""(?P<bytes>(?:%|\\x)[c-f][\da-f](?:(?:%|\\x)[89ab][\da-f]){1,3}|(?:%|\\x)[\da-f]{2})
    |(?P<json>(?-i:\\u)d[89ab][\da-f]{2}(?-i:\\u)d[c-f][\da-f]{2}|(?-i:\\u)[\da-f]{4}|(?-i:\\[nrt]))
    |(?P<html>&(?:\#\d{1,7}|\#x[\da-f]{1,6}|[a-z]{2,8});)
    |\\\W""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_BASE64_END = re.compile(r"[a-z\d/_ -]?={1,2}|[a-z\d]?")

Span = tuple[int, int]


class Concealer:
    """Replaces each secret, and each substantial piece of one, by its label."""

    def __init__(self, labels: Mapping[str, str]) -> None:
        """`labels` maps each secret to what is shown in its place."""
        self._windows: dict[str, dict[str, tuple[str, bool]]] = {}
        self._words: list[tuple[re.Pattern[str], str]] = []
        for secret in sorted(labels, key=len, reverse=True):
            for spelling, width, encoded in _spellings(secret):
                for text, _ in _readings(spelling):
                    self._add(text, min(width, len(text)), labels[secret], encoded)

    def _add(self, text: str, width: int, label: str, encoded: bool) -> None:
        if width >= (_KEY if encoded else DISTINCTIVE):
            for start in range(len(text) - width + 1):
                window = text[start : start + width]
                self._windows.setdefault(window[:_KEY], {}).setdefault(window, (label, encoded))
        elif text.strip() and not encoded:
            # A form's "+" has become a space, and so has a secret's own.
            word = re.compile(rf"(?<![^\W_]){re.escape(text)}(?![^\W_])")
            if (word, label) not in self._words:
                self._words.append((word, label))

    def __bool__(self) -> bool:
        return bool(self._windows or self._words)

    def conceal(self, text: str, spared: Sequence[Span] = ()) -> str:
        """What lies wholly inside one of `spared` is left for the caller to replace."""
        if not self:
            return text
        joined: list[tuple[int, int, str]] = []
        for start, end, label in sorted(self._find(text), key=lambda find: (find[0], -find[1])):
            if joined and start < joined[-1][1]:
                first, last, label = joined.pop()
                start, end = first, max(end, last)
            joined.append((start, end, label))
        parts, done = [], 0
        for start, end, label in joined:
            if not any(low <= start and end <= high for low, high in spared):
                parts += [text[done:start], label]
                done = end
        return "".join(parts) + text[done:]

    def _find(self, original: str) -> Iterator[tuple[int, int, str]]:
        windows = self._windows
        for text, offsets in _readings(original):
            for word, label in self._words:
                for found in word.finditer(text):
                    yield offsets[found.start()], offsets[found.end()], label
            for start in [i for i in range(len(text)) if text[i : i + _KEY] in windows]:
                for window, (label, encoded) in windows[text[start : start + _KEY]].items():
                    if text.startswith(window, start):
                        first, end = start, start + len(window)
                        if encoded:  # The characters at its edges hold some of its bits too.
                            first -= text[start - 1 : start].isalnum()
                            end = rest.end() if (rest := _BASE64_END.match(text, end)) else end
                        yield offsets[first], offsets[end], label


def _spellings(secret: str) -> Iterator[tuple[str, int, bool]]:
    """Each spelling, the length of a substantial piece of it, and whether it is base64."""
    width = min(SUBSTANTIAL, max(DISTINCTIVE, len(secret) // 2))
    with suppress(ValueError):  # It may stand for bytes, which binary replies show in two ways.
        raw = bytes.fromhex(secret)
        yield raw.hex(" "), 3 * (SUBSTANTIAL // 2) - 1, False
        yield raw.hex(), width, False
    data = secret.encode(errors="surrogateescape")
    for text in dict.fromkeys([secret, secret.upper(), data.decode("latin-1")]):
        yield text, width, False
    if len(data) >= _KEY:
        yield data.hex(), 2 * width, False
        yield data.hex(" "), 3 * width - 1, False
    for shift in range(3):  # What comes before it, such as a user's name, shifts the groups.
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            whole = encode(bytes(shift) + data).decode()
            yield whole[(0, 2, 3)[shift] : (shift + len(data)) * 4 // 3], width * 4 // 3, True
    with suppress(ValueError):  # It may itself be Basic authentication's "user:password".
        decoded = base64.b64decode(secret.removeprefix("Basic "), validate=True).decode()
        if decoded.isprintable() and ":" in decoded:
            yield decoded.partition(":")[2], width, False


def _readings(text: str) -> Iterator[tuple[str, Sequence[int]]]:
    """`text` in lower case with ever fewer escapes, and where each character began at first."""
    offsets: Sequence[int] = range(len(text) + 1)
    for _ in range(_ROUNDS + 1):
        # One character stays one: "İ" alone would grow. Forms send a space as "+".
        yield text.replace("İ", "i").lower().replace("+", " "), offsets
        parts: list[str] = []
        kept: list[int] = []
        done = 0
        for found in _ESCAPE.finditer(text):
            plain = _unescape(found)
            parts += [text[done : found.start()], plain]
            kept += [*offsets[done : found.start()], *[offsets[found.start()]] * len(plain)]
            done = found.end()
        unescaped = "".join(parts) + text[done:]
        if unescaped == text:
            return
        text, offsets = unescaped, [*kept, *offsets[done:]]


def _unescape(found: re.Match[str]) -> str:
    if found["bytes"]:
        data = bytes.fromhex(re.sub(r"%|\\[xX]", "", found[0]))
        try:
            return data.decode()
        except UnicodeDecodeError:
            return data.decode("latin-1")
    if found["json"]:
        return str(json.loads(f'"{found[0]}"'))
    return html.unescape(found[0]) if found["html"] else found[0][1]
