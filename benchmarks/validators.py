"""What a yes-or-no function costs when the default learner is left to stop. Prints Markdown.

Usage: python benchmarks/validators.py [tuning | aside] [--seeds N] [--first N] [--each]
"""

import argparse
import random
import re
import warnings
import zlib
from collections.abc import Callable, Iterator
from itertools import islice
from statistics import geometric_mean

from pygments.lexers import find_lexer_class, get_all_lexers  # type: ignore[import-untyped]

import querist
from querist.automata.regex import regex_dfa
from querist.automata.symbols import Alphabet

OCTET = "(0|[1256][01256]?|1[01256][01256]|2[012][01256]|25[0125])"

# A name, a pattern, one character of each class that matters, and examples.
TUNING = [
    ("float", r" *-?(1(_?1)*(\.(1(_?1)*)?)?|\.1(_?1)*)(e-?1(_?1)*)? *| *-?inf *", "1.e-_ inf"),
    ("JSON number", r"-?(0|1[01]*)(\.[01]+)?([eE][+-]?[01]+)?", "01-+.eE"),
    ("IPv4", rf"{OCTET}(\.{OCTET}){{3}}", "01256.", "1.1.1.1"),
    ("date", "[0-3]{4}-(0[1-3]|1[0-2])-(0[1-3]|[12][0-3]|3[01])", "0123-", "2020-01-31"),
    ("e-mail", r"[a1_]+(\.[a1_]+)*@([a1]([a1-]*[a1])?\.)+a{2,}", "a1_.@-", "a@a.aa"),
    ("host name", r"[a1]([a1-]{0,6}[a1])?(\.[a1]([a1-]{0,6}[a1])?)*\.?", "a1-._"),
    ("time", "([01][0-36]|2[0-3]):[0-3][0-36](:[0-3][0-36])?", "01236:", "12:30"),
    ("12-hour time", "(0?[123]|1[012]):[0-3][0-3] ?[ap]m", "0123: apm", "1:30 pm"),
    ("version", r"(0|1[01]*)(\.(0|1[01]*)){2}(-[a01]+(\.[a01]+)*)?(\+[a01]+)?", "01a.-+", "1.0.0"),
    ("duration", "P(1+Y)?(1+M)?(1+D)?(T(1+H)?(1+M)?(1+S)?)?", "P1YMDTHS"),
    ("Roman", "(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})", "IVXLC"),
    ("money", r"-?\$?(0|1[01]{0,2}(,[01]{3})*|1[01]*)(\.[01]{2})?", "01,.$-"),
    ("MAC", "[0a]{2}(:[0a]{2}){5}|[0a]{2}(-[0a]{2}){5}", "0a:-g", "00:00:00:00:00:00"),
    ("UUID", "[0a]{8}(-[0a]{4}){2}|[0a]{16}", "0a-g", "00000000-0000-0000"),
    ("string", r'"([anu0]|\\["\\n]|\\u[a0]{2})*"', '"\\anu0'),
    ("CSV row", r'([a ]*|"([a ,]|"")*")(,([a ]*|"([a ,]|"")*"))*', 'a ,"'),
    ("C integer", "(0[01]*|[18][018]*|0x[018f]+|0b[01]+)(u(l|ll)?|(l|ll)u?)?", "018xbful"),
    ("colour", "#([0f]{3,4}|[0f]{6}|[0f]{8})|red", "#0fgred"),
    ("comment", r"/\*([a/\n]|\*+[a\n])*\*+/|//[a/*]*\n", "/*a\n"),
    ("path", r"(/|~/|\.\./)?(a[a.]*/)*a[a.]*/?", "/~.a "),
    ("phone", r"(\+1 )?(\(1{3}\) |1{3}-)1{3}-1{4}", "+1 ()-", "111-111-1111"),
    ("postcode", "A{1,2}1[A1]? ?1AA|GIR ?1AA", "A1 GIR", "A1 1AA"),
    ("identifier", "[a_if][a_if1]{0,30}", "a_if1-"),
    ("user name", "[aA][aA1_.]{2,15}", "aA1_.-"),
    ("base64", "([a+]{4})*([a+]{2}==|[a+]{3}=)?", "a+=-"),
    ("percent", "([a2/]|%[a2]{2})*(\\?([a2]+=[a2]*&?)*)?", "a2/%?=&"),
    ("URL", r"s?h://a+(\.a+)*(:1{1,5})?(/[a1.]*)*(#a*)?", "sh:/a.1#", "h://a"),
    ("cron field", r"(\*|1+(-1+)?)(/1+)?(,(\*|1+(-1+)?)(/1+)?)*", "*1-/,"),
    ("Boolean", "yes|no|on|y|n|[01]", "yesno01"),
    ("size", r"1+(\.1+)? ?([KM]i?)?B?", "1. KMiB"),
    ("fraction", r" *-?(1+(/1+)?|1*\.1+|1+\.) *", "1/.- "),
    ("language tag", "a{2,3}(-Aa{3})?(-(A{2}|1{3}))?", "aA1-", "aa-AA"),
    ("tag", r'<a+( +a+="[a ]*")* */?>|</a+>', '<>a ="/', "<a>"),
    ("format", r"([ad1.-]|%%|%-?1*(\.1+)?d)*", "a%d1.-"),
    ("port", "[167][0167]{0,3}|1[0167]{4}|6[01][0167]{3}", "0167"),
    ("ISBN", "1{9}[1X]|1{13}|1-1{3}-1{5}-[1X]", "1X-", "1111111111", "1-111-11111-1"),
]
ASIDE = [
    ("ZIP code", "1{5}(-1{4})?", "1- a"),
    ("card", "4[14]{3}( [14]{4}){2}|4[14]{11}", "14 -", "4111 1111 1111"),
    ("media type", r"a+/a+(\+a+)?(; ?a+=a+)*", "a/+; ="),
    ("range", "b=(1+-1*|-1+)(, ?(1+-1*|-1+))*", "b=1-, "),
    ("coordinate", r"-?1{1,3}(\.1+)?, ?-?1{1,3}(\.1+)?", "-1., "),
    ("offset", "Z|[+-][01][012](:?[03]0)?", "Z+-0123:"),
    ("option", "-a+|--a+(-a+)*(=[a=-]*)?", "-a= "),
    ("module", r"\.*[a_][a_1]*(\.[a_][a_1]*)*(:[a_][a_1]*)?", "a_1.:"),
    ("entity", "&(lt|#1{1,4}|#x[1f]{1,4});", "&lt#1xf;"),
    ("cell", r"\$?A{1,3}\$?1[01]*(:\$?A{1,3}\$?1[01]*)?", "$A10:"),
    ("complex", r"-?1+(\.1*)?(j|[+-]1*(\.1+)?j)?", "-+1.j"),
    ("chess move", "(N[a1]?x?|ax)?a1(=N)?[+]?|O-O(-O)?", "Nax1=+O-"),
    ("slug", "[a1]+(-[a1]+){0,5}", "a1-_A"),
    ("specifier", r"(==|!=|>=?|~=)1+(\.1+)*(\.\*)?", "=!>~1.*"),
    ("INI line", r" *(\[a+\]|a+ *= *[a ]*)? *(;[a ;=]*)?", " []a=;"),
    ("plate", "A{2}1{2} ?A{3}|A1{1,3} ?A{3}", "A1 -", "AA11 AAA"),
    ("image", r"(a+(:1+)?/)?a+(:[a1.]+)?(@a:[a1]{4})?", "a1:/.@"),
    ("length", r"0|-?([01]+|[01]*\.[01]+)(px|em|%)", "01.-pxem%"),
]

