"""What the counts of a learned model establish, in sentences."""

from querist.automata.choosing import ChoosingMachine
from querist.automata.choosing.intervals import interval, unseen_bound
from querist.automata.choosing.picture import percentage
from querist.automata.wording import counted

_FEW = 3  # Sightings.


def claims(model: ChoosingMachine, unproven: int, growing: bool) -> list[str]:
    """`unproven` outcomes are one of several, but were never seen to be chosen."""
    cells = [cell for row in model.outcomes for cell in row]
    samples = [sum(outcome.seen for outcome in cell) for cell in cells]
    choices = [(cell, count) for cell, count in zip(cells, samples) if len(cell) > 1]
    lines = [f"{len(choices):,} of {counted(len(cells), 'transition')} gave several outputs."]
    if model.has_chances and choices:
        bounds = [interval(o.seen, count) for cell, count in choices for o in cell]
        widths = sorted(high - low for low, high in bounds)
        lines.append(
            f"The 95% intervals of their probabilities are {widths[len(widths) // 2]:.2g} wide in "
            f"the median, and at most {widths[-1]:.2g}."
        )
    if untried := samples.count(0):
        lines.append(f"Never tried, and missing from the model: {counted(untried, 'transition')}.")
    if least := min(filter(None, samples), default=0):
        lines.append(
            f"Each {'other ' * bool(untried)}transition was tried at least "
            f"{counted(least, 'time')}, so an output that it never gave has a probability below "
            f"{percentage(unseen_bound(least))}, with 95% confidence."
        )
    if rare := sum(outcome.seen < _FEW for cell, _ in choices for outcome in cell):
        lines.append(f"Seen too rarely to be sure of the next state: {counted(rare, 'outcome')}.")
    if unproven:
        lines.append(
            f"Not shown to be chosen by repeating a trace: {counted(unproven, 'outcome')}. The "
            "system may have rarely reached states that the model lacks."
        )
    if growing:
        lines.append("Rarely reached states were still turning up; more effort would find more.")
    return lines
