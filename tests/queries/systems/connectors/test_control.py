import itertools
import pickle
import re
from types import SimpleNamespace

import pytest
from servers import replying, run, serving
from websites import website

import querist
from querist import Command, Http, Program, Tcp, UsageError
from querist.queries.systems.connectors import pacing


@pytest.fixture
def store():
    """A server whose items last as long as the connection, and whose ids never repeat."""
    ids = itertools.count()

    def answer(request):
        items = request.items = getattr(request, "items", set())
        if request.command == "POST":
            items.add(new := str(next(ids)))
            return 201, {}, f"id {new}".encode()
        if request.command == "GET":
            return 200 if items else 204
        found = request.path[1:] in items
        items.discard(request.path[1:])
        return (200, {}, f"id {request.path[1:]}".encode()) if found else 404

    with website(answer) as site:
        yield lambda **settings: Http(
            url=site.url, capture={"id": r"id (\d+)"}, remember={"id": 2}, **settings
        )


STORE = {"add": "POST /", "remove": "DELETE /{{id.pop}}", "any": "GET /"}


def test_values_are_used_in_order(store):
    with store(inputs=STORE | {"second": "DELETE /{{id.2}}", "last": "DELETE /{{id}}"}) as system:
        outputs = run(system, "add", "add", "remove", "remove", "any", "remove")
        assert outputs == ["201", "201", "200", "200", "204", "404"]
        outputs = run(system, "add", "second", "add", "second", "last", "remove", "any")
        assert outputs == ["201", "404", "201", "200", "404", "200", "204"]
        assert run(system, "add", "add", "add", "remove", "remove", "any")[-1] == "200"


def test_preconditions_on_captures_bound_the_model(store):
    conditions = {"add": {"room": "id"}, "remove": {"needs": "id"}}
    model = querist.learn(store(inputs=STORE, preconditions=conditions), effort=0.1).model
    assert len(model) == 3
    assert model.run(["remove", "add", "add", "add"]) == ("skipped", "201", "201", "skipped")


def test_an_input_is_not_sent_where_its_precondition_fails():
    heard = []
    conditions = {
        "pay": {"after": ["in/o*", "a/b/no"], "until": "out"},
        "in": {"after": "out", "until": "in", "initially": True},
        "a/b": {"at_most": 1},
    }
    inputs = {"in": "ok", "out": "bye", "pay": "paid", "a/b": "yes"}
    with (
        serving(replying(lambda line: heard.append(line.decode()) or line + b"\n")) as server,
        Tcp(address=server.address, inputs=inputs, preconditions=conditions) as system,
    ):
        for _ in range(2):
            heard.clear()
            outputs = run(system, *["a/b", "a/b", "pay", "in", "in", "pay", "out", "pay", "in"])
            assert " ".join(outputs) == "yes skipped skipped ok skipped paid bye skipped ok"
            assert heard == ["yes", "ok", "paid", "bye", "ok"]


def test_a_word_loses_the_inputs_that_may_not_be_sent():
    conditions = {"b": {"after": "a"}}
    system = Command(command=["cat"], inputs="ab", answer="output", preconditions=conditions)
    assert [system("babb"), system("b")] == ["abb", ""]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"preconditions": {"b": {"at_most": 1}}}, "preconditions.b: there is no such input"),
        ({"preconditions": {"a": {"after": "b/1"}}}, "neither an input nor"),
        ({"preconditions": {"a": {"needs": "id"}}}, "nothing captures id"),
        ({"preconditions": {"a": {"aftr": "a"}}}, "preconditions.a.aftr"),
        ({"remember": {"id": 2}}, "remember.id: nothing captures"),
        ({"capture": {"id": "."}, "reset": "{{id.2}}"}, "`remember` says how many"),
        ({"capture": {"id": "."}, "reset_command": ["echo", "{{id.pop}}"]}, "only be used in"),
        ({"rate_limit": 0}, "rate_limit"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(UsageError, match=message):
        Program(command=["cat"], inputs=["a"], **settings)


def test_a_fresh_value_lasts_until_the_reset_and_is_named_in_outputs():
    with (
        website(lambda request: (303, {"Location": request.path}, b"")) as site,
        Http(url=site.url, inputs={"a": "GET /{{fresh}}"}) as system,
    ):
        assert run(system, "a", "a") + run(system, "a") == ["303 /<fresh>"] * 3
    first, second, third = (path for _, path, _, _ in site.requests)
    assert first == second != third
    assert re.fullmatch("/[a-z][a-z0-9]{11}", first)


def test_a_variable_that_is_named_fresh_keeps_its_value():
    with Program(command=["cat"], inputs={"a": "{{fresh}}"}, variables={"fresh": "x"}) as system:
        assert run(system, "a") == ["x"]


def test_all_workers_share_one_rate_limit(monkeypatch, tmp_path):
    waits = []
    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: 100, sleep=waits.append))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with website(lambda _: 200) as site:
        settings = {"url": site.url, "inputs": ["GET /"], "reset": "POST /", "independent": True}
        system = Http(rate_limit=4, **settings)
        workers = [system.spawn(0), pickle.loads(pickle.dumps(system)).spawn(1)]
        for worker in workers:
            run(worker, "GET /")
        for worker in workers:
            worker.close()
    assert waits == [0, 0.25, 0.5, 0.75]
    assert list(tmp_path.iterdir()) == []
    assert system.fingerprint == Http(**settings).fingerprint
