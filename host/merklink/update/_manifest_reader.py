"""Running a manifest's commands on paper, to learn what they demand of a device.

Whatever cannot be expressed as a Manifest is refused by its name, and never skipped.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any
from uuid import UUID

from merklink.update._envelope import DELEGATION
from merklink.update._manifest import MAX_COMPONENTS, VERSION, Component, Manifest, is_file_name
from merklink.update._manifest_terms import (
    SEVERABLE,
    BadEnvelope,
    Command,
    Common,
    Member,
    Parameter,
    commands_in,
    digest_of_member,
    expect,
    malformed,
    numbered,
    read_digest,
    unsupported,
    unwrap,
)

_MEMBERS = {
    *(Member.MANIFEST_VERSION, Member.SEQUENCE_NUMBER, Member.COMMON, Member.REFERENCE_URI),
    *(Member.VALIDATE, Member.INSTALL, Member.TEXT, Member.NEXT_TRUST),
}
_IDENTITIES: dict[int, Parameter] = {
    Command.CONDITION_VENDOR_IDENTIFIER: Parameter.VENDOR_IDENTIFIER,
    Command.CONDITION_CLASS_IDENTIFIER: Parameter.CLASS_IDENTIFIER,
}
_UUID_BYTES = 16
_MAX_COMMANDS = 16 * MAX_COMPONENTS


def read_manifest(encoded: bytes, severed: Mapping[int, bytes]) -> Manifest:
    members = _members_of(encoded, severed)
    if unknown := sorted(members.keys() - _MEMBERS):
        raise unsupported(f"the manifest member {Member.name_of(unknown[0])}")
    common = numbered(unwrap(dict, members.get(Member.COMMON), "common"), "common")
    if unknown := sorted(common.keys() - {Common.COMPONENTS, Common.SHARED_SEQUENCE}):
        raise unsupported(f"the common member {Common.name_of(unknown[0])}")
    sequence, next_trust = members[Member.SEQUENCE_NUMBER], _next_trust(members)
    has_images = Common.COMPONENTS in common or members.keys() & {Member.INSTALL, Member.VALIDATE}
    if next_trust and not has_images:
        processor = _Processor(["the list of keys"])
        processor.run_shared(common.get(Common.SHARED_SEQUENCE))
        return Manifest(sequence, *processor.identity(), (), next_trust)
    if type(members.get(Member.INSTALL)) is not bytes:
        raise BadEnvelope("the update has no install sequence, or it was severed")

    processor = _Processor(_component_names(common))
    for member in (Member.INSTALL, Member.VALIDATE):
        if member in members:
            processor.run(common.get(Common.SHARED_SEQUENCE), member, members[member])
    return Manifest(sequence, *processor.identity(), processor.components(), next_trust)


def _next_trust(members: Mapping[int, Any]) -> tuple[bytes, ...]:
    if Member.NEXT_TRUST not in members:
        return ()
    if not (listed := expect(list, members[Member.NEXT_TRUST], "next-trust")):
        raise malformed("next-trust lists no key")
    return tuple(expect(bytes, each, "a key in next-trust") for each in listed)


def _members_of(encoded: bytes, severed: Mapping[int, bytes]) -> dict[int, Any]:
    """The manifest's members, with those that the envelope holds put back in their places."""
    members = numbered(unwrap(dict, encoded, "the manifest"), "the manifest")
    version = expect(int, members.get(Member.MANIFEST_VERSION), "the manifest's version")
    if version != VERSION:
        raise unsupported(f"version {version} of the manifest")
    expect(int, members.get(Member.SEQUENCE_NUMBER), "the sequence number")
    for key, content in severed.items():
        name = "delegation" if key == DELEGATION else Member.name_of(key)
        if key not in SEVERABLE:
            raise unsupported(f"the envelope member {name}")
        if read_digest(members.get(key), f"the manifest's {name}") != digest_of_member(content):
            raise BadEnvelope(f"the envelope's {name} is not the one that its manifest names")
        members[key] = content
    return members


def _component_names(common: Mapping[int, Any]) -> list[str]:
    identifiers = expect(list, common.get(Common.COMPONENTS, []), "the list of components")
    if not 1 <= len(identifiers) <= MAX_COMPONENTS:
        raise BadEnvelope(f"an update has 1 to {MAX_COMPONENTS} components, not {len(identifiers)}")
    names = list(map(name_of_component, identifiers))
    if len(set(names)) < len(names):
        raise BadEnvelope("two components would be stored under one name")
    return names


def name_of_component(identifier: object) -> str:
    """An identifier that is no plain file name, as the draft's [h'00'], is named in hex."""
    what = "a component's identifier"
    parts = [expect(bytes, part, what) for part in expect(list, identifier, what)]
    with suppress(UnicodeDecodeError):
        if len(parts) == 1 and is_file_name(parts[0].decode()):
            return parts[0].decode()
    if not is_file_name(name := "-".join(part.hex() for part in parts)):
        raise unsupported("a component's identifier that is empty or this long")
    return name


