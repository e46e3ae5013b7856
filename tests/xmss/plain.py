"""RFC 8391 and SP 800-208 as they are written, on hashlib. It shares no code with merklink's C."""

import hashlib
import json
import struct

OTS, L_TREE, HASH_TREE = range(3)


class Plain:
    def __init__(self, of, public_seed):
        self.of, self.seed = of, public_seed
        self.layer = self.tree = 0

    def hash(self, function, *parts):
        n = self.of.n
        data = function.to_bytes(4 if n == 24 else n, "big") + b"".join(parts)
        if self.of.function == "SHA2":
            return (hashlib.sha512 if n == 64 else hashlib.sha256)(data).digest()[:n]
        is_128 = (self.of.function, n) == ("SHAKE", 32)
        return (hashlib.shake_128 if is_128 else hashlib.shake_256)(data).digest(n)

    def address(self, *words):
        return struct.pack(">IQ5I", self.layer, self.tree, *words)

    def masked(self, words, *inputs):
        key, *masks = (
            self.hash(3, self.seed, self.address(*words, part)) for part in range(len(inputs) + 1)
        )
        data, mask = (int.from_bytes(b"".join(each), "big") for each in (inputs, masks))
        return self.hash(
            len(inputs) - 1, key, (data ^ mask).to_bytes(len(inputs) * len(key), "big")
        )

    def chain(self, value, leaf, chain, start, stop):
        for step in range(start, stop):
            value = self.masked((OTS, leaf, chain, step), value)
        return value

    def l_tree(self, row, leaf):
        height = 0
        while len(row) > 1:
            pairs = enumerate(zip(row[::2], row[1::2], strict=False))
            joined = [self.masked((L_TREE, leaf, height, at), *pair) for at, pair in pairs]
            row, height = joined + row[2 * len(joined) :], height + 1
        return row[0]

    def leaf(self, secret_seed, leaf):
        ends = []
        for chain in range(2 * self.of.n + 3):
            secret = self.hash(4, secret_seed, self.seed, self.address(OTS, leaf, chain, 0, 0))
            ends.append(self.chain(secret, leaf, chain, 0, 15))
        return self.l_tree(ends, leaf)

    def climb(self, node, leaf, path):
        for height, sibling in enumerate(path):
            pair = (sibling, node) if leaf >> height & 1 else (node, sibling)
            node = self.masked((HASH_TREE, 0, height, leaf >> height + 1), *pair)
        return node


def digits_of(digest):
    digits = [int(each, 16) for each in digest.hex()]
    return digits + [int(each, 16) for each in f"{sum(15 - each for each in digits):03x}"]


def signed(of, message, random, index=None):
    """A key and its signature. Only the leaves in use are real, so any height is quick."""
    n, height = of.n, of.height // of.layers
    index = random.getrandbits(of.height) if index is None else index
    plain, layers = Plain(of, random.randbytes(n)), []
    for layer in range(of.layers):
        plain.layer = layer
        plain.tree, leaf = divmod(index >> layer * height, 1 << height)
        secrets = [random.randbytes(n) for _ in range(2 * n + 3)]
        ends = [plain.chain(each, leaf, at, 0, 15) for at, each in enumerate(secrets)]
        path = [random.randbytes(n) for _ in range(height)]
        root = plain.climb(plain.l_tree(ends, leaf), leaf, path)
        layers.append((plain.tree, leaf, secrets, path, root))
    r = random.randbytes(n)
    parts = [index.to_bytes(of.index_bytes, "big"), r]
    digest = plain.hash(2, r, root, index.to_bytes(n, "big"), message)
    for layer, (tree, leaf, secrets, path, root) in enumerate(layers):
        plain.layer, plain.tree = layer, tree
        digits = digits_of(digest)
        parts += [plain.chain(each, leaf, at, 0, digits[at]) for at, each in enumerate(secrets)]
        parts += path
        digest = root
    return of.number.to_bytes(4, "big") + root + plain.seed, b"".join(parts)


def mutations(key, signature, message, random, count):
    """So many copies of the three, each with one change."""
    for _ in range(count):
        parts, which = [key, signature, message], random.choice([0, 1, 1, 1, 2])
        part, at = bytearray(parts[which]), random.randrange(len(parts[which]))
        change = random.choice(["flip", "flip", "flip early", "cut", "extend"])
        if change == "cut":
            del part[at:]
        elif change == "extend":
            part.append(random.getrandbits(8))
        else:
            part[at if change == "flip" else at % 8] ^= 1 << random.randrange(8)
        parts[which] = bytes(part)
        yield parts


def read_vectors(folder):
    """Each entry's set, key, signature, message and verdict."""
    for entry in json.loads((folder / "schemes/xmss.json").read_text()):
        fields = (bytes.fromhex(entry[name]) for name in ("public_key", "signature", "message"))
        yield entry["set"], *fields, entry["valid"]
