"""The descriptions in examples/, against the software that they start."""

import itertools
import os
import runpy
import shutil
from pathlib import Path

import pytest
from mqtt_adapter import Broker
from scripted import settled

import querist
from querist.automata.parts import divide
from querist.queries.systems.connectors import Tcp, connect

ROOT = Path(__file__).parents[4]
AMQTT = ROOT / ".venv/amqtt/bin/python"


def needs(program):
    found = shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin")
    return pytest.mark.skipif(not found, reason=f"{program} is not installed")


@pytest.fixture(autouse=True)
def _daemons_on_path(monkeypatch):
    monkeypatch.setenv("PATH", os.environ["PATH"] + ":/usr/sbin")


def learned(name, *inputs, effort=0.1):
    result = querist.learn(connect(ROOT / "examples" / name), inputs or None, effort=effort)
    assert result.converged, result
    return result.model


def outputs(model, word):
    return ", ".join(model.run(word.split()))


@needs("redis-server")
def test_redis_transactions():
    model = learned("redis.toml", effort=0.3)
    assert len(model) == 19
    assert model.run(["WATCH", "MULTI", "EXEC"])[-1] == "array"
    assert model.run(["WATCH", "other SET", "MULTI", "EXEC"])[-1] == "nil"


@needs("redis-server")
def test_redis_keys_are_five_parts():
    model = learned("redis-keys.toml", effort=0.1)
    assert [len(part) for part in divide(model).parts] == [2] * 5


@needs("redis-server")
@pytest.mark.parametrize(("version", "kind"), [(2, "*3"), (3, ">3")])
def test_redis_subscriptions_and_pushes(version, kind):
    inputs = {"sub": "SUBSCRIBE a b", "ping": "PING"}
    inputs["pub"] = {"send": "PUBLISH a x", "connection": "b"}
    with Tcp(
        server=connect(ROOT / "examples/redis.toml").settings.server,
        format="resp",
        reset=f"HELLO {version}",
        inputs=inputs,
        outputs={"pong": "(?i)pong", "count": r"^:"},
        keep=r"^\S+",
    ) as system:
        assert settled(system, "sub", "ping", "pub", "ping")[0] == (
            [f"{kind} + {kind}", "pong", f"count + main: {kind}", "pong"]
        )


def test_smtp():
    model = learned("smtp.toml", effort=0.2)
    assert len(model) == 5
    word = "MAIL EHLO MAIL RCPT DATA QUIT NOOP"
    assert outputs(model, word) == "503, 250, 250, 250, 354 + 250, 221, closed"


def test_smtp_with_starttls():
    model = learned("smtp-starttls.toml", "EHLO", "STARTTLS", "MAIL", "RCPT", "DATA")
    word = "EHLO MAIL STARTTLS MAIL EHLO MAIL RCPT DATA"
    assert outputs(model, word) == "250, 530, 220, 503, 250, 250, 250, 354 + 250"


@needs("mosquitto")
def test_mosquitto_gives_the_model_of_a_hand_written_adapter():
    with connect(ROOT / "examples/mqtt.toml") as started:
        started.reset()
        by_hand = querist.learn(Broker(int(started._variables.fixed["port"])), effort=0.3).model
    assert len(by_hand) == 12
    assert learned("mqtt.toml").equivalent(by_hand)


@needs("mosquitto")
@pytest.mark.skipif(not AMQTT.exists(), reason="amqtt is not installed: see examples/amqtt.toml")
def test_amqtt_sends_a_retained_message_to_a_client_that_never_subscribed():
    word = ["subscribe", "connect", "connect"]  # The first client's will is retained.
    mosquitto, amqtt = (
        learned(name, *word[:2], effort=0.02) for name in ("mqtt.toml", "amqtt.toml")
    )
    assert "CONNACK code=0 + RETAINED" in querist.diff(mosquitto, amqtt).text()
    assert mosquitto.run(word)[-1] == "CONNACK code=0 + main: PUBLISH payload=will"
    assert (
        amqtt.run(word)[-1] == "CONNACK code=0 + RETAINED payload=will + main: PUBLISH payload=will"
    )


def test_ftp_with_its_data_connection():
    model = learned("ftp.toml", "PASV", "LIST", "STOR")
    assert len(model) == 4
    assert outputs(model, "PASV LIST PASV STOR PASV LIST") == (
        "227, starting + 226 + data: closed, 227, starting + 226, "
        "227, starting + 226 + data: notes + data: closed"
    )


@needs("coap-server-notls")
def test_coap():
    model = learned("coap.toml")
    assert len(model) == 3
    assert model.run(["GET", "PUT on", "PUT off", "GET"]) == (
        ("Error class=4 detail=4", "Created", "Changed", "Content payload=off")
    )


def test_websocket_chat():
    model = learned("chat.toml")
    assert len(model) == 6
    assert model.run(["say", "join", "bob joins", "say", "bob drops", "nonsense"]) == (
        (
            "refused",
            "welcome",
            "welcome + main: joined",
            "said + bob: said",
            "main: left",
            "closed 1003",
        )
    )


def test_modem_on_a_serial_line():
    model = learned("modem.toml")
    assert len(model) == 6
    assert model.run(["wrong_pin"] * 3 + ["status"])[-1] == "SIM PUK"


@needs("sqlite3")
def test_the_sqlite_shell_has_the_transactions_of_the_library():
    database = runpy.run_path(ROOT / "examples/sqlite_transactions.py")["Database"]
    library, shell = querist.learn(database).model, learned("sqlite-shell.toml")
    assert len(shell) == len(library) == 7
    names = {"OperationalError": "error", "IntegrityError": "duplicate"}
    for word in itertools.product(database.alphabet[:-1], repeat=5):
        assert list(shell.run(word)) == [names.get(each, str(each)) for each in library.run(word)]
