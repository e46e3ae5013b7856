"""What a manifest says, and how merklink writes one."""

from dataclasses import dataclass
from uuid import NAMESPACE_DNS, UUID, uuid5

import cbor2

from merklink._errors import InvalidInput
from merklink.update._manifest_terms import Command, Common, Member, Parameter, encode_digest

VERSION = 1
MAX_SEQUENCE = 2**64 - 1
MAX_COMPONENTS = 64
MAX_NAME_BYTES = 255

DEFAULT_VENDOR = "merklink.invalid"  # RFC 2606: nobody's domain
DEFAULT_CLASS = "pynq"

# Reporting policies, as in the draft's templates.
_REPORT_ALL, _REPORT_FAILURE = 15, 2


@dataclass(frozen=True)
class Component:
    """One image of an update: its file `name`, its `size` in bytes, and its `sha256`."""

    name: str  # always passes `is_file_name`, whatever the manifest's identifier was
    size: int
    sha256: bytes
    uri: str  # the image's key in the envelope


@dataclass(frozen=True)
class Manifest:
    """What an update's signature covers.

    `next_trust` has the keys that replace a device's own, each as a COSE key or a certificate,
    which `PublicKey.from_public_bytes` reads. It is empty if the update leaves the keys alone.
    """

    sequence: int
    vendor_id: UUID
    class_id: UUID
    components: tuple[Component, ...]
    next_trust: tuple[bytes, ...] = ()

    @property
    def size(self) -> int:
        """The bytes of all the images together."""
        return sum(component.size for component in self.components)


def is_file_name(name: str) -> bool:
    """Whether it can only name an entry of the folder that it is joined to."""
    return (
        name.isprintable()
        and name not in ("", ".", "..")
        and "/" not in name
        and len(name.encode()) <= MAX_NAME_BYTES
    )


def identify(vendor: str = DEFAULT_VENDOR, class_: str = DEFAULT_CLASS) -> tuple[UUID, UUID]:
    """The vendor's and the class's UUID, each from a UUID or a name (RFC 9124, 3.3 and 3.4)."""
    vendor_id = _uuid(NAMESPACE_DNS, vendor)
    return vendor_id, _uuid(vendor_id, class_)


def _uuid(namespace: UUID, text: str) -> UUID:
    if not text.strip() or not text.isprintable():
        raise InvalidInput(f"a vendor or a class is a UUID or a name, not {text!r}")
    try:
        return UUID(text)
    except ValueError:
        return uuid5(namespace, text)


def encode_manifest(manifest: Manifest) -> bytes:
    """The draft's templates for compatibility and download."""
    shared: list[object] = []
    install: list[object] = []
    validate: list[object] = []
    match = Command.CONDITION_IMAGE_MATCH, _REPORT_ALL
    identity: dict[Parameter, object] = {
        Parameter.VENDOR_IDENTIFIER: manifest.vendor_id.bytes,
        Parameter.CLASS_IDENTIFIER: manifest.class_id.bytes,
    }
    checks = (
        Command.CONDITION_VENDOR_IDENTIFIER,
        _REPORT_ALL,
        Command.CONDITION_CLASS_IDENTIFIER,
        _REPORT_ALL,
    )
    for index, component in enumerate(manifest.components):
        select = (Command.DIRECTIVE_SET_COMPONENT_INDEX, index) * (len(manifest.components) > 1)
        parameters: dict[Parameter, object] = {
            Parameter.IMAGE_DIGEST: encode_digest(component.sha256),
            Parameter.IMAGE_SIZE: component.size,
        }
        shared += *select, Command.DIRECTIVE_OVERRIDE_PARAMETERS, parameters
        if index == 0:
            parameters |= identity
            shared += checks
        install += *select, Command.DIRECTIVE_OVERRIDE_PARAMETERS, {Parameter.URI: component.uri}
        install += Command.DIRECTIVE_FETCH, _REPORT_FAILURE, *match
        validate += *select, *match
    members: dict[Member, object] = {
        Member.MANIFEST_VERSION: VERSION,
        Member.SEQUENCE_NUMBER: manifest.sequence,
    }
    common: dict[Common, object] = {}
    if manifest.components:
        common[Common.COMPONENTS] = [[each.name.encode()] for each in manifest.components]
        members |= {Member.VALIDATE: _encode(validate), Member.INSTALL: _encode(install)}
    else:
        shared = [Command.DIRECTIVE_OVERRIDE_PARAMETERS, identity, *checks]
    members[Member.COMMON] = _encode(common | {Common.SHARED_SEQUENCE: _encode(shared)})
    if manifest.next_trust:
        members[Member.NEXT_TRUST] = manifest.next_trust
    return _encode(members)


def _encode(item: object) -> bytes:
    return cbor2.dumps(item, canonical=True)
