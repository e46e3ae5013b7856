"""The real prover on this machine, with a folder for its ROM and its flash."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from merklink._core.library import MAX_SIGNATURE_BYTES
from merklink._errors import InvalidInput
from merklink._keys.private import PrivateKey
from merklink._keys.public import PublicKey
from merklink._keys.statements import Statement
from merklink._safeguards.secrets import refuse_secret
from merklink._schemes.table import Need
from merklink._storage.files import StrPath, read_at_most
from merklink._storage.records import reading_record, write_record
from merklink._storage.whole_files import whole_folder, write_whole
from merklink.attest import _wire
from merklink.attest._certificate import Certificate
from merklink.attest._firmware import read_firmware
from merklink.attest._prover import DEFAULT_SCHEME, HELPER_BYTES, Rom, Scheme
from merklink.attest._sram import POWER_UPS
from merklink.link._bridge import check_name

ROM, HELPER, FIRMWARE, CERTIFICATE = "rom.json", "helper.bin", "firmware.bin", "certificate.cose"

MAX_REQUEST = len(_wire.CHALLENGE) + _wire.REQUEST_BYTES + MAX_SIGNATURE_BYTES


class Device:
    """A simulated device, which runs the prover's real C code on this machine.

    `folder` was made by `Device.provision`, and stands for the device's ROM and flash memory.
    `sram` is a function that returns the SRAM's bytes after one power-up, such as `modelled_sram`
    and `recorded_sram` return. Pass `experimental=True` if the device uses the scheme `sds-ots`.

    Raises `InvalidInput` if the folder does not hold a device.
    """

    def __init__(
        self, folder: StrPath, sram: Callable[[], bytes], *, experimental: bool = False
    ) -> None:
        self._folder = Path(folder)
        self._sram = sram
        with reading_record(self._folder / ROM, "provision the device again") as rom:
            self.name: str = str(rom["name"])
            """The device's name, by which the verifier knows it."""
            scheme, verifier_key = rom["scheme"], bytes.fromhex(rom["verifier"])
        self._rom = Rom(Scheme(scheme, experimental=experimental), verifier_key)

    @classmethod
    def provision(
        cls,
        folder: StrPath,
        sram: Callable[[], bytes],
        *,
        firmware: StrPath,
        verifier: PublicKey,
        manufacturer: PrivateKey,
        scheme: str = DEFAULT_SCHEME,
        experimental: bool = False,
    ) -> "Device":
        """Make a new device in `folder`, as a factory would, and return it.

        The device takes the folder's name. `sram` is called for 20 power-ups, from which the
        device's secret is drawn. `firmware` is the path of the image that the device will run,
        and `verifier` is the only key whose requests it will answer. `manufacturer` signs
        `certificate.cose` in the folder, which is what `Verifier.enrol` takes. `scheme` is the
        one-time signature scheme: `wots4`, `wots16`, `wots256`, `lm-ots`, or `sds-ots`, which
        needs `experimental=True`.

        Raises `InvalidInput` if the folder exists, or if the name, a key, the firmware or the
        SRAM is unsuitable. Raises `KeyRefused` if the manufacturer's key cannot sign.
        """
        folder = Path(folder)
        if folder.exists():
            raise InvalidInput(
                f"{folder} exists, and a device is never overwritten; choose another name"
            )
        check_name(folder.name)
        verifier._require(Need.INDEXES | Need.PROVER, "attestation")
        if verifier.experimental:
            raise InvalidInput(
                f"a device cannot check signatures that use the experimental hash {verifier.hash}; "
                "make the verifier's key with a standard --hash"
            )
        manufacturer.public_key()._require(Need.COSE, "attestation")
        manufacturer._require(Statement.DEVICE_CERTIFICATE)
        if manufacturer.public_key() == verifier:
            raise InvalidInput(
                "the verifier's key must sign nothing but challenges, so the manufacturer needs "
                "its own; make one with `merklink keygen`"
            )
        rom = Rom(Scheme(scheme, experimental=experimental), verifier.public_bytes())
        image = read_firmware(firmware)
        refuse_secret(image, firmware)  # it goes into the device's folder
        helper, first_key = rom.provision(image, [sram() for _ in range(POWER_UPS)])
        certificate = Certificate(
            name=folder.name,
            device=hashlib.sha256(helper).digest(),
            scheme=scheme,
            verifier=rom.verifier_key,
            measurement=hashlib.sha256(image).digest(),
            first_key=first_key,
        )
        settings = {"name": folder.name, "scheme": scheme, "verifier": rom.verifier_key.hex()}
        with whole_folder(folder) as draft:
            write_record(draft / ROM, settings)
            for name, content in {
                HELPER: helper,
                FIRMWARE: image,
                CERTIFICATE: certificate.signed_by(manufacturer),
            }.items():
                write_whole(draft / name, content, replace=True)
        return cls(folder, sram, experimental=experimental)

    def answer(self, request: bytes) -> bytes:
        """Return the device's reply to a verifier's `request`.

        Each challenge powers up the SRAM anew, and measures `firmware.bin` as it is at that
        moment. A bad request raises nothing: the reply is then a refusal. This method can be
        passed to `Verifier.challenge` as its `ask`.
        """
        if request == _wire.GREETING:
            return _wire.GREETING
        if not request.startswith(_wire.CHALLENGE):
            return _wire.reply(_wire.Outcome.NOT_OUR_VERIFIER)
        try:
            helper = read_at_most(self._folder / HELPER, HELPER_BYTES)
            firmware = read_firmware(self._folder / FIRMWARE)
        except (OSError, InvalidInput):
            return _wire.reply(_wire.Outcome.FIRMWARE_UNREADABLE)
        return _wire.reply(*self._rom.attest(helper, firmware, self._sram(), request[1:]))
