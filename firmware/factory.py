"""Makes the whole flash of a new device: boot loader, identity and first release."""

import json
import struct
from pathlib import Path
from typing import Any
from uuid import UUID

import click

from merklink import InvalidInput, MerklinkError, PublicKey
from merklink._cli.common import PATH, experimental_option, force_option
from merklink._cli.update.common import class_option, vendor_option
from merklink._link_figures.defaults import NAME
from merklink._safeguards.outputs import starts_with, writable
from merklink._schemes.hss.levels import parse_levels, signature_size
from merklink._schemes.hss.params import HSS
from merklink._schemes.xmss.params import parse as xmss_named
from merklink._schemes.xmss.sets import XMSS
from merklink._storage.records import reading_record
from merklink._storage.whole_files import write_whole
from merklink.attest import _device, _prover, _wire
from merklink.link._bridge import check_name
from merklink.update._anchors import check_vendor_key
from merklink.update._envelope import Envelope
from merklink.update._envelope_signature import verify_manifest
from merklink.update._manifest import Manifest, identify

ERASED = b"\xff"
IDENTITY = struct.Struct(f"4s 16s 16s 61p 27s 61p {_prover.HELPER_BYTES}s")  # common/identity.h
LARGE_KEY_HEAD = struct.Struct("16s 61p")  # what format 4 adds, before the key
XMSS_VERIFIER_KEY = struct.Struct("69p")  # what may end either format
LMS_FORMAT, LARGE_KEY_FORMAT, SLOT_FORMAT = b"MKI\x03", b"MKI\x04", b"MKS\x01"
HASHES = "sha256", "sha256-192"  # as common/merklink_config.h has it
HANDOVER_OVERHEAD = 32  # the slot's header, the heads of the list, and a longer sequence number
SCHEME = "wots16"  # as app/attestation.c has it

Layout = dict[str, Any]


def check_key(key: PublicKey, whose: str, taken: str = "standard LMS") -> None:
    if key._algorithm is not HSS or key.hash not in HASHES or key.experimental:
        raise InvalidInput(
            f"this firmware verifies only {taken} keys on SHA-256, and {whose} key is not one; "
            "make it with `merklink keygen NAME`"
        )


def check_vendors(key: PublicKey, layout: Layout, experimental: bool) -> None:
    check_vendor_key(key, experimental)
    kind = "LMS" if key._algorithm is HSS else key.params
    if kind != layout["vendor_key"]:
        raise InvalidInput(
            f"this firmware was built for {layout['vendor_key']}, and the vendor's key is {kind}; "
            f"build it in a new folder with -DVENDOR_KEY={kind}"
        )
    if kind == "LMS":
        check_key(key, "the vendor's")


def verifiers_signature_bytes(key: PublicKey) -> int:
    if key._algorithm is XMSS and (xmss := xmss_named(key.params)).digest == "sha256":
        return xmss.signature_bytes
    check_key(key, "the verifier's", "standard LMS or XMSS")
    # A public key shows only its top tree, so the others are taken to be like it.
    return signature_size(parse_levels(key.params, key.hash) * (key.levels or 1))


def identity_of(
    key: PublicKey, ids: tuple[UUID, UUID], name: str, verifier: bytes, helper: bytes
) -> bytes:
    vendor, class_, raw = ids[0].bytes, ids[1].bytes, key.public_bytes("raw")
    end = b""
    if verifier and PublicKey.from_public_bytes(verifier)._algorithm is XMSS:
        verifier, end = b"", XMSS_VERIFIER_KEY.pack(verifier)
    rest = name.encode(), verifier, helper
    if key._algorithm is HSS:
        return IDENTITY.pack(LMS_FORMAT, vendor, class_, raw, *rest) + end
    head = LARGE_KEY_HEAD.pack(key.params.encode(), key.identifier)
    return IDENTITY.pack(LARGE_KEY_FORMAT, vendor, class_, b"", *rest) + head + raw + end


def first_slot(path: Path, key: PublicKey, layout: Layout) -> tuple[bytes, Manifest]:
    """The running slot, as merklink/boot.h gives its format."""
    with Envelope.open(path) as envelope:
        manifest = verify_manifest(envelope.signed, [key])
        if manifest.next_trust:
            raise InvalidInput(f"{path} replaces the keys; create it without --next-trust")
        if len(manifest.components) != 1:
            raise InvalidInput(f"{path} has several images; create it with the application alone")
        head = SLOT_FORMAT + struct.pack(">I", len(envelope.signed)) + envelope.signed
        check_fit(f"the signed part of {path}", len(head), layout, "ENVELOPE_BYTES")
        check_fit(f"the image in {path}", manifest.size, layout, "IMAGE_BYTES")
        envelope.check_image(manifest.components[0])
        image = b"".join(envelope.image(manifest.components[0]))
    return head.ljust(layout["ENVELOPE_BYTES"], ERASED) + image, manifest


