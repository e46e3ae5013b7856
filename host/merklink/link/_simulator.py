"""The simulator's public face."""

from merklink._storage.closing import Closing


class Simulator(Closing):
    """Two serial ports, joined by simulated Bluetooth bridges, to use in place of two boards.

    Open a `Link` on each of `a` and `b`. The simulator runs on a thread and an event loop of its
    own until it is closed, so it also works in a notebook.

    `uart_errors` is the probability that a byte on a port is dropped or changed, and
    `disconnect_every` ends each Bluetooth connection after that many seconds. It raises
    `InvalidInput` if either is out of range, and `LinkError` if the `sim` extra is not installed.
    """

    def __init__(self, *, uart_errors: float = 0.0, disconnect_every: float | None = None) -> None:
        from merklink._sim import Simulator as Bridges

        self._bridges = Bridges(uart_errors=uart_errors, disconnect_every=disconnect_every)
        self.a: str = self._bridges.a
        """The path of board A's serial port, such as `/dev/pts/3`."""
        self.b: str = self._bridges.b
        """The path of board B's serial port."""

    def close(self) -> None:
        """Stop the bridges and remove both ports. Close the links first."""
        self._bridges.close()

    def __repr__(self) -> str:
        return f"<Simulator a={self.a} b={self.b}>"
