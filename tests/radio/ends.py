"""Two bridges, driven from the test's own thread."""

from contextlib import ExitStack, closing, contextmanager

from merklink._link_figures.defaults import BAUD
from merklink.link._bridge import Bridge, Role
from merklink.link._port import open_port
from radio.room import wait_until


def opened(port):
    return closing(open_port(port, BAUD))


def bridge(port, role, name="merklink"):
    end = Bridge(port, name)
    end.prefer(role)
    return end


def serve(*ends, until):
    wait_until(lambda: [end.receive() for end in ends] and until())


def exchange(one, other):
    """Pass a packet of 1,000 bytes each way, trying again as the link would."""
    for sender, receiver in (one, other), (other, one):
        packet = bytes(range(250)) * 4

        def arrived(sender=sender, receiver=receiver, packet=packet):
            sender.receive()
            sender.send(packet)
            return receiver.receive() == packet

        wait_until(arrived)


@contextmanager
def pair(central, peripheral):
    with ExitStack() as ports:
        yield (
            bridge(ports.enter_context(opened(central)), Role.CENTRAL),
            bridge(ports.enter_context(opened(peripheral)), Role.PERIPHERAL),
        )