def warn_if_no_handover_fits(slot: bytes, key: PublicKey, layout: Layout) -> None:
    """The layout is for life, so it must be said before the device is made."""
    (signed_bytes,) = struct.unpack_from(">I", slot, len(SLOT_FORMAT))
    needed = signed_bytes + len(key.public_bytes("cose")) + HANDOVER_OVERHEAD
    if needed > layout["ENVELOPE_BYTES"]:
        click.echo(
            "factory: warning: this device can never change its key, since that update needs "
            f"about {needed:,} bytes; build the firmware again with a larger -DENVELOPE_BYTES",
            err=True,
        )


def check_fit(what: str, size: int, layout: Layout, setting: str) -> None:
    if size > layout[setting]:
        raise InvalidInput(
            f"{what} needs {size:,} bytes, and this build has room for {layout[setting]:,}; "
            f"build the firmware again with a larger -D{setting}"
        )


def provisioned(folder: Path, layout: Layout) -> tuple[str, bytes, bytes]:
    """The name, the verifier's key and the helper data that `attest provision` left there."""
    with reading_record(folder / _device.ROM, "provision the device again") as rom:
        name, scheme, verifier = str(rom["name"]), rom["scheme"], bytes.fromhex(rom["verifier"])
    if scheme != SCHEME:
        raise InvalidInput(f"this firmware signs with {SCHEME}; provision with that --scheme")
    helper = (folder / _device.HELPER).read_bytes()
    if len(helper) != _prover.HELPER_BYTES:
        raise InvalidInput(f"{folder / _device.HELPER} is damaged; provision the device again")
    signature_bytes = verifiers_signature_bytes(PublicKey.from_public_bytes(verifier))
    challenge = len(_wire.CHALLENGE) + _wire.REQUEST_BYTES + signature_bytes
    check_fit("a challenge from a key of such trees", challenge, layout, "CHALLENGE_BYTES")
    return name, verifier, helper


def measured_by(folder: Path, slot: bytes, layout: Layout) -> bool:
    return (folder / _device.FIRMWARE).read_bytes() == slot[layout["ENVELOPE_BYTES"] :]


def make_flash(
    build: Path,
    envelope: Path,
    trust: Path,
    vendor: str,
    class_: str,
    name: str | None,
    attest: Path | None,
    experimental: bool,
) -> tuple[bytes, str]:
    """Return the flash, and a line about it."""
    layout = json.loads((build / "layout.json").read_text())
    key = PublicKey.open(trust)
    check_vendors(key, layout, experimental)
    slot, manifest = first_slot(envelope, key, layout)
    warn_if_no_handover_fits(slot, key, layout)
    ids = identify(vendor, class_)
    if (manifest.vendor_id, manifest.class_id) != ids:
        raise InvalidInput(
            f"{envelope} is for another vendor or class; give the same --vendor and --class as to "
            "`merklink update create`"
        )
    verifier = helper = b""
    if attest:
        if name:
            raise InvalidInput("a provisioned device has its folder's name; leave out --name")
        name, verifier, helper = provisioned(attest, layout)
        if not measured_by(attest, slot, layout):
            raise InvalidInput(
                f"{attest} was provisioned with other firmware than {envelope} holds; "
                "give both commands the same image"
            )
    name = NAME if name is None else name
    check_name(name)
    flash = bytearray(ERASED * (layout["FLASH_END"] - layout["FLASH_AT"]))
    for place, content in {
        "FLASH_AT": (build / "boot.bin").read_bytes(),
        "IDENTITY_AT": identity_of(key, ids, name, verifier, helper),
        "RUNNING_AT": slot,
    }.items():
        at = layout[place] - layout["FLASH_AT"]
        flash[at : at + len(content)] = content
    about = f"{name} with sequence {manifest.sequence}, for address {layout['FLASH_AT']:#x}"
    return bytes(flash), about


@click.command()
@click.argument("envelope", type=PATH)
@click.option("--build", metavar="DIR", type=PATH, required=True, help="CMake's build folder.")
@click.option("--trust", metavar="NAME.pub", type=PATH, required=True, help="The vendor's key.")
@vendor_option
@class_option
@click.option("--name", help=f"The device's Bluetooth name.  [default: {NAME}]")
@click.option(
    "--attest",
    metavar="DEVICE",
    type=PATH,
    help="A folder that `merklink attest provision` made, which also gives the device its name.",
)
@click.option("-o", "--output", metavar="FILE", type=PATH, required=True, help="The flash's file.")
@experimental_option
@force_option
def main(output: Path, force: bool, **parts: Any) -> None:
    """Make the flash of a new device, whose first release is in ENVELOPE."""
    try:
        flash, about = make_flash(**parts)
        boot_loader = (parts["build"] / "boot.bin").read_bytes()
        target = writable(
            output, "a device's flash", lambda old: starts_with(old, boot_loader), force=force
        )
        write_whole(target, flash, replace=True)
    except (MerklinkError, OSError) as error:
        click.echo(f"factory: {error}", err=True)
        raise SystemExit(getattr(error, "exit_status", 2)) from None
    click.echo(f"Wrote {output}: {about}")


if __name__ == "__main__":
    main()
