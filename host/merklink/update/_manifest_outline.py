"""Any manifest in words, whether or not merklink could install it.

Whatever does not have the shape that we know for it is shown as the CBOR that it is.
"""

from collections.abc import Iterator, Mapping
from typing import Any
from uuid import UUID

import cbor2

from merklink._encoding.cbor import opened, tag_of
from merklink.update._anchors import describe_anchor
from merklink.update._manifest_reader import name_of_component
from merklink.update._manifest_terms import (
    DIGESTS,
    BadEnvelope,
    Command,
    Common,
    ComponentText,
    ManifestText,
    Member,
    Parameter,
    Term,
)

_HEADING = Member.MANIFEST_VERSION, Member.SEQUENCE_NUMBER, Member.COMMON
_SEQUENCES = (
    *(Member.DEPENDENCY_RESOLUTION, Member.PAYLOAD_FETCH, Member.CANDIDATE_VERIFICATION),
    *(Member.INSTALL, Member.VALIDATE, Member.LOAD, Member.INVOKE, Member.UNINSTALL),
)
_UUIDS = Parameter.VENDOR_IDENTIFIER, Parameter.CLASS_IDENTIFIER, Parameter.DEVICE_IDENTIFIER
_WRAPPED_PARAMETERS = (
    *(Parameter.ENCRYPTION_INFO, Parameter.VERSION),
    *(Parameter.WAIT_INFO, Parameter.COMPONENT_METADATA),
)
_WITHOUT_A_POLICY = Command.DIRECTIVE_SET_COMPONENT_INDEX, Command.DIRECTIVE_COPY_PARAMS
_MAX_DEPTH = 8
_SHOWN = 200


def outline(members: Mapping[Any, Any]) -> Iterator[str]:
    """Lines that hold a stranger's text: make them printable."""
    if (version := members.get(Member.MANIFEST_VERSION)) != 1:
        yield f"manifest-version: {brief(version)}"
    yield from _common(members.get(Member.COMMON))
    in_running_order = [key for key in _SEQUENCES if key in members]
    for key in (*in_running_order, *(k for k in members if k not in _HEADING + _SEQUENCES)):
        name, value = Member.name_of(key), members[key]
        if _digest(value):
            yield f"{name}: severed"
        elif key in _SEQUENCES:
            yield from _sequence(name, value, 0)
        elif key == Member.TEXT:
            yield from _text(name, opened(value), ManifestText, 0)
        elif key == Member.NEXT_TRUST and isinstance(value, list):
            yield f"{name}:"
            yield from (f"  {describe_anchor(e) if type(e) is bytes else brief(e)}" for e in value)
        elif key == Member.MANIFEST_COMPONENT_ID:
            yield f"{name}: {_component(value)}"
        else:
            yield f"{name}: {brief(opened(value) if key in list(Member) else value)}"


def brief(value: object) -> str:
    text = value.hex() if isinstance(value, bytes) else value
    text = text if isinstance(text, str) else _notation(value, 0)
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}..."


def _common(wrapped: object) -> Iterator[str]:
    common = opened(wrapped)
    if not isinstance(common, Mapping):
        yield f"common: {brief(common)}"
        return
    for key, value in common.items():
        name = Common.name_of(key)
        if key == Common.COMPONENTS and isinstance(listed := opened(value), list):
            yield f"{name}: {', '.join(map(_component, listed))}"
        elif key == Common.SHARED_SEQUENCE:
            yield from _sequence(name, value, 0)
        else:
            yield f"{name}: {brief(value)}"


def _component(identifier: object) -> str:
    try:
        return name_of_component(list(identifier) if isinstance(identifier, tuple) else identifier)
    except BadEnvelope:
        return brief(identifier)


def _text(name: str, value: object, terms: type[Term], depth: int) -> Iterator[str]:
    """Its keys are languages, then fields or components, and then a component's fields."""
    if not isinstance(value, Mapping) or depth > _MAX_DEPTH:
        yield f"{name}: {brief(value)}"
        return
    yield f"{name}:"
    for key, inner in value.items():
        if isinstance(key, tuple):
            lines = _text(f"component {_component(key)}", inner, ComponentText, depth + 1)
        else:
            title = brief(key) if isinstance(key, str) else terms.name_of(key)
            lines = _text(title, inner, terms, depth + 1)
        yield from _indented(lines)


def _sequence(name: str, wrapped: object, depth: int) -> Iterator[str]:
    items = opened(wrapped)
    if not isinstance(items, list) or len(items) % 2 or depth > _MAX_DEPTH:
        yield f"{name}: {brief(items)}"
        return
    yield f"{name}:"
    for command, argument in zip(items[::2], items[1::2], strict=True):
        yield from _indented(_command(command, argument, depth))


def _command(command: object, argument: object, depth: int) -> Iterator[str]:
    name = Command.name_of(command)
    if command in (Command.DIRECTIVE_OVERRIDE_PARAMETERS, Command.DIRECTIVE_SET_PARAMETERS):
        yield from _parameters(name, argument)
    elif command == Command.DIRECTIVE_OVERRIDE_MULTIPLE and isinstance(argument, Mapping):
        for index, parameters in argument.items():
            yield from _parameters(f"{name}, component {brief(index)}", parameters)
    elif command == Command.DIRECTIVE_RUN_SEQUENCE:
        yield from _sequence(name, argument, depth + 1)
    elif command == Command.DIRECTIVE_TRY_EACH and isinstance(argument, list):
        for number, choice in enumerate(argument, 1):
            title = f"{name}, choice {number}"
            yield from _sequence(title, choice, depth + 1) if choice else [f"{title}: nothing"]
    elif command in list(Command) and command not in _WITHOUT_A_POLICY and type(argument) is int:
        yield name  # its argument is a reporting policy
    else:
        yield f"{name}: {brief(argument)}"


def _parameters(name: str, parameters: object) -> Iterator[str]:
    if not isinstance(parameters, Mapping):
        yield f"{name}: {brief(parameters)}"
        return
    yield f"{name}:"
    for key, value in parameters.items():
        yield f"  {Parameter.name_of(key)}: {_parameter(key, value)}"


def _parameter(key: object, value: object) -> str:
    if key in _UUIDS and isinstance(value, bytes) and len(value) == len(UUID(int=0).bytes):
        return str(UUID(bytes=value))
    if key == Parameter.IMAGE_DIGEST:
        return _digest(opened(value)) or brief(value)
    return brief(opened(value) if key in _WRAPPED_PARAMETERS else value)


def _digest(value: object) -> str | None:
    match value:
        case [int(algorithm), bytes(digest), *_]:
            return f"{DIGESTS[algorithm][0] if algorithm in DIGESTS else algorithm} {brief(digest)}"
    return None


def _notation(value: object, depth: int) -> str:
    """Close to CBOR's diagnostic notation (RFC 8949, section 8)."""

    def inner(item: object) -> str:
        return _notation(item, depth + 1) if depth < _MAX_DEPTH else "..."

    if isinstance(value, cbor2.CBORTag):
        return f"{tag_of(value)}({inner(value.value)})"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{inner(key)}: {inner(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(inner, value))}]"
    return f"h'{value.hex()}'" if isinstance(value, bytes) else repr(value)


def _indented(lines: Iterator[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)
