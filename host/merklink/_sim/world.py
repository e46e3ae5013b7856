"""The two bridges and the air between them, on the simulator's event loop."""

import asyncio
from itertools import cycle
from typing import BinaryIO

from bumble.link import LocalLink

from merklink._sim.air import Air
from merklink._sim.bridge import SimulatedBridge
from merklink._sim.uart import Uart


class World:
    def __init__(
        self,
        uarts: list[Uart],
        baud: int | None,
        airtime: bool,
        mtu: int,
        disconnect_every: float | None,
        capture: BinaryIO | None,
    ) -> None:
        link = LocalLink()  # type: ignore[no-untyped-call]
        self.bridges = {
            uart.path: SimulatedBridge(
                uart, baud, link, f"F0:00:00:00:00:{number:02X}", mtu, disconnect_every
            )
            for number, uart in enumerate(uarts, 1)
        }
        self.air = Air(list(self.bridges.values()), timed=airtime)
        if capture:
            self.bridges[uarts[0].path].capture(capture)

    async def run(self, reset_every: float | None) -> None:
        jobs = [self.air.run(), *(bridge.run() for bridge in self.bridges.values())]
        if reset_every:
            jobs.append(self._reset_in_turn(reset_every))
        await asyncio.gather(*jobs)

    async def _reset_in_turn(self, seconds: float) -> None:
        for bridge in cycle(self.bridges.values()):
            await asyncio.sleep(seconds)
            await bridge.reset()
