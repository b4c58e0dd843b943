"""Every tuning constant of the walker. None is needed for a right result: they decide its cost.

They were chosen on the bank card, DTLS, MQTT, SSH, TCP, TLS and four industrial models. What each
heuristic saves is measured by ``benchmarks/query_cost.py heuristics``.
"""

# Guessing a target (`prior`): the weight of each reason for it.

SAME_INPUT_AND_OUTPUT = 0.7
SAME_STATE_AND_OUTPUT = 1.0
SAME_OUTPUT = 0.3
LIKE_ORIGIN = 0.85
"""The state that this one was split from has that target."""
COMMUTES = 0.5
"""The target would make this input commute with the one that leads to the state."""
LIKE_PREVIOUS = 1.0
"""The state is in a chain, and the one before it moves to that target."""
CHAIN = 4
"""A state is in a chain if its access word ends in one input so many times."""
STAYS = 0.22
EARLIER_MODEL, INFERRED_MODEL = 30.0, 3.0
"""An earlier model, or one inferred from sessions, has the same output and that target. With
another output, the weight is 1."""
MAX_CHOICES = 12
"""A context in which more targets than this were seen predicts nothing."""

# Doubting a target (`prior`)

CURRENT = 0.05
"""The weight that the present target has without any reason."""
SPLIT_OF_CURRENT = 0.35
"""The weight of a state that was split from the present target, relative to that target's."""
ANY_STATE = 3.5
"""The weight that all states share, where nothing else speaks for them."""
MAX_COMPATIBLE = 8
"""How many of those states are considered, judging by `RECENT_USES` uses of the transition."""
RECENT_USES = 24
SETTLED = 0.8
"""A transition with this chance of being right counts as a reason for others."""
CREDIT = 1.2
"""How much doubt about one kind of transition must prove idle before such doubts are halved."""
DISCREDITED = 0.02
"""Doubts with less credit are not worth the time to keep up to date."""
OBJECTION_NODES = 60
"""How many stored answers are searched for one that rules a target out."""
OBJECTION_PER_DEPTH = 8
"""Or so many for each input of the longest access word: a chain's states differ only at its end."""
FREE_SEARCHES, SEARCHES_PER_STATE = 3, 1.0
"""Earlier states are looked for until so many, and so many for each state, were not found."""
SEARCHES_FOR_ONE = 2
"""Behind how many edges one earlier state is looked for."""
BEFORE_HINTS = 25
"""After so many steps without a surprise, the other words that hints offer are tried."""
MAX_DISAGREEMENT = 0.4
"""A state stands for one of an earlier model until this share of its outputs differ."""

# Rating an edge as the entry to a hidden state (`ratings`): the powers of these counts.

ENTRY_OUTPUTS = 1.1
"""For it: the outputs that its input gives anywhere."""
ENTRY_PARALLEL, ENTRY_RANK = 1.3, 0.8
"""Against it: its parallel edges, and its place among them."""
ENTRY_EFFECT, ENTRY_KINDS = 0.8, 0.85
"""Against it: the edges with its effect, and the outputs with which its target is entered."""
ENTRY_FIRST_OUTPUT = 2.0
"""The factor for an output that another edge gives on first entering a state."""
ENTRY_ANY = 0.06
"""The share that all edges get alike."""

# Rating an edge as the site where a hidden state shows (`ratings`)

SITE_DEPTH, SITE_PARALLEL, SITE_EFFECT = 1.0, 0.8, 1.2
"""The powers of its depth, for it, and of its parallel edges and those with its effect, against."""
SITE_FATAL = 0.5
"""The factor for an edge into a sink."""
SITE_ANY = 0.04
"""The share that all edges of a state get alike."""
SITE_LEVEL = 0.3
"""At 1, the sites of each state would have the same total."""
FLATTENING = 0.1
"""Both ratings are raised to 1 / (1 + this * the square of the run's age)."""
FAR, FAR_GROWTH, FAR_DECAY = 0.08, 0.2, 2.2
"""The factor for a site one move further on, its growth with age, and the power of the moves."""
MAX_FAR_SITES = 200

# Chances of a surprise (`agenda`, `follow_ups`)

GUESSED_OUTPUT = 0.7
NEVER_FOLLOWED = 0.02
"""From the first input after a transition."""
NEW_EDGE = 0.1
"""The rating of a transition that is too new to have one."""
AFTER_ACCESS = 0.7
"""From an input after a transition that defines its target, relative to any other."""
AFTER_INDIRECT, AFTER_DIRECT, TRY_DECAY = 0.5, 0.06, 1.3
"""What is left of a follow-up's chance once it has come some steps after its edge, and straight
after it. After n such tries, it is divided by n to the last power."""
WORD, WORD_DECAY = 0.07, 1.3
"""The chance of a random word, where all inputs share 1, and the power with which it falls."""
MAX_SEPARATORS = 10
"""The search for words that separate two states ends once it has this many."""
LONGER_SEPARATOR = 0.5
"""Each further input makes a separating word this much less likely to be drawn."""

# Planning a walk (`paths`, `planner`)

