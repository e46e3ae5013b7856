"""`merklink audit`, on keys that are made again from one seed, as a restored backup would be."""

import base64
import os
import random
import shutil
import tracemalloc
from pathlib import Path

import cbor2
import pytest
from asn1crypto import pem

from boot.efi import small_image
from merklink._schemes import table
from merklink._schemes.xmss.sets import SETS
from pki import der

SEED = "--seed", "11" * 32, "--id", "22" * 16


@pytest.fixture
def twins(cli, monkeypatch, tmp_path_factory):
    """Yields a and then b: the same key, each on a machine that knows nothing of the other."""
    Path("out").mkdir()

    def each(params="5/2", seed=SEED):
        for name in "ab":
            monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
            cli("keygen", name, "--params", params, *seed)
            Path(name).write_text(f"release {name}")
            yield name

    return each


def repeats(cli, *options):
    found = cli("audit", "out", "--json", *options, status=1).json
    assert found["reason"] == "repeated-index" and not found["skipped"]
    return [(each["level"], each["index"], each["files"]) for each in found["repeats"]]


SIGNINGS = {
    "raw": "sign X.key X -o out/X",
    "bare": "sign X.key X --format lms -o out/X",
    "cms": "sign X.key X --format cms -o out/X",
    "message": "sign X.key X --format message -o out/X",
    "certificate": "certify X.key -o out/X",
    "envelope": "update create X --key X.key --sequence 1 -o out/X",
    "efi": "boot sign X.key loader.efi --cert X.crt -o out/X",
    "store update": "boot update db X-own.crt --key X.key -o out/X",
    "device": "attest provision out/X --chip 1 --firmware X --verifier X-own.pub "
    "--manufacturer X.key",
}


@pytest.mark.parametrize("kind", SIGNINGS)
def test_a_repeat_is_found_between_a_raw_signature_and_each_kind_of_file(cli, twins, kind):
    Path("loader.efi").write_bytes(small_image())
    for name, call in zip(twins(), (SIGNINGS[kind], SIGNINGS["raw"]), strict=True):
        cli("keygen", f"{name}-own", "--params", "5/1")
        cli("certify", f"{name}-own.key", "--ca")
        cli("certify", f"{name}-own.key", f"{name}.pub")
        assert cli("audit", "out", "--json").json["repeats"] == []
        cli(*call.replace("X", name).split())
    first = "out/a/certificate.cose" if kind == "device" else "out/a"
    assert repeats(cli) == [(1, 0, [first, "out/b"])]
    assert len(repeats(cli, "--key", "a.pub")) == 1
    for spell in base64.encodebytes, lambda content: content.hex().encode():
        original = Path(first).read_bytes()
        if kind == "certificate":
            original = pem.unarmor(original)[2]
        Path(first).write_bytes(spell(original))
        assert repeats(cli) == [(1, 0, [first, "out/b"])]
        Path(first).write_bytes(
            pem.armor("CERTIFICATE", original) if kind == "certificate" else original
        )


def test_so_is_one_in_a_later_signature_of_an_envelope(cli, twins):
    for name in twins():
        cli("keygen", f"{name}-own", "--params", "5/1")
        wrappers = []
        for key in f"{name}-own", name:
            cli("update", "create", name, "--key", f"{key}.key", "--sequence", 1, "-o", key + name)
            members = dict(cbor2.loads(Path(key + name).read_bytes()).value)
            wrappers.append(cbor2.loads(members[2]))
        members[2] = cbor2.dumps([*wrappers[0], wrappers[1][1]])
        Path(f"out/{name}").write_bytes(cbor2.dumps(members))  # and without its tag
    assert repeats(cli) == [(1, 0, ["out/a", "out/b"])]


