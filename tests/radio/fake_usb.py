"""Stands in for libusb, under Bumble's real USB transport. It reaches no real device."""

import queue
from types import SimpleNamespace

import usb1
from bumble import hci

BLUETOOTH = 0xE0, 1, 1
EVENTS, DATA_IN, DATA_OUT = 0x81, 0x82, 0x02


def getters(**values):
    return {f"get{name}": lambda value=value: value for name, value in values.items()}


class Described(list):
    """A descriptor, which lists those below it."""

    def __init__(self, below=(), **values):
        super().__init__(below)
        vars(self).update(getters(**values))


class Transfer:
    def __init__(self, device):
        self._device = device
        self.submitted = False

    def setBulk(self, endpoint, data, callback, user_data=None):  # noqa: N802
        self.endpoint, self.data, self._callback = endpoint, data, callback
        vars(self).update(getters(UserData=user_data))

    setInterrupt = setBulk  # noqa: N815

    def setControl(self, _type, _request, _value, _index, data, callback):  # noqa: N802
        self.setBulk(0, data, callback)

    def isSubmitted(self):  # noqa: N802
        return self.submitted

    def submit(self):
        self._device.require_plug()
        self.submitted = True
        self._device.work.put(lambda: self._device.take(self))

    def cancel(self):
        self._device.work.put(lambda: self.finish(usb1.TRANSFER_CANCELLED))

    def close(self):
        pass

    def finish(self, status, data=b""):
        if self.submitted:
            self.submitted = False
            vars(self).update(getters(Status=status, Buffer=data, ActualLength=len(data)))
            self._callback(self)


class Device(Described):
    """A dongle, and also libusb's handle on it."""

    def __init__(self, room, kind, vendor=0x0A12, product=0x0001):
        pipes = (EVENTS, 3), (DATA_IN, 2), (DATA_OUT, 2)
        endpoints = [Described(Address=address, Attributes=type_) for address, type_ in pipes]
        classes = dict(zip(["Class", "SubClass", "Protocol"], BLUETOOTH, strict=True))
        setting = Described(endpoints, Number=0, AlternateSetting=0, **classes)
        own = {f"Device{name}": value for name, value in classes.items()}
        super().__init__([[[setting]]], VendorID=vendor, ProductID=product, Configuration=1, **own)
        self._room = room
        self.controller = room.do(lambda: kind("usb", host_sink=self, link=room.link))
        self.work = queue.SimpleQueue()
        self.permitted = self.plugged = True
        self.claimed = False
        self._reading = {}
        self._unread = {EVENTS: [], DATA_IN: []}

    def require_plug(self):
        if not self.plugged:
            raise usb1.USBErrorNoDevice(-4)

    def unplug(self):
        self.plugged = False
        for transfer in self._reading.values():
            self.work.put(lambda each=transfer: each.finish(usb1.TRANSFER_NO_DEVICE))

    def take(self, transfer):
        if transfer.endpoint in self._unread:
            self._reading[transfer.endpoint] = transfer
            self._deliver(transfer.endpoint)
        else:
            kind = hci.HCI_ACL_DATA_PACKET if transfer.endpoint else hci.HCI_COMMAND_PACKET
            packet = bytes([kind]) + transfer.data
            transfer.finish(usb1.TRANSFER_COMPLETED)
            self._room.loop.call_soon_threadsafe(self.controller.on_packet, packet)

    def on_packet(self, packet):
        endpoint = EVENTS if packet[0] == hci.HCI_EVENT_PACKET else DATA_IN
        self._unread[endpoint].append(packet[1:])
        self.work.put(lambda: self._deliver(endpoint))

    def _deliver(self, endpoint):
        if self._unread[endpoint] and endpoint in self._reading and self.plugged:
            self._reading.pop(endpoint).finish(
                usb1.TRANSFER_COMPLETED, self._unread[endpoint].pop(0)
            )

    def open(self):
        if not self.permitted:
            raise usb1.USBErrorAccess(-3)
        return self

    def claimInterface(self, _number):  # noqa: N802
        if self.claimed:
            raise usb1.USBErrorBusy(-6)
        self.claimed = True

    def releaseInterface(self, _number):  # noqa: N802
        self.require_plug()
        self.claimed = False

    def getTransfer(self):  # noqa: N802
        return Transfer(self)

    def setAutoDetachKernelDriver(self, _enable):  # noqa: N802
        pass

    def close(self):
        pass


def install(monkeypatch, device=None):
    context = SimpleNamespace(
        open=lambda: None,
        close=lambda: None,
        getDeviceIterator=lambda **_: [] if device is None else [device],
        handleEvents=lambda: device.work.get()(),
        interruptEventHandler=lambda: device.work.put(lambda: None),
    )
    monkeypatch.setattr(usb1, "USBContext", lambda: context)
    monkeypatch.setattr(usb1, "hasCapability", lambda _: True)
    return device
