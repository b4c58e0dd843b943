"""Logs with one record for each step, tidy and as people save them."""

import contextlib
import gzip
import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from querist import UNKNOWN, FormatError, QueristError, UsageError
from querist.automata.samples import Trace
from querist.automata.samples.logs import LOG_FORMATS, parse_log
from querist.automata.samples.traces import respelled
from querist.traces import read_traces

CORPUS = Path(__file__).parents[4] / "shared" / "corpus" / "logs"
SESSIONS = {"a": [("coin", "ok"), ("push", "tea")], "b": [("push", "no")]}
XES = """<?xml version="1.0"?><log xmlns="http://www.xes-standard.org/">
<global scope="event"><string key="concept:name" value="none"/></global>
<trace><event><string key="concept:name" value="push"/><string key="output" value="tea"/>
  <date key="time:timestamp" value="2024-01-01T09:30:00Z"/></event>
 <event><string key="concept:name" value="coin"><string key="concept:name" value="nested"/></string>
  <string key="output" value="ok"/><date key="time:timestamp" value="2024-01-01T10:00:00+01:00"/>
 </event><string key="concept:name" value="a"/></trace>
<trace><string key="concept:name" value="b"/><event><string key="concept:name" value="push"/>
  <string key="output" value="no"/><date key="time:timestamp" value="2024-01-01T09:00:00Z"/>
</event></trace></log>"""
RECORDS = [
    {"session": "a", "ts": 2.5, "event": "push", "status": "tea"},
    {"session": "b", "ts": 2, "event": "push", "status": "no", "extra": {"deep": [1]}},
    {"session": "a", "ts": 1, "event": "coin", "status": "ok"},
]


def steps(text, **columns):
    return {trace.case: trace.steps for trace in parse_log(text, columns=columns).traces}


def order(*times):
    rows = "".join(f"1;{at};{time}\n" for at, time in enumerate(times))
    return "".join(parse_log("case;input;time\n" + rows).traces[0].inputs)


@pytest.mark.parametrize(
    "text",
    [
        "case,input,output\na,coin,ok\nb,push,no\na,push,tea\n",
        "\ufeffExport, May\r\n\r\n Session ID ;Action;RESPONSE;\r\na; coin ;ok;\r\n;;;\r\n"
        "a;push;tea;\r\nb;push;no;",
        "step\trun\trequest\treply\n10\ta\tpush\ttea\n9\ta\tcoin\tok\n1\tb\tpush\tno\n",
        "case|input|output\na|coin|ok\na|push|tea\ncase|input|output\nb|push|no\n",
        "Date,Time,case,input,output\n2024-01-02,01:00,a,push,tea\n2024-01-01,23:00,a,coin,ok\n"
        "2024-01-01,23:00,b,push,no\n",
        "\n".join(map(json.dumps, RECORDS)),
        json.dumps(RECORDS, indent=1),
        XES,
    ],
)
def test_every_spelling_gives_the_same_sessions(text, tmp_path):
    path = tmp_path / "log.txt"
    path.write_bytes(text.encode())
    assert {trace.case: trace.steps for trace in read_traces(path)} == SESSIONS


def test_compressed_xes_and_several_files(tmp_path):
    (tmp_path / "a.xes.gz").write_bytes(gzip.compress(XES.encode()))
    (tmp_path / "b.xes").write_text(XES, "utf-16")
    traces = read_traces([tmp_path / "a.xes.gz", tmp_path / "b.xes"])
    assert [trace.case for trace in traces] == ["a.xes.gz:a", "a.xes.gz:b", "b.xes:a", "b.xes:b"]
    assert [trace.steps for trace in traces] == [*SESSIONS.values()] * 2


def test_shuffled_rows_give_the_same_sessions():
    rng = random.Random(0)
    truth = {str(case): rng.choices("abc", k=rng.randint(1, 12)) for case in range(50)}
    rows = [f"{case},{a},{at}" for case, word in truth.items() for at, a in enumerate(word)]
    rng.shuffle(rows)
    traces = parse_log("\n".join(["case,event,time", *rows])).traces
    assert {trace.case: list(trace.inputs) for trace in traces} == truth


@pytest.mark.parametrize(
    "times",
    [
        ("10", "9", "11"),
        ("1700000000000000002", "1700000000000000001", "1700000000000000003"),
        ("1,5", "1,25", "10"),
        ("1,000.5", "999.5", "2e3"),
        ("2024-01-01 09:30+00:00", "2024-01-01T10:00:00+01:00", "2024-01-02 00:00Z"),
        ("01/02/2024", "13/01/2024", "01/03/2024"),
        ("02/01/2024", "01/13/2024", "03/01/2024"),
        ("2024/02/01", "2024/01/03", "2024/03/01"),
        ("1/2/2024 1:00:01 PM", "1/2/2024 12:59 PM", "1/2/2024 1:00:01.5 PM"),
        ("10/Oct/2000:13:55:36 -0700", "10/Oct/2000:14:55:36 +0100", "01/Nov/2000:00:00:00 -0700"),
        ("10:00:00", "9:59:59", "10:00:01"),
    ],
)
def test_times_as_people_write_them(times):
    assert order(*times) == "102"


