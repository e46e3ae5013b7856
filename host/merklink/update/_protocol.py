"""What `update push` asks. Each reply is a verdict, or says which bytes the device wants next."""

OFFER, PIECE, FINISH = b"\x10", b"\x11", b"\x12"
# Only the device with the key that it names takes this offer, and confirms. It is a kind of its
# own, so that a device that knows nothing of keys refuses it, and does not install it unasked.
ADDRESSED_OFFER = b"\x13"

INSTALLED, ALREADY, NO_OFFER = "installed", "already-installed", "no-offer"
OTHER_SERVICE = "other-service"

# The link idles for a round trip after each piece, and a device that restarts loses one.
PIECE_BYTES = 64 * 1024
