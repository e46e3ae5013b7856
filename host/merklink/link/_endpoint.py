"""What an application needs of the link: to ask, or to answer."""

import math
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from merklink._link_figures.defaults import BAUD, NAME, TIMEOUT
from merklink._presentation.progress import Progress
from merklink._storage.closing import Closing
from merklink._storage.database import Unusable
from merklink._storage.files import StrPath
from merklink.link._bridge import Bridge, check_name
from merklink.link._long_bytes import Data
from merklink.link._port import Port, open_port
from merklink.link._transport import LINGER_SECONDS, Request, Transport

Answer = Callable[[bytes | None], bytes]
LongAnswer = Callable[[Data | Unusable | None], bytes]  # see Request.body


class Endpoint(Closing):
    """One port, which it closes. A request of more than `max_request` bytes is never buffered.

    `peer` is the command that should answer on the other board, for errors to name. A long
    request is put together in `folder`.
    """

    def __init__(
        self,
        port: StrPath | Port,
        *,
        name: str = NAME,
        baud: int = BAUD,
        max_request: int = 0,
        peer: str = "listen",
        folder: Path | None = None,
    ) -> None:
        check_name(name)
        self._port = open_port(port, baud)
        self._transport = Transport(Bridge(self._port, name, peer), max_request, folder)

    def ask(
        self,
        request: Data,
        timeout: float = TIMEOUT,
        progress: Progress | None = None,
        answer: LongAnswer | None = None,
        *,
        yields: bool = False,
    ) -> bytes:
        """Return the reply, or raise LinkError after `timeout` seconds without progress.

        Requests that come the other way meanwhile go to `answer`, or else unanswered. Of two boards
        that may ask at once, one should `yield`, so that they find each other without delay.
        """
        serve = partial(self._reply, answer) if answer else None
        return self._transport.request(request, timeout, progress, serve, yields=yields)

    def serve(self, answer: Answer, deadline: float = math.inf) -> bool:
        """Answer one request, or return False once time.monotonic() reaches `deadline`.

        `answer` is given None for a request that was too large. The next `serve`, or `close`,
        carries the reply through.
        """
        return self.serve_long(lambda body: answer(_in_memory(body)), deadline)

    def serve_long(self, answer: LongAnswer, deadline: float) -> bool:
        """As `serve`, for requests that may be too long for memory."""
        request = self._transport.next_request(deadline)
        if request:
            self._reply(answer, request)
        return request is not None

    @property
    def quiet_seconds(self) -> float:
        """Since any part of a request came. On a slow link, a whole one may take minutes."""
        return time.monotonic() - self._transport.last_heard

    def linger(self, *, until_confirmed: bool = False) -> None:
        """Repeat the last reply on request, until nobody has asked for a few seconds."""
        self._transport.linger(LINGER_SECONDS, until_confirmed=until_confirmed)

    def close(self) -> None:
        """Close the port, lingering first if the last reply may have been lost."""
        try:
            self.linger(until_confirmed=True)
        finally:
            self.close_at_once()

    def close_at_once(self) -> None:
        self._port.close()

    def _reply(self, answer: LongAnswer, request: Request) -> None:
        self._transport.reply(request, answer(request.body))


def _in_memory(body: Data | Unusable | None) -> bytes | None:
    return bytes(body) if isinstance(body, Data) else None
