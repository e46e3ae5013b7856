"""What the update commands share."""

import click

from merklink.update._anchors import identifier_in
from merklink.update._manifest import DEFAULT_CLASS, DEFAULT_VENDOR, Manifest

vendor_option = click.option(
    "--vendor",
    metavar="DOMAIN|UUID",
    default=DEFAULT_VENDOR,
    show_default=True,
    help="Who makes the device. An update and its device must name the same vendor.",
)
class_option = click.option(
    "--class",
    "class_",
    metavar="NAME|UUID",
    default=DEFAULT_CLASS,
    show_default=True,
    help="The model of device. An update and its device must name the same class.",
)


def manifest_fields(manifest: Manifest) -> dict[str, object]:
    return {
        "sequence": manifest.sequence,
        "vendor": str(manifest.vendor_id),
        "class": str(manifest.class_id),
        "components": [
            {"name": each.name, "size": each.size, "sha256": each.sha256.hex()}
            for each in manifest.components
        ],
        "next_trust": [identifier_in(each) for each in manifest.next_trust],
    }


def name_of(manifest: Manifest) -> str:
    names = ", ".join(component.name for component in manifest.components)
    count = len(manifest.next_trust)
    keys = "a new key" if count == 1 else f"{count} new keys" * bool(count)
    return f"sequence {manifest.sequence}, with {' and '.join(filter(None, (names, keys)))}"
