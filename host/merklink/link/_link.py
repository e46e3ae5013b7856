"""A board's end of the link."""

import math
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path

from merklink._errors import InvalidInput, KeyRefused, LinkError, MessageRefused
from merklink._keys.private import PrivateKey
from merklink._keys.public import PublicKey
from merklink._link_figures.defaults import BAUD, LIMIT, MAX_LIMIT, NAME, TIMEOUT
from merklink._presentation.progress import Progress
from merklink._safeguards.secrets import refuse_secret
from merklink._schemes import table
from merklink._storage.closing import Closing
from merklink._storage.files import StrPath, state_dir
from merklink.link._arrivals import Arrival
from merklink.link._bridge import check_name
from merklink.link._channels import Channels
from merklink.link._endpoint import Answer, Endpoint
from merklink.link._inbox import Inbox
from merklink.link._messages import MAX_OVERHEAD, NEEDS, Content, Message, Refusal, parse_message
from merklink.link._port import Port
from merklink.link._records import Records
from merklink.link._responder import Responder
from merklink.link._sender import Receipt, Sender


def _refuse_unfit(*keys: PrivateKey | PublicKey | None) -> None:
    for key in filter(None, keys):
        table.require(key._params, NEEDS, "the link")
        if key.experimental:
            raise InvalidInput(
                f"the link takes no key on the experimental {key.hash}; make a key with a "
                "standard hash, such as sha256"
            )


