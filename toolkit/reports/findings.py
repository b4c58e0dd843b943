"""What to look at first in each kind of model, as sections of the page."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from querist.automata.analysis import findings
from querist.automata.analysis.audit import Findings, NoWayBack, UnusualStep, WayToOutput
from querist.automata.choosing.core import ChoosingMachine
from querist.automata.errors import LimitError
from querist.automata.languages import NestedAutomaton
from querist.automata.machines import DFA, Machine
from querist.automata.model import Model
from querist.automata.probabilistic import WeightedAutomaton
from querist.automata.symbols import Word, identity, show, show_word
from querist.automata.transducers import Transducer
from querist.automata.trees import Tree, TreeAutomaton
from querist.automata.wording import abridged, counted
from querist.reports.content import Entry, Page
from querist.reports.graphs import Graph, Move
from querist.reports.views import View

LISTED, EXAMPLES = 50, 8
_UNFOLDED, _SPELLED = 6, 8  # Entries of a section, and inputs of a way.
_MAX_SAMPLED = 300  # States. Covering a larger language with examples takes seconds.


def add_findings(page: Page, view: View, model: Model) -> None:
    if view.graph is None:
        return
    first, lister = len(page.sections), _Lister(page, view, view.graph)
    if isinstance(model, DFA | NestedAutomaton):
        lister.language(model)
    elif isinstance(model, Machine):
        lister.machine(model, findings(model))
    elif isinstance(model, ChoosingMachine):
        lister.choices(model)
    elif isinstance(model, Transducer):
        lister.endings([ending is not None for ending in model.endings], model.answer, "gives")
    elif isinstance(model, WeightedAutomaton):
        weight = f"has {view.graph.column}"
        lister.endings(list(map(bool, model.final)), lambda w: f"{model.answer(w):.3g}", weight)
    elif isinstance(model, TreeAutomaton):
        lister.trees(model)
    for section in page.sections[first:]:
        section.unfolded = _UNFOLDED if len(section.entries) > _UNFOLDED + 2 else None
        if view.is_part:
            section.title = f"{view.name}: {section.title[0].lower()}{section.title[1:]}"


class _Lister:
    def __init__(self, page: Page, view: View, graph: Graph) -> None:
        self._page, self._view, self._graph = page, view, graph
        self._leaving: dict[int, list[Move]] = defaultdict(list)
        for move in graph.moves:
            self._leaving[move.source].append(move)

    def machine(self, machine: Machine, found: Findings) -> None:
        add = self._page.add_section
        steps = [self._unusual(machine, step, found) for step in found.unusual[:LISTED]]
        about = "An input does something here that it does not do in most states."
        add("Unusual steps", steps, len(found.unusual), about)
        about = "The shortest way to each, with the hardest to reach first."
        add("Outputs", list(map(self._way, found.outputs[:LISTED])), len(found.outputs), about)
        for dead_end, title, about in (
            (True, "Dead ends", "No input leads out of these states."),
            (False, "No way back", "From these states, no inputs lead back to the start."),
        ):
            regions = [region for region in found.no_way_back if region.dead_end == dead_end]
            add(title, list(map(self._region, regions[:LISTED])), len(regions), about, not dead_end)

    def _unusual(self, machine: Machine, step: UnusualStep, found: Findings) -> Entry:
        title = f"{show(step.input)} {step.effect}"
        usually = f"In {counted(step.usual_count, 'other state')} it {step.usual}."
        entries = []
        for state, trace in zip(step.states, step.traces):
            word, detail = trace.word, f"In {state}. {usually}"
            if step.effect.movement == "moves on":
                word += self._onward(machine, machine.state_after(word), found)
            if len(word) > len(trace.word):
                detail += " The steps after it show how far the run can still get."
            key = len(trace.word)
            entries.append(self._page.add_word(self._view, title, word, detail, key_step=key))
        others = [(state, entry.trace or 0) for state, entry in zip(step.states, entries)]
        detail = f"In {step.states[0]}, {_after(step.traces[0].word[:-1])}."
        return Entry(title, detail, entries[0].trace, others * (len(others) > 1))

    def _onward(self, machine: Machine, state: int, found: Findings) -> Word:
        """A shortest way from `state` to the hardest output that is still within reach."""
        arrivals, shown = self._search(state), machine.shown_outputs()
        texts = {identity(machine.values[label]): text for label, text in shown.items()}
        first = self._first_with_output(arrivals)
        goals = (first.get(texts[identity(way.output)]) for way in found.outputs)
        goal = next(filter(None, goals), None)
        return self._word([*_way_to(goal.source, arrivals), goal]) if goal else ()

    def _way(self, way: WayToOutput) -> Entry:
        needed = ", ".join(map(show, way.unavoidable))
        needs = f"Every way needs {needed}." if needed else "No one input is needed."
        word = way.trace.word
        entry = self._page.add_word(self._view, show(way.output), word, needs, key_step=len(word))
        return replace(entry, detail=f"Comes {_after(word)}.")

    def _region(self, region: NoWayBack) -> Entry:
        word = region.trace.word
        title, detail = abridged(region.states), f"Reached {_after(word)}."
        return self._page.add_word(self._view, title, word, detail, key_step=len(word))

    def language(self, model: DFA | NestedAutomaton) -> None:
        for rejected, title in ((False, "Accepted words"), (True, "Near misses")):
            try:
                words = model.generate(EXAMPLES * (len(model) <= _MAX_SAMPLED), rejected=rejected)
            except LimitError:
                words = []
            words.sort(key=len)
            entries = [self._page.add_word(self._view, show_word(word), word) for word in words]
            about = "Rejected, though close to accepted words." if rejected else "Some examples."
            self._page.add_section(title, entries, about=about)

    def choices(self, model: ChoosingMachine) -> None:
        arrivals, names = self._search(model.initial), self._graph.names
        values = {text: model.values[label] for label, text in model.shown_outputs().items()}

        def entry(title: str, detail: str, last: Move) -> Entry:
            moves = [*_way_to(last.source, arrivals), last]
            word, outputs = self._word(moves), tuple(values[move.output] for move in moves)
            add = self._page.add_word
            return add(self._view, title, word, detail, outputs=outputs, key_step=len(word))

        def outcome(move: Move) -> str:
            chance = (move.more or {})["note"].partition(" ")[0].rstrip(",")
            return f"{move.output} ({chance})" if model.has_chances else move.output

        cells: dict[tuple[int, int], list[Move]] = defaultdict(list)
        for state in arrivals:
            for move in self._leaving[state]:
                cells[state, move.input].append(move)
        open_cells = [(*key, cell) for key, cell in cells.items() if len(cell) > 1]
        entries = [
            entry(
                f"{show(model.alphabet[code])} in {names[state]}",
                f"Gives {' or '.join(map(outcome, cell))}.",
                cell[-1],
            )
            for state, code, cell in open_cells[:LISTED]
        ]
        about = "An input has several outcomes here."
        self._page.add_section("Where the system chooses", entries, len(open_cells), about)
        lasts = list(self._first_with_output(arrivals).values())[::-1]
        entries = [
            entry(m.output, f"After {counted(len(_way_to(m.source, arrivals)) + 1, 'step')}.", m)
            for m in lasts[:LISTED]
        ]
        about = "The shortest way to each, if the system chooses accordingly."
        self._page.add_section("Outputs", entries, len(lasts), about)

    def endings(self, may_end: list[bool], answer: Callable[[Word], object], verb: str) -> None:
        arrivals, entries = self._search(self._graph.initial), []
        ends = [state for state in arrivals if may_end[state]]
        for state in ends[:LISTED]:
            word = self._word(_way_to(state, arrivals))
            said = answer(word)
            said = show_word(said) if isinstance(said, tuple) else show(said)
            detail = f"Ends in {self._graph.names[state]}, and {verb} {said}."
            entries.append(self._page.add_word(self._view, show_word(word), word, detail))
        about = "The shortest word that ends in each state."
        self._page.add_section("Words", entries, len(ends), about)

    def trees(self, model: TreeAutomaton) -> None:
        entries = []
        for state, codes in list(model.access.items())[:LISTED]:
            word = model.alphabet.decode(codes)
            verdict = "accepted" if state in model.accepting else "rejected"
            title, detail = f"{Tree.from_postfix(word)!r:.200}", f"{model.names[state]}: {verdict}."
            entries.append(self._page.add_word(self._view, title, word, detail, key_step=len(word)))
        about = "The smallest tree of each state. A run reads it from the leaves up."
        self._page.add_section("Trees", entries, len(model.access), about)

    def _search(self, start: int) -> dict[int, Move | None]:
        """The last move of a shortest way to each state, with the nearest states first."""
        arrivals: dict[int, Move | None] = {start: None}
        for state in (queue := [start]):
            for move in self._leaving[state]:
                if move.target not in arrivals:
                    arrivals[move.target] = move
                    queue.append(move.target)
        return arrivals

    def _first_with_output(self, arrivals: dict[int, Move | None]) -> dict[str, Move]:
        first: dict[str, Move] = {}
        for state in arrivals:
            for move in self._leaving[state]:
                first.setdefault(move.output, move)
        return first

    def _word(self, moves: list[Move]) -> Word:
        return self._graph.alphabet.decode(move.input for move in moves)


def _after(word: Word) -> str:
    if len(word) > _SPELLED:
        return f"after {len(word):,} steps"
    return f"after {' → '.join(map(show, word))}" if word else "at the start"


def _way_to(state: int, arrivals: dict[int, Move | None]) -> list[Move]:
    moves = []
    while move := arrivals[state]:
        moves.append(move)
        state = move.source
    return moves[::-1]
