"""The constants of the text learners. The effort scales the numbers of final tests."""

LARGE_ALPHABET = 32
"""From this many symbols on, `auto` learns over classes."""
SMALL_ALPHABET = 16
"""Up to this many symbols, each is a class of its own from the start."""
LISTED_ALPHABET = 1000
"""Up to this many symbols, each is tried. Of more, some are, and the rest go with neighbours."""

MAX_STATES = 500
"""A model that passes this is reported as growing, unless `max_states` is set."""

KEYWORDS = (
    *("true", "false", "null", "nan", "inf", "infinity", "none", "nil"),
    *("True", "False", "None", "NULL", "NaN", "Infinity"),
    *("0x1", "0o1", "0b1", "1e1", "1.1", '""', "''", "/**/", "#\n", "//\n", ";\n", "\r\n"),
    *("1.1.1", "1.1.1.1", "11:11", "1111-11-11", "%11", "\\x11", "\\u1111", "a=1", '"":1'),
)
"""Words that no change of one character leads to, tried beside those from the system's code."""
PAIRS = "()", "[]", "{}", "<>"
"""What is tried first as brackets."""
KINDS = "1aA"
"""Characters that stand for their kind in pairs, even before they have a class."""
SCRIPTS = "éÉαΩяЯאعकก中あア가😀"
"""Characters that are tried beside the first of each of Unicode's groups."""

ALLOWANCES = {
    "analogies": (1000, 50),
    "keywords": (1000, 30),
    "samples": (6000, 120),
    "phrases": (500, 20),
    "pairs": (1000, 10),
    "ways in": (500, 20),
}
"""The tests of a kind that exploration may ask: so many, and so many more for each state."""
AFTER_A_MISS = {"two steps": (500, 20), "insertions": (300, 10)}
"""Likewise, but given anew for each counterexample that it took a tester to find."""
SIMILAR, AKIN = 0.55, 0.25
"""States that share this much of their classes get each other's phrases: all, or by analogy."""
SMALL_CLASS = 10
MOST_ENDINGS = 6
LONGEST_PHRASE = 8
LONGEST_SUFFIX = 100
"""More than this of an accepted word is cut off before it is learned from, where that works."""
MOST_EXAMPLES, MOST_SEEN = 50, 400
"""The shortest examples, which are searched for brackets; and their symbols that become samples."""

FIRST_REVIEW = 8
"""Nesting is looked for when there are this many states, and whenever their number doubles."""
NESTING_TESTS = 700
"""Guesses at two parts of a word that repeat together, since brackets were last found."""
BRACKET_CHOICES = 5000
"""Assignments of symbols to brackets that are looked at before nesting is given up."""

RANDOM_TESTS = 2000, 60
"""Random tests of a final model: so many, and so many more for each state."""
PATIENCE = 4
"""The random tests also go on for this many times the longest wait for a counterexample."""
DOUBT = 0.4
"""Once one has been needed, they also go on for this share of all the queries so far."""
EXAMPLE_TESTS = 1000
CHARACTER_TESTS = 20_000
SHORT_WORDS = 700
LONG_WORD, DEEP_WORD = 300, 64
"""Each loop is repeated up to this length, and brackets are nested to this depth."""
