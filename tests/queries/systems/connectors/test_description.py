import pytest

import querist
from querist import FormatError, LimitError
from querist.queries.systems.connectors import connect

TCP = 'connector = "tcp"\naddress = "system.invalid:1"\n'
VERSION_1 = 'version = 1\nconnector = "command"\ncommand = ["grep", "-q", "b"]\ninputs = "ab"\n'


@pytest.fixture
def described(tmp_path):
    def load(text):
        (tmp_path / "system.toml").write_bytes(text.encode())
        return connect(tmp_path / "system.toml")

    return load


@pytest.mark.parametrize(
    "text",
    [
        VERSION_1,
        "\ufeff" + VERSION_1.replace("\n", "\r\n"),
        VERSION_1.replace('"command"', '"Command"'),
    ],
)
def test_version_1_opens_however_it_was_saved(described, text):
    system = described(text)
    assert (system.alphabet, system("ab"), system("a")) == (("a", "b"), True, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "connector: must be one of"),
        ("connector = ", "not valid TOML.*line 1|end of document"),
        ("version = 2", "version: "),
        (TCP, "inputs: this key is missing"),
        (TCP + "inputs = []", "inputs: "),
        (TCP + 'Inputs = ["a"]', "Inputs: there is no such key; did you mean inputs"),
        (TCP + 'inputs = ["a"]\ntimeout = -1', "timeout: must be greater than 0"),
        (TCP + 'inputs = ["a"]\nformat = "xml"', "format: must be 'line'"),
        (TCP + 'inputs = ["a"]\nuntil = "x"\nprompt = ">"', "until: prompt also"),
        (TCP + 'inputs = ["a"]\nencoding = "zip"', "encoding: "),
        (TCP + 'inputs = ["a"]\nreset = [3]', r"reset\.0: a message is a string"),
        (TCP + 'inputs = ["a"]\n[mask]\ntime = "("', r"mask\.time: not a regular expression"),
        (TCP + '[inputs]\na = "a"\ntimeout = 3', r"inputs\.timeout: .*move it above"),
        (TCP + '[inputs]\na = "a"\nformat = "resp"', r"inputs\.format: .*move it above"),
        (TCP + 'inputs = ["a"]\n[outputs]\nkeep = "x"', r"outputs\.keep: .*move it above"),
        (TCP + '[inputs]\na = { sned = "a" }', r"inputs\.a\.sned: there is no such key"),
        (TCP + '[inputs]\na = "{{tokn}}"', r"inputs\.a\.send: there is no variable tokn"),
        (TCP + '[inputs]\na = "{{env.QUERIST_UNSET}}"', "QUERIST_UNSET is not set"),
        (
            TCP + 'inputs = ["a"]\nreset_command = ["ls", "{{x}}"]\ncapture.x = "."',
            "only be used in",
        ),
        ('connector = "tcp"\ninputs = ["a"]', "address: give this"),
        ('connector = "tcp"\ninputs = ["a"]\naddress = "host"', "address: write it like"),
        ('connector = "http"\ninputs = ["GET /"]\nurl = "host"', "url: write it like"),
        ('connector = "http"\nurl = "http://a.invalid"\ninputs.a = "GET x"', r"inputs\.a\.send: "),
        ('connector = "program"\ninputs = ["a"]\ncommand = "ls -l"', "command: write a list"),
        ('connector = "program"\ninputs = ["a"]\ncommand = ["./none"]', "command: there is no"),
    ],
)
def test_errors_name_the_file_and_the_key(described, text, message):
    with pytest.raises(FormatError, match=rf"system\.toml: .*({message})"):
        described(text)


def test_a_huge_file_is_refused(described):
    with pytest.raises(LimitError):
        described("#" * 2_000_000)


def test_loading_runs_nothing(described, tmp_path):
    described('connector = "program"\ncommand = ["touch", "made"]\ninputs = ["a"]').close()
    assert not (tmp_path / "made").exists()


def test_the_fingerprint_follows_what_decides_the_answers(described, monkeypatch):
    def fingerprint(extra="", host="a.invalid", token="first"):
        monkeypatch.setenv("HOST", host)
        monkeypatch.setenv("TOKEN", token)
        text = 'connector = "tcp"\naddress = "{{env.HOST}}:1"\ninputs = ["{{env.TOKEN}}"]\n'
        return described(text + extra).fingerprint

    assert fingerprint() == fingerprint("timeout = 99") == fingerprint(token="renewed")
    assert len({fingerprint(), fingerprint("keep = 'a'"), fingerprint(host="b.invalid")}) == 3


def test_journals_of_version_0_1_still_know_their_systems():
    inputs = {"a": "a", "b": {"send": "b", "when": "x", "then": "c", "connection": "o"}}
    systems = [
        querist.Tcp(address="a.invalid:1", folder="/", inputs=inputs, reset="r"),
        querist.Program(command=["cat"], folder="/", inputs=["a"], prompt="> "),
        querist.Command(command=["cat"], folder="/", inputs="a"),
        querist.Http(url="http://a.invalid", folder="/", inputs=["GET /"]),
    ]
    assert [system.fingerprint for system in systems] == [
        "Tcp 1e7e801f17cde36a32646bf1",
        "Program b791bef1a1534df553af620b",
        "Command 8a7cce01803d5209de507fc6",
        "Http 796e8685b0e9150e59047473",
    ]


def test_a_file_extends_another(described, tmp_path):
    (tmp_path / "base.toml").write_text(TCP + 'timeout = 1\n[inputs]\na = "a"\necho = "ECHO"')
    system = described('extends = "base.toml"\ntimeout = 2\n[inputs]\na = "A"\nb = "B"')
    sent = [message.send for message in system.settings.inputs.values()]
    assert (system.settings.timeout, sent) == (2, ["A", "ECHO", "B"])
    with pytest.raises(FormatError, match=r"extends: .* lead back"):
        described('extends = "system.toml"')
