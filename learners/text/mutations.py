"""The words with which a model of a parser is tested: its own, and small changes to them."""

import random
import string
from collections.abc import Iterable, Iterator
from itertools import chain, islice, product

from querist.automata.languages.nested import table_of
from querist.automata.model import Model
from querist.automata.pushdown.paths import Paths, Place
from querist.automata.pushdown.sampling import Sampler
from querist.automata.symbols import Codes
from querist.automata.text import TEXT, CharacterClasses, CodeSet
from querist.automata.text.unicode import PRINTABLE_ASCII, SURROGATES
from querist.learners.text import constants
from querist.learners.text.classes import groups_of
from querist.learners.text.membership import encoded
from querist.queries.equivalence import Trial


class Mutations:
    def __init__(self, hypothesis: Model, trial: Trial, keywords: list[Codes]) -> None:
        alphabet, table = trial.gateway.alphabet, table_of(hypothesis)
        self._rng = rng = trial.dice()
        self._keywords, self._effort = keywords, min(trial.effort, 100)
        self._examples = sorted(
            (w for w in trial.examples if 0 < len(w) <= constants.LONG_WORD), key=len
        )
        self._counterexamples = trial.counterexamples
        if isinstance(hypothesis.alphabet, CharacterClasses):
            sets = [each - SURROGATES or each for each in hypothesis.alphabet.sets]
            self._plain = list(TEXT.encode(hypothesis.alphabet))
            self._common = [list(each & PRINTABLE_ASCII) for each in sets]
        else:
            alike = table.recoded(hypothesis.alphabet.encode(alphabet)).alike_codes(len(alphabet))
            self._plain = [group[0] for group in alike]
            table = table.recoded(hypothesis.alphabet.encode(alphabet.decode(self._plain)))
            sets, self._common = list(map(CodeSet.of, alike)), alike
        self._sets, self._groups = sets, groups_of(alphabet)
        self._pieces: list[list[CodeSet]] = [[] for _ in sets]
        for group in self._groups:
            for pieces, each in zip(self._pieces, sets):
                if each.rank(group[0]) < each.rank(group[-1] + 1):
                    pieces += [group] if group <= each else filter(None, [group & each])
        small = len(alphabet) <= constants.SMALL_ALPHABET
        self._symbols = list(range(len(alphabet))) if small else self._plain
        kinds = encoded(alphabet, [string.digits, string.ascii_lowercase, string.ascii_uppercase])
        self._kinds = {code: kind for kind in kinds for code in kind}
        self._digits = [code for (code,) in encoded(alphabet, string.digits)]
        self._hypothesis, self._alphabet = hypothesis, alphabet
        self._separators = [code for (code,) in encoded(alphabet, " \t-_.,:;/|+")]
        self._paths = Paths(table)
        self._places = list(self._paths.contexts)
        self._sampler = Sampler(self._paths, rng)
        self._bounds = list(self._find_bounds())

    def _find_bounds(self) -> Iterator[tuple[Place, list[int]]]:
        """Where only some digits may follow. That often depends on what came long before."""
        for place, edges in self._paths.leaving.items():
            sets = [self._sets[edge.code] for edge in edges]
            barred = [code for code in self._digits if not any(code in each for each in sets)]
            if 0 < len(barred) < len(self._digits):
                allowed = [code for code in self._digits if code not in barred]
                yield (
                    place,
                    [code for code in barred if code - 1 in allowed or code + 1 in allowed]
                    or barred,
                )

    def short_words(self) -> Iterator[Codes]:
        lengths = (product(self._symbols, repeat=length) for length in range(12))
        return islice(chain.from_iterable(lengths), int(constants.SHORT_WORDS * self._effort))

    def near_examples(self) -> list[Codes]:
        """Small changes to the examples, the same in each round."""
        whole: list[Codes] = []
        single: list[Codes] = []
        for word in [
            *self._examples[: constants.MOST_EXAMPLES],
            *(w for w in self._counterexamples if len(w) < 40),
        ]:
            for old in dict.fromkeys(word):  # A separator may be optional, or have an alternative.
                for new in [(), (old, old), *zip(self._separators * (word.count(old) > 1))]:
                    whole.append(
                        tuple([c for code in word for c in (new if code == old else [code])])
                    )
            for at in range(len(word)):
                before, after = word[:at], word[at:]
                whole += before, after, before + after[1:], before + after[1::-1] + after[2:]
                single += (before + after[cut:] for cut in range(2, min(len(after), 9)))
                single += (
                    (*before, code, *after[cut:]) for code in self._symbols for cut in (0, 1)
                )
        most, sample = int(constants.EXAMPLE_TESTS * self._effort), random.Random(0).sample
        return [word for kind in (whole, single) for word in sample(kind, min(most, len(kind)))]

    def stretched(self) -> Iterator[Codes]:
        """Words with everything doubled. Three counts that must agree show in no smaller change."""
        for word in (*self._examples[: constants.MOST_EXAMPLES], *self._counterexamples):
            if len(word) <= constants.LONG_WORD:
                yield word + word
                yield tuple([code for code in word for _ in range(2)])

    def extremes(self) -> Iterator[Codes]:
        """Accepted words with each digit as high as the model allows, and as low."""
        for digits in (self._digits, self._digits[::-1]) if self._digits else ():
            for place in self._places:
                before, after = self._paths.around(place)
                word = [self._plain[code] for code in before + after]
                for at in (at for at, code in enumerate(word) if code in digits):
                    for word[at] in digits:
                        if self._hypothesis.answer(self._alphabet.decode(word)):
                            break
                yield tuple(word)

    def characters(self) -> Iterator[Codes]:
        """Each keyword, and a member of each group, put in and in place of a symbol everywhere."""
        phrases = [*self._keywords, *((group[0],) for group in self._groups)]
        tests = list(product(self._places, phrases, (0, 1)))
        for place, phrase, cut in self._rng.sample(
            tests, min(len(tests), int(constants.CHARACTER_TESTS * self._effort))
        ):
            before, after = (
                [self._plain[code] for code in half] for half in self._paths.around(place)
            )
            yield (*before, *phrase, *after[cut:])

    def long_words(self) -> Iterator[Codes]:
        """Limits on length and depth show only here."""
        for before, loop, after in self._sampler.loops():
            yield self._spelled(before + loop * (constants.LONG_WORD // len(loop) + 1) + after)
        for place in self._places:
            if place.entry == place.state:
                for _ in range(4):
                    before, after = self._sampler.deep(place, constants.DEEP_WORD)
                    yield self._spelled(before + after)

    def random_word(self) -> Codes:
        rng = self._rng
        kind = rng.random()
        if self._examples and kind < 0.1:
            return self._varied(rng.choice(self._examples))
        if self._counterexamples and rng.random() < 0.3:
            return self._varied(rng.choice(self._counterexamples))
        if not self._places:
            return self._infix() + self._infix() + self._infix()
        steps = rng.choice((2, 4, 8, 16, 32))
        if self._bounds and rng.random() < 0.2:
            place, codes = rng.choice(self._bounds)
            before, after = map(self._spelled, self._sampler.around(place, steps))
            return (*before, rng.choice(codes), *after[1:])
        edges = self._paths.edges  # A state with many ways in is the likeliest to stand for two.
        place = (
            rng.choice(edges).target if edges and rng.random() < 0.5 else rng.choice(self._places)
        )
        before, after = map(self._spelled, self._sampler.around(place, steps))
        if kind < 0.3:
            return before + after
        if kind < 0.45:
            return self._varied(before + after)
        if kind < 0.75:  # Something put in, or in place of something.
            return before + self._infix() + after[rng.choice((0, 0, 1, 1, 1, 2, 3)) :]
        if kind < 0.85:  # The end of one word on the start of another.
            _, other = self._sampler.around(rng.choice(self._places), steps // 4)
            return before + self._infix()[: rng.randrange(3)] + self._spelled(other)
        return self._changed_twice(before + after)

    def _changed_twice(self, word: Codes) -> Codes:
        """Brackets and quotes come in pairs, so one change alone never finds new ones."""
        rng = self._rng
        start, stop = sorted(rng.choices(range(len(word) + 1), k=2))
        first, last = self._infix(), self._infix()
        if rng.random() < 0.5 and (pairs := [k for k in self._keywords if len(k) == 2]):
            first, last = zip(rng.choice(pairs))
        cut = rng.randrange(2)
        return word[:start] + first + word[start + cut : stop] + last + word[stop + cut :]

    def _varied(self, word: Codes) -> Codes:
        """Some symbols replaced by others of their kind, as digits by digits."""
        rng, varied = self._rng, list(word)
        known = [at for at, code in enumerate(word) if code in self._kinds]
        start, stop = sorted(rng.choices(range(len(known) + 1), k=2))
        few = rng.sample(known, min(len(known), rng.randint(1, 3)))
        for at in rng.choice((few, few, known[:stop], known[start:stop])):
            kind = self._kinds[word[at]]
            varied[at] = rng.choice(kind if rng.random() < 0.7 else (kind[0], kind[-1]))
        return tuple(varied)

    def _infix(self) -> Codes:
        rng = self._rng
        if self._keywords and rng.random() < 0.1:
            return rng.choice(self._keywords)
        length = rng.choice((0, 1, 1, 1, 1, 2, 2, 3))
        if rng.random() < 0.3:
            return tuple([rng.choice(rng.choice(self._groups)) for _ in range(length)])
        return self._spelled(rng.choices(range(len(self._sets)), k=length))

    def _spelled(self, classes: Iterable[int]) -> Codes:
        choice, chance = self._rng.choice, self._rng.random
        return tuple(
            [
                choice(self._common[code])
                if self._common[code] and chance() < 0.9
                else choice(choice(self._pieces[code] or [self._sets[code]]))
                for code in classes
            ]
        )
