import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from querist import SystemFault, UsageError
from querist.queries.systems.connectors import Tcp
from querist.queries.systems.connectors.dialogues.framing import FORMATS, laid_out
from querist.queries.systems.connectors.dialogues.layouts import Layout


def build(source, body=None):
    return Layout(source).build(str, body)


@pytest.mark.parametrize(
    ("source", "data"),
    [
        ("00C0 ff", b"\0\xc0\xff"),
        ("'é)' \"'\"  # A comment", "é)'".encode()),
        ("u8(7) u16le(0x102) u32(60)", b"\7\2\1" + struct.pack(">I", 60)),
        ("len16('MQTT') len24() len32le(00)", b"\0\4MQTT\0\0\0\1\0\0\0\0"),
        ("'Q' len32+4('SELECT 1' 00)", b"Q\0\0\0\x0dSELECT 1\0"),
        ("len8(len8(len8-1(aa bb)))", b"\4\3\1\xaa\xbb"),
    ],
)
def test_messages(source, data):
    assert build(source) == data


@pytest.mark.parametrize(  # The table of MQTT 3.1.1, section 2.2.3.
    ("size", "field"), [(0, "00"), (127, "7f"), (128, "8001"), (16_383, "ff7f"), (16_384, "808001")]
)
def test_variable_lengths(size, field):
    assert build("varint(...)", bytes(size)) == bytes.fromhex(field) + bytes(size)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from(["7e varint(...)", "len16le+2(...) 0d0a", "len32(01 ...)", "02 ... 'ETX!'"]),
    st.binary(max_size=200),
    st.binary(max_size=5),
)
def test_a_frame_is_complete_at_its_last_byte_and_no_earlier(source, body, following):
    frame, length = build(source, body), laid_out(Layout(source)).length
    assert {length(frame[:n]) for n in range(len(frame))} == {None}
    assert length(frame + following) == len(frame)
    assert Layout(source).body(frame) == body


@pytest.mark.parametrize(
    ("source", "frame", "fields"),
    [
        ("2? varint(?? code:u8)", "21 02 00 05", {"code": "5"}),
        ("2? varint(?? code:u8)", "31 02 00 05", None),
        ("2? varint(?? code:u8)", "21 03 00 05 00", None),
        ("2? varint(...)", "21 7f 00", None),
        ("qr:u1 _:u11 rcode:u4 ...", "85 83 00", {"qr": "1", "rcode": "3"}),
        (
            "dead:u16le name:text 00 rest:hex",
            "01 02 61 00 00ff",
            {"dead": "513", "name": "a", "rest": "00ff"},
        ),
        ("tag:text2 len8(id:hex1 ...)", "6f6b 02 0a 0b", {"tag": "ok", "id": "0a"}),
        ("name:text 00", "61 62", None),
    ],
)
def test_fields(source, frame, fields):
    found = Layout(source).fields(bytes.fromhex(frame), str)
    assert (found if found is None else dict(found)) == fields


def test_a_huge_or_foreign_frame_is_refused_at_its_header():
    with pytest.raises(SystemFault, match="announces 1,073,741,828 bytes"):
        laid_out(Layout("len32(...)")).length(struct.pack(">I", 1 << 30))
    with pytest.raises(SystemFault, match="announces 1,000,000,01"):
        FORMATS["resp"].length(b"$1000000000\r\n")
    with pytest.raises(SystemFault, match="byte 1, which is 54"):
        laid_out(Layout("?? 03 len16(...)")).length(b"HTTP/1.1")
    with pytest.raises(SystemFault, match="byte 0"):
        laid_out(Layout("varint(...)")).length(b"\xff" * 11)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"inputs": {"a": "10 zz"}}, r"inputs\.a\.send: character 4 is not"),
        ({"inputs": {"a": "len8(00"}}, r"inputs\.a\.send: the parentheses"),
        ({"inputs": {"a": "123"}}, "odd number"),
        ({"inputs": {"a": "u8(256)"}}, "from 0 to 255"),
        ({"inputs": {"a": f"len8('{'x' * 256}')"}}, "length 256 does not fit"),
        ({"inputs": {"a": "len8(" * 900 + ")" * 900}}, "nested"),
        ({"inputs": {"a": {"send": "00", "then": "??"}}}, r"inputs\.a\.then\.send: .* for replies"),
        ({"frame": "00 ..."}, "frame: nothing says where"),
        ({"frame": ""}, "frame: write the shape"),
        ({"frame": "? len8(...)"}, "frame: .* whole bytes"),
        ({"encoding": "utf-8", "frame": "len8(00)"}, "frame: mark the place"),
        ({"replies": {"A": "... code:u8"}}, r"replies\.A: \.\.\. must come last"),
        ({"until": "x"}, "until: frame also"),
    ],
)
def test_errors_name_the_key(keys, message):
    with pytest.raises(UsageError, match=message):
        Tcp(**{"address": "127.0.0.1:1", "inputs": ["00"], "frame": "len8(...)"} | keys)


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("numbered", b"250-a\r\n250-b\r\n250 c\r\n"),
        ("numbered", b"250\r\n"),
        ("numbered", b"211-Status\r\n100 users\r\n211 End\r\n"),
        ("resp", b"*3\r\n$4\r\na\r\nb\r\n*1\r\n:1\r\n$-1\r\n"),
        ("resp", b"%1\r\n+key\r\n$0\r\n\r\n"),
        ("resp", b">2\r\n+invalidate\r\n_\r\n"),
        ("resp", b"*0\r\n"),
    ],
)
def test_a_reply_is_complete_at_its_last_byte_and_no_earlier(name, reply):
    assert [FORMATS[name].length(reply[:n]) for n in range(len(reply))] == [None] * len(reply)
    assert FORMATS[name].length(reply + reply) == len(reply)
