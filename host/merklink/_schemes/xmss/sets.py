"""The parameter sets of RFC 8391 and SP 800-208, by name and by number."""

from itertools import product
from typing import NamedTuple

from merklink._schemes.scheme import Algorithm

# RFC 9802. The two number their sets alike, so a raw key is taken for XMSS wherever it may be.
XMSS = Algorithm(name="XMSS", oid="1.3.6.1.5.5.7.6.34")
XMSS_MT = Algorithm(name="XMSS^MT", oid="1.3.6.1.5.5.7.6.35", raw_key_misleads=True)

NUMBER_BYTES = 4

# Each in the order of the sets' numbers.
_FAMILIES = (
    *(("SHA2", 32), ("SHA2", 64), ("SHAKE", 32), ("SHAKE", 64)),
    *(("SHA2", 24), ("SHAKE256", 32), ("SHAKE256", 24)),
)
_SHAPES = {
    XMSS: ((10, 1), (16, 1), (20, 1)),
    XMSS_MT: ((20, 2), (20, 4), (40, 2), (40, 4), (40, 8), (60, 3), (60, 6), (60, 12)),
}


class XmssSet(NamedTuple):
    algorithm: Algorithm
    number: int
    function: str
    n: int
    height: int
    layers: int

    @property
    def name(self) -> str:
        if self.layers == 1:
            return f"XMSS-{self.function}_{self.height}_{8 * self.n}"
        return f"XMSSMT-{self.function}_{self.height}/{self.layers}_{8 * self.n}"

    @property
    def key_bytes(self) -> int:
        return NUMBER_BYTES + 2 * self.n

    @property
    def index_bytes(self) -> int:
        return 4 if self.layers == 1 else -(-self.height // 8)

    @property
    def signature_bytes(self) -> int:
        chains = 2 * self.n + 3
        return self.index_bytes + self.n * (1 + self.layers * chains + self.height)

    def index_of(self, signature: bytes) -> int:
        return int.from_bytes(signature[: self.index_bytes], "big")


SETS = {
    (algorithm, number): XmssSet(algorithm, number, *family, *shape)
    for algorithm, shapes in _SHAPES.items()
    for number, (family, shape) in enumerate(product(_FAMILIES, shapes), start=1)
}
