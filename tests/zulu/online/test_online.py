"""A real server on loopback, its file and its clients."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from cli import querist_command

from querist import QueristError
from querist.zulu import ENTRANTS, ZULU_2010, Setting
from querist.zulu.online.client import connect
from querist.zulu.online.competition import Competition, Entry
from querist.zulu.online.server import create_server, listen, ranking

SETTING = Setting("small", 2, 3, 60)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Competition(tmp_path_factory.mktemp("zulu") / "state") as competition:
        server, listener = create_server(competition), listen(port=0)
        host, port = listener.getsockname()
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield competition, f"http://{host}:{port}"
        server.should_exit = True
        thread.join()


def fetch(url, method="GET"):
    try:
        response = build_opener(ProxyHandler({})).open(Request(url, method=method))
    except HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode()


def entry_of(competition, player):
    return competition.enrol(player, [SETTING])[0]


def test_the_original_protocol(served):
    competition, url = served
    oracle = f"{url}/oracle.php?problem={entry_of(competition, '<b>old</b>').key}&"
    assert url.startswith("http://127.0.0.1:")
    assert fetch(oracle + "alphabet=1") == (200, "ab\n")
    assert fetch(oracle + "limit=1") == (200, "60\n")
    empty = fetch(oracle + "word=")[1]
    assert empty in ("Yes\n", "No\n")
    for request in ("word=abc", "word=" + "a" * 10_001, "word=a&word=b", "submit=Y", "x=1"):
        status, text = fetch(oracle + request)
        assert (status, text[:7]) == (400, "Error: ")
    assert fetch(oracle + "word=a", "HEAD")[0] == 405
    assert fetch(f"{url}/oracle.php?problem=00000000&word=a")[0] == 404
    assert len(fetch(oracle + "iThinkIFound=1")[1].splitlines()) == 1800
    assert fetch(oracle + "word=a") == (200, "Limit\n")
    assert fetch(oracle + "submit=" + "Y" * 1799)[0] == 400
    score = fetch(oracle + "submit=" + "Y" * 1800)[1].strip()
    entry, page = entry_of(competition, "<b>old</b>"), fetch(url)[1]
    assert (entry.spent, f"{entry.score:.2f}") == (1, score)
    assert score in page
    assert "&lt;b&gt;old" in page
    assert entry.key not in page


def test_concurrent_requests_and_a_second_server_cannot_overspend(served):
    competition, url = served
    key = entry_of(competition, "many").key
    with Competition(competition.path) as second, ThreadPoolExecutor(8) as pool:

        def ask(index):
            if index % 2:
                return second.reply(key, "word", "a")
            return fetch(f"{url}/oracle.php?problem={key}&word=a")[1].strip()

        assert list(pool.map(ask, range(100))).count("Limit") == 40


def test_a_client_that_was_cut_off_pays_for_nothing_twice(served, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    competition, url = served
    key = entry_of(competition, "unlucky").key
    with connect(url, key, journal=f"zulu-{key}.journal") as face:
        face.budget = 6
        ENTRANTS["kv"](face)
    assert entry_of(competition, "unlucky").spent == 6
    status, out, _ = querist_command("zulu", "play", f"{url}/oracle.php", key, "-e", "kv")
    entry = entry_of(competition, "unlucky")
    assert (status, out.splitlines()[-1]) == (0, f"Score {entry.score:.2f}")
    with closing(sqlite3.connect(f"zulu-{key}.journal")) as journal:
        [(answers,)] = journal.execute("SELECT count(DISTINCT question) FROM answers")
    assert answers == entry.spent == 60

    status, _, err = querist_command("zulu", "play", url, "00000000")
    assert (status, err) == (2, "querist: the server refused: no task has this key\n")


def test_a_restart_keeps_keys_and_refunds_nothing(tmp_path):
    path = tmp_path / "state"
    arguments = ("zulu", "serve", path, "-p", "ann", "-p", "bo", "--tasks", "2x3:1", "--keys-only")
    listing = querist_command(*arguments).out
    ann, bo = (line.split()[0] for line in listing.splitlines()[1:])
    assert ann != bo
    assert len(ann) == 8
    assert path.stat().st_mode & 0o077 == 0
    for expected in (("Yes", "No"), ("Limit",)):
        with Competition(path) as competition:
            assert competition.reply(ann, "word", "ab") in expected
    assert querist_command(*arguments).out == listing


def test_a_new_player_gets_the_tasks_of_the_competition(tmp_path):
    serve = ("zulu", "serve", tmp_path / "state", "--keys-only")
    querist_command(*serve, "-p", "ada", "--tasks", "2x3:7,2x4,2")
    with Competition(tmp_path / "state") as competition:
        competition.enrol("ada", [SETTING])
    assert querist_command(*serve, "-p", "grace").err == ""
    with Competition(tmp_path / "state") as competition:
        sizes = [Setting("2x3:7", 2, 3, 7), Setting("2x4", 2, 4), ZULU_2010[1], SETTING]
        assert competition.settings() == sizes
        assert [e.task for e in competition.entries()] == [size.name for size in sizes] * 2
    assert "say with -p" in querist_command(*serve, "--tasks", "1").err
    assert "ada has no key for 1 of 5" in querist_command(*serve, "-p", "grace", "--tasks", "1").err


def test_equal_numbers_of_right_words_tie():
    right = {"ada": (1507, 1700), "alan": (1508, 1699), "grace": (1508, 1698), "al": (1800, 1800)}
    entries = [
        Entry(player, str(task), "", 0, 0, 100 * count / 1800)
        for player, counts in right.items()
        for task, count in enumerate(counts)
    ]
    assert [row[:2] for row in ranking(entries)] == [
        (1, "al"),
        (2, "ada"),
        (2, "alan"),
        (4, "grace"),
    ]


def test_a_file_of_version_1_still_opens(tmp_path):
    with closing(sqlite3.connect(tmp_path / "state")) as db:
        db.executescript((Path(__file__).parent / "competition-1.sql").read_text())
    with Competition(tmp_path / "state") as competition:
        assert [competition.reply("12345678", "word", "a") for _ in "12"] == ["Yes", "Limit"]
        assert competition.reply("12345678", "iThinkIFound", "1") == "\na\nab\naa"
        assert competition.reply("12345678", "submit", "NYYY") == "75.00"


def test_other_files_are_left_alone(tmp_path):
    (tmp_path / "notes").write_text("Not a database. " * 20)
    with closing(sqlite3.connect(tmp_path / "other")) as db:
        db.execute("CREATE TABLE things (name)")
    for path in (tmp_path / "notes", tmp_path / "other"):
        before = path.read_bytes()
        with pytest.raises(QueristError, match=path.name):
            Competition(path)
        assert path.read_bytes() == before