TEST = 2.0
"""What the shortest test costs once its state is reached."""
TYPICAL_TEST = 6.0
"""What a test costs with the way to it. A price is judged against this."""
HORIZON = 48
"""How many states around a position are considered. The others are reached from a reset."""
MAX_LOOPS = 12
"""How many loops one follow-up tests."""
TRAIL = 4
"""An input counts as a follow-up of so many loops before it."""
PASSED = 4
"""It also counts as a follow-up of so many steps before the last move."""
ROUTE, ROUTE_MOVES, ROUTE_LOOPS = 0.5, 5, 0.8
"""The chance, for each unit of age, that a test is reached by a random route; its most moves; and
the chance that it takes a loop, relative to the loop's rating."""
GO_ON = 0.7
"""Verifying goes on while its chance of a surprise is this multiple of the best task's rate."""
SIDE_GAIN = 0.25
"""How much it counts for a separating input that its own transition is worth testing."""
FROM_SOURCE = 0.35
"""The share of follow-up words that separate a transition's target from its source. The others
are drawn as for a tail."""
REDRAWS = 4
"""How often a follow-up word is drawn before one that was tried already is taken."""
TAIL_PER_REPEAT, TAIL_PER_DOUBLING = 1.5, 0.35
"""Parts of a random tail: by the root of the test's repetitions, and by the age of the run."""
YOUNG = 8.0
"""The run's age starts to double at so many answers for each transition."""
VERIFYING_TAIL, SINK_TAIL = 0.09, 0.18
"""The parts by age after verifying a transition, and the further ones on entering a sink."""
TAIL_WORDS = 0.65
"""The share of those parts that are words. The others are two rare inputs."""
REPLAY, RARE_EDGE = 0.33, 0.35
"""Shares of those words that once exposed a state, and that lead to a rare transition. The others
lead to a state nearby."""
SEPARATES, FROM_SPLIT = 0.5, 0.6
"""The share of the last that end in a separating word, and of these, the share that tell the state
from one that it was split from or into."""
MAX_EXPOSURE = 12
"""How much of the end of a word that exposed a state is kept."""
SHORT_PLAN, LONG_PLAN = 8, 48
"""The steps of a plan: just after a surprise, and at most."""
WALK_BASE, WALK_PER_STATE, WALK_SPREAD = 24.0, 0.7, 3.5
"""If resets are cheap, a walk starts afresh after so many steps, and so many for each state, times
a random factor of up to the last."""

# Tracing a surprise back (`repair`)

OUTLASTS_LOOP, OUTLASTS_MOVE = 0.95, 0.6
"""The chance that a difference between two states outlasts a step unseen."""
FEW_USES = 0.5
"""The suspicion on a transition that was taken once."""
ANY_EDGE = 0.03
"""The suspicion on any transition that was never followed."""
HIDDEN_STATE = 0.08
"""The weight of those suspicions against a known target that would explain the surprise."""
EXPLAINED = 0.25
"""Such a target is taken without a query if it has this share of all the explanations' weight."""
LOOK_BACK = 20
"""How many steps before a surprise are searched for such a target."""
WRONG_GUESS = 0.25
"""The factor for an explanation that needs a guessed output to be wrong."""
REGUESSED_USES = 12
"""After a correction, similar transitions with at most so many uses are guessed again."""
FEW_CANDIDATES = 3
"""So many candidates are cheaper to try in turn than to narrow down."""
INDEX_DEPTH = 10
"""The length of the words by which a node is compared with all states at once."""
REVIEW = 80
"""After each so many states, the walker asks whether guessing pays."""

# Stopping (`tester`, `pumping`), at effort 1

TIMES_NEEDED, TIMES_ROOT = 1.7, 55
"""A hypothesis is tested for these multiples of what went into it, and of the root of that."""
AT_LEAST, PER_EDGE = 1200, 6
"""It is tested for at least this many, and this many more for each transition."""
UNIFORM = 7.0
"""Testing is so much longer if one output is all that a system gives than if none is common."""
PAIR_SHARE = 0.15
"""The share of testing that goes to two moves in a row."""
PAIRS, PAIR_PASSES = 1700, 3
"""What goes to them on top of that, times the square of `UNIFORM`'s factor, and the most passes."""
MAX_MOVES = 1000
"""How many first moves one pass over those pairs has."""
PAIR_AFTER = 1.4
"""How often each loop is taken after a single move."""
GENERAL_SHARE = 0.06
"""The share of testing that goes to the default tester's generators. Examples double it."""
FIRST_SUITE, SUITE_SHARE = 4.0, 0.6
"""A complete suite is run once it costs about this multiple of the testing so far: the one for no
extra states, and the others."""
SUITE_SAMPLE = 0.25
"""If even the first is too dear, this share of testing goes to a sample of it."""
REPEATS = 65
"""How often a repeatable input is repeated: enough to pass a threshold of 64."""
CYCLES, MAX_CYCLE = 11, 3
"""How often a cycle of several inputs is repeated, and its most inputs."""
MIN_PUMPS, PUMP_SHARE = 30, 0.05
"""How many transitions are repeated: this many, and as many more as this share of testing buys."""

# Processor time (`agenda`)

RATING_GROWTH = 1.08
"""All transitions are rated again once the stored answers have grown by this factor."""
AGED = 1.5
"""If the hypothesis has not changed, they are rated again only after this further factor."""
BACKLOG_PER_ANSWER = 1.0
"""How many transitions have their doubts brought up to date for each new answer."""
MAX_BACKLOG_CREDIT = 200
"""How many answers' worth of that work can be saved up."""
LONG_COLUMN = 200
"""With more states than this, a correction leaves the same input's other transitions alone."""
RECOUNTED_USES = 50
"""A transition with more uses keeps its count of follow-ups when it loses one."""
