import random

import pytest
from brute import levenshtein, words_up_to

import querist
from querist.automata.balls import Ball, edit_distance
from querist.automata.formats.documents import balls as document


def test_distances_and_nearest_words_match_the_plain_table():
    rng = random.Random(0)
    for _ in range(500):
        centre, word = (rng.choices("abc", k=rng.randrange(rng.choice([4, 40]))) for _ in "cw")
        distance, ball = levenshtein(word, centre), Ball("abc", centre, rng.randrange(5))
        assert edit_distance(word, centre) == distance
        nearest = ball.nearest(word)
        assert levenshtein(nearest, centre) <= ball.radius
        assert levenshtein(word, nearest) == ball.distance(word) == max(0, distance - ball.radius)


@pytest.mark.parametrize(("centre", "radius"), [("", 0), ("", 2), ("aba", 1), ("abba", 2)])
def test_the_dfa_has_the_same_words(centre, radius):
    dfa = Ball("ab", centre, radius).to_dfa()
    for word in words_up_to("ab", 7):
        assert dfa.accepts(word) == (levenshtein(word, centre) <= radius)


def test_balls_compare_by_their_words():
    assert Ball("a", "a", 2).equivalent(Ball("a", "", 3))
    assert Ball("ab", "ab", 1).shortest_difference(Ball("ab", "ba", 1)) == tuple("ab")


def test_a_ball_is_stored_and_drawn():
    stored = {"alphabet": ["a", 1], "centre": [1, "a"], "radius": 1}
    ball = document.decode(stored)
    assert document.encode(ball) == stored
    assert "edit distance 1" in ball.diagram().to_svg()
    assert len(ball.to_networkx()) == len(ball) == 6
    with pytest.raises(querist.ModelError, match="radius"):
        document.decode(stored | {"radius": -1})
