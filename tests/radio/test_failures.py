"""Each failure says what to do. libusb and the socket are replaced, so no real radio is opened."""

import ctypes
import errno
import socket
import sys
from types import SimpleNamespace

import pytest
import usb1
from bumble import hci
from bumble.drivers import intel, rtk
from bumble.transport import hci_socket

from merklink import InvalidInput, LinkError
from merklink._link_figures.defaults import BAUD
from merklink._radio import controller
from merklink.link._bridge import Role
from merklink.link._port import open_port
from radio import fake_usb
from radio.controllers import New, Old, Status
from radio.ends import bridge, opened, serve


@pytest.fixture(autouse=True)
def no_real_radio(monkeypatch, tmp_path):
    fake_usb.install(monkeypatch)
    monkeypatch.setattr(hci_socket, "socket", SimpleNamespace())
    for variable in rtk.RTK_FIRMWARE_DIR_ENV, intel.INTEL_FIRMWARE_DIR_ENV:
        monkeypatch.setenv(variable, str(tmp_path))


def failure(port):
    with pytest.raises(LinkError) as caught:
        open_port(port, BAUD)
    assert str(caught.value).startswith(f"cannot open {port}: ")
    return str(caught.value)


def raising(error):
    def call(*_):
        raise error

    return call


def replace_linux(monkeypatch, make_socket, bind_error=0):
    def bind(*_):
        ctypes.set_errno(bind_error)
        return -1 if bind_error else 0

    names = dict.fromkeys(["AF_BLUETOOTH", "SOCK_RAW", "SOCK_NONBLOCK", "BTPROTO_HCI"], 0)
    monkeypatch.setattr(hci_socket, "socket", SimpleNamespace(socket=make_socket, **names))
    libc = {**vars(ctypes), "CDLL": lambda *_, **__: SimpleNamespace(bind=bind)}
    monkeypatch.setattr(hci_socket, "ctypes", SimpleNamespace(**libc))


@pytest.mark.parametrize(
    "port", ["ble:", "ble:0", "ble:usb", "ble:usb:x", "ble:serial", "ble:usb0"]
)
def test_a_name_that_is_no_radio_gets_examples(port):
    with pytest.raises(InvalidInput, match=r"does not name a radio.*ble:usb:0"):
        open_port(port, BAUD)


def test_without_bumble_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "bumble", None)
    with pytest.raises(LinkError, match="`ble` extra"):
        open_port("ble:usb:0", BAUD)


def test_a_sender_without_a_dongle_spends_no_index(alice, cli):
    outcome = cli("send", "--port", "ble:usb:0", "--key", "alice.key", "alice.pub", status=4)
    assert "no such Bluetooth dongle" in outcome.err and len(outcome.err.splitlines()) == 1
    assert alice.index == 0


def test_usb_permission(room, monkeypatch):
    fake_usb.install(monkeypatch, fake_usb.Device(room, Old)).permitted = False
    assert "udev rule" in failure("ble:usb:0")


def test_a_dongle_in_use(room, monkeypatch):
    fake_usb.install(monkeypatch, fake_usb.Device(room, Old))
    with opened("ble:usb:0"):
        assert "another program or link" in failure("ble:usb:0")


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (OSError("libusb-1.0.so: cannot open shared object file"), "apt-get install libusb"),
        (FileNotFoundError(errno.ENOENT, "cannot find a suitable libusb-1.0"), "apt-get install"),
        (usb1.USBErrorOther(-99), "LIBUSB_ERROR_OTHER"),
    ],
)
def test_libusb_does_not_start(monkeypatch, error, words):
    monkeypatch.setattr(usb1, "USBContext", raising(error))
    assert words in failure("ble:usb:0")


@pytest.mark.parametrize(("product", "forcing"), [(0x8771, False), (0xFFFF, True)])
def test_a_realtek_dongle_without_firmware(room, monkeypatch, product, forcing):
    class Rom(New):
        hci_version, hci_revision, lmp_subversion = 0x0A, 0x0B, 0x8761

    dongle = fake_usb.install(monkeypatch, fake_usb.Device(room, Rom, 0x0BDA, product))
    error = failure("ble:usb:0")
    assert "rtl8761bu_fw.bin; run `bumble-rtk-fw-download`" in error
    assert ("[driver=rtk]" in error) == forcing
    assert not dongle.claimed


def test_a_realtek_dongle_with_firmware_opens(room, monkeypatch):
    class Patched(New):
        hci_version, hci_revision, lmp_subversion = 0x0A, 0xDFC6, 0xD922

    fake_usb.install(monkeypatch, fake_usb.Device(room, Patched, 0x0BDA, 0x8771))
    with opened("ble:usb:0") as port:
        assert port.description == "Bluetooth 5.1, with long packets"


