import pytest
from rich.console import Console

from querist.progress import live_status

LONGEST = (
    "1,200 states   100,000 queries   10,000,000 inputs   119 min\n"
    "unchanged for 119 min, about 119 min left"
)


@pytest.mark.parametrize("status", [LONGEST, "1 state   [red]0 queries"])
@pytest.mark.parametrize("width", [30, 80])
def test_progress_does_not_wrap(monkeypatch, status, width):
    monkeypatch.setenv("FORCE_COLOR", "1")
    live = live_status(lambda: status)
    rows = Console(width=width).render_lines(live.get_renderable())
    first, second = ("".join(part.text for part in row) for row in rows)
    if width == 80:
        assert status.partition("\n")[0] in first
        assert second.rstrip().endswith("Ctrl-C stops and keeps it")
