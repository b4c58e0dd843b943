"""Angluin's own run of L*: words with an even number of 0s and an even number of 1s."""

import querist
from querist.learners.table import LStar


def even(word):
    return word.count("0") % 2 == word.count("1") % 2 == 0


class Scripted:
    def find_counterexample(self, hypothesis, trial):
        return {2: "11", 3: "011", 4: None}[len(hypothesis)]


def test_the_run_in_the_paper():
    steps = []
    result = querist.learn(even, "01", LStar(steps.append), equivalence=Scripted())
    repair = ["counterexample", "make_consistent", "hypothesis"]
    assert [step.action for step in steps] == ["start", "close", "hypothesis", *repair, *repair]
    assert [round_.states for round_ in result.rounds] == [2, 3, 4]
    assert "rows 0 and 1 were equal, but experiment 0 separates them" in steps[4].explanation
    table = steps[-1].table
    assert table.experiments == ("ε", "0", "1")
    assert {row[0] for row in table.red} == {"ε", "0", "1", "11", "01", "011"}
    for word, *cells in table.red + table.blue:
        assert cells == [str(int(even(word + experiment))) for experiment in table.experiments]


def test_a_table_as_text():
    steps = []
    querist.learn(even, "01", LStar(steps.append), on_hypothesis=lambda _: True)
    assert repr(steps[-1].table).splitlines() == [
        "   | ε",
        "---+--",
        "ε  | 1",
        "0  | 0",
        "---+--",
        "1  | 0",
        "00 | 1",
        "01 | 0",
    ]


def test_symbols_stay_text_in_html():
    steps = []
    querist.learn(
        lambda word: "<i>" * (len(word) % 2), ["<b>"], LStar(steps.append), on_hypothesis=bool
    )
    html = "".join(step._repr_html_() for step in steps)
    assert "&lt;b&gt;" in html
    assert "&lt;i&gt;" in html
    assert "<b>" not in html
    assert "<i>" not in html