@pytest.mark.parametrize("product", [0x0032, 0x0026], ids=["known to Bumble", "unknown"])
def test_an_intel_radio_in_its_boot_loader(room, monkeypatch, product):
    class BootLoader(New):
        def on_hci_command_packet(self, command):
            self._refuse(command, Status.UNKNOWN_HCI_COMMAND_ERROR)

    fake_usb.install(monkeypatch, fake_usb.Device(room, BootLoader, 0x8087, product))
    assert "bumble-intel-fw-download" in failure("ble:usb:0")


def test_a_radio_without_low_energy(room):
    class Classic(Old):
        lmp_features = hci.LmpFeatureMask.ENCRYPTION

    here = room.add(Classic)
    here.controller.refusals[hci.HCI_LE_SET_EVENT_MASK_COMMAND] = Status.UNKNOWN_HCI_COMMAND_ERROR
    assert "no Bluetooth LE" in failure(here.port)


@pytest.mark.parametrize(
    ("number", "words"),
    [
        (errno.EPERM, "CAP_NET_ADMIN"),
        (errno.EBUSY, "sudo hciconfig hci1 down"),
        (errno.EUSERS, "another program or link"),
        (errno.ENODEV, "no adapter hci1"),
        (errno.ERFKILL, "rfkill unblock"),
        (errno.EIO, "dmesg"),
    ],
)
def test_linux_refuses_the_adapter(monkeypatch, number, words):
    replace_linux(monkeypatch, lambda *_: SimpleNamespace(fileno=lambda: -1), number)
    assert words in failure("ble:hci-socket:1")


def test_a_kernel_without_bluetooth(monkeypatch):
    replace_linux(monkeypatch, raising(OSError(errno.EAFNOSUPPORT, "not supported")))
    assert "kernel or container has no Bluetooth" in failure("ble:hci-socket:0")


def test_a_python_without_bluetooth():
    assert "Python was built without Bluetooth" in failure("ble:hci-socket:0")


def test_serial_ports_that_hold_no_controller(room, monkeypatch, tmp_path):
    assert "No such file" in failure(f"ble:serial:{tmp_path}/ttyACM0")
    (tmp_path / "notes").write_text("mine")
    assert "check the name" in failure(f"ble:serial:{tmp_path}/notes")
    assert (tmp_path / "notes").read_text() == "mine"
    monkeypatch.setattr(controller, "_RESET_SECONDS", 0.02)
    here = room.add(Old)
    here.controller.deaf_for = 1000
    assert "leave out `ble:` if this is an ESP32" in failure(here.port)


def assert_unplugging_is_noticed(port, radio, unplug):
    with opened(port) as port:
        end = bridge(port, Role.PERIPHERAL)
        serve(end, until=lambda: radio.busy)
        unplug()
        with pytest.raises(LinkError, match="stopped working: the radio has gone"):
            serve(end, until=lambda: False)
        with pytest.raises(LinkError, match="the radio has gone"):
            port.write(b"more")


def test_unplugging_a_serial_controller(room):
    here = room.add(Old)
    assert_unplugging_is_noticed(here.port, here.controller, here.unplug)


def test_unplugging_a_usb_dongle(room, monkeypatch):
    dongle = fake_usb.install(monkeypatch, fake_usb.Device(room, New))
    assert_unplugging_is_noticed("ble:usb:0", dongle.controller, dongle.unplug)


def test_unplugging_an_adapter_of_linux(room, monkeypatch):
    class Socket(socket.socket):
        unplugged = False

        def recv(self, most):
            data = super().recv(most)
            if self.unplugged:
                raise BrokenPipeError
            return data

    def unplug():
        ours.unplugged = True
        kernels.send(b"wake up")

    near, kernels = socket.socketpair(type=socket.SOCK_SEQPACKET | socket.SOCK_NONBLOCK)
    with kernels, Socket(fileno=near.detach()) as ours:
        ours.setblocking(False)
        sink = SimpleNamespace(on_packet=kernels.send)
        radio = room.do(lambda: New("hci0", host_sink=sink, link=room.link))
        room.do(lambda: room.loop.add_reader(kernels, lambda: radio.on_packet(kernels.recv(999))))
        replace_linux(monkeypatch, lambda *_: ours)
        try:
            assert_unplugging_is_noticed("ble:hci-socket:0", radio, unplug)
        finally:
            room.do(lambda: room.loop.remove_reader(kernels))