def test_equal_times_keep_the_order_of_the_file_whichever_way_it_runs():
    assert order(1, 2, 2, 3) == "0123"
    assert order(3, 2, 2, 1) == "3210"
    [doubt] = parse_log("case,input,time\n1,a,2\n1,b,1\n1,c,2").doubts
    assert "lines 2 and 4" in doubt


def test_columns_can_be_chosen_joined_or_left_out():
    text = "user,method,path,status,time\nu,GET,/a,200,2\nu,PUT,/b,,1\n"
    assert steps(text, case="User", input="method+path") == {
        "u": [("PUT /b", UNKNOWN), ("GET /a", "200")]
    }
    assert steps(text, case="", input="path", output="", time="") == {
        "1": [("/a", UNKNOWN), ("/b", UNKNOWN)]
    }
    nested = '{"case": 7, "http": {"verb": "GET", "code": 200}}'
    assert steps(nested, input="http.verb", output="http.code") == {"7": [("GET", 200)]}


def test_the_start_and_end_of_an_activity_stay_apart():
    text = "case,activity,lifecycle:transition\n1,pay,start\n1,pay,complete"
    assert parse_log(text).traces[0].inputs == ("pay start", "pay complete")


def test_rows_that_are_no_steps_are_counted(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"msg": "up"}\n{"case": 1, "event": "a"}')
    with pytest.warns(UserWarning, match="skipped 1 row with no input, the first on line 1"):
        assert read_traces(path) == [Trace("1", ("a",), (UNKNOWN,))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("who,input\n1,a", r"choose one of \(who, input\) with --column case=NAME"),
        ("case,what\n1,a", "--column input=NAME"),
        ("case,event,action\n1,a,b", "both event and action"),
        ("case,input,input\n1,a,b", "both input and input"),
        ("case,input\n", "no steps"),
        ("case,input\n1,a,b", "line 2 has 3 cells"),
        ("case,input\n1,a\n,b", "line 3 has no case"),
        ("case,input,output\n1,a,x\n1,,y", "line 3 has an output but no input"),
        ("case,input,time\n1,a,1\n1,b,", "line 3 has no time"),
        ("case,input,time\n1,a,1\n1,b,soon", "line 3: 'soon' is not a time"),
        ("case,input,time\n1,a,01/02/2024\n1,b,02/01/2024", "may be before or after"),
        ("case,input,time\n1,a,13/02/2024\n1,b,02/13/2024", "line 3: .* like those above"),
        ("case,input,time\n1,a,2024-01-01 10:00\n1,b,2024-01-01 09:00Z", "like those above"),
        ("case,input,seen\n1,a,2024-02-01\n1,b,2024-01-01", "--column time=seen"),
        ('{"case": 1, "input": "a"}\n[1]', "line 2 is not an object"),
        ("<log><trace>", "not valid XML"),
        ("<?xml version='1.0'?><html/>", "not XES"),
        (
            "<?xml version='1.0'?><!DOCTYPE log [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]>"
            "<log><trace><event><string key='concept:name' value='&b;'/></event></trace></log>",
            "DOCTYPE",
        ),
    ],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(FormatError, match=message):
        parse_log(text)


def test_lists_of_steps_or_of_events():
    assert read_traces([[("a", 1), ["b", None]], []]) == [
        ("1", ("a", "b"), (1, None)),
        ("2", (), ()),
    ]
    assert read_traces([["ab", "c"]]) == [("1", ("ab", "c"), (UNKNOWN, UNKNOWN))]
    assert read_traces(()) == []
    with pytest.raises(UsageError, match="session 2: 'b' is not a step"):
        read_traces([[("a", 1)], ["b"]])


def test_text_is_matched_with_symbols_that_print_alike():
    [trace] = respelled([Trace("1", ("0", "x", 1), ("200", "?", 404))], [0, 1, "1"], [200, "404"])
    assert trace.steps == [(0, 200), ("x", "?"), (1, "404")]


PIECES = [*'\n\n,,;"1a :/-.{}[]', "case", "input", "time", "2024-01-01", "10:00", "nan", "1e999"]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.sampled_from(["", "case,input,time\n1,a,", '{"case":1,"input":', "<log><trace>"]),
    st.lists(st.sampled_from(PIECES), max_size=12).map("".join),
)
def test_any_text_gives_sessions_or_one_of_our_errors(start, text):
    for format in (None, *LOG_FORMATS):
        with contextlib.suppress(QueristError):
            assert parse_log(start + text, format).traces


@pytest.mark.skipif(not CORPUS.exists(), reason="the public logs are not beside the checkout")
def test_a_public_log_is_the_same_in_csv_and_xes():
    table, document = (read_traces(CORPUS / f"roadtraffic100traces.{x}") for x in ("csv", "xes"))
    assert table == document
    assert (len(table), sum(len(trace.inputs) for trace in table)) == (100, 390)