class _Processor:
    """The draft's abstract machine. A condition is noted, for the device to test."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._identity: dict[Parameter, UUID] = {}
        self._fetched: dict[int, str] = {}
        self._matched: dict[int, Component] = {}
        self._parameters: list[dict[int, Any]] = []

    def run_shared(self, shared: object) -> None:
        self._parameters = [{} for _ in self._names]
        if shared is not None:
            self._run("the shared sequence", shared, may_fetch=False)

    def run(self, shared: object, member: Member, sequence: object) -> None:
        self.run_shared(shared)
        self._run(f"the {Member.name_of(member)} sequence", sequence, member is Member.INSTALL)
        for index, name in enumerate(self._names):
            if index not in self._matched:
                raise BadEnvelope(f"the update does not fetch {name} and then check its digest")

    def identity(self) -> tuple[UUID, UUID]:
        for condition, parameter in _IDENTITIES.items():
            if parameter not in self._identity:
                raise BadEnvelope(f"the update has no {Command.name_of(condition)}")
        vendor_id, class_id = (self._identity[parameter] for parameter in _IDENTITIES.values())
        return vendor_id, class_id

    def components(self) -> tuple[Component, ...]:
        return tuple(self._matched[index] for index in range(len(self._names)))

    def _run(self, what: str, sequence: object, may_fetch: bool) -> None:
        commands = commands_in(sequence, what)
        if len(commands) > _MAX_COMMANDS:
            raise BadEnvelope(f"{what} is over the limit of {_MAX_COMMANDS:,} commands")
        selected = [0] if len(self._names) == 1 else []
        for command, argument in commands:
            if command == Command.DIRECTIVE_SET_COMPONENT_INDEX:
                selected = self._select(argument)
            elif not selected and command == Command.DIRECTIVE_OVERRIDE_MULTIPLE:
                raise unsupported(f"the command {Command.name_of(command)}")
            elif not selected:
                raise BadEnvelope(f"{what} does not begin by choosing a component")
            elif command == Command.DIRECTIVE_FETCH and not may_fetch:
                raise unsupported(f"directive-fetch in {what}")
            else:
                for index in selected:
                    self._execute(command, argument, index)

    def _select(self, argument: object) -> list[int]:
        every = range(len(self._names))
        if argument is True:
            return list(every)
        listed = argument if isinstance(argument, list) else [argument]
        indexes = {expect(int, each, "a component index") for each in listed}
        if not indexes or max(indexes) not in every:
            raise malformed("a component index is out of range")
        return sorted(indexes)

    def _execute(self, command: int, argument: object, index: int) -> None:
        if command == Command.DIRECTIVE_OVERRIDE_PARAMETERS:
            self._parameters[index].update(_read_parameters(argument))
            return
        if command in _IDENTITIES:
            parameter = _IDENTITIES[command]
            demanded = self._get(index, parameter)
            if self._identity.setdefault(parameter, demanded) != demanded:
                raise unsupported(f"more than one {Parameter.name_of(parameter)}")
        elif command == Command.DIRECTIVE_FETCH:
            if index in self._fetched:
                raise unsupported(f"a second directive-fetch of {self._names[index]}")
            self._fetched[index] = self._get(index, Parameter.URI)
        elif command == Command.CONDITION_IMAGE_MATCH:
            self._match(index)
        else:
            raise unsupported(f"the command {Command.name_of(command)}")
        expect(int, argument, "a reporting policy")

    def _match(self, index: int) -> None:
        name = self._names[index]
        if index not in self._fetched:
            raise unsupported(f"condition-image-match on {name} before it is fetched")
        size, digest = (self._get(index, p) for p in (Parameter.IMAGE_SIZE, Parameter.IMAGE_DIGEST))
        component = Component(name, size, digest, self._fetched[index])
        if self._matched.setdefault(index, component) != component:
            raise BadEnvelope(f"the update demands two different images of {name}")

    def _get(self, index: int, parameter: Parameter) -> Any:
        if parameter not in self._parameters[index]:
            raise BadEnvelope(f"{self._names[index]} has no {Parameter.name_of(parameter)}")
        return self._parameters[index][parameter]


def _read_parameters(argument: object) -> Iterable[tuple[int, object]]:
    for key, value in numbered(argument, "a map of parameters").items():
        what = f"the parameter {Parameter.name_of(key)}"
        if key in _IDENTITIES.values():
            if len(expect(bytes, value, what)) != _UUID_BYTES:
                raise malformed(f"{what} is not a UUID")
            yield key, UUID(bytes=value)
        elif key == Parameter.IMAGE_DIGEST:
            yield key, read_digest(unwrap(list, value, what), what)
        elif key == Parameter.IMAGE_SIZE:
            yield key, expect(int, value, what)
        elif key == Parameter.URI:
            yield key, expect(str, value, what)
        else:
            raise unsupported(what)