# Short rules over two or three letters. Tomita's seven are kept aside.
TOMITA = [
    "1*",
    "(10)*",
    "(0|11)*(1(00(1|00)*)?)?",
    "(1|01|001)*0{0,2}",
    "(00|11|(01|10)(00|11)*(01|10))*",
    "(01|(1|00)(10)*(0|11))*",
    "0*1*0*1*",
]
RULES = [
    "[01]*0110[01]*",
    "[01]*1[01]{3}",
    "(0*10*10*1)*0*",
    "(01|011)*",
    "(0|10|110|1110|11110)*",
    "0*1*0*1*0*1*",
    "[01]*0010110",
    "([01]{5})*|1*",
    "(0(01)*1)*",
    "[01]*101101[01]*|0*",
]

Case = tuple[str, querist.DFA, list[str]]


def random_patterns(first: int, count: int) -> Iterator[Case]:
    """Unions, sequences and repetitions of short words, with 4 to 25 states."""
    rng = random.Random(first)

    def pattern(depth: int) -> str:
        if not depth:
            return "".join(rng.choices(letters, k=rng.randint(1, 3)))
        form = rng.choice(["({}|{})", "{}{}", "({})*{}", "({}|{})*", "{}({})?"])
        return form.format(pattern(depth - 1), pattern(rng.randrange(depth)))

    while count:
        letters = rng.choice(["01", "01", "012"])
        if 4 <= len(dfa := regex_dfa(text := pattern(3), letters).minimize()) <= 25:
            count -= 1
            yield text, dfa, []


