"""The settings that make hands over, checked before anything long begins."""

from collections.abc import Collection
from dataclasses import dataclass

from flow import area, designs
from flow.programs import FlowError
from flow.route import Request

# What `make overlay` calls its settings, which would otherwise be ignored in silence.
_OF_OVERLAY = {"CLOCK_MHZ": "use MHZ", "SIZE": "use RINGS or KECCAKS", "SOURCE": "", "OUT": ""}
_BOARDS = ("pynq-z1", "pynq-z2")
# The parameters of each design, and the values that each may have.
_PARAMETERS: dict[str, dict[str, tuple[int, ...]]] = {
    "sha256": {"ROUNDS": (8, 16, 32, 64), "RINGS": (1, 2, 3), "USE_DSP": (0, 1)},
    "shake256": {"KECCAKS": (1, 2, 3, 4, 6, 8, 12, 24)},
    "verifier": {},
}


@dataclass(frozen=True)
class Settings:
    design: str  # empty if none was named
    parameters: dict[str, int]
    mhz: float
    chip: str
    board: str
    seed: int
    minutes: float

    @classmethod
    def parse(cls, words: list[str]) -> "Settings":
        given = {name: value for name, _, value in (word.partition("=") for word in words) if value}
        for name in sorted(_OF_OVERLAY.keys() & given.keys()):
            remedy = _OF_OVERLAY[name] or "leave it out"
            raise FlowError(f"{name} is a setting of `make overlay` only; {remedy}")
        if not (seed := _number(given, "SEED", 1, 1, 1_000_000)).is_integer():
            raise FlowError(f"SEED must be a whole number, not {given['SEED']!r}")
        design = _choice(given, "DESIGN", designs.NAMES, "")
        parameters = {}
        for owner, allowed in _PARAMETERS.items():
            for name in sorted(allowed.keys() & given.keys()):
                if design not in (owner, ""):
                    raise FlowError(
                        f"{name} is a setting of {owner}, not of {design}; leave it out"
                    )
                parameters[name] = int(_choice(given, name, [str(n) for n in allowed[name]], ""))
        if parameters.get("RINGS", 1) > 1 and parameters.get("ROUNDS", 64) < 64:
            raise FlowError("more than one ring needs ROUNDS=64; leave out RINGS or ROUNDS")
        return cls(
            design,
            parameters,
            _number(given, "MHZ", 100, 1, 250),
            _choice(given, "CHIP", area.CHIPS, "xc7z020"),
            _choice(given, "BOARD", _BOARDS, "pynq-z2"),
            int(seed),
            _number(given, "MINUTES", 120, 0.01, 10_000),
        )

    def request(self) -> Request:
        design = self.design or "sha256"
        if design == "sha256" and "KECCAKS" in self.parameters:
            raise FlowError("KECCAKS is a setting of shake256; add DESIGN=shake256")
        return Request(design, self.parameters, self.mhz, self.chip, self.board, self.seed)


def _choice(given: dict[str, str], name: str, choices: Collection[str], default: str) -> str:
    if name in given and given[name].lower() not in choices:
        raise FlowError(f"{name} must be one of {', '.join(choices)}, not {given[name]!r}")
    return given.get(name, default).lower()


def _number(given: dict[str, str], name: str, default: float, least: float, most: float) -> float:
    try:
        if least <= (value := float(given.get(name, default))) <= most:
            return value
    except ValueError:
        pass
    raise FlowError(f"{name} must be a number from {least:g} to {most:,.0f}, not {given[name]!r}")
