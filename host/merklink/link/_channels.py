"""The channels that one end of a link has open."""

from typing import TYPE_CHECKING

from merklink._keys.public import PublicKey
from merklink.link._long_bytes import Data

if TYPE_CHECKING:
    from merklink.link._channel import Channel

_MOST_UNPROVED = 16


class Channels:
    """Strangers' offers can push out only one another, never a channel that is proved.

    Two boards that send at once each open a channel, and may finish in either order. So a pair of
    keys keeps the latest that each side opened.
    """

    def __init__(self) -> None:
        self._unproved: list[Channel] = []
        self._proved: dict[tuple[PublicKey | None, PublicKey | None, bool], Channel] = {}

    def add(self, channel: "Channel") -> None:
        self.drop(channel)
        if channel.peer:
            ends = channel.own, channel.peer, channel.is_initiator
            self._proved.pop(ends, None)  # so that the latest comes last
            self._proved[ends] = channel
        else:
            self._unproved = [*self._unproved, channel][-_MOST_UNPROVED:]

    def drop(self, channel: "Channel") -> None:
        self._unproved = [each for each in self._unproved if each is not channel]
        self._proved = {ends: each for ends, each in self._proved.items() if each is not channel}

    def between(self, own: PublicKey, peer: PublicKey) -> "Channel | None":
        """The latest, unless the peer may still be waiting for our proof of it."""
        theirs = [each for each in self._proved.values() if (each.own, each.peer) == (own, peer)]
        return max(reversed(theirs), key=lambda each: each.is_open_at_both_ends, default=None)

    def of_request(self, sealed: Data) -> "Channel | None":
        channels = (*self._proved.values(), *self._unproved)
        return next((each for each in channels if sealed[: len(each.id)] == each.id), None)