class Link(Closing):
    """One board's end of the link, which sends and receives signed messages.

    Use it in a `with` block, or call `close`. Every call blocks, and none uses an event loop, so
    the same code runs in a notebook. A `Link` serves one thread at a time, and takes messages only
    while `receive` is running. With both ends in one program, give each a thread.

    `port` is the serial port of the bridge, such as `"/dev/ttyUL0"` or a `Simulator`'s `a` or `b`,
    and `baud` is its speed. `name` is the Bluetooth name by which the two boards find each other,
    so both give the same. `limit` is the size of the largest payload in bytes, sent or received.

    `trust` lists the public keys whose messages `receive` accepts. If `out` names a folder, each
    message is also stored there as a file. `key` is this board's own private key, with which it
    signs an acknowledgement for each message; it is needed if the other board sends with `to`.
    With `encrypt`, the link sends and accepts only encrypted messages.

    `state` is the folder that holds the record of messages sent and seen, by default
    `$XDG_STATE_HOME/merklink`.

    Opening it raises `LinkError` if the port cannot be opened, `KeyRefused` if `key` is spent or
    not adopted, and `InvalidInput` for an unusable argument or a damaged record.
    """

    def __init__(
        self,
        port: StrPath | Port,
        *,
        trust: Iterable[PublicKey] = (),
        out: StrPath | None = None,
        key: PrivateKey | None = None,
        encrypt: bool = False,
        name: str = NAME,
        baud: int = BAUD,
        limit: int = LIMIT,
        state: StrPath | None = None,
    ) -> None:
        check_name(name)
        if not 0 <= limit <= MAX_LIMIT:
            raise InvalidInput(f"the size limit must be between 0 and {MAX_LIMIT} bytes")
        trust = list(trust)
        _refuse_unfit(key, *trust)
        if key and key.remaining == 0:
            raise KeyRefused("the listener's key is spent; make a new key", reason="spent")
        if key:
            key._require_adopted()
        if encrypt:
            import_module("merklink.link._channel")  # says now if its library is missing
        self._limit = limit
        self._encrypt = encrypt
        self._records = Records(state_dir() if state is None else Path(state))
        self._inbox = Inbox(trust, None if out is None else Path(out), self._records, limit, key)
        channels = Channels()
        self._sender = Sender(self._records, channels)
        self._responder = Responder(self._inbox, self._records, channels, key, encrypt)
        self._endpoint = Endpoint(port, name=name, baud=baud, max_request=limit + MAX_OVERHEAD)
        self._answer_while_sending: Answer | None = None  # a sender has nowhere to deliver
        self._unreturned: list[Message] = []  # at most one, which outlasts an interrupted `receive`

    def send(
        self,
        key: PrivateKey,
        payload: bytes,
        name: str = "",
        *,
        to: PublicKey | None = None,
        timeout: float = TIMEOUT,
        progress: Progress | None = None,
    ) -> Receipt:
        """Deliver `payload`, and return a `Receipt` once the other board has acknowledged it.

        `key` signs the message, which uses up one of its signatures, though not until a listener
        has answered. On a link with `encrypt`, it signs once for the channel instead. `name` is a
        label of up to 255 characters, such as a file name. `progress(done, total)` is called with
        the number of bytes that have arrived.

        `to` is the recipient's public key. With it, any other listener refuses the message, and
        only an acknowledgement from that key counts. An encrypted message requires it.

        It raises `MessageRefused` if the other board refuses the message, and `LinkError` after
        `timeout` seconds without progress. After either, sending the same name and payload to the
        same recipient is a retry: the message is neither signed nor delivered twice. It raises
        `KeyRefused` if the key will not sign, and `InvalidInput` if the payload is over the limit
        or is a private key.
        """
        _refuse_unfit(key, to)
        if len(payload) > self._limit:
            raise InvalidInput(
                f"{len(payload)} bytes are over the limit of {self._limit}; open the link with a "
                "higher `limit` on both boards"
            )
        key._require_adopted()
        self._refuse_alarmed(to)
        content = Content.create(key.public_key(), payload, name, to)
        ask = partial(self._ask, timeout)
        if not self._encrypt:
            return self._sender.send(ask, key, content, to, progress)
        if to is None:
            raise InvalidInput("an encrypted message needs its recipient's public key (--to)")
        return self._sender.send_sealed(ask, key, content, to, progress)

    def send_signed(
        self, signed: bytes, *, to: PublicKey | None = None, timeout: float = TIMEOUT
    ) -> Receipt:
        """Deliver the bytes that `sign_message` returned, and return a `Receipt`.

        `to`, `timeout` and the errors are as for `send`. Sending the same bytes again is always a
        retry. It raises `InvalidInput` on a link with `encrypt`, and `InvalidSignature` if `signed`
        is not a message.
        """
        _refuse_unfit(to)
        if self._encrypt:
            raise InvalidInput(
                "send_signed does not encrypt, and this link has encrypt=True; use send instead"
            )
        self._refuse_alarmed(to)
        content, signature = parse_message(signed)
        refuse_secret(content.payload, content.name or "the message")
        return self._sender.send_signed(partial(self._ask, timeout), content, signature, to)

    def batch(self, name: str | None = None, *, anew: bool = False) -> AbstractContextManager[None]:
        """Return a context manager that makes the sends in its `with` block succeed or fail as one.

        If the block fails halfway, run it again. The messages that had already arrived are then
        retries too, so none is delivered twice. This is how `merklink send` treats several files.

        Only a batch of the same `name` counts as running it again. Give each kind of batch a name,
        since all batches without one count as the same. With `anew`, every message in the block is
        new, even if an earlier run failed. A batch inside another may have neither argument, and
        raises `InvalidInput` if it does.
        """
        return self._sender.outbox.batch(name, anew=anew)

    def reset_handshakes(self, key: PrivateKey) -> None:
        """Let `key` open encrypted channels again, after 8 handshakes in a row have failed.

        Each handshake uses up a signature, so the limit keeps a stranger from draining the key.
        """
        self._records.clear_handshakes(key.public_key().public_bytes())

    def receive(
        self,
        *,
        timeout: float | None = None,
        on_refusal: Callable[[Refusal], None] | None = None,
        on_message: Callable[[Message], None] | None = None,
    ) -> Message | None:
        """Wait for a new message from a trusted key, acknowledge it, and return it.

        It returns `None` if none comes within `timeout` seconds, and by default waits for ever. A
        refused message does not end the wait; `on_refusal` is called with its `Refusal`.

        Without an `out` folder, a program that dies just after the acknowledgement loses the
        message. To prevent that, do the work in `on_message`, which is called with the message
        before it is acknowledged. If `on_message` raises, or the program dies in it, the sender's
        retry delivers the message again. Its exception comes out of `receive`, except that a full
        disk becomes a `not-stored` refusal. The sender waits meanwhile, so `on_message` must finish
        within the sender's timeout, and must not use the link.

        It raises `InvalidInput` if the link trusts no key, and `LinkError` if the port fails. An
        acknowledged message is returned even if the port fails just then, and the next call raises
        the error. If the call is interrupted, as by Ctrl-C, the next one returns the message.
        """
        if not self._inbox.trust:
            raise InvalidInput("this link trusts no key; open it with trust=[public_key]")
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        self._inbox.on_message = on_message or self._unreturned.append
        if on_message and self._unreturned:
            on_message(self._unreturned[0])
        while not self._unreturned:
            outcome = self._serve(deadline)
            if isinstance(outcome, Message) and on_message:
                return outcome
            if isinstance(outcome, Refusal) and on_refusal:
                on_refusal(outcome)
            if time.monotonic() >= deadline:
                break
        return self._unreturned.pop() if self._unreturned else None

    def linger(self) -> None:
        """Stay to repeat the last acknowledgement, until the sender has not asked for 3 seconds.

        An acknowledgement can be lost, and is repeated only during a call on this link. So call
        this after `receive` if long work comes next, or the sender may time out meanwhile.
        """
        self._endpoint.linger()

    def close(self) -> None:
        """Close the port. The keys stay open.

        If the sender has not confirmed the last acknowledgement, it first waits as `linger` does.
        """
        try:
            if self._unreturned:
                self._unreturned.clear()
                self._inbox.take_back_latest()
                return
            self._records.flush()
            with suppress(LinkError):  # it would keep the last message from the caller
                self._endpoint.linger(until_confirmed=True)
        finally:
            self._endpoint.close_at_once()

    def _serve(self, deadline: float) -> Message | Refusal | None:
        outcome: Message | Refusal | None = None

        def answer(request: bytes | None) -> bytes:
            nonlocal outcome
            reply, outcome = self._responder.answer(request)
            return reply

        try:
            self._endpoint.serve(answer, deadline)
        except LinkError:
            if not isinstance(outcome, Message):  # else the next call meets the same error
                raise
        return outcome

    def _refuse_alarmed(self, to: PublicKey | None) -> None:
        if to and self._records.has_alarm(to.public_bytes()):
            raise MessageRefused(
                "the recipient's key has signed two things with one index, so others may be able "
                "to answer in its name; it needs a new key",
                reason="index-reused",
            )

    def _ask(self, timeout: float, request: bytes, progress: Progress | None = None) -> bytes:
        return self._endpoint.ask(request, timeout, progress, self._answer_while_sending)


class StoringLink(Link):
    """For an application that needs a message's file, and not its payload."""

    def finish_stored(self, announce: Callable[[Arrival], None]) -> None:
        """Announce the files that a listener stored, or was about to, before it was killed."""
        self._inbox.finish_stored(announce)


class DuplexLink(Link):
    """Also receives while it sends, so both boards may send at once. Not for encrypted channels."""

    def __init__(
        self,
        port: StrPath | Port,
        key: PrivateKey,
        peer: PublicKey,
        on_arrival: Callable[[Message | Refusal], None],
        *,
        name: str,
        baud: int,
    ) -> None:
        super().__init__(port, trust=[peer], key=key, name=name, baud=baud)
        self._on_arrival = self._inbox.on_message = on_arrival
        self._answer_while_sending = self._hand_up

    def listen(self, seconds: float) -> None:
        self._endpoint.serve(self._hand_up, time.monotonic() + seconds)

    def _hand_up(self, request: bytes | None) -> bytes:
        reply, outcome = self._responder.answer(request)
        if isinstance(outcome, Refusal):
            self._on_arrival(outcome)
        return reply
