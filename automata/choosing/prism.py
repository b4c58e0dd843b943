"""Export to the language of the model checkers PRISM and Storm.

The variable ``state`` is the model's state, and ``last`` the output of the last step, or 0 before
the first. Each input is an action and each output a label. A non-deterministic machine leaves the
choice of an output to the scheduler.
"""

import re
from collections.abc import Iterable

from querist.automata.choosing import MDP, ChoosingMachine
from querist.automata.errors import FormatError
from querist.automata.machines import Mealy
from querist.automata.model import Model
from querist.automata.symbols import show_distinctly


def dumps(model: Model) -> str:
    if isinstance(model, Mealy):
        model = MDP.from_mealy(model)
    if not isinstance(model, ChoosingMachine):
        raise FormatError(f"PRISM cannot hold a model of kind {model.kind}; save it as .json")
    inputs, shown = show_distinctly(model.alphabet), model.shown_outputs()
    actions, labels = _identifiers("in_", inputs), _identifiers("out_", shown.values())
    number = {label: position for position, label in enumerate(shown, 1)}
    lines = [f"// {action} is the input {text!a}" for action, text in zip(actions, inputs)]
    lines += [
        "mdp",
        "",
        "module querist",
        f"  state : [0..{max(1, len(model) - 1)}] init {model.initial};",
        f"  last : [0..{max(1, len(shown))}] init 0;",
    ]
    for state, row in enumerate(model.outcomes):
        for action, cell in zip(actions, row):
            updates = [f"(state'={o.target})&(last'={number[o.label]})" for o in cell]
            if model.has_chances and len(cell) > 1:
                updates = [" + ".join(f"{o.chance!r}:{u}" for o, u in zip(cell, updates))]
            lines += [f"  [{action}] state={state} -> {update};" for update in updates]
    lines += ["endmodule", ""]
    for position, (label, text) in enumerate(zip(labels, shown.values()), 1):
        lines.append(f'label "{label}" = last={position}; // the output {text!a}')
    return "\n".join(lines) + "\n"


def _identifiers(prefix: str, texts: Iterable[str]) -> list[str]:
    """Distinct names. The prefix keeps them clear of the language's keywords."""
    names: dict[str, None] = {}
    for text in texts:
        name = prefix + re.sub(r"\W+", "_", text, flags=re.ASCII).strip("_")[:60]
        while name in names:
            name += f"_{len(names)}"
        names[name] = None
    return list(names)
