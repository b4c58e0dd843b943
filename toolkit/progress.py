"""Two lines on the terminal that follow a run."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from querist.automata.wording import counted
from querist.learners.driver import Driver
from querist.queries.budget import Meter


def live_status(status: Callable[[], str]) -> AbstractContextManager[object]:
    """`status` is read from a thread of its own, so queries pay nothing for it.

    It may give a second line. Neither line wraps.
    """
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    console, spinner = Console(stderr=True), Spinner("dots")
    if not console.is_terminal:
        return nullcontext()

    def lines() -> Text:
        first, _, second = status().partition("\n")
        frame = str(spinner.render(console.get_time()))
        text = Text(f"{frame} {first}\n  {second and second + '   '}", no_wrap=True)
        return text.append("Ctrl-C stops and keeps it", "dim")

    return Live(get_renderable=lines, console=console, transient=True, refresh_per_second=8)


def live_progress(meter: Meter) -> AbstractContextManager[object]:
    return live_status(lambda: _spent(meter))


def learning_status(driver: Driver) -> Callable[[], str]:
    """What has been spent, how long the model has stood, and about how long testing goes on."""
    meter = driver.trial.gateway.meter

    def status() -> str:
        since, left, now = driver.standing_since, driver.trial.remaining, meter.seconds
        text = _spent(meter)
        if since is not None and now - since >= 1:
            text += f"\nunchanged for {_duration(now - since)}"
            if left is not None and meter.symbols:
                text += f", about {_duration(left * now / meter.symbols)} left"
        return text

    return status


def _spent(meter: Meter) -> str:
    states, queries = counted(meter.states, "state"), counted(meter.resets, "query")
    return f"{states}   {queries}   {counted(meter.symbols, 'input')}   {_duration(meter.seconds)}"


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
