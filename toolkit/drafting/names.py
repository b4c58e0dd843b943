"""What the name or the look of a value suggests: a credential, a user, a token or an id."""

import re
from collections.abc import Container
from functools import lru_cache

UUID = re.compile(r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)


@lru_cache(4096)
def snake(name: str) -> str:
    """``petId`` and ``X-Pet-ID`` as ``pet_id`` and ``x_pet_id``."""
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", name)
    return re.sub(r"[^a-z\d]+", "_", spaced.lower()).strip("_")


def singular(word: str) -> str:
    return (
        re.sub(r"ies$", "y", word)
        if word.endswith("ies")
        else re.sub(r"(?<=ss)es$|(?<=x)es$|(?<![su])s$", "", word)
    )


def unused(name: str, taken: Container[str]) -> str:
    """`name`, with a number after it if it is taken."""
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = f"{name}_{count}"
    return candidate


def _has(words: str, name: str) -> bool:
    return re.search(rf"(^|_)({words})\d*($|_)", snake(name)) is not None


def is_password(name: str) -> bool:
    return _has(r"\w*pass(word|wd|phrase|code)|pass|pwd?|pin", name)


def is_csrf(name: str) -> bool:
    return _has(r"\w*[cx]srf\w*|authenticity_token|\w*verification_token|\w*nonce", name) or (
        name == "_token"
    )


def is_token(name: str) -> bool:
    """Whether it names what a login gives in return."""
    return (
        re.fullmatch(
            r"((access|auth|api|session|bearer|jwt)_?)?token|jwt|api_?key|access", snake(name)
        )
        is not None
    )


def is_credential(name: str) -> bool:
    words = (
        r"\w*token|\w*secret|\w*(api|access|private)_?key|auth|authorization|credentials?|jwt|otp"
        r"|totp|\w*sess(ion)?(_?id)?|sid|sig|signature|cvv|cvc|card_number|assertion"
    )
    if _has("type|count|limit|max|length|lifetime", name):
        return False
    return is_password(name) or is_csrf(name) or _has(words, name) or snake(name) == "key"


def is_user(name: str) -> bool:
    return (
        re.fullmatch(r"(\w+_)?(user(_?name)?|login|e?_?mail(_address)?|account)", snake(name))
        is not None
    )


def is_title(name: str) -> bool:
    """Whether it names what a user calls a thing, which often must be unique."""
    return snake(name).rpartition("_")[2] in ("name", "title", "slug") and not is_user(name)


def is_id(name: str) -> bool:
    return re.search(r"(^|_)(ids?|uuid|guid|slug|pk|ref|number)$", snake(name)) is not None


def is_login(text: str) -> bool:
    """Whether a path or an operation's name is that of a login."""
    words = r"log_?in|sign_?in|tokens?|auth|authenticate|sessions?"
    return _has(words, text) and not is_registration(text) and not _has("log_?out", text)


def is_registration(text: str) -> bool:
    return _has(r"register|registration|sign_?up", text)


def is_reset(method: str, path: str) -> bool:
    """Whether a request puts the whole application back, as ``POST /test/reset`` does."""
    pattern = r"((api|v\d+|test|tests|testing|debug|dev|admin|internal)_)*reset"
    return method == "POST" and re.fullmatch(pattern, snake(path)) is not None


def looks_random(value: str) -> bool:
    """Whether a value may be a key, whatever its name is."""
    runs = re.findall(r"[A-Za-z\d]{16,}", value) or re.findall(r"^[\w+/=.-]{24,}$", value)
    changes = (len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z]", run)) for run in runs)
    return not UUID.fullmatch(value) and any(count >= 4 for count in changes)


def holds_credential(text: str) -> bool:
    """Whether free text, such as XML, a URL or a GraphQL query, has a credential written in it."""
    labels = re.findall(r"""(?<![\w$-])([\w-]{2,40})(?:["']?\s*:\s*["']|=|>)[^\s<&]""", text)
    return any(map(is_credential, labels)) or re.search(r"://[^/\s]+:[^/\s]+@", text) is not None
