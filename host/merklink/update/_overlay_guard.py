"""For a board that loads only signed overlays.

Every program imports this as it starts, so the rest of `update` is imported only once it is needed.
"""

import hashlib

from merklink._engines.fabric.installed import Files, follow_updates, set_guard, set_signed_only
from merklink._errors import EngineError, MerklinkError


def guard_overlays() -> None:
    """Each way into the package that takes an engine's name calls this first."""
    set_guard(_check)


def demand_signatures() -> None:
    from merklink.update._device import Device, default_folder
    from merklink.update._slot import FILES
    from merklink.update._slots import CURRENT

    follow_updates(Device(default_folder()).folder / CURRENT / FILES)
    set_signed_only(True)


def _check(design: str, files: Files) -> None:
    """Raise EngineError unless a trusted key has signed these files, and none besides."""
    try:
        signed = _signed_digests()
    except (MerklinkError, OSError) as error:
        raise _refusal(f"the running update does not verify ({error})") from error
    for name in (f"{design}.bit", f"{design}.hwh", f"{design}.dtbo"):
        found = hashlib.sha256(files[name]).digest() if name in files else None
        if found != signed.get(name):
            raise _refusal(f"{name} differs from what the running update signed")


def _signed_digests() -> dict[str, bytes]:
    from merklink.update._device import Device, default_folder
    from merklink.update._slot import signed_in

    device = Device(default_folder())
    running = device.slots.survey().running
    if running is None:
        return {}
    manifest = device.accept(signed_in(running.folder))
    if manifest != running.manifest:
        raise EngineError("its manifest is not the one that was installed")
    return {component.name: component.sha256 for component in manifest.components}


def _refusal(cause: str) -> EngineError:
    return EngineError(
        f"this board loads signed overlays only, and {cause}; install the overlay with "
        "`merklink update install`"
    )
