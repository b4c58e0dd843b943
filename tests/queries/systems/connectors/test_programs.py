import html
import json
import shlex
import shutil
import subprocess
import sys
import time
from urllib.parse import quote, quote_plus

import pytest
from servers import run

import querist
from querist import SystemFault, UsageError
from querist.automata.regex import regex_dfa
from querist.queries.systems.connectors import Command, Program

TOGGLE = """
on=0
while read -r line; do case $line in
    flip) on=$((1 - on)); echo "now $on" ;;
    off) on=0; echo done ;;
    pid) echo $$ ;;
    child) sleep 600 >/dev/null & echo $! ;;
    hang) sleep 600 ;;
    crash) echo last gasp >&2; kill -KILL $$ ;;
    quit) echo bye; exit 3 ;;
esac; done
"""


def toggle(*inputs, **settings):
    return Program(command=["sh", "-c", TOGGLE], inputs=inputs, **settings)


def ends(pid):
    for _ in range(1000):
        found = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True)
        if found.stdout.strip()[:1] in (b"", b"Z"):
            return True
        time.sleep(0.02)
    return False


@pytest.mark.parametrize("settings", [{}, {"restart": False, "reset": "off"}])
def test_a_program_is_learned_with_its_exit(settings):
    model = querist.learn(toggle("flip", "quit", **settings), effort=0.05).model
    assert len(model) == 3
    assert model.run(["flip", "flip", "quit", "flip"]) == ("now 1", "now 0", "bye", "exit 3")


def test_without_restart_one_process_serves_every_query():
    with toggle("pid", restart=False, reset="off") as system:
        assert run(system, "pid") == run(system, "pid")


def test_a_program_need_not_flush_its_output():
    with Program(command=["sed", "s/a/b/"], inputs=["a"]) as system:
        assert run(system, "a") == ["b"]


def test_prompts_and_standard_error():
    script = 'echo welcome; while printf "> "; read -r l; do echo "$l"; echo oops >&2; done'
    with Program(command=["sh", "-c", script], inputs=["a"], prompt="> ", stderr=True) as system:
        assert run(system, "a", "a") == ["a | oops"] * 2


def test_hangs_and_crashes_are_faults_unless_they_have_names():
    with toggle("hang", timeout=0.1) as system, pytest.raises(SystemFault, match="no reply"):
        run(system, "hang")
    with toggle("crash") as system, pytest.raises(SystemFault, match=r"signal 9.*last gasp"):
        run(system, "crash")
    with toggle("crash", on_crash="CRASH") as system:
        assert run(system, "crash", "crash") == ["CRASH"] * 2


def test_a_program_that_cannot_start_is_a_fault_and_not_a_one_state_model(tmp_path):
    system = Program(command=["sh", "missing.sh"], inputs=["a"], folder=tmp_path)
    with system, pytest.raises(SystemFault, match=r"missing\.sh"):
        run(system, "a")


def test_a_secret_in_the_command_stays_out_of_errors(monkeypatch):
    monkeypatch.setenv("PASSWORD", "hunter2")
    command = ["sh", "-c", 'echo "bad option $0" >&2; exit 1', "-p{{env.PASSWORD}}"]
    with Program(command=command, inputs=["a"]) as system, pytest.raises(SystemFault) as fault:
        run(system, "a")
    assert "bad option -p<env.PASSWORD>" in str(fault.value)


def test_closing_ends_the_program_and_what_it_started():
    with toggle("pid", "child") as system:
        pids = run(system, "pid", "child")
    assert all(map(ends, pids))


def test_children_end_even_if_we_are_killed():
    script = (
        "import os, sys; from querist.queries.systems.connectors import Program\n"
        "system = Program(command=['sh', '-c', sys.argv[1]], inputs=['child']); system.reset()\n"
        "print(system.step('child'), flush=True); os.kill(os.getpid(), 9)"
    )
    killed = subprocess.run([sys.executable, "-c", script, TOGGLE], capture_output=True)
    assert ends(int(killed.stdout))


def test_a_program_with_outside_state_is_not_shared_by_workers():
    toggle("flip").spawn(1)
    for settings in ({"reset": "off"}, {"reset_command": ["true"]}):
        with pytest.raises(UsageError, match="share"):
            toggle("flip", **settings).spawn(1)


def test_a_failing_reset_command_is_a_fault():
    with pytest.raises(SystemFault, match="reset_command exited with status 1"):
        toggle("flip", reset_command=["false"]).reset()