def token_patterns() -> Iterator[Case]:
    """Patterns of Pygments's lexers with 6 to 30 states, over one character of each class.

    A shortest word of over three characters is given as an example. Long keywords are left out.
    """
    lexers = (getattr(find_lexer_class(name), "tokens", {}) for name, *_ in get_all_lexers())
    rules = (rule for tokens in lexers for state in tokens.values() for rule in state)
    texts = {rule[0] for rule in rules if isinstance(rule, tuple) and isinstance(rule[0], str)}
    characters, seen = "".join(map(chr, range(32, 127))) + "\n", set()
    warnings.simplefilter("ignore", FutureWarning)
    for text in sorted(filter(str.isascii, texts), key=lambda text: zlib.crc32(text.encode())):
        if re.search(r"[A-Za-z]{4}|\\b|\(\?[=!<]", text) or not 15 <= len(text) <= 90:
            continue
        try:
            dfa = regex_dfa(text, characters).minimize()
        except querist.QueristError:
            continue
        columns: dict[tuple[int, ...], str] = {}
        for character, column in zip(characters, zip(*dfa.transitions)):
            columns.setdefault(column, character)
        letters = "".join(columns.values())
        key = frozenset(columns)
        if 6 <= len(dfa) <= 30 and 3 <= len(letters) <= 10 and key not in seen:
            seen.add(key)
            rows = [*zip(*columns)]
            dfa = dfa.from_codes(Alphabet(letters), rows, dfa.labels, dfa.values, dfa.initial)
            word = "".join(dfa.shortest_difference(dfa & ~dfa) or ())
            yield text, dfa, [word] * (len(word) > 3)


def families(aside: bool, seeds: int) -> dict[str, tuple[list[Case], int]]:
    """The languages of each family, and the runs on each."""
    validators = [
        (name, regex_dfa(p, a), more) for name, p, a, *more in (ASIDE if aside else TUNING)
    ]
    rules = [(p, regex_dfa(p, "01"), list[str]()) for p in (TOMITA if aside else RULES)]
    return {
        "Validators": (validators, seeds),
        "Short rules": (rules, seeds),
        "Random patterns": ([*random_patterns(3 if aside else 7, 400)], 1),
        "Tokens": ([*islice(token_patterns(), int(aside), None, 2)], 1),
    }


def hidden(target: querist.DFA) -> Callable[[str], bool]:
    return lambda word: target.accepts(word)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", nargs="?", choices=["tuning", "aside"], default="aside")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first", type=int, default=100)
    parser.add_argument("--each", action="store_true", help="a row for each language")
    given = parser.parse_args()
    print(
        "| Family | Exact | Queries: mean | Geometric mean | Inputs: mean |\n|---|---|---|---|---|"
    )

    def row(name: str, runs: list[tuple[bool, int, int]]) -> None:
        exact, queries, inputs = zip(*runs)
        means = sum(queries) / len(runs), geometric_mean(queries), sum(inputs) / len(runs)
        name = name.replace("|", r"\|")
        print(f"| {name} | {sum(exact)} of {len(runs)} |", *(f"{m:,.0f} |" for m in means))

    for family, (cases, seeds) in families(given.half == "aside", given.seeds).items():
        runs = []
        for name, target, examples in cases:
            for seed in range(given.first, given.first + seeds):
                alphabet = "".join(target.alphabet)
                result = querist.learn(hidden(target), alphabet, examples=examples, seed=seed)
                cost = result.cost
                runs.append((result.model.equivalent(target), cost.resets, cost.symbols))
            if given.each:
                row(name, runs[-seeds:])
        row(family, runs)


if __name__ == "__main__":
    main()
