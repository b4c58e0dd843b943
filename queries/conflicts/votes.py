"""Votes on the answers of a system that has contradicted itself.

A node's label is the answer that it was given most often, and its *lead* is the margin over the
next. How much lead an answer needs depends on what it would cause: one that a learner predicted
changes nothing and needs none, while a surprise is about to become a new state.

The counts also tell noise, which is rare and does not last, from a system that is not
deterministic.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import takewhile

from querist.queries.conflicts import constants as c
from querist.queries.evidence import Instability
from querist.queries.route import Answers
from querist.queries.tree import ObservationTree


class Votes:
    def __init__(self, tree: ObservationTree, support: dict[int, int], leeway: int = 0) -> None:
        """`support` has the votes for each label so far, where those are more than one.

        The rate of noise is judged as if `leeway` more answers had been right.
        """
        self._tree, self._support, self._leeway = tree, support, leeway
        self.dissent: dict[int, Counter[int]] = {}
        """The votes for other labels than a node's own."""
        self._first: dict[int, int] = {}
        self._streak: Counter[int] = Counter()  # Answers in a row against a node's label.
        self._hidden: dict[int, int] = {}
        self.fresh: set[int] = set()
        """Nodes whose label no learner has seen, and which may change without notice."""
        self._disputed: set[int] = set()
        self.overturned: list[tuple[int, int]] = []
        """Nodes whose label a learner may have seen, each with that label."""
        self.unstable: int | None = None
        """A node that no vote can settle."""
        self.recoveries = 0
        """How often a node went back to its label after giving another: the mark of noise."""
        self._changes: Counter[int] = (
            Counter()
        )  # Overturned nodes, by how much each suggests a leak.
        self._heard = self._repeated = self._wrong = self._last_wrong = 0
        self._last_surprise = len(tree)
        self._wrong_labels: set[int] = set()
        # By the input and the label of a step.
        self._repeated_at: Counter[tuple[int, int]] = Counter()
        self._wrong_at: Counter[tuple[int, int]] = Counter()
        self._examined: dict[tuple[int, int], int] = {}

    def lead(self, node: int) -> int:
        against = self.dissent.get(node)
        return self._support.get(node, 1) - (max(against.values()) if against else 0)

    def labels(self, node: int) -> list[int]:
        """Each label that a node with dissent was given, the first one first."""
        return list(dict.fromkeys([self._first[node], self._tree.label[node], *self.dissent[node]]))

    # Counting

    def hear(self, answers: Answers) -> None:
        """After a wrong step the system may be elsewhere, so only a right one resumes the count."""
        tree, node = self._tree, answers.start
        astray = bool(answers.head) and not self._vote(node, answers.head)
        for code, label in zip(answers.word, answers.labels):
            if astray:
                child = tree.children[node].get(code)
                if child is None or not tree.label[child]:
                    return
            node = tree.child(node, code)
            if not astray or tree.label[node] == label:
                astray = not self._vote(node, label)

    def _vote(self, node: int, label: int) -> bool:
        """Count one answer, and say whether it is now the node's label."""
        tree = self._tree
        self._heard += 1
        if not tree.label[node]:
            self.fresh.add(node)
            tree.answered.append(node)
            tree.label[node] = self._hidden.get(node, label)
            if self._hidden.pop(node, None) is None:
                return True
        self._repeated += 1
        self._repeated_at[tree.symbol[node], tree.label[node]] += 1
        if label != tree.label[node]:
            self._vote_against(node, label)
        else:
            self._support[node] = self._support.get(node, 1) + 1
            self.recoveries += self._streak.pop(node, None) is not None
        return label == tree.label[node]

    def _vote_against(self, node: int, label: int) -> None:
        labels, support = self._tree.label, self._support.get(node, 1)
        old, votes = labels[node], self.dissent.setdefault(node, Counter())
        self._first.setdefault(node, old)
        votes[label] += 1
        self._streak[node] += 1
        self._wrong, self._last_wrong = self._wrong + 1, self._heard
        self._wrong_labels.add(label)
        against, streak = votes.total(), self._streak[node]
        if (
            streak >= (c.MAX_NOISY_STREAK if self.recoveries else c.MAX_STREAK)
            or against >= max(c.MAX_DISSENT, c.MAX_SHARE * (against + support))
            or self._wrong >= max(c.MAX_WRONG, c.MAX_RATE * (self._heard + self._leeway))
        ):
            self.unstable = node
        if node not in self.fresh and (streak > 1 or self._wrong == 1 or votes[label] > support):
            self._disputed.add(node)
        if votes[label] > support:
            labels[node], self._support[node], votes[old] = label, votes.pop(label), support
            del self._streak[node]
            if label == self._first[node]:
                self.recoveries += 1
                self._changes.pop(node, None)
            if node not in self.fresh:
                self.overturned.append((node, old))
            if node not in self.fresh and label != self._first[node]:
                self._changes[node] += support * self._is_new(node, label)
        else:
            self._wrong_at[self._tree.symbol[node], old] += 1

    def _is_new(self, node: int, label: int) -> bool:
        """Whether the input had never given this label, as when "missing" turns into "found"."""
        symbol, labels = self._tree.symbol, self._tree.label
        earlier = takewhile(node.__ne__, self._tree.answered)
        same = (n for n in earlier if labels[n] == label and symbol[n] == symbol[node])
        return all(n in self.dissent for n in same)

    # Deciding

    def accepts(self, node: int, expected: int) -> bool:
        """Whether a node's label has lead enough, given the one that a learner expects."""
        lead, fresh = self.lead(node), node in self.fresh
        if self._tree.label[node] == expected:
            # While predictions often fail, a wrong answer may happen to match a wrong prediction.
            shaky = fresh and node < self._last_surprise + c.SHAKY_FOR / self._wrong_choices()
            return lead >= (c.UNPREDICTED_LEAD if shaky else 0)
        if lead < (self._lead_for_surprise(node, expected) if expected else c.UNPREDICTED_LEAD):
            return False
        if expected and fresh:
            self._last_surprise = max(self._last_surprise, node)
        return True

    def _wrong_choices(self) -> int:
        """About how many values a wrong answer chooses among."""
        return max(1, len(self._wrong_labels) - 1)

    def _lead_for_surprise(self, node: int, expected: int) -> int:
        """Enough votes that a run of this length is unlikely to see as many wrong ones in a row."""
        step = self._tree.symbol[node], expected
        rate = min(c.MAX_RATE, self._wrong / (self._heard + c.PRIOR_ANSWERS))
        again = (c.MAX_RATE if step in self._examined else rate) / self._wrong_choices()
        calm = node > self._last_surprise + c.CALM_AFTER
        lead = c.SURPRISING_LEAD if calm else c.UNPREDICTED_LEAD
        tolerated = c.FALSE_SURPRISES_WHEN_CALM if calm else c.FALSE_SURPRISES
        while self._heard * rate * again ** (lead - 1) > tolerated:
            lead += 1
        return lead

    def dispute(self, nodes: Iterable[int]) -> None:
        """Have these asked again until their lead is that of a surprise."""
        self._disputed.update(nodes)

    def dispute_contradicted(self, nodes: Iterable[int]) -> None:
        """Dispute those of `nodes` whose latest answer went against their label."""
        self.dispute(node for node in nodes if node in self._streak)

    def open_disputes(self) -> list[int]:
        self._disputed = {
            n for n in self._disputed if n in self._streak or self.lead(n) < c.SURPRISING_LEAD
        }
        return sorted(self._disputed, reverse=True)

    # Telling noise from worse, in a system that answers step by step

    def lasting_change(self, states: int | None) -> int | None:
        """Answers that changed for good, with no sign of noise, come from hidden state.

        `states` is the size of the model if the run is about to converge.
        """
        if not self._changes:
            return None
        enough = c.QUIET if states is None else c.QUIET_AT_END
        quiet = not self.recoveries and self._repeated >= enough
        # A system that is never reset soon gets stuck in one state, and is calm from then on.
        stuck = states == 1 and (not self.recoveries or self._last_wrong * 10 < self._heard)
        changed = quiet and self._changes.total() >= c.MAX_CHANGES and not self._one_burst()
        return self._changes.most_common(1)[0][0] if changed or stuck else None

    def _one_burst(self) -> bool:
        """Whether each walk that changed did so from one output, which its input gives elsewhere.

        A brief outage leaves just that. After a leak, the first answers are not heard again.
        """
        tree, old = self._tree, self.first_changes(self._changes)
        now = {(tree.symbol[n], tree.label[n]) for n in self._support if self.lead(n) > 1}
        return len({label for _, label in old}) == 1 and old <= now

    def first_changes(self, nodes: Collection[int]) -> set[tuple[int, int]]:
        """The input and the first label of each of these nodes that lies below no other."""
        firsts = (n for n in nodes if not any(above in nodes for above in self._tree.path(n)[:-1]))
        return {(self._tree.symbol[node], self._first[node]) for node in firsts}

    def unexplained(self) -> list[tuple[int, int]]:
        """The answers that changed for good, with their first labels, if nothing else was wrong."""
        return [] if self.recoveries else [(node, self._first[node]) for node in self._changes]

    def gathering(self) -> int | None:
        """The shallowest node of a kind of step at which wrong answers have newly gathered."""
        tree = self._tree
        for step, wrong in self._wrong_at.most_common(4):
            repeated = self._repeated_at[step]
            elsewhere = (self._wrong_at.total() - wrong) / (self._repeated - repeated + 1)
            due = max(3, 2 * self._examined.get(step, 0), self._wrong_at.total() / 4)
            if wrong >= due and wrong > 4 * elsewhere * repeated:
                self._examined[step] = wrong
                nodes = (n for n in self.dissent if (tree.symbol[n], tree.label[n]) == step)
                return min(nodes, key=lambda node: len(tree.word(node)), default=None)
        return None

    # Forgetting and reporting

    def hide_unconfirmed(self) -> None:
        """Hide each answer that was given only once, until it is asked for and given again."""
        tree = self._tree
        once = [n for n in tree.answered if n not in self._support and n not in self.dissent]
        self._hidden.update((node, tree.label[node]) for node in once)
        tree.forget(once, below=False)

    def forget(self, nodes: Iterable[int]) -> None:
        for node in nodes:
            for votes in (self._support, self._streak, self.dissent, self._first, self._changes):
                votes.pop(node, None)
            self._disputed.discard(node)

    def report(self) -> Instability | None:
        if not self.dissent:
            return None
        tree, values = self._tree, self._tree.outputs.values
        node = min(self.dissent, key=lambda n: (-self.dissent[n].total(), len(tree.word(n)), n))
        overruled = sum(votes.total() for votes in self.dissent.values())
        [(dropped, _)] = self.dissent[node].most_common(1)
        word = tree.alphabet.decode(tree.word(node))
        heard = max(self._heard, overruled)
        return Instability(overruled, heard, word, values[tree.label[node]], values[dropped])