def test_the_exit_status_is_the_answer():
    system = Command(command=["grep", "-Eqx", "a+b"], inputs="ab")
    assert querist.learn(system, examples=["ab"], effort=0.1).model.equivalent(regex_dfa("a+b"))


@pytest.mark.parametrize("command", [["cat"], ["cat", "{{file}}"], ["printf", "%s", "{{word}}"]])
def test_a_word_arrives_as_it_is_and_no_shell_sees_it(command, tmp_path):
    inputs = ["$(touch made)", "; touch made", "`touch made`", "'", "*", "²"]
    with Command(command=command, inputs=inputs, answer="output", folder=tmp_path) as system:
        assert system(inputs) == "".join(inputs)
    assert list(tmp_path.iterdir()) == []


def test_a_word_cannot_be_put_inside_a_script():
    with pytest.raises(UsageError, match=r"command: .* whole argument"):
        Command(command=["sh", "-c", "echo {{word}}"], inputs="a")


def test_a_command_that_hangs_or_crashes_is_not_a_rejection():
    with pytest.raises(SystemFault, match="did not end"):
        Command(command=["sleep", "600"], inputs="a", timeout=0.05)("a")
    with pytest.raises(SystemFault, match="signal 9"):
        Command(command=["sh", "-c", "kill -KILL $$"], inputs="a")("a")
    assert Command(command=["sh", "-c", "exit 7"], inputs="a", answer="status")("a") == 7


@pytest.mark.parametrize(
    "escape",
    [str, repr, json.dumps, html.escape, quote, quote_plus, shlex.quote, lambda s: str(s.encode())],
)
def test_a_secret_is_concealed_however_the_system_escapes_it(escape, monkeypatch):
    secret = 'hunter2 &"é\\/<😀>!'
    monkeypatch.setenv("PASSWORD", secret + "\n")
    command = ["sh", "-c", "cat", "{{env.PASSWORD}}"]
    with Command(command=command, inputs={"a": escape(secret)}, answer="output") as system:
        assert system("a").strip("b'\"") == "<env.PASSWORD>"


def test_the_scratch_folder_does_not_make_outputs_differ():
    with Command(command=["grep", "-Hc", "a", "{{file}}"], inputs="a", answer="output") as system:
        assert system("a") == system("aa") == "<tmp>/word:1"


def test_a_missing_script_is_not_a_program_that_rejects_everything(tmp_path):
    with pytest.raises(UsageError, match=r"command: there is no file valid\.py"):
        Command(command=["{{python}}", "valid.py"], inputs="a", folder=tmp_path)
    (tmp_path / "valid.py").touch()
    with Command(command=["{{python}}", "valid.py"], inputs="a", folder=tmp_path) as system:
        assert system("a") is True


def test_a_variable_in_single_braces_is_not_sent_as_it_stands():
    with pytest.raises(UsageError, match=r"command: .* \{\{word\}\}"):
        Command(command=["grep", "a", "{word}"], inputs="a")
    with pytest.raises(UsageError, match=r"inputs\.drop\.send: .* \{\{id\}\}"):
        Program(command=["cat"], inputs={"drop": "DROP {id}"}, capture={"id": r"\d+"})
    assert Command(command=["sh", "-c", 'read word; [ "${word}" = a ]'], inputs="a")("a") is True


def test_a_prompt_on_standard_error_is_pointed_out():
    system = Program(command=["sh", "-c", "printf '> ' >&2"], inputs=["a"], prompt="> ")
    with system, pytest.raises(SystemFault, match=r"no prompt .* '>' to standard error"):
        system.reset()


@pytest.mark.parametrize("runner", ["timeout 600", "setsid --wait", "timeout 600 setsid --wait"])
@pytest.mark.parametrize("last", ["system.close()", "os.kill(os.getpid(), 9)"])
def test_children_end_even_if_they_leave_the_process_group(runner, last):
    if not (shutil.which("timeout") and shutil.which("setsid")):
        pytest.skip("GNU timeout or setsid is not installed")
    stubborn = "trap '' TERM HUP; read line; echo $$; exec sleep 600"
    script = (
        "import os, sys; from querist.queries.systems.connectors import Program\n"
        "system = Program(command=['sh', '-c', sys.argv[1]], inputs=['pid']); system.reset()\n"
        f"print(system.step('pid'), flush=True); {last}"
    )
    command = [sys.executable, "-c", script, f"{runner} sh -c {shlex.quote(stubborn)}; true"]
    assert ends(int(subprocess.run(command, capture_output=True).stdout))
