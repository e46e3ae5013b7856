"""The sender's end of a push. The device leads, so the sender keeps no record of its own."""

import os
from dataclasses import dataclass

from merklink._errors import InvalidInput, InvalidSignature, LinkError
from merklink._keys.public import PublicKey
from merklink._link_figures.defaults import TIMEOUT
from merklink._presentation.progress import Progress
from merklink._schemes.table import Need
from merklink.link import _wire
from merklink.link._endpoint import Endpoint
from merklink.update import _protocol
from merklink.update._confirmation import NONCE_BYTES, Confirmation
from merklink.update._device import MAX_SELF_TEST_SECONDS, Installed
from merklink.update._envelope import AUTHENTICATION, MANIFEST, Envelope
from merklink.update._envelope_signature import Wrapper
from merklink.update._manifest_reader import read_manifest
from merklink.update._refusals import REASONS, UpdateRefused

PEER = "update install --port"


@dataclass(frozen=True)
class Pushed(Installed):
    """The result of `push`, with the `manifest` and `already` of an `Installed`.

    Unless it is `authenticated`, anyone in radio range may have given the answer. If it is also
    `fresh`, the device signed during this push. `sent` counts the bytes of images that were sent.
    """

    sent: int  # bytes of images, which leaves out what the device had from an earlier push
    authenticated: bool = False  # the device has signed that it installed this update
    fresh: bool = False  # it signed during this push; otherwise it may run something else by now


class Push:
    def __init__(self, envelope: Envelope, to: PublicKey | None = None) -> None:
        """Refuses an envelope that no device could install. `to` is the device's own key."""
        if to:
            to._require(Need.COSE, "an update")
            if to.experimental:
                raise InvalidInput("a device cannot confirm with an experimental key; make another")
        self._to = to
        self._envelope = envelope
        self._manifest = read_manifest(envelope.members[MANIFEST], envelope.severed)
        for component in self._manifest.components:
            envelope.image(component)

    def run(
        self, endpoint: Endpoint, timeout: float = TIMEOUT, progress: Progress | None = None
    ) -> Pushed:
        components = self._manifest.components
        nonce = os.urandom(NONCE_BYTES)
        offer = self._offer(nonce, self._envelope.signed)
        smaller = self._with_each_signature_alone()
        refusals: list[str] = []
        reply, sent = endpoint.ask(offer, timeout), 0
        while True:
            fields, attachment = _wire.decode_reply(reply)
            match fields:
                case {"status": _protocol.INSTALLED | _protocol.ALREADY as status}:
                    if self._to:
                        return self._confirmed(attachment, self._to, nonce, sent)
                    return Pushed(self._manifest, status == _protocol.ALREADY, sent)
                case {"status": _protocol.NO_OFFER}:  # the device has restarted
                    reply = endpoint.ask(offer, timeout)
                case {"status": "too-large" | "unknown-key" as reason} if (
                    refusals or reason == "too-large"
                ) and "disk" not in fields:
                    # A microcontroller may have room for only one of several signatures.
                    refusals.append(str(reason))
                    if not smaller:
                        raise UpdateRefused(
                            "too-large" if "too-large" in refusals[1:] else refusals[-1]
                        )
                    signed = smaller.pop(0)
                    reply = endpoint.ask(offer := self._offer(nonce, signed), timeout)
                case {"status": str(reason)} if reason in REASONS:
                    raise UpdateRefused(reason)
                case {"image": int(index), "offset": int(offset)} if (
                    0 <= index < len(components) and 0 <= offset < components[index].size
                ):
                    reply, size = self._send(endpoint, index, offset, timeout, progress)
                    sent += size
                case {"seconds": int(seconds)} if 0 <= seconds <= MAX_SELF_TEST_SECONDS:
                    reply = endpoint.ask(_protocol.FINISH, timeout + seconds)
                case {"status": _protocol.OTHER_SERVICE} if self._to:
                    raise LinkError(
                        f"the other board takes no updates with --to; run `merklink {PEER} PORT "
                        "--key NAME.key` there, or leave out --to if its installer has no --key"
                    )
                case _:
                    raise LinkError(
                        f"the other board takes no updates; run `merklink {PEER} PORT` there"
                    )

    def _with_each_signature_alone(self) -> list[bytes]:
        try:
            wrapper = Wrapper.of(self._envelope)
        except InvalidSignature:
            return []
        copy, offers = Envelope.from_bytes(self._envelope.signed), []
        for block in wrapper.blocks:
            copy.members[AUTHENTICATION] = bytes(Wrapper(wrapper.digest, (block,)))
            offers.append(copy.signed)
        return offers if len(offers) > 1 else []

    def _offer(self, nonce: bytes, signed: bytes) -> bytes:
        if self._to is None:
            return _protocol.OFFER + signed
        address: _wire.Fields = {"to": self._to.identifier, "nonce": nonce}
        return _protocol.ADDRESSED_OFFER + _wire.encode(address, signed)

    def _confirmed(self, signed: bytes, to: PublicKey, nonce: bytes, sent: int) -> Pushed:
        """Nothing that the reply says outside its signature counts."""
        try:
            confirmation = Confirmation.verified(signed, to, self._envelope)
        except InvalidSignature:
            raise LinkError(
                "the device has not signed a confirmation of this manifest, so the update may not "
                "be installed; see whether the installer there has printed a cause, and push again",
                reason="unconfirmed",
            ) from None
        fresh = confirmation.nonce == nonce
        already = confirmation.already or not fresh
        return Pushed(self._manifest, already, sent, authenticated=True, fresh=fresh)

    def _send(
        self, endpoint: Endpoint, index: int, offset: int, timeout: float, progress: Progress | None
    ) -> tuple[bytes, int]:
        """Send one piece, and return the reply and the piece's size."""
        components = self._manifest.components
        data = next(self._envelope.image(components[index], offset))[: _protocol.PIECE_BYTES]
        before = sum(each.size for each in components[:index]) + offset

        def advance(done: int, total: int) -> None:
            if progress:
                progress(before + len(data) * done // total, self._manifest.size)

        request = _protocol.PIECE + _wire.encode({"image": index, "offset": offset}, data)
        return endpoint.ask(request, timeout, advance), len(data)