@pytest.mark.parametrize("is_list", [False, True])
def test_so_is_one_in_the_certificates_of_an_envelope(cli, twins, is_list):
    for name in twins():
        cli("keygen", f"{name}-own", "--params", "5/1")
        cli("certify", f"{name}.key")
        cli("update", "create", name, "--key", f"{name}-own.key", "--sequence", 1, "-o", "plain")
        members = dict(cbor2.loads(Path("plain").read_bytes()).value)
        digest, block = cbor2.loads(members[2])
        protected, _, *rest = cbor2.loads(block).value
        certificate = pem.unarmor(Path(f"{name}.crt").read_bytes())[2]
        x5chain = {33: [certificate] if is_list else certificate}
        block = cbor2.dumps(cbor2.CBORTag(18, [protected, x5chain, *rest]))
        members[2] = cbor2.dumps([digest, block])
        Path(f"out/{name}").write_bytes(cbor2.dumps(cbor2.CBORTag(107, members)))
        Path("plain").unlink()
    assert repeats(cli) == [(1, 0, ["out/a", "out/b"])]


def test_so_is_one_among_the_certificates_that_a_file_carries(cli, twins):
    for name in twins():
        cli("keygen", f"{name}-leaf", "--params", "5/1")
        cli("certify", f"{name}.key", "--ca")
        cli("certify", f"{name}.key", f"{name}-leaf.pub")
        chain = Path(f"{name}-leaf.crt").read_bytes() + Path(f"{name}.crt").read_bytes()
        Path(f"{name}.chain").write_bytes(chain)
    shutil.copy("a.chain", "out")
    cli("sign", "b-leaf.key", "b", "--format", "cms", "--cert", "b.chain", "-o", "out/b.p7s")
    cli("boot", "update", "db", "b.crt", "--key", "b-leaf.key", "-o", "out/b.auth")
    assert repeats(cli) == [
        (1, 1, ["out/a.chain", "out/b.p7s"]),
        (1, 0, ["out/a.chain", "out/b.auth", "out/b.p7s"]),
    ]


def test_honest_signatures_and_their_copies_raise_no_alarm(cli):
    Path("out").mkdir()
    files = [Path(f"out/{number}") for number in range(40)]
    for each in files:
        each.write_text(each.name)
    for name, format in ("alice", "raw"), ("bob", "cms"):
        cli("keygen", name, "--params", "5/1,5/1,5/1")
        cli("sign", f"{name}.key", *files, "--format", format)
    cli("keygen", "carol", "--params", "SLH-DSA-SHA2-128f")
    cli("sign", "carol.key", files[0], "-o", "out/carol")
    cli("certify", "carol.key", "-o", "out/carol.crt")
    signature = bytearray(Path("out/0.sig").read_bytes())
    Path("out/copy").write_text(signature.hex())
    signature[44] ^= 1  # the first byte of the first chain's value
    Path("out/damaged copy").write_bytes(signature)
    for fill in 1, 2:  # the size and the index of XMSS, and the same padding
        Path(f"out/image{fill}").write_bytes(
            bytes(4) + random.Random(fill).randbytes(2000) + bytes(496)
        )
    found = cli("audit", "out", "out/0.sig", "--json").json
    counts = [found[name] for name in ("files", "signatures", "without_index", "left_out")]
    assert counts == [84, 84, 2, 42] and not found["skipped"]


def test_a_lower_level_is_named_with_the_signatures_own_index(cli, twins):
    for name in twins("5/2,5/2"):
        cli("advance", f"{name}.key", 37)
        cli("sign", f"{name}.key", name, "-o", f"out/{name}")
    assert repeats(cli) == [(2, 37, ["out/a", "out/b"])]
    assert "Index 37 at level 2 of 2" in cli("audit", "out", status=1).out
    assert cli("audit", "out", "--key", "a.pub", "--json", status=1).json["repeats"][0]["verified"]
    cli("keygen", "other", "--params", "5/2,5/2")
    assert cli("audit", "out", "--key", "other.pub", "--json").json["repeats_of_other_keys"] == 1


