"""The protected header that each of merklink's COSE_Sign1 objects has, and no other of them.

Being signed, it keeps an object of one kind from passing as another.
"""

MESSAGE = "merklink"
ACKNOWLEDGEMENT = "merklink-ack"
CONFIRMATION = "merklink-installed"
DEVICE_CERTIFICATE = "merklink-device"
