"""The parameter sets and costs that Kampanakis et al. report: their tables 1 and 2, and RSA."""

from typing import NamedTuple

HERTZ = 2.2e9
NOTE = (
    'published: Kampanakis et al., "Post-Quantum LMS and SPHINCS+ Hash-Based Signatures for UEFI '
    f'Secure Boot", on a Xeon; their cycles are converted at its {HERTZ / 1e9:g} GHz'
)


class Published(NamedTuple):
    private_bytes: int | None
    public_bytes: int | None
    keygen_seconds: float | None
    sign_megacycles: float
    verify_megacycles: float


# Top tree first.
LEVELS = {
    "LMS256H15W4": "15/4",
    "LMS256H15W8": "15/8",
    "LMS256H20W4": "20/4",
    "LMS256H20W8": "20/8",
    "HSS256L2W4": "20/4,15/4",
    "HSS256L2W8": "20/8,15/8",
    "HSS256L3W4": "5/4,10/4,20/4",
    "HSS256L3W8": "5/8,10/8,20/8",
    "HSS256L3oW4": "15/4,10/4,10/4",
    "HSS256L3oW8": "15/8,10/8,10/8",
}
RSA_BITS = {"RSA-2048": 2048, "RSA-4096": 4096}

# As printed, right or wrong. docs/evidence/kampanakis.md says which cannot be right.
COSTS = {
    "LMS256H15W4": Published(48, 60, 2.519, 1.145, 0.370),
    "LMS256H15W8": Published(48, 60, 13.720, 6.237, 2.855),
    "LMS256H20W4": Published(48, 60, 3.222, 1.465, 0.373),
    "LMS256H20W8": Published(48, 60, 19.373, 8.807, 2.857),
    "HSS256L2W4": Published(48, 60, 350.2, 3.945, 0.716),
    "HSS256L2W8": Published(48, 60, 2712, 19.351, 5.771),
    "HSS256L3W4": Published(48, 60, 339.6, 7.512, 1.054),
    "HSS256L3W8": Published(48, 60, 2659.7, 30.266, 8.553),
    "HSS256L3oW4": Published(48, 60, 10.86, 3.771, 1.050),
    "HSS256L3oW8": Published(48, 60, 84.5, 13.084, 8.187),
    "SPX192H15w16": Published(96, 48, 0.003, 176.049, 1.022),
    "SPX192H15w256": Published(96, 48, 0.026, 332.180, 7.045),
    "SPX192H20w16": Published(96, 48, 0.003, 183.444, 1.382),
    "SPX192H20w256": Published(96, 48, 0.026, 391.554, 10.193),
    "SPX192H35w16": Published(96, 48, 0.012, 212.532, 1.591),
    "SPX192H35w256": Published(96, 48, 0.103, 1218.257, 11.711),
    "SPX256H15w16": Published(128, 64, 0.004, 1297.180, 1.385),
    "SPX256H15w256": Published(128, 64, 0.032, 1491.183, 9.219),
    "SPX256H20w16": Published(128, 64, 0.004, 1310.393, 1.768),
    "SPX256H20w256": Published(128, 64, 0.032, 1566.816, 11.599),
    "SPX256H35w16": Published(128, 64, 0.016, 814.356, 2.080),
    "SPX256H35w256": Published(128, 64, 0.128, 2057.650, 15.341),
    "RSA-2048": Published(None, None, None, 1.657, 0.049),
    "RSA-4096": Published(None, None, None, 11.241, 0.173),
}
