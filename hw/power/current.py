"""Turns switching into amps on the 1.0 V rail. docs/evidence/power.md gives each source."""

from flow.overlay import board
from power.switching import Switching

RAIL_AMPS = min(board.Board.read(name).rail_limit_amps for name in board.BOARDS)
# The processor, the Ethernet chip's core (assumed), and leakage with the interconnect.
OTHER_AMPS = 0.77 + 0.2 + 0.05
DEFAULT_SHARE = 0.9  # of the rail, which a default size may take by the high estimate
CLOCK_HZ = 100e6

# Joules a clock, from Vivado's reports on other designs: watts / hertz / cells.
AES_HZ, AES_LUTS, AES_CLOCKED = 1 / 7e-9, 10_152, 8_874 + 179
PER_TOGGLE = (0.198 + 0.227) / AES_HZ / ((AES_LUTS + AES_CLOCKED) / 2)
PER_CLOCKED_CELL = 0.043 / AES_HZ / AES_CLOCKED
PER_BLOCK_RAM = 0.087 / 50e6 / 49.5
PER_DSP = 0.010 / 50e6 / 32

# The X6500 miner took 17.2 W for 400 million double hashes a second, at 1.2 V. Its regulators are
# assumed to pass on 85%.
PER_COMPRESSION = 17.2 / (2 * 400e6) * 0.85 / 1.2**2


def low_amps(design: Switching) -> float:
    """Price each kind of cell as Vivado did. At one volt, a watt is an amp."""
    joules = (
        design.outputs * PER_TOGGLE
        + design.clocked * PER_CLOCKED_CELL
        + design.block_rams * PER_BLOCK_RAM
        + design.dsps * PER_DSP
    )
    return OTHER_AMPS + joules * CLOCK_HZ


def high_amps(design: Switching, ring: Switching) -> float:
    """Give a `ring`, at a compression a clock, the miner's energy, and scale by switched loads."""
    return OTHER_AMPS + PER_COMPRESSION * design.loads / ring.loads * CLOCK_HZ
