import pickle
import socket
import time

import pytest
from scripted import scripted, settled
from servers import run

import querist
from querist.queries.errors import LateReply


def slow_toggle(client, line):
    client.on ^= line == "flip"
    client.say(0.014, "on" if client.on else "off")


def two_lines(client, line):
    client.say(*(["one", 0.025, "two"] if line == "long" else ["ok"]))


def slow_reply(client, line):
    client.say(*{"slow": [0.15, "done"], "fast": ["ok"], "mute": []}[line])


def ftp(client, line):
    client.say(*(["150 Here", 0.05, "226 Done"] if line == "LIST" else ["200 OK"]))


def broker():
    subscribers = {}

    def script(client, line):
        command, topic = line.split()
        if command == "SUB":
            subscribers[topic] = client
        client.say("ok")
        if command == "PUB" and topic in subscribers:
            subscribers[topic].say(0.005, "news")

    return script


PUB_SUB = {"sub": "SUB {{fresh}}", "pub": {"send": "PUB {{fresh}}", "connection": "b"}}


@pytest.mark.parametrize("reset", [[], ["get"]])
@pytest.mark.parametrize("delay", [0.014, 0.15])
def test_a_greeting_is_found(reset, delay):
    with scripted(slow_toggle, [delay, "hello"], inputs=["flip", "get"], reset=reset) as system:
        outputs, advice = settled(system, "flip", "get", "flip")
    assert outputs == ["on", "on", "off"]
    assert "`greeting = true`" in advice
    assert "quiet" not in advice


def test_a_reply_after_the_timeout_lengthens_it():
    inputs = ["slow", "fast", "mute"]
    with scripted(slow_reply, inputs=inputs, timeout=0.05, on_timeout="silence") as system:
        outputs, advice = settled(system, "slow", "fast", "mute")
    assert outputs == ["done", "ok", "silence"]
    assert "after `timeout`; set `timeout = " in advice


@pytest.mark.parametrize(
    ("keys", "output", "advised"),
    [
        ({"quiet": 0.008}, "one | two", "set `quiet = "),
        ({}, "one + two", '`format = "line"` and `quiet'),
    ],
)
def test_a_late_second_line_lengthens_quiet(keys, output, advised):
    with scripted(two_lines, inputs=["long", "short"], **keys) as system:
        outputs, advice = settled(system, "long", "short")
        assert system.waits_for_silence
    assert outputs == [output, "ok"]
    assert advised in advice or (keys and not advice)  # A busy machine may wait long enough.


def test_a_push_to_another_client_belongs_to_the_input_that_caused_it():
    with scripted(broker(), inputs=PUB_SUB) as system:
        assert settled(system, "pub", "sub", "pub", "sub")[0] == [
            "ok",
            "ok",
            "ok + main: news",
            "ok",
        ]


def test_a_preliminary_reply_is_followed_by_its_completion():
    with scripted(ftp, inputs=["LIST", "NOOP"], format="numbered", keep=r"^\d+") as system:
        assert settled(system, "LIST", "NOOP")[0] == ["150 + 226", "200"]


@pytest.mark.parametrize("then", [lambda system: system.step("a"), lambda system: system.reset()])
def test_surplus_data_is_noticed_without_listening(then):
    with scripted(lambda client, line: client.say("one\r\ntwo"), inputs=["a"]) as system:
        run(system, "a")
        with pytest.raises(LateReply, match="'two' beyond its reply"):
            then(system)


def test_workers_share_a_correction_and_copies_keep_it():
    with scripted(two_lines, inputs=["long"], independent=True) as system:
        with system.spawn(0) as first, system.spawn(1) as second:
            assert not second.waits_for_silence
            settled(first, "long")
            assert second.waits_for_silence
        assert pickle.loads(pickle.dumps(system)).timing.quiet == first.timing.quiet


def test_corrections_are_bounded():
    with scripted(two_lines, inputs=["long"]) as system:
        timing, rounds = system.timing, 0
        while timing.lengthen_quiet(timing.quiet, 0):
            rounds += 1
        assert (timing.quiet, rounds) == (2, 8)


def test_what_no_wait_can_mend_names_its_setting():
    def prompting(client, line):
        client.wfile.write(b"ok\r\n> ")

    def ticking(client, line):
        client.say("ok", *["tick", 0.005] * 2000)

    for script, key in ((prompting, "`prompt`"), (ticking, "`ignore`")):
        with scripted(script, inputs=["a"]) as system, pytest.raises(LateReply, match=key):
            settled(system, "a")
    with scripted(ticking, inputs=["a"], ignore="^tick") as system:
        assert settled(system, "a") == (["ok"], "")


