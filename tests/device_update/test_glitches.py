"""No skipped instruction makes the Cortex-M3's boot loader run anything but a genuine image."""

import re
import shutil
from collections import Counter

import pytest

from device_update.emulator import HALTS, Emulator
from device_update.forgeries import KINDS, Forgery
from device_update.rig import VERDICTS
from firmware import builds

pytestmark = pytest.mark.long

SECOND_DECISION = (
    "device/update/boot.c",
    "verdict = judge(device, &shares[1], (device->running_at + device->envelope_bytes) ^ mask);",
    "shares[1] = (device->running_at + device->envelope_bytes) ^ mask;",
)
SECOND_COMPARISON = "device/src/hss/hss_stream.c", "*roots_due != 0", "!roots_due"
# The run with an update is long, and the other kinds cover its parser and its hashes.
OF_THE_SWAP = (
    "reset",
    "main",
    "mkl_boot",
    "settle",
    "swap",
    "revert",
    "start_if_genuine",
    "judge",
    "verify",
    "mkl_trust",
    "mkl_slot",
    "mkl_journal",
    "board_",
    "change",
)
OF_THE_SWAP += "mkl_flash_copy", "mkl_flash_write"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return builds.build(tmp_path_factory.mktemp("boot"), targets=["boot"])


def built_without(folder, *defences):
    for part in ("firmware", "device", "esp32_bridge/core"):
        shutil.copytree(builds.ROOT / part, folder / part)
    for file, code, weaker in defences:
        source = (folder / file).read_text()
        assert code in source
        (folder / file).write_text(source.replace(code, weaker))
    return builds.build(folder / "build", targets=["boot"], source=folder / "firmware")


class Campaign:
    def __init__(self, built, kind, folder):
        folder.mkdir(exist_ok=True)
        self._layout = builds.layout(built)
        self._forgery = Forgery(kind, folder, (built / "boot.bin").read_bytes(), self._layout)
        self.emulator = Emulator(built / "boot.elf", self._layout, bytes(self._forgery.flash))
        ending, self._moments = self.emulator.trace(repeats=1)
        assert ending == (self._forgery.genuine_entry if kind == "update" else HALTS)
        verdicts = [VERDICTS[int(each)] for each in re.findall(rb"\d", self.emulator.printed)]
        assert verdicts == [KINDS[kind]] * (ending == HALTS)
        assert {self.emulator.resume(moment) for moment in self._moments[::100]} == {ending}
        self.endings, self.skipped = Counter(), set()

    def breaches(self, function=""):
        """Each skipped instruction after which code runs that is not the genuine image's start."""
        genuine = self._forgery.genuine
        for moment in self._moments:
            for address in moment.addresses:
                instruction = self.emulator.instructions[address]
                if not instruction.function.startswith(function):
                    continue
                ending = self.emulator.skip(moment, address)
                image = self.emulator.read(self._layout["IMAGE_AT"], len(genuine))
                if (ending, image) == (self._forgery.genuine_entry, genuine):
                    ending = "starts the genuine image"
                self.skipped.add(address)
                self.endings[ending] += 1
                if isinstance(ending, int):
                    yield instruction.function, instruction.text, hex(ending)

    def boots_the_forgery(self, function=""):
        return any(hex(self._forgery.entry) in each for each in self.breaches(function))


@pytest.mark.parametrize("kind", KINDS)
def test_no_glitch_runs_a_forgery(built, kind, tmp_path):
    campaign = Campaign(built, kind, tmp_path)
    breaches = list(campaign.breaches(OF_THE_SWAP if kind == "update" else ""))
    print(kind, len(campaign.skipped), "instructions,", campaign.endings.total(), "glitches:")
    print(dict(campaign.endings))
    assert breaches == []
    assert len(campaign.skipped) > (400 if kind == "update" else 1000)


@pytest.mark.parametrize(
    ("kind", "function"),
    [("image", "mkl_flash_has_digest"), ("downgrade", "mkl_slot"), ("unsigned", "mkl_")],
)
def test_with_one_decision_a_glitch_does(kind, function, tmp_path):
    built = built_without(tmp_path, SECOND_DECISION)
    assert Campaign(built, kind, tmp_path).boots_the_forgery(function)


def test_without_the_mpu_a_glitch_does(built, tmp_path):
    campaign = Campaign(built, "image", tmp_path)
    campaign.emulator.has_mpu = False
    assert campaign.boots_the_forgery("absorb")


@pytest.mark.parametrize("kind", ["signature", "lower-tree"])
@pytest.mark.parametrize("compares_twice", [True, False])
def test_the_hss_verdict_holds_on_its_own_only_with_both_comparisons(
    kind, compares_twice, tmp_path
):
    built = built_without(tmp_path, SECOND_DECISION, *[SECOND_COMPARISON] * (not compares_twice))
    verdict = "mkl_hss_stream", "mkl_stream", "count_root", "memcmp"
    assert Campaign(built, kind, tmp_path).boots_the_forgery(verdict) != compares_twice
