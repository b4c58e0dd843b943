import pkgutil
import signal
import subprocess
import sys

import pytest
from cli import querist_command

from querist.cli import COMMANDS, commands

SLOW = """
import time

def accepts(word):
    print("asked", flush=True)
    time.sleep(0.01)
    return True
"""


def test_every_command_is_listed_and_has_help():
    assert COMMANDS.keys() == {module.name for module in pkgutil.iter_modules(commands.__path__)}
    for name, summary in COMMANDS.items():
        assert summary in querist_command().out
        status, out, _ = querist_command(name, "--help")
        assert status == 0
        assert out.count("--") > 2


def test_help_imports_no_command():
    command = [sys.executable, "-X", "importtime", "-m", "querist", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "querist.cli" in imported
    assert "querist.automata.model" not in imported


def test_the_version_and_a_misspelt_command():
    assert querist_command("--version").out.startswith("querist ")
    status, _, err = querist_command("lern")
    assert (status, err.count("\n")) == (2, 1)
    assert "learn" in err


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_keeps_the_model(number, tmp_path):
    if signal.getsignal(number) == signal.SIG_IGN:
        pytest.skip("the tests were started with this signal ignored")
    (tmp_path / "slow.py").write_text(SLOW)
    options = ["slow.py:accepts", "-a", "ab", "--effort", "inf", "-o", "m.json"]
    command = [sys.executable, "-m", "querist", "learn", *options]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        for _ in range(5):
            process.stdout.readline()
        process.send_signal(number)
        process.communicate()
    assert process.returncode == 130
    assert (tmp_path / "m.json").exists()
