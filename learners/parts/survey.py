"""Finding out which inputs affect which outputs. Each dependence is proved by two answers."""

import random

from querist.automata.parts import Dependencies, Group, project
from querist.automata.symbols import Codes
from querist.learners.parts import constants
from querist.queries.gateway import StepGateway
from querist.queries.tree import ObservationTree


def read_dependencies(tree: ObservationTree, dependencies: Dependencies) -> None:
    """Compare the stored words that differ by one input. Asks nothing."""
    children, label = tree.children, tree.label
    for node, below in enumerate(children):
        for cause, child in below.items() if len(below) > 1 else ():
            pairs = [(node, child)]
            for without, within in pairs:
                for code, after in children[within].items():
                    other = children[without].get(code)
                    if other is not None and label[other] and label[after]:
                        if label[other] != label[after]:
                            dependencies.add(cause, code)
                        pairs.append((other, after))


def survey(gateway: StepGateway, dependencies: Dependencies, rng: random.Random) -> None:
    """Ask stored words again group by group, until that stops showing dependences."""
    tree = gateway.tree
    words = [tree.word(leaf)[: constants.SURVEY_LENGTH] for leaf in tree.leaves()]
    rng.shuffle(words)
    quiet = 0
    for word in words:
        quiet += len(word)
        for code in dict.fromkeys(word):
            while add_dependence(gateway, dependencies, word, dependencies.needs(code)):
                quiet = 0
                if len(dependencies.groups()) < 2:
                    return
        if quiet > constants.SURVEY_PER_INPUT * len(gateway.alphabet):
            return


def add_dependence(
    gateway: StepGateway, dependencies: Dependencies, word: Codes, group: Group
) -> bool:
    """If the group's outputs in `word` need its other inputs, find one that matters.

    Leaving out ever more of those inputs leads from the word to its projection, whose outputs
    differ, so a binary search finds where they begin to.
    """
    tree = gateway.tree
    outputs = tree.labels_above(gateway.ask(word), len(word))
    places = [place for place, code in enumerate(word) if code in group]
    expected = [outputs[place] for place in places]
    end = gateway.walk(project(word, group), expected)
    steps = len(tree.word(end))
    if not steps or tree.label[end] == expected[steps - 1]:
        return False
    word = word[: places[steps - 1] + 1]
    foreign = [code for code in dict.fromkeys(word) if code not in group]
    same, other = 0, len(foreign)  # How many of them are left out.
    while other - same > 1:
        middle = (same + other) // 2
        if (
            tree.label[gateway.ask(project(word, group.union(foreign[middle:])))]
            == expected[steps - 1]
        ):
            same = middle
        else:
            other = middle
    dependencies.add(foreign[same], word[-1])
    return True