def test_a_parent_that_signed_two_trees_is_caught(cli, twins):
    """The bottom leaves are different ones, and both signatures verify."""
    for name in twins():
        cli("keygen", f"{name}-child", "--params", "5/2")
        Path("child").write_bytes(child := Path(f"{name}-child.pub").read_bytes()[4:])
        cli("advance", f"{name}.key", 3)
        cli("sign", f"{name}.key", "child", "--format", "lms", "-o", f"{name}.top")
        cli("sign", f"{name}-child.key", name, "--format", "lms", "-o", f"{name}.bottom")
        top, bottom = (Path(f"{name}.{part}").read_bytes() for part in ("top", "bottom"))
        Path(f"out/{name}").write_bytes(b"\0\0\0\1" + top + child + bottom)
        Path("two.pub").write_bytes(b"\0\0\0\2" + Path(f"{name}.pub").read_bytes()[4:])
        cli("verify", "two.pub", name, "--sig", f"out/{name}")
    assert repeats(cli) == repeats(cli, "--key", "two.pub") == [(1, 3, ["out/a", "out/b"])]


def test_a_key_does_not_clear_a_repeat_whose_files_were_replaced(cli, twins):
    for name in twins():
        cli("sign", f"{name}.key", name, "-o", f"out/{name}.sig")
        Path("out", name).write_text("rebuilt since")
    assert "may or may not be by a.pub" in cli("audit", "out", "--key", "a.pub", status=1).err
    shutil.copy("b", "out")
    assert cli("audit", "out", "--key", "a.pub", "--json", status=1).json["repeats"][0]["verified"]


def test_a_key_clears_a_repeat_that_holds_what_another_key_signed(cli, twins):
    for name in twins():
        cli("sign", f"{name}.key", name, "--format", "cms", "-o", f"out/{name}")
    cli("keygen", "other", "--params", "5/2")
    done = cli("audit", "out", "--key", "other.pub")
    assert "left out 1 repeat" in done.err and "repeated by that key" in done.out


def test_a_signature_that_was_cut_or_padded_is_not_passed_over_in_silence(cli, twins):
    cli("sign", f"{next(twins())}.key", "a")
    whole = Path("a.sig").read_bytes()
    damaged = {
        "cut": whole[:-1],
        "line": whole + b"\n",
        "bare": whole[4:] + bytes(2 << 20),
        "two": whole * 2,
        "hex": whole[:-1].hex().encode(),
        "stump.sig": whole[:20],
        "empty.p7s": b"",
    }
    for name, content in damaged.items():
        Path("out", name).write_bytes(content)
    shutil.copy("a.pub", "out")  # which starts much as a signature does
    skipped = cli("audit", "out", "--json").json["skipped"]
    assert {Path(each["file"]).name for each in skipped} == set(damaged)
    assert "repeated in the files that could be read" in cli("audit", "out").out


def test_a_certificate_counts_whatever_follows_it(cli, twins):
    for name in twins():
        cli("certify", f"{name}.key")
        certificate = pem.unarmor(Path(f"{name}.crt").read_bytes())[2]
        Path("out", name).write_bytes(certificate + b"\xff" * 99)
    assert repeats(cli) == [(1, 0, ["out/a", "out/b"])]


def test_xmss(cli, twins):
    for name in twins("XMSS-SHA2_10_256", ("--seed", "11" * 64, "--id", "22" * 32)):
        cli("advance", f"{name}.key", 5)
        cli(
            "sign",
            f"{name}.key",
            name,
            "-o",
            f"out/{name}",
            "--format",
            "raw" if name == "a" else "cms",
        )
    assert repeats(cli) == repeats(cli, "--key", "a.pub") == [(1, 5, ["out/a", "out/b"])]


def test_each_layer_of_xmss_mt(cli, vectors):
    """merklink cannot sign with it, so a real signature gets other values in one layer's chains."""
    certificate = pem.unarmor((vectors / "schemes/xmssmt_cert.pem").read_bytes())[2]
    signature = certificate[-4963:]  # of XMSSMT-SHA2_20/2_256
    Path("out").mkdir()
    Path("out/a").write_bytes(certificate)
    Path("out/b").write_bytes(signature)
    assert cli("audit", "out", "--json").json["signatures"] == 2
    for level, start in (2, 35), (1, 35 + 77 * 32):
        chains = random.Random(level).randbytes(67 * 32)
        Path("out/b").write_bytes(signature[:start] + chains + signature[start + len(chains) :])
        assert repeats(cli) == [(level, 0, ["out/a", "out/b"])]


