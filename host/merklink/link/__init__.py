"""Signed messages between two boards, through their serial ports and BLE bridges."""

from merklink.link._link import Link
from merklink.link._messages import sign_message, verify_message
from merklink.link._outcomes import Message, Refusal
from merklink.link._sender import Receipt
from merklink.link._simulator import Simulator

__all__ = ["Link", "Message", "Receipt", "Refusal", "Simulator", "sign_message", "verify_message"]
