"""The terms of a page, explained. A page lists those that it uses."""

import re

from querist.reports.content import Page

_TERMS = [
    ("Alphabet", "alphabet", "The different inputs that the model knows. Each is a symbol."),
    ("Query", "quer(y|ies)", "One run of the system from a reset, or one call of a function."),
    ("Inputs sent", "inputs sent", "The steps of all queries together, repeats included."),
    (
        "Converged",
        "converged",
        "Testing ran to its end and found no difference between the model and the system. "
        "That is evidence, and no proof.",
    ),
    ("Hypothesis", "hypothesis", "A model that the learner proposed, and that was then tested."),
    (
        "Counterexample",
        "counterexample",
        "Inputs to which the system and a hypothesis respond differently.",
    ),
    (
        "Extra states",
        "(extra|hidden|more) states?",
        "States that the system may have beyond the model's. A test that is complete for k extra "
        "states finds every difference unless the system has more than k of them.",
    ),
    (
        "Unfinished",
        "unfinished",
        "Learning stopped before the model was established, so the system may behave otherwise.",
    ),
    (
        "Stale",
        "stale",
        "The system no longer does what the model says. Learn it again, or run check --update.",
    ),
    ("Sink", "sink", "A state that no input leaves. The diagram omits it and the steps into it."),
    (
        "Part",
        r"\d parts",
        "A machine over some of the inputs. The system runs its parts side by side.",
    ),
    ("Witness", "witness", "A shortest run on which the two models differ for one cause."),
    (
        "Loop",
        "a loop of",
        "The last steps of a trace, repeated for ever. Some properties can only be violated so.",
    ),
    (
        "Probability",
        r"\bMDP\b",
        "An estimate from how often an outcome was seen, with its 95% confidence interval.",
    ),
]


def terms_in(page: Page) -> list[tuple[str, str]]:
    texts = [page.verdict, page.subtitle, *page.warnings, "hypothesis" if page.chart else ""]
    texts += (text for _, text in (*page.summary, *page.figures))
    texts += (note for view in page.views for note in view.diagram.notes)
    texts += (entry.title for section in page.sections for entry in section.entries)
    whole = "\n".join(texts)
    return [(term, meaning) for term, pattern, meaning in _TERMS if re.search(pattern, whole)]
