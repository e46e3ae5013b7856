"""From a reply to a verdict, and to the device's next record."""

import time
from dataclasses import replace
from functools import partial

from merklink.attest import _wire
from merklink.attest._prover import Scheme
from merklink.attest._records import Record
from merklink.attest._verdict import (
    FIRMWARE_CHANGED,
    LATE,
    NO_ANSWER,
    TRUSTED,
    WRONG_DEVICE,
    Verdict,
)
from merklink.attest._wire import Outcome

_REFUSALS = {
    _wire.reply(Outcome.NOT_OUR_VERIFIER): (
        WRONG_DEVICE,
        "it says that it was provisioned for another verifier's key",
    ),
    _wire.reply(Outcome.ANOTHER_DEVICE): (
        WRONG_DEVICE,
        "it says that it is another device, or that its helper data was altered",
    ),
    _wire.reply(Outcome.NO_SEED): (
        WRONG_DEVICE,
        "it says that it cannot recover the secret from its SRAM, so it may be a clone",
    ),
    _wire.reply(Outcome.FIRMWARE_UNREADABLE): (NO_ANSWER, "it says that it cannot read its flash"),
}


def judge(
    record: Record, scheme: Scheme, reply: bytes, why_late: str | None
) -> tuple[Verdict, Record]:
    verdict, record = _judge(record, scheme, reply, why_late)
    trusted_at = int(time.time()) if verdict else record.last_trusted
    return verdict, replace(record, last_outcome=verdict.outcome, last_trusted=trusted_at)


def _judge(
    record: Record, scheme: Scheme, reply: bytes, why_late: str | None
) -> tuple[Verdict, Record]:
    verdict = partial(Verdict, name=record.name, index=record.index)
    answered = _wire.reply(Outcome.ANSWERED)
    answer = reply.startswith(answered) and scheme.read_answer(record.request, reply[2:])
    if not answer:
        outcome, why = _REFUSALS.get(
            reply, (NO_ANSWER, "its reply is neither an answer nor a refusal")
        )
        return verdict(outcome=outcome, explanation=why), record

    measurement = answer.measurement
    verdict = partial(verdict, measurement=measurement)
    if measurement not in record.keys:
        why = f"it reports the firmware {measurement.hex()[:16]}, which is not the expected one"
        return verdict(outcome=FIRMWARE_CHANGED, explanation=why), record
    if answer.signed_by != record.keys[measurement]:
        why = "the answer's signature is wrong, so it is forged, or is a copy of an old answer"
        return verdict(outcome=WRONG_DEVICE, explanation=why), record

    if measurement not in record.approved:
        outcome, why = FIRMWARE_CHANGED, "it runs an update that has since been withdrawn"
    elif why_late:
        outcome, why = LATE, f"the answer is genuine, but {why_late}, so it may have been held back"
    else:
        outcome, why = TRUSTED, f"it is genuine, and runs the firmware {measurement.hex()[:16]}"
    keys = {
        _wire.expected_next_in(record.request): answer.key_if_updated,
        measurement: answer.key_if_unchanged,
    }
    approved = record.approved
    if measurement in approved:  # there is no way back from it
        approved = approved[approved.index(measurement) :]
    moved_on = replace(
        record, index=record.index + 1, keys=keys, approved=approved, request=b"", signature=b""
    )
    return verdict(outcome=outcome, explanation=why, proven=True), moved_on
