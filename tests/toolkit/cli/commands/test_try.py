import re
import socket
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest
from cli import querist_command
from scripted import scripted

EXAMPLES = Path(__file__).parents[4] / "examples"


@pytest.fixture
def described(tmp_path):
    @contextmanager
    def serve(script, inputs, greet=()):
        with scripted(script, greet, inputs=inputs) as system:
            path = tmp_path / "system.toml"
            path.write_text(
                f'connector = "tcp"\naddress = {system.settings.address}\ninputs = {inputs}\n'
            )
            yield path

    return serve


def append(path, text):
    path.write_text(path.read_text() + text + "\n")


def test_a_word_shows_its_bytes_and_outputs_but_no_secret(described, monkeypatch):
    monkeypatch.setenv("PASSWORD", "hunter2")
    with described(
        lambda client, line: client.say(f"\x1b{line}"), ["go", "{{env.PASSWORD}}"]
    ) as path:
        append(path, "keep = 'go'")
        status, out, _ = querist_command("try", path, "go {{env.PASSWORD}}")
    assert status == 0
    assert re.search(r"^go -> go  \([\d.]+ m?s\)\n.* > go\\r\\n\n.* < \\x1bgo\\r\\n$", out, re.M)
    assert "> <env.PASSWORD>" in out
    assert "hunter2" not in out
    assert "\x1b" not in out


def test_the_suggested_settings_leave_nothing_to_suggest(described):
    def script(client, line):
        replies = {
            "long": ["one", 0.025, "two"],
            "new": [f"created id={uuid.uuid4().hex} for {uuid.uuid4()}"],
            "clock": ["it is 12:00:01"],
        }
        client.say(*replies[line])

    with described(script, ["new", "long", "clock"], [0.014, "hello"]) as path:
        status, out, _ = querist_command("try", path)
        assert status == 1
        advice = out.partition("Suggestions:")[2]
        keys, masks = re.findall(r"`(\w+ = .*?)`", advice), re.findall(r"^    (.*)", advice, re.M)
        assert [key.split()[0] for key in keys] == ["greeting", "format", "quiet"]
        append(path, "\n".join([*keys[:2], "quiet = 0.15", "[mask]", *masks]))
        status, out, _ = querist_command("try", path)
    assert status == 0
    assert "created id=<id> for <uuid>" in out


def test_a_known_format_is_recognised(described):
    with described(lambda client, line: client.say("250-a\r\n250 b"), ["EHLO"]) as path:
        assert 'set `format = "numbered"`' in querist_command("try", path).out


def test_masks_have_distinct_names_and_spare_other_outputs(described):
    def script(client, line):
        number = 3 * 10**9 + uuid.uuid4().int % 10**9  # Never one that passes for a Unix time.
        client.say({"aa": uuid.uuid4().hex, "bb": str(number), "cc": "200 fine"}[line])

    with described(script, ["aa", "bb", "cc"]) as path:
        advice = querist_command("try", path).out.partition("Suggestions:")[2]
        append(path, "\n".join(["[mask]", *re.findall(r"^    (.*)", advice, re.M)]))
        status, out, _ = querist_command("try", path)
    assert (status, "cc -> 200 fine" in out) == (0, True)


def test_a_reset_that_does_not_reset(described):
    store = set()

    def script(client, line):
        store.update({line} & {"set"})
        client.say("ok" if line == "set" else "found" if store else "missing")

    with described(script, ["get", "set"]) as path:
        status, out, _ = querist_command("try", path)
    assert status == 1
    assert re.search(r"get gave 'missing' and then 'found'\. .*`reset_command`", out)


def test_what_varies_only_after_other_inputs_is_masked_once(described):
    def script(client, line):
        client.on |= line == "login"
        known = f"ticket {uuid.uuid4().hex} of 1798800000 (0.001 + 0.000 secs)"
        client.say(known if client.on and line != "login" else line)

    with described(script, ["login", "show", "list"]) as path:
        advice = querist_command("try", path).out.partition("Suggestions:")[2]
        masks = re.findall(r"^    (.*)", advice, re.M)
        append(path, "\n".join(["[mask]", *masks]))
        status, out, _ = querist_command("try", path)
    assert (status, len(masks)) == (0, 3)
    assert "list -> ticket <ticket> of <unix_time> (<duration>)" in out


def test_one_answer_to_everything_is_suspect(described):
    with described(lambda client, line: client.say("denied"), ["aa", "bb"]) as path:
        assert "Every input gave 'denied'" in querist_command("try", path).out


def test_a_failure_is_shown_where_it_happened(tmp_path):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{held.getsockname()[1]}"
        (tmp_path / "s.toml").write_text(f'connector="tcp"\naddress="{address}"\ninputs=["a","b"]')
        status, out, _ = querist_command("try", tmp_path / "s.toml")
        assert (status, out.count("failed: cannot reach")) == (4, 1)
        assert querist_command("try", tmp_path / "s.toml", "c").status == 2


def test_http():
    status, out, _ = querist_command("try", EXAMPLES / "shop.toml", "login", "order")
    assert status == 0
    assert "> POST /login HTTP/1.1" in out
    assert "< HTTP/1.1 20" in out


def test_binary_traffic_is_shown_as_it_would_be_written(tmp_path):
    (tmp_path / "s.toml").write_text(
        'connector = "program"\ncommand = ["cat"]\nframe = "len16(...)"\n'
        "inputs.hi = \"len16('Hello' ff)\""
    )
    assert "< 00 06 'Hello' ff" in querist_command("try", tmp_path / "s.toml", "hi").out


def test_python_objects_and_functions(tmp_path):
    (tmp_path / "tried.py").write_text(
        "class Leaky:\n"
        "    alphabet, items = ['add', 'fail'], []\n"
        "    def reset(self): pass\n"
        "    async def step(self, name):\n"
        "        self.items.append({'add': 1}[name])\n"
        "        return 'first' if len(self.items) == 1 else 'later'\n"
    )
    status, out, _ = querist_command("try", f"{tmp_path / 'tried.py'}:Leaky")
    assert status == 4
    assert "failed: raised KeyError: 'fail'" in out
    assert "make reset() restore" in out
    out = querist_command(
        "try", "queue:Queue", "put(1) get_nowait", "--call=put(1)", "--call=get_nowait"
    ).out
    assert "get_nowait -> 1" in out
    out = querist_command("try", "builtins:float", "1.", "--reject-on=ValueError", "-a1.").out
    assert "-> True" in out
