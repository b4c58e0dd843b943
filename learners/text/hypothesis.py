"""The states found so far, and how a counterexample corrects them.

This is Kearns and Vazirani's algorithm with Rivest and Schapire's analysis, changed in three ways.
A parser rejects nearly everything, so a transition exists only once an accepted word has needed
it. Transitions are on classes of symbols. And each opening bracket has a *module* of its own: the
states of the balanced words that follow it, told apart by contexts that have a part before the word
as well as a part after it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from querist.automata.pushdown import Call, Move, Pushdown, Return
from querist.automata.symbols import ACCEPT, Codes
from querist.learners.bisection import last_holding
from querist.learners.text.brackets import Brackets
from querist.learners.text.classes import Classes
from querist.learners.text.constants import LONGEST_SUFFIX
from querist.learners.text.membership import Membership


class Unbalanced(Exception):
    """An accepted word whose brackets do not match."""

    def __init__(self, word: Codes) -> None:
        self.word = word


class Context(NamedTuple):
    before: Codes
    after: Codes

    def around(self, word: Codes) -> Codes:
        return self.before + word + self.after


class State(NamedTuple):
    access: Codes
    module: int | None
    """The class of the innermost open bracket."""


class Caller(NamedTuple):
    """What a call pushes."""

    state: int
    opening: int


class Transition(NamedTuple):
    source: int
    code: int
    caller: Caller | None = None
    """What a return pops."""


@dataclass
class _Node:
    """Of a discrimination tree. A leaf that has no state stands for words not known to be live."""

    context: Context | None = None
    children: tuple["_Node", ...] = ()
    """For words that are rejected in the context, and for those that are accepted."""
    state: int | None = None
    separating: list[Context] | None = None
    """The contexts above, after the first that accepts; None if none accepts."""

    def divide(self, context: Context) -> tuple["_Node", ...]:
        above = self.separating
        below = (None, []) if above is None else ([*above, context],) * 2
        self.context, self.state = context, None
        self.children = tuple(_Node(separating=each) for each in below)
        return self.children


_Stack = tuple[Caller, ...]


class Hypothesis:
    def __init__(
        self,
        member: Membership,
        classes: Classes,
        brackets: Brackets,
        admit: Callable[[int, Codes], None],
    ) -> None:
        """Before a state is added, `admit` gets its number from 1 and a word that reaches it."""
        self._member, self._brackets, self._admit = member, brackets, admit
        self.classes, self.tree = classes, member.gateway.tree
        self.states = [State((), None)]
        self._rows: list[dict[int, Move]] = [{}]
        self._accepting: set[int] = set()
        self.table = Pushdown(self._rows, self._accepting)
        self.changes = 0
        self._trees: dict[int | None, _Node] = {}
        self._leaves = {0: _Node()}
        self._entries: dict[int, int] = {}
        self._entering: list[dict[Transition, None]] = [{}]
        self._accepted: list[Codes] = []
        """A word through each new state, which gives it its first way on."""

    def accepts(self, word: Codes) -> bool:
        return self.table.accepts(self.classes.encode(word))

    def learn(self, word: Codes) -> None:
        """Ask `word`, and change until the answer is predicted."""
        pending = [word]
        while pending:
            while (answer := self._member(pending[-1])) != self.accepts(pending[-1]):
                self._member.gateway.meter.check_time()
                self.changes += 1
                long = answer and len(pending[-1]) > LONGEST_SUFFIX
                self._refine(self._shortened(pending[-1]) if long else pending[-1], answer)
            pending[-1:], self._accepted = self._accepted, []

    def conflicts(self) -> list[Codes]:
        """The stored words whose answers are not predicted, shortest first."""
        tree, rows, found = self.tree, self._rows, []
        column = {code: self.classes.of(code) for code in set(tree.symbol[1:])}
        reached: list[tuple[Move, Any]] = [(0, None), *[(None, None)] * (len(tree) - 1)]
        nodes = zip(range(len(tree)), tree.parent, tree.symbol, tree.label)
        for node, parent, code, label in nodes:
            state, stack = reached[parent]
            if node and state is not None:
                state = rows[state].get(column[code])
                if type(state) is Call:
                    state, stack = state.target, (state.pushed, stack)
                elif type(state) is Return:
                    state, stack = state.targets.get(stack[0]), stack[1]
                reached[node] = state, stack
            if label and (label == ACCEPT) != (state in self._accepting):
                found.append(tree.word(node))
        return sorted(found, key=len)

    def separating(self, state: int) -> list[Context]:
        """The contexts that tell a state from those with which it shares an accepted one."""
        return self._leaves[state].separating or []

    # Finding the fault

    def _shortened(self, accepted: Codes) -> Codes:
        """A short accepted word that is lost where this one is, if cutting it off gives one.

        The rest of a word becomes a context, and every later query in it would be as long.
        """
        run = list(self._run(self.classes.encode(accepted)))
        lost, symbols = len(run) - 1, self.classes.representatives
        # The open brackets are known to be real. Those that follow may be inside a string.
        known = self._brackets.unclosed([symbols[caller.opening] for caller in run[lost][1]])
        for kept in dict.fromkeys(max(0, lost - back) for back in (0, 8, 32, LONGEST_SUFFIX)):
            state, stack = run[kept]
            start = self._opened(stack) + self.states[state].access
            for end in range(
                min(lost + 1, len(accepted)), min(lost + LONGEST_SUFFIX, len(accepted)) + 1
            ):
                word = start + accepted[kept:end]
                for closing in self._brackets.unclosed(accepted[lost:end], known), known:
                    if not self.accepts(word + closing) and self._member(word + closing):
                        return word + closing
        return accepted

    def _refine(self, word: Codes, answer: bool) -> None:
        member, columns = self._member, self.classes.encode(word)
        plain = self.classes.spell(columns)
        if None not in self._trees:
            self._trees[None] = _Node()
            self._trees[None].divide(Context((), ()))
            self._locate(None, (), Context((), word))
        elif member(plain) != answer:
            at = last_holding(0, len(word), lambda i: member(plain[:i] + word[i:]) == answer)
            self._split_class(word[at], Context(plain[:at], word[at + 1 :]))
        else:
            self._refine_states(plain, columns, answer)

    def _refine_states(self, word: Codes, columns: Codes, answer: bool) -> None:
        """Find where replacing a prefix by the access word of its state changes the answer."""
        run = list(self._run(columns))

        def replaced(index: int) -> Codes:
            state, stack = run[index]
            return self._opened(stack) + self.states[state].access + word[index:]

        at = len(run) - 1
        if self._member(replaced(at)) != answer:
            at = last_holding(0, at, lambda index: self._member(replaced(index)) == answer)
        elif at == len(word):
            raise Unbalanced(replaced(at))
        (state, stack), code, after = run[at], columns[at], word[at + 1 :]
        if code not in self._rows[state] and self._is_bracket(replaced(at), len(after), stack):
            if word[at] in self._brackets.opening:
                before = self._opened((*stack, Caller(state, code)))
                entry = self._entry(code, Context(before, after))
                self._rows[state][code] = Call(entry, Caller(state, code))
                return
            self._rows[state][code] = Return({})
        caller = None
        if type(self._rows[state].get(code)) is Return:
            stack, caller = stack[:-1], stack[-1]
        self._correct(Transition(state, code, caller), Context(self._opened(stack), after))

    def _run(self, columns: Codes) -> Iterator[tuple[int, _Stack]]:
        """The state and the stack before each symbol and after the last, while there are moves."""
        state, stack = 0, _Stack()
        yield state, stack
        for code in columns:
            move = self._rows[state].get(code)
            if type(move) is Call:
                move, stack = move.target, (*stack, move.pushed)
            elif type(move) is Return:
                move, stack = move.targets.get(stack[-1]), stack[:-1]
            if move is None:
                return
            state = move
            yield state, stack

    def _opened(self, stack: _Stack) -> Codes:
        symbols = self.classes.representatives
        return tuple([c for p, code in stack for c in (*self.states[p].access, symbols[code])])

    def _is_bracket(self, accepted: Codes, following: int, stack: _Stack) -> bool:
        at = len(accepted) - following - 1
        if not self._brackets.counts(accepted, at):
            return False
        if stack or accepted[at] in self._brackets.opening:
            return True
        if self._brackets.tolerant:
            return False
        raise Unbalanced(accepted)

    # Mending it

    def _split_class(self, odd: int, context: Context) -> None:
        old, new = self.classes.split(odd, *context)
        for state in [state for state, row in enumerate(self._rows) if old in row]:
            self._sift(Transition(state, new), None)

    def _correct(self, transition: Transition, context: Context) -> None:
        """In `context`, the transition's word is not answered as its target's is."""
        old, (word, module) = self._target(transition), self._word(transition)
        answer = self._member(context.around(word))
        if self._sift(transition, context if answer else None) != old or old is None:
            return
        leaf, witness = self._leaf(module, word)
        moving = [
            t
            for t in self._entering[old]
            if self._member(context.around(self._word(t)[0])) == answer
        ]
        assert witness is not None
        new = self._add_state(word, module, witness)
        sides = leaf.divide(context)
        self._settle(new, sides[answer])
        self._settle(old, sides[not answer])
        for each in moving:
            self._connect(each, new)

    def _sift(self, transition: Transition, witness: Context | None) -> int | None:
        word, module = self._word(transition)
        target = self._locate(module, word, witness)
        self._connect(transition, target)
        return target

    def _locate(self, module: int | None, word: Codes, witness: Context | None) -> int | None:
        """The state of `word`. If none fits, and some context accepts the word, it is a new one."""
        leaf, passed = self._leaf(module, word)
        if leaf.state is None and (context := passed or witness) is not None:
            state = self._add_state(word, module, context)
            leaf = leaf if passed else leaf.divide(context)[True]
            self._settle(state, leaf)
        return leaf.state

    def _settle(self, state: int, leaf: _Node) -> None:
        leaf.state, self._leaves[state] = state, leaf

    def _leaf(self, module: int | None, word: Codes) -> tuple[_Node, Context | None]:
        """Where `word` belongs, and the last context on the way that accepts it."""
        node, passed = self._trees[module], None
        while node.context is not None:
            accepted = self._member(node.context.around(word))
            node, passed = node.children[accepted], node.context if accepted else passed
        return node, passed

    def _add_state(self, access: Codes, module: int | None, witness: Context) -> int:
        state, accepting = 0, module is None and self._member(access)
        if access or module is not None:
            self._admit(len(self.states) + 1, witness.before + access)
            state = len(self.states)
            self.states.append(State(access, module))
            self._rows.append({})
            self._entering.append({})
        if accepting:
            self._accepting.add(state)
        self._accepted.append(witness.around(access))
        return state

    def _entry(self, opening: int, witness: Context) -> int:
        if opening not in self._entries:
            self._trees[opening], self._entries[opening] = _Node(), len(self.states)
            self._locate(opening, (), witness)
        return self._entries[opening]

    def _word(self, transition: Transition) -> tuple[Codes, int | None]:
        """The word that takes a transition, and the module in which it does."""
        source, code, caller = transition
        word = (*self.states[source].access, self.classes.representatives[code])
        if caller is None:
            return word, self.states[source].module
        return self._opened((caller,)) + word, self.states[caller.state].module

    def _slot(self, transition: Transition) -> tuple[dict[object, int], object]:
        source, code, caller = transition
        row: Move = self._rows[source]
        return (row, code) if caller is None else (row[code].targets, caller)

    def _target(self, transition: Transition) -> int | None:
        targets, key = self._slot(transition)
        return targets.get(key)

    def _connect(self, transition: Transition, target: int | None) -> None:
        targets, key = self._slot(transition)
        if key in targets:
            del self._entering[targets.pop(key)][transition]
        if target is not None:
            targets[key] = target
            self._entering[target][transition] = None
