import pkgutil
import signal
import subprocess
import sys

import pytest
from cli import querist_command

from querist.cli import commands
from querist.cli.app import COMMANDS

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


def test_ctrl_c_during_the_first_import_is_one_line():
    program = """
import sys

class Interrupt:
    def find_spec(self, name, *_):
        if name not in ("querist", "querist.cli"):
            raise KeyboardInterrupt

sys.meta_path.insert(0, Interrupt())
from querist.cli import main
main()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "querist: interrupted\n")


@pytest.mark.parametrize("option", ["--cluster", "--executor"])
@pytest.mark.parametrize("command", ["zulu", "bench"])
def test_experiments_name_a_cluster_as_other_commands_do(command, option):
    assert option in querist_command(command, "--help").out


def test_learn_does_not_write_over_its_examples(tmp_path):
    (examples := tmp_path / "examples.json").write_text("[1]\n")
    status, _, err = querist_command(
        "learn", "json:loads", "--text", "--examples", examples, "-o", examples
    )
    assert (status, examples.read_text()) == (2, "[1]\n")
    assert "is read by this command" in err