def test_a_size_tells_the_shape_of_xmss():
    shapes = {(each.signature_bytes, each.n, each.height, each.layers) for each in SETS.values()}
    assert len(shapes) == len({size for size, *_ in shapes})
    assert not any(table.by_signature_size(size) for size, *_ in shapes)


def test_long_files_are_searched_without_being_held(cli, twins):
    long = 8 << 20
    Path("long").write_bytes(bytes(long))
    Path("long.efi").write_bytes(small_image(tail=bytes(long)))
    for name in twins():
        cli("certify", f"{name}.key")
        if name == "a":
            cli("sign", "a.key", "long", "--format", "message", "-o", "out/1")
            cli("update", "create", "long", "--key", "a.key", "--sequence", 1, "-o", "out/2")
            cli("boot", "sign", "a.key", "long.efi", "-o", "out/3")
            cli("sign", "a.key", "long", "--format", "cms")
    for number in range(4):
        cli("sign", "b.key", "b", "-o", f"out/b{number}")
    kind, content = der.fields(Path("long.p7s").read_bytes())
    version, digests, inner, signers = der.fields(der.fields(content, der.context(0))[0])

    def streamed(tag, *members):
        return bytes([tag, 0x80]) + b"".join(members) + bytes(2)

    pieces = streamed(0x24, *[der.octets(bytes(4096))] * (long // 4096))
    inner = streamed(0x30, *der.fields(inner), streamed(0xA0, pieces))
    body = streamed(0x30, version, digests, inner, signers)
    Path("out/4").write_bytes(streamed(0x30, kind, streamed(0xA0, body)))
    shutil.copy("long", "out")
    repeats(cli)  # so that imports do not count
    tracemalloc.start()
    found, peak = repeats(cli), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [files for _, _, files in found] == [[f"out/{n + 1}", f"out/b{n}"] for n in range(4)]
    assert peak < long // 4


def test_what_cannot_be_read_is_named_and_never_waited_for(cli, twins):
    cli("sign", f"{next(twins())}.key", "a", "--format", "cms")
    Path("elsewhere").mkdir()
    os.mkfifo("out/fifo")
    for name, target in (
        ("loop", "loop"),
        ("self", "."),
        ("far", "../elsewhere"),
        ("ok", "../a.p7s"),
    ):
        Path("out", name).symlink_to(target)
    Path("out/cut").write_bytes(Path("a.p7s").read_bytes()[:-9])
    done = cli("audit", "out", "--json")
    skipped = {Path(each["file"]).name for each in done.json["skipped"]}
    assert skipped == {"fifo", "loop", "far", "cut"} and done.err.count("left out") == 4
    assert (done.json["files"], done.json["left_out"]) == (1, 4)
    assert "nothing to compare" in cli("audit", "elsewhere").err
    cli("audit", "nowhere", status=2)


def test_damaged_files_never_stop_it(cli, twins):
    Path("loader.efi").write_bytes(small_image())
    name, chance = next(twins("5/8")), random.Random(1)
    cli("certify", "a.key")
    shutil.copy("a.crt", "a-own.crt")
    for kind in "raw", "cms", "message", "certificate", "envelope", "efi", "store update":
        cli(*SIGNINGS[kind].replace("X", name).split(), "--force")
        whole = Path("out/a").read_bytes()
        for number in range(150):
            mutant = bytearray(whole[: chance.randrange(len(whole))] if number % 3 == 0 else whole)
            for _ in range(number % 3):
                mutant[chance.randrange(min(len(mutant), 300))] = chance.randrange(256)
            Path(f"out/{kind}{number}").write_bytes(mutant)
    found = cli("audit", "out", "--json").json
    assert found["files"] + found["left_out"] == 7 * 150 + 1 and found["skipped"]
