import pytest

from querist import LimitError
from querist.automata.graphs import tabulate, word_to


def test_states_are_numbered_breadth_first_up_to_a_limit():
    def successors(number):
        return 2 * number % 5, (2 * number + 1) % 5

    assert tabulate(1, successors) == ([1, 2, 3, 4, 0], [[1, 2], [3, 4], [0, 1], [2, 3], [4, 0]])
    with pytest.raises(LimitError, match="the counter passes the limit of 4 states"):
        tabulate(1, successors, 4, "the counter")


def test_a_word_is_read_off_the_parents():
    visits = [("start", 0, 0), ("a", 0, 7), ("b", 0, 8), ("c", 2, 9)]
    assert [word_to(visits, index) for index in range(4)] == [(), (7,), (8,), (8, 9)]
