"""Messages and replies over any transport.

Three parts meet here, and none knows the others: a `Channel` carries bytes, a `Framing` cuts them
into replies, and the `Codec` and `Replies` name those.
"""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, ClassVar, Self, TypeVar

from querist.queries.errors import LateReply, SystemFault
from querist.queries.systems.connectors.base import Connector
from querist.queries.systems.connectors.dialogues.codec import Codec
from querist.queries.systems.connectors.dialogues.connections import Connection, Connections
from querist.queries.systems.connectors.dialogues.exchange import Exchange, Naming
from querist.queries.systems.connectors.dialogues.late_replies import LateReplies
from querist.queries.systems.connectors.dialogues.messages import MAIN, DialogueSettings, Message
from querist.queries.systems.connectors.dialogues.timing import Timing
from querist.queries.systems.connectors.transports.channel import Channel
from querist.queries.systems.connectors.transports.echo import WithoutEcho

CLOSED = "closed"
MESSAGE_NUMBER = "message.number"

D = TypeVar("D", bound=DialogueSettings)


class Dialogue(Connector[D], ABC):
    provides: ClassVar[tuple[str, ...]] = ("tmp", MESSAGE_NUMBER)

    def _configure(self, settings: D, worker: int) -> None:
        super()._configure(settings, worker)
        self.alphabet = tuple(settings.inputs)
        self._codec = Codec(settings, self._variables)
        self._naming = Naming(
            self._replies.output,
            self._replies.named,
            self._codec.plain,
            self._closed,
            self._no_end,
            settings.on_timeout,
        )
        self._uses_main = MAIN in settings.connections()
        listens = any(each.listen for _, each in settings.messages())
        self._silence_is_output = listens or settings.on_timeout is not None
        opened = {each.connection for _, each in settings.messages() if each.open}
        self._opened_by_inputs = opened - {MAIN}
        self._shut = set(self._opened_by_inputs)
        """The connections that stay closed until a message opens them."""
        self._connections = Connections()
        self._not_before = 0.0
        self._variables.fixed[MESSAGE_NUMBER] = "0"
        self._use(Timing(settings))

    def _use(self, timing: Timing) -> None:
        self.timing = timing
        connect = self._probe if self._may_reopen else None
        self._late = LateReplies(self.settings, timing, self._connections, self._show, connect)

    def __getstate__(self) -> Any:
        return super().__getstate__(), self.timing

    def __setstate__(self, state: Any) -> None:
        super().__setstate__(state[0])
        self._use(state[1])

    def spawn(self, index: int) -> Self:
        twin = super().spawn(index)
        twin._use(self.timing)
        return twin

    @abstractmethod
    def _open(self, port: int | None = None) -> Channel:
        """A new channel to the system or, if given, to another `port` of its host."""

    @abstractmethod
    def _prepare(self, keeping: bool) -> None:
        """Do the part of a reset that comes before any message."""

    @abstractmethod
    def _closed(self, connection: Connection) -> str:
        """The output of a step that finds `connection` closed, unless that is a fault."""

    @property
    def _keeps_connection(self) -> bool:
        """Whether the next reset is to use the main connection again."""
        return False

    @property
    def _may_reopen(self) -> bool:
        return True

    def _secured(self, channel: Channel) -> Channel:
        """`channel` with TLS. Settings that do not lack `starttls` need this."""
        raise NotImplementedError

    def _broken(self, error: OSError) -> SystemFault:
        return self._fault(str(error))

    @property
    def waits_for_silence(self) -> bool:
        """Whether `step` spends time that `step_expecting` can save."""
        return bool(self.timing.quiet) or self._silence_is_output

    def reset(self) -> None:
        connections = self._connections
        with self._reaching():
            with suppress(OSError):  # The reset may be what brings the system back.
                self._check_hurried()
                self._late.check_before_reset()
            main = connections.get(MAIN)
            if main is not None and not main.channel.ended and self._keeps_connection:
                connections.close_all(but=MAIN)
                self._start_over(keeping=True)
                if not main.channel.ended:  # If the last input ended it, that shows only now.
                    return
            self._connections.close_all()
            self._start_over(keeping=False)
            main = connections.get(MAIN)
            if main is not None and main.ending is not None and self.settings.reset:
                raise self._fault(f"the system went away during `reset` ({main.ending})")

    def step(self, symbol: str) -> str:
        return self.step_expecting(symbol, None)

    def step_expecting(self, symbol: str, expected: str | None) -> str:
        """As `step`, but returns as soon as what has arrived makes the output `expected`."""
        with self._reaching():
            message = self.settings.inputs[symbol]
            output = self._control.step(symbol, partial(self._perform, message, expected))
            if expected is None and self._connections.unheard_until is not None:  # It was skipped.
                output = self._finish_hurried(output)
            if (symbol, output) in self.timing.continued and not self.timing.quiet:
                self._late.await_closing()
        self._late.step = symbol, output
        return output

    def expect_steps(self, steps: Iterable[tuple[Hashable, Hashable]]) -> None:
        """Take note of the inputs and outputs of a model that is about to be checked.

        If its run had to correct `quiet`, it has ``221 + closed`` where the description alone gives
        ``221``. The same correction is then made again, in place of reporting a difference.
        """
        for symbol, output in steps:
            parts = str(output).split(" + ")
            self.timing.continued |= {(symbol, " + ".join(parts[:n])) for n in range(1, len(parts))}

    def listen(self) -> None:
        """Wait well beyond the usual time, and raise `LateReply` if anything arrives."""
        with self._reaching():
            self._check_hurried()
            self._late.listen()

    def close(self) -> None:
        try:
            self._connections.close_all()
        finally:
            super().close()

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except LateReply:
            raise
        except BaseException as error:  # Whatever was under way must not reach the next query.
            self._connections.close_all()
            if isinstance(error, OSError):
                raise self._broken(error) from None
            raise

    def _start_over(self, keeping: bool) -> None:
        self._codec.reset()
        self._prepare(keeping)
        self._shut, self._connections.sent = set(self._opened_by_inputs), 0
        self._late.begin_step()
        if self._uses_main:
            self._connection(MAIN)
        for index, message in enumerate(self.settings.reset):
            output = self._perform(message, None if keeping else self.timing.routine(index))
            certain = message.awaits_reply and not (self._late.timed_out or self._late.unfinished)
            self.timing.saw_routine(index, output if certain else None)
            self._connections.unheard_until = None

    def _perform(self, first: Message, expected: str | None) -> str:
        connections = self._connections
        exchange = Exchange(connections, self.timing, self._naming, first.connection, expected)
        if first.send is not None:
            self._control.pace()
        if (pause := self._not_before - time.monotonic()) > 0:
            time.sleep(pause)
        if connections.unheard_until is not None:
            connections.read(0)
            exchange.take_late()
        elif first.send is not None or not (first.listen or first.wait):
            self._late.check()
        for connection in connections:
            connection.begin_step()
        self._late.begin_step()
        gather = False
        for message in first.chain():
            if message is not first and message.send is not None:
                self._control.pace()
            reply = self._act(message, exchange)
            gather |= message.listen or bool(message.wait)
            if message.when and (reply is None or not message.when.search(reply)):
                break
        output = exchange.finish(gather)
        self._late.timed_out, self._late.unfinished = exchange.timed_out, exchange.unfinished
        if not exchange.answered:  # Or the next message could overtake this one.
            self._not_before = connections.last_activity + self.timing.pause
        return output

    def _act(self, message: Message, exchange: Exchange) -> str | None:
        """Do what one message says. Gives the text of its reply."""
        name, connections, reply = message.connection, self._connections, None
        exchange.otherwise, exchange.answered = _if_unanswered(message), False
        if message.open and not self._reopen(message, exchange):
            return None
        if message.send is not None or message.starttls or message.listen or message.drop:
            connection = self._connection(name)
            if connection is None:
                exchange.add(name, CLOSED)
                exchange.answered = True
                return None
            if message.starttls:
                connection.channel = self._secured(connection.channel)
                connection.read(0)
            if message.send is not None:
                self._send(connection, message.send)
            connections.touch()
            exchange.answered = False
            if message.awaits_reply or (self.timing.quiet and connection.channel.ended):
                sent = connections.last_activity
                optional = message.send is None
                reply = exchange.await_reply(connection, self.timing.timeout, optional)
                if exchange.timed_out:
                    connections.overdue_since = sent
        if message.wait:
            exchange.wait(message.wait)
        if message.drop:
            self._drop(name, exchange)
        return reply

    def _send(self, connection: Connection, template: str) -> None:
        self._connections.sent += 1
        self._variables.fixed[MESSAGE_NUMBER] = str(self._connections.sent)
        data, seconds = self._codec.encode(template), self.settings.timeout
        if not connection.channel.ended:
            self._record("sent", data, connection.name)
            try:
                connection.channel.send(data, seconds)
            except TimeoutError:
                raise self._fault(f"the system read nothing for {seconds:g} s") from None

    def _connection(self, name: str) -> Connection | None:
        """The connection of that name, which opens when first used unless an input opens it."""
        if self._connections.get(name) is None and name not in self._shut:
            connection = self._connect(name)
            self._connections.add(connection)
            self._await_greeting(connection)
        return self._connections.get(name)

    def _connect(self, name: str, port: int | None = None) -> Connection:
        """A connection to another port is raw: it carries data, not the protocol."""
        channel, codec = self._open(port), self._codec
        record = partial(self._record, "received", connection=name)
        if port is not None:
            return Connection(name, channel, None, codec.plain, record)
        channel = WithoutEcho(channel) if self._echoes else channel
        return Connection(name, channel, codec.framing, codec.decode, record)

    def _probe(self) -> Connection:
        """A connection that only tests the system, and is no part of the recorded traffic."""
        probe = self._connect(MAIN)
        probe.record = lambda _: None
        return probe

    @property
    def _echoes(self) -> bool:
        return self.settings.echo

    def _reopen(self, message: Message, exchange: Exchange) -> bool:
        name, port = message.connection, None
        if self._drop(name, exchange):
            time.sleep(self.timing.pause)
        if message.port is not None:
            port = _port_number(self._variables.fill(message.port))
            if port is None:
                exchange.add(name, CLOSED)
                return False
        try:
            connection = self._connect(name, port)
        except ConnectionRefusedError:
            if port is None:
                raise
            exchange.add(name, "refused")
            return False
        self._connections.add(connection)
        self._connections.touch()
        connection.read(0)
        if port is None and self.timing.greeting:
            exchange.await_reply(connection, self.timing.timeout, optional=False)
        return True

    def _drop(self, name: str, exchange: Exchange) -> bool:
        self._shut.add(name)
        connection = self._connections.get(name)
        if connection is None:
            return False
        exchange.take_all(connection)
        self._connections.close(name)
        self._connections.touch()
        exchange.answered = False
        return not connection.channel.ended

    def _await_greeting(self, connection: Connection) -> None:
        connection.read(0)
        if not self.timing.greeting:
            return
        alone, startup = Connections(), self.settings.startup
        alone.add(connection)
        naming = self._naming._replace(
            closed=lambda _: CLOSED, timed_out=lambda _: "timeout", silence=None
        )
        exchange = Exchange(alone, self.timing, naming, connection.name, self.timing.routine(""))
        alone.touch()
        if exchange.await_reply(connection, startup, optional=False) is None:
            awaited = "greeting" if self.settings.prompt is None else "prompt"
            when = f"in {startup:g} s" if exchange.timed_out else "before the system closed"
            sent = exchange.output.rpartition(" + ")[0]
            raise self._fault(f"no {awaited} came {when}; it sent {self._excerpt(sent)}")
        self.timing.saw_routine("", exchange.finish())
        self._connections.touch()

    def _no_end(self, text: str | None) -> str:
        if text is None:
            return self._timed_out("no reply came")
        if not text:
            return self._timed_out("the replies (see `ignore`) did not end")
        return self._timed_out(f"the reply {self._excerpt(text)} did not end")

    def _finish_hurried(self, output: str) -> str:
        """`output`, and whatever comes in the time that hurried steps did not wait."""
        exchange = Exchange(self._connections, self.timing, self._naming, MAIN)
        rest = exchange.finish()
        return f"{output} + {rest}" if rest else output

    def _check_hurried(self) -> None:
        if self._connections.unheard_until is not None and (late := self._finish_hurried("")):
            raise LateReply(f"the system sent {late[3:]!r:.120} after a step that did not wait")

    def _show(self, connection: Connection) -> str:
        """What has not ended, if there is any, since that may be a prompt."""
        if connection.rest:
            return self._excerpt(self._codec.plain(connection.rest))
        return self._excerpt("\n".join(reply.text for reply in connection.replies))


def _if_unanswered(message: Message) -> str:
    if message.drop:
        return "dropped"
    if message.listen or message.wait:
        return "silence"
    return "sent" if message.send is not None else "secured" if message.starttls else "opened"


def _port_number(text: str) -> int | None:
    """A port in decimal, or as FTP gives it: two bytes with a comma between them."""
    found = re.fullmatch(r"\s*(?:(\d{1,3}),\s*)?(\d{1,5})\s*", text)
    number = 256 * int(found[1] or 0) + int(found[2]) if found else 0
    return number if 0 < number < 1 << 16 else None