def test_last_words_that_do_not_end_as_a_reply_join_their_step():
    def leaving(client, line):
        client.say("a OK\r\n* BYE")
        client.request.shutdown(socket.SHUT_WR)

    with scripted(leaving, inputs=["a"], until="a OK\r\n") as system:
        outputs, advice = settled(system, "a", "a")
    assert outputs == ["a OK + * BYE + closed", "closed"]
    assert "`quiet = " in advice


HOUR = 3600
"""A wait that a test would never get through."""


@pytest.mark.parametrize(
    ("keys", "symbol", "expected"),
    [
        ({"quiet": HOUR}, "fast", "ok"),
        ({"quiet": HOUR, "format": "line"}, "fast", "ok"),
        ({"timeout": HOUR, "on_timeout": "silence"}, "mute", "silence"),
        ({"timeout": HOUR, "on_timeout": "silence", "quiet": HOUR}, "mute", "silence"),
    ],
)
def test_an_expected_output_is_not_waited_out(keys, symbol, expected):
    with scripted(slow_reply, inputs=["fast", "mute"], **keys) as system:
        assert system.waits_for_silence
        system.reset()
        assert [system.step_expecting(symbol, expected) for _ in range(3)] == [expected] * 3


def test_an_expected_push_is_awaited():
    with scripted(broker(), inputs=PUB_SUB, format="line", quiet=HOUR) as system:
        system.reset()
        for symbol, output in (("sub", "ok"), ("pub", "ok + main: news"), ("sub", "ok")):
            assert system.step_expecting(symbol, output) == output


def test_a_surprise_is_waited_out():
    with scripted(two_lines, inputs=["long"], format="line", quiet=0.5) as system:
        system.reset()
        assert system.step_expecting("long", "other") == "one + two"


@pytest.mark.parametrize("pause", [0, 0.3])
def test_what_a_hurried_step_missed_is_never_dropped(pause):
    keys = {"inputs": ["slow", "fast"], "timeout": 1, "on_timeout": "silence"}
    with scripted(slow_reply, **keys) as system:
        for then in ("step", "listen", "reset"):
            system.reset()
            assert system.step_expecting("slow", "silence") == "silence"
            time.sleep(pause)
            if then == "step":
                assert system.step("fast").endswith("done + ok")
            else:
                with pytest.raises(LateReply, match="done"):
                    getattr(system, then)()
            system.close()


@pytest.mark.parametrize(
    ("script", "keys", "states", "word", "outputs"),
    [
        (slow_toggle, {"greet": [0.014, "hello"]}, 2, "flip get", ("on", "on")),
        (slow_reply, {"timeout": 0.05, "on_timeout": "silence"}, 1, "slow fast", ("done", "ok")),
        (two_lines, {"quiet": 0.008}, 1, "long short", ("one | two", "ok")),
        (broker(), {"inputs": PUB_SUB}, 2, "sub pub", ("ok", "ok + main: news")),
        (ftp, {"format": "numbered", "keep": r"^\d+"}, 1, "LIST NOOP", ("150 + 226", "200")),
    ],
)
def test_a_run_corrects_itself(script, keys, states, word, outputs):
    with scripted(script, **{"inputs": word.split()} | keys) as system:
        result = querist.learn(system, effort=0.02)
    assert (result.converged, len(result.model)) == (True, states)
    assert result.model.run(word.split()) == outputs


@pytest.mark.parametrize("workers", [1, 2])
def test_a_model_whose_run_corrected_quiet_passes_without_the_setting(workers):
    def script(client, line):
        client.say("one\r\ntwo" if line == "long" else "ok")
        return "close" if line == "bye" and closes else None

    closes, keys = True, {"inputs": ["bye", "long"], "independent": True}
    with scripted(script, format="line", quiet=0.2, **keys) as system:
        system.reset()
        farewell = system.step("bye")
    edges = [(0, "bye", farewell, 1), (0, "long", "one + two", 0)]
    model = querist.Mealy.from_edges(edges + [(1, x, "closed", 1) for x in keys["inputs"]], 0)
    assert farewell == "ok + closed"
    for closes in (True, False):
        with scripted(script, **keys) as system:
            assert querist.check(model, system, effort=0.1, workers=workers).passed == closes
