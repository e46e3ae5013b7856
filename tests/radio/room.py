"""Controllers in range of each other, each behind a pty."""

import asyncio
import os
import time
import tty
from concurrent.futures import Future
from contextlib import suppress
from threading import Thread

from bumble.link import LocalLink
from bumble.transport.common import PacketParser


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


class Dongle:
    def __init__(self, room, kind):
        self._room = room
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        os.set_blocking(self._master, False)
        self.path = os.ttyname(self._slave)
        self.port = f"ble:serial:{self.path}"
        self.controller = kind(self.path, host_sink=self, link=room.link)
        parser = PacketParser(self.controller)
        room.loop.add_reader(self._master, lambda: parser.feed_data(os.read(self._master, 4096)))

    def on_packet(self, packet):
        if self._master is not None:
            with suppress(BlockingIOError):
                os.write(self._master, packet)

    def unplug(self):
        self._room.do(self._unplug)

    def _unplug(self):
        if self._master is not None:
            self._room.loop.remove_reader(self._master)
            os.close(self._master)
            os.close(self._slave)
            self._master = None
            self.controller.on_hci_reset_command(None)


class Room:
    def __init__(self):
        self.link = LocalLink()
        self.dongles = []
        self.loop = asyncio.new_event_loop()
        self._thread = Thread(target=self.loop.run_forever, daemon=True)
        self._thread.start()

    def do(self, action):
        """On the controllers' thread."""
        outcome = Future()

        def run():
            try:
                outcome.set_result(action())
            except Exception as error:
                outcome.set_exception(error)

        self.loop.call_soon_threadsafe(run)
        return outcome.result()

    def add(self, kind):
        self.dongles.append(self.do(lambda: Dongle(self, kind)))
        return self.dongles[-1]

    def close(self):
        for dongle in self.dongles:
            dongle.unplug()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()
