import tomllib

import pytest
from cli import querist_command


@pytest.fixture
def init(tmp_path):
    """Runs `querist init`. Gives the keys of the description, or the error."""

    def run(source, *options):
        target = tmp_path / "s.toml"
        outcome = querist_command("init", source, "-o", target, "--force", *options)
        if outcome.status:
            assert (outcome.status, len(outcome.err.splitlines())) == (2, 1)
            return outcome.err
        return tomllib.loads(target.read_text())

    return run
