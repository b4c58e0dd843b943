import re

import querist
from querist.automata.regex import regex_dfa
from querist.queries.oracles.person import Operator, Person


def test_a_wrong_answer_is_taken_back_and_asked_again():
    target, asked, hints = regex_dfa("[ab]*aa"), [], ["z", "b", "aa"]

    def ask(question):
        if "gets wrong" in question:
            return hints.pop(0) if hints else ""
        word = re.search(r'Is "?(\w+)"? accepted', question)[1].replace("ε", "")
        asked.append(word)
        if len(asked) == 3:
            return "undo"
        return "YES" if target.accepts(word) != (len(asked) == 2) else "n"

    person = Person("ab", ask)
    result = querist.learn(person, equivalence=person)
    assert result.converged
    assert result.model.equivalent(target)
    assert asked.count(asked[1]) >= 2


def test_an_operator_works_a_device_and_corrects_a_slip():
    device = {"on": False, "answers": 0}

    def ask(question):
        if "Reset the system" in question:
            device["on"] = False
        if "gets wrong" in question:
            return "" if "already agrees" in question else "press " * 4
        device["on"] = not device["on"]
        device["answers"] += 1
        slips = {1: "lihgt", 2: "undo"}
        return slips.get(device["answers"], "light" if device["on"] else "dark")

    operator = Operator(["press"], ask)
    model = querist.learn(operator, equivalence=operator).model
    assert model.run(["press"] * 3) == ("light", "dark", "light")
