"""A line on the terminal that follows a run."""

from contextlib import AbstractContextManager, nullcontext

from querist.queries.budget import Meter


def live_progress(meter: Meter) -> AbstractContextManager[object]:
    """The line reads the meter from a thread of its own, so queries pay nothing for it."""
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner

    console, spinner = Console(stderr=True), Spinner("dots")
    if not console.is_terminal:
        return nullcontext()

    def line() -> Spinner:
        spinner.update(
            text=f"{meter.states:,} states   {meter.resets:,} queries   {meter.symbols:,} inputs   "
            f"{meter.seconds:.0f} s   [dim]Ctrl-C stops and keeps the model[/]"
        )
        return spinner

    return Live(get_renderable=line, console=console, transient=True, refresh_per_second=8)
