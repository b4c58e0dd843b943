import pytest


class Clock:
    now = 0.0

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    """Pauses take no time, and move this clock instead."""
    monkeypatch.setattr("querist.queries.dispatch.dispatcher.time", clock := Clock())
    return clock
