import pytest


class Clock:
    now = 0.0

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    """Pauses take no time, and move this clock instead."""
    monkeypatch.setattr("querist.queries.dispatch.waiting.time", clock := Clock())
    monkeypatch.setattr("querist.queries.dispatch.instance.sleep", clock.sleep)
    return clock
