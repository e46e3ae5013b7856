"""The calls to pynq that need care, since they depend on the thread, the folder or the past."""

import asyncio
import ctypes
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from merklink._engines.fabric import loaded
from merklink._engines.fabric.installed import is_board
from merklink._errors import EngineError, MerklinkError, install_extra
from merklink._storage.files import opened

_CLONE_FS = 0x200


def package() -> Any:
    try:
        import pynq  # type: ignore[import-untyped]
    except ImportError as error:
        raise EngineError(
            f"the fabric engine needs pynq ({error}); {install_extra('pynq')}"
        ) from error
    return pynq


@contextmanager
def explained(action: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except MerklinkError:
        raise
    except Exception as error:  # pynq has no exception class of its own
        denied = isinstance(error, PermissionError) or "Root permissions" in str(error)
        if denied and os.geteuid() != 0:
            remedy = "only root may use the fabric, so work in `sudo -i`"
        cause = str(error) or type(error).__name__
        raise EngineError(f"cannot {action} ({cause}); {remedy}") from error


def open_device() -> None:
    """pynq's device needs an event loop to be made, and pynq remembers a failure for good."""
    devices = package().Device
    if hasattr(devices, "_active_device"):
        return
    if not is_board():
        raise EngineError("this is not a PYNQ board; use the cpu or rtl-sim engine")
    if "XILINX_XRT" not in os.environ:
        raise EngineError(
            "pynq cannot find the fabric, because the variable XILINX_XRT is not set; "
            "work in `sudo -i`, or run `export XILINX_XRT=/usr`"
        )

    def forget_failure() -> None:
        if getattr(devices, "_devices", None) == []:
            del devices._devices

    def probe() -> None:
        # Only devices on PCIe cards go on to use the loop.
        with closing(asyncio.new_event_loop()) as loop:
            asyncio.set_event_loop(loop)
            forget_failure()
            try:
                devices.active_device  # noqa: B018
            finally:
                forget_failure()

    with explained("open pynq's device", "check that pynq can load base.bit"):
        _in_a_thread(probe)


def recorded_hash() -> str | None:
    """The hash of the last bitstream that pynq has loaded, if its record is of any use."""
    with suppress(OSError, ValueError):
        return str(package().pl_server.global_state.load_global_state().bitfile_hash)
    return None


def hash_of(bitstream: Path) -> str:
    return str(package().pl_server.global_state.bitstream_hash(bitstream))


def forget_if_misleading(bitstream: Path) -> None:
    """Clear pynq's record if it stands in the way of loading this.

    On the images, pynq loads nothing while its record names a file that has gone. And for the
    bitstream of its record, it takes the description from its cache, whatever the .hwh says now.
    """
    if recorded_hash() in (None, hash_of(bitstream)):
        package().pl_server.global_state.clear_global_state()


def parse(bitstream: Path) -> Any:
    """Return the `Overlay`, with the fabric as it was."""
    remedy = (
        "take both files from one build, made with the Vivado version that this PYNQ image needs"
    )
    with explained(f"read {bitstream.name} and its .hwh", remedy):
        return package().Overlay(str(bitstream), download=False)


def download(overlay: Any) -> None:
    """pynq 3.1 writes loaded.xclbin into the current folder, so it is given one of ours."""

    def in_our_folder() -> None:
        # This thread gets a current folder of its own. Where a container forbids that, the whole
        # process changes folder for the while.
        ctypes.CDLL(None).unshare(_CLONE_FS)
        with opened(Path("/proc/self/cwd"), os.O_PATH) as before:
            os.chdir(loaded.RUN_FOLDER)
            try:
                overlay.download()
            finally:
                with suppress(PermissionError):
                    os.chdir(before)

    remedy = "`dmesg` shows why the kernel has refused the .bit or the .dtbo"
    with explained(f"load {Path(overlay.bitfile_name).name}", remedy):
        _in_a_thread(in_our_folder)


def _in_a_thread(work: Callable[[], None]) -> None:
    """Not by an executor, which takes no work once the main thread has ended."""
    failures: list[BaseException] = []
    done = threading.Event()

    def run() -> None:
        try:
            work()
        except BaseException as error:
            failures.append(error)
        done.set()

    threading.Thread(target=run).start()
    try:
        done.wait()
    finally:
        done.wait()  # after Ctrl-C too, so that the fabric is not unlocked in the middle of a load
    if failures:
        raise failures.pop()
