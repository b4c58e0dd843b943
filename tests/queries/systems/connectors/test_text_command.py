import pytest

import querist


def test_a_command_without_inputs_gets_any_text_as_it_is(tmp_path):
    copy = tmp_path / "copy"
    command = querist.Command(command=["tee", str(copy)])
    assert command.alphabet is querist.TEXT
    text = "{{env.HOME}} \0\n-é"
    assert command(text) is True
    assert copy.read_bytes() == text.encode()
    result = querist.learn(querist.Command(command=["grep", "-q", "a"]), max_queries=20)
    assert result.model.kind == "text"


def test_a_text_never_becomes_an_option():
    with pytest.raises(querist.UsageError, match='put "--" before'):
        querist.Command(command=["true", "{{word}}"])("--help")
    command = querist.Command(command=["true", "--", "{{word}}"], encoding="ascii")
    assert [command(text) for text in ("--help", "a\0", "é")] == [True, False, False]
