"""Why a real controller cannot be used, and what to do. docs/start/radio.md says more."""

import asyncio
import errno
import os

import usb1  # type: ignore[import-untyped]
from bumble import hci
from bumble.core import CommandTimeoutError
from bumble.drivers import rtk
from bumble.host import Host
from bumble.transport.common import TransportInitError

from merklink._errors import InvalidInput, LinkError, MerklinkError

TIMEOUTS = (asyncio.TimeoutError, CommandTimeoutError)
UNPLUGGED = "the radio has gone; plug it in again, and then start again"

_REPLUG = "unplug it and plug it in again"
_INTEL = 0x8087  # as a USB vendor
_IN_USE = "another program or link is using it; stop that one first"
_THROUGH_LINUX = "use ble:hci-socket:0, for which Linux loads the firmware"


def cannot_open(spec: str, error: Exception) -> MerklinkError:
    kind, _, place = spec.partition(":")
    # Bumble has no one error for a name that it cannot parse.
    if isinstance(error, ValueError | AssertionError | OverflowError):
        return InvalidInput(
            f"ble:{spec} does not name a radio; give ble:usb:0 for a dongle, ble:hci-socket:0 for "
            "a built-in radio, or ble:serial:/dev/ttyACM0 for a controller on a serial port"
        )
    if isinstance(error, ImportError):
        cause = f"this transport needs the Python package {error.name}; install it with pip"
    elif kind in ("usb", "pyusb"):
        cause = _usb(error)
    elif kind == "hci-socket":
        cause = _socket(error, f"hci{place or 0}")
    else:
        cause = _other(error)
    return LinkError(f"cannot open ble:{spec}: {cause}")


def _usb(error: Exception) -> str:
    number = getattr(error, "errno", None)  # pyusb's errors have one, and libusb1's do not
    if isinstance(error, usb1.USBErrorAccess) or number == errno.EACCES:
        return "permission denied; run as root, or add the udev rule in docs/start/radio.md"
    if isinstance(error, usb1.USBErrorBusy) or number == errno.EBUSY:
        return f"{_IN_USE}, which for BlueZ is `sudo systemctl stop bluetooth`"
    if isinstance(error, TransportInitError | usb1.USBErrorNoDevice):
        return "there is no such Bluetooth dongle; plug it in, and see `bumble-usb-probe` for names"
    if isinstance(error, OSError) and "libusb" in str(error):
        return "libusb is missing; run `sudo apt-get install libusb-1.0-0`"
    return f"USB failed with {error}; {_REPLUG}, and pass it through to any virtual machine"


def _socket(error: Exception, adapter: str) -> str:
    if isinstance(error.__cause__, AttributeError):
        return "this Python was built without Bluetooth; use your system's python3, or ble:usb:0"
    remedies: dict[int | None, str] = {
        errno.EPERM: "permission denied; run as root, or with the capability CAP_NET_ADMIN",
        errno.EBUSY: "BlueZ is using it; run `sudo systemctl stop bluetooth`, "
        f"and then `sudo hciconfig {adapter} down`",
        errno.EUSERS: _IN_USE,
        errno.ENODEV: f"there is no adapter {adapter}; `hciconfig` lists those that there are",
        errno.ERFKILL: "Bluetooth is switched off; run `sudo rfkill unblock bluetooth`",
        errno.EAFNOSUPPORT: "this kernel or container has no Bluetooth; use a dongle as ble:usb:0",
    }
    unknown = f"{error}; see `sudo dmesg` for why Linux could not start {adapter}"
    return remedies.get(getattr(error, "errno", None), unknown)


def _other(error: Exception) -> str:
    remedies: dict[int | None, str] = {
        errno.EWOULDBLOCK: _IN_USE,
        errno.EACCES: "permission denied; join the group that owns it, often dialout",
    }
    number = getattr(error, "errno", None)
    cause = os.strerror(number) if number and number > 0 else str(error) or "it does not answer"
    return remedies.get(number, f"{cause}; check the name, and that the controller is there")


def cannot_start(spec: str, host: Host, error: Exception) -> str:
    if host.hci_metadata.get("vendor_id") == _INTEL:
        return (
            "this Intel radio did not start, as happens without its firmware; "
            f"run `bumble-intel-fw-download`, or {_THROUGH_LINUX}"
        )
    features = host.local_lmp_features
    if features and not features & hci.LmpFeatureMask.LE_SUPPORTED_CONTROLLER:
        return "this radio has no Bluetooth LE; use one for Bluetooth 4.0 or later"
    if isinstance(error, TIMEOUTS) and spec.startswith("serial:"):
        return (
            "no Bluetooth controller answers; check its speed, as in ble:serial:PATH,115200, "
            "and leave out `ble:` if this is an ESP32 bridge"
        )
    return misbehaviour(error)


def misbehaviour(error: Exception) -> str:
    if isinstance(error, TIMEOUTS):
        fault = "does not answer"
    elif isinstance(error, hci.HCI_Error):
        fault = f"refuses a command with {error.error_name}"
    else:
        fault = f"fails with {str(error) or type(error).__name__}"
    return f"the radio {fault}; {_REPLUG}, or try another"


def missing_firmware(host: Host) -> str | None:
    """Without it a Realtek dongle obeys every command but hears nothing, and Bumble only warns."""
    version = host.local_version
    if version is None or "vendor_id" not in host.hci_metadata:
        return None
    # Only the chip's ROM gives a version that is in this table.
    rom = rtk.Driver.find_driver_info(  # type: ignore[no-untyped-call]
        version.hci_version, version.hci_subversion, version.lmp_subversion
    )
    if rom is None:
        return None
    remedy = "run `bumble-rtk-fw-download`"
    if not rtk.Driver.check(host):  # a model that Bumble does not know
        remedy += " and name it as in 'ble:usb:[driver=rtk]0'"
    return f"this Realtek dongle lacks its firmware, {rom.fw_name}; {remedy}, or {_THROUGH_LINUX}"
