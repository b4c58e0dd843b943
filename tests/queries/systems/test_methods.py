import asyncio
import collections
import pickle
import threading
import uuid

import pytest
from servers import run

import querist
from querist import Methods, Parser, UsageError


class Store:
    def __init__(self):
        self._items = {}

    def add(self, value=0):
        key = uuid.uuid4().hex
        self._items[key] = value
        return key

    def remove(self, key):
        del self._items[key]

    def keys(self):
        return list(self._items)

    def is_empty(self):
        return not self._items

    @staticmethod
    def version():
        return 1


def test_an_earlier_result_is_an_argument_and_is_named_in_outputs():
    calls = {"add": "key = add(1)", "remove": "remove(key=key)", "keys": "keys"}
    word = "remove", "add", "keys", "remove", "remove"
    assert run(Methods(Store, calls), *word) == ["skipped", "<key>", ("<key>",), None, "KeyError"]


@pytest.mark.parametrize("argument", ["key.pop()", "key.pop(0)"])
def test_two_results_are_kept_in_order(argument):
    calls = {"add": "key = add()", "remove": f"remove({argument})", "empty": "is_empty"}
    system = Methods(Store, calls, remember={"key": 2}).spawn(1)
    outputs = run(system, "add", "add", "remove", "empty", "remove", "empty", "remove")
    assert outputs[2:] == [None, False, None, True, "skipped"]
    # None, one or two are held, with or without others that were forgotten.
    assert len(querist.learn(system, effort=0.2).model) == 6


def test_a_result_by_its_place():
    calls = ["x = pop()", "append(x[0])", "append(x[1])", "copy"]
    system = Methods([1, 2], calls, remember={"x": 2})
    assert run(system, "x = pop()", "append(x[1])") == ["<x>", "skipped"]
    assert run(system, "x = pop()", *calls)[-1] == (2, 1)


@pytest.mark.parametrize(
    ("calls", "remember", "message"),
    [
        (["remove(key)"], {}, "no call keeps a result as key"),
        (["add"], {"key": 2}, "no call keeps a result as key"),
        (["key = add()"], {"key": 0}, "from 1"),
        (["key = add()", "remove(key[1])"], {}, "beyond"),
        (["key = add()", "remove(key.upper())"], {}, "literal arguments"),
    ],
)
def test_bad_calls(calls, remember, message):
    with pytest.raises(UsageError, match=message):
        Methods(Store, calls, remember=remember)


@pytest.mark.parametrize("subject", [Store, Store(), lambda: Store()])
def test_public_methods_are_offered(subject):
    assert Methods(subject).alphabet == ("add()", "is_empty()", "keys()")


def test_a_class_whose_methods_all_need_arguments():
    class Box:
        def put(self, item): ...

    with pytest.raises(UsageError, match=r"such as 'put\(1\)'"):
        Methods(Box)
    assert "popleft()" in Methods(collections.deque).alphabet


class Door:
    closed = 0

    def __init__(self):
        self.loop, self.is_open = asyncio.get_running_loop(), False

    async def toggle(self):
        await asyncio.sleep(0)
        assert asyncio.get_running_loop() is self.loop
        self.is_open = not self.is_open
        return self.is_open

    async def enter(self):
        if not self.is_open:
            raise PermissionError

    async def aclose(self):
        Door.closed += 1


def test_async_methods_are_awaited_also_from_a_running_loop():
    async def notebook():
        return querist.learn(Methods(Door, ["toggle", "enter"]), effort=0.1).model

    model = asyncio.run(notebook())
    assert model.run(["enter", "toggle", "enter"]) == ("PermissionError", True, None)
    assert len(model) == 2
    assert Door.closed > 0


def test_a_function_may_make_an_asynchronous_object():
    system = Methods(lambda: asyncio.Queue(1), ["put_nowait(1)", "get", "empty"])
    assert run(system, "put_nowait(1)", "get", "empty") == [None, 1, True]
    system.close()


def test_an_ordinary_object_stays_in_the_callers_thread():
    system = Methods(object, {"who": lambda _: threading.get_ident()})
    assert run(system, "who") == [threading.get_ident()]


async def parse_number(text):
    return int(text)


def test_an_async_parser_is_awaited():
    parser = Parser(parse_number)
    assert [parser("1"), parser("x"), pickle.loads(pickle.dumps(parser))("x")] == [1, 0, 0]
    parser.close()
