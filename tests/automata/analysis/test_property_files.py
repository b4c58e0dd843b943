import pytest

from querist import FormatError
from querist.automata.analysis import LTL, Never, read_properties


def test_names_descriptions_and_order(tmp_path):
    path = tmp_path / "rules.toml"
    text = '["No read"]\nDescription = """Two\n  lines."""\nnever = "read"\n[b]\nLTL = "F a"\n'
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert read_properties(path) == [Never("read", "No read", "Two lines."), LTL("F a", "b")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# Nothing yet.", "holds no property"),
        ('never = "a"', r"give each property a \[name\]"),
        ('[[property]]\nnever = "a"', r"give each property a \[name\]"),
        ('[a]\nnevr = "a"', "cannot have the key nevr"),
        ('[a]\nnever = "a"\nltl = "a"', "exactly one"),
        ('[a]\nnever = "a"\nNever = "b"', "exactly one"),
        ('[a]\ndescription = "Only this."', "exactly one"),
        ('[a]\nnever = ["a"]', "some text"),
        ('[rfc.4]\nnever = "a"', r'\["rfc.4"\]'),
        ('[a]\nnever = "a"\n[a]\nnever = "b"', "twice"),
    ],
)
def test_no_slip_drops_a_property(text, message, tmp_path):
    (tmp_path / "rules.toml").write_text(text)
    with pytest.raises(FormatError, match=f"rules.toml: .*{message}"):
        read_properties(tmp_path / "rules.toml")
