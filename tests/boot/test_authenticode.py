import random
import resource
from pathlib import Path

import pytest

from boot import efi
from merklink import InvalidInput, InvalidSignature, PrivateKey
from merklink._pki import cms_reader, cms_writer, digests
from merklink._pki.certificate import Certificate
from merklink._pki.issue import issue
from merklink.boot import _authenticode
from merklink.boot._authenticode import signatures
from merklink.boot._pe import Image
from merklink.boot._signers import path_to
from pki import der

SMALL = Image.parse(efi.small_image())


def verdicts(image):
    """Each signature's kind, and its signer if it is valid, or else why it is not."""
    found = []
    for signature in signatures(image if isinstance(image, Image) else Image.read(Path(image))):
        try:
            signature.verify()
            found.append((signature.kind, signature.signer.subject))
        except InvalidSignature as error:
            found.append((signature.kind, str(error)))
    return found


def carrying(*entries):
    return Image.parse(SMALL.with_entries(entries))


@pytest.fixture
def sign(cli, tmp_path):
    """`merklink boot sign`, with hbs.key; small.efi is there to be signed."""
    (tmp_path / "small.efi").write_bytes(efi.small_image())
    efi.hash_based_certificate(tmp_path, "hbs")

    def run(image, *options, status=0):
        return cli("boot", "sign", "hbs.key", image, *options, status=status)

    return run


def test_sbverify_accepts_rsa_beside_ours_in_either_order(sign, rsa, tmp_path):
    sign(efi.sbsign(rsa, efi.systemd_boot(), "rsa.efi"), "-o", "rsa-first.efi")
    sign(efi.systemd_boot(), "-o", "hbs.efi")
    efi.sbsign(rsa, "hbs.efi", "hbs-first.efi")
    both = [("rsa", "CN=rsa"), ("hash-based", "CN=hbs")]
    assert verdicts("rsa-first.efi") == both
    assert verdicts("hbs-first.efi") == both[::-1]
    assert efi.sbverify(rsa, "rsa-first.efi") and efi.sbverify(rsa, "hbs-first.efi")
    assert not efi.sbverify(rsa, "hbs.efi")

    changed = bytearray(Path("rsa-first.efi").read_bytes())
    changed[5000] ^= 1
    Path("changed.efi").write_bytes(changed)
    assert not efi.sbverify(rsa, "changed.efi")
    reason = "the image has changed since it was signed"
    assert verdicts("changed.efi") == [("rsa", reason), ("hash-based", reason)]


def test_we_sign_what_sbsign_signs(sign, rsa):
    sign(efi.sbsign(rsa, efi.systemd_boot(), "rsa.efi"))
    theirs, ours = Image.read(Path("rsa.efi.signed")).entries
    (their_subject, their_info), (our_subject, our_info) = (
        der.fields(cms_reader.parse(entry).content) for entry in (theirs, ours)
    )
    assert our_subject == their_subject
    assert der.fields(our_info)[1] == der.fields(their_info)[1]
    assert ours[32:41] == theirs[32:41]  # EDK2 looks here for the digest's OID


def test_slh_dsa_signs_with_sha256_whatever_its_hash(cli, rsa, tmp_path):
    efi.hash_based_certificate(tmp_path, "slh", "SLH-DSA-SHAKE-128f")
    efi.sbsign(rsa, efi.systemd_boot(), "boot.efi")
    done = cli("boot", "sign", "slh.key", "boot.efi", "--json").json
    assert (done["image"], done["index"], done["remaining"]) == ("boot.efi.signed", None, None)
    assert verdicts("boot.efi.signed") == [("rsa", "CN=rsa"), ("hash-based", "CN=slh")]
    assert efi.sbverify(rsa, "boot.efi.signed")


def test_an_image_can_be_signed_in_place_and_again(sign):
    indexes = [sign("small.efi", "-o", "small.efi", "--json").json["index"] for _ in range(2)]
    assert indexes == [1, 2]  # 0 signed the certificate
    assert verdicts("small.efi") == [("hash-based", "CN=hbs")] * 2


def test_the_output_may_be_an_empty_file(sign):
    Path("empty").touch()
    sign("small.efi", "-o", "empty")
    assert verdicts("empty") == [("hash-based", "CN=hbs")]


def test_no_refusal_costs_an_index_or_a_file(sign, tmp_path):
    sign("small.efi")
    stale = Image.read(Path("small.efi.signed")).entries
    Path("stale.efi").write_bytes(Image.parse(efi.small_image(tail=b"new")).with_entries(stale))
    Path("full.efi").write_bytes(SMALL.with_entries((b"x",) * 16))
    Path("cut.efi").write_bytes(efi.small_image()[:900])
    other = efi.hash_based_certificate(tmp_path, "other")
    before = set(tmp_path.iterdir())
    for arguments, reason in [
        (["missing.efi"], "does not exist"),
        (["cut.efi"], "cut.efi is not a well-formed EFI image"),
        (["stale.efi"], "sbattach --signum 1 --remove"),
        (["full.efi"], "no room"),
        (["small.efi", "--cert", other], "for another key"),
        (["small.efi", "--cert", "none.crt"], "`merklink certify` makes"),
        (["small.efi", "-o", "hbs.key"], "is a private key"),
        (["small.efi", "-o", "."], "must end in a file name"),
        (["small.efi", "-o", tmp_path], "is a directory"),
        (["small.efi", "-o", "missing/out.efi"], "No such file"),
    ]:
        assert reason in sign(*arguments, status=2).err
    assert set(tmp_path.iterdir()) == before
    assert sign("small.efi", "--json").json["index"] == 2


def test_a_full_disk_costs_no_index(tmp_path):
    chain = [Certificate.open(efi.hash_based_certificate(tmp_path, "hbs"))]
    large = Image.parse(efi.small_image(tail=bytes(1 << 20)))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with PrivateKey.open(tmp_path / "hbs.key") as key:
        # Room for the image and for the key's journal, but not for the signature.
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(large.body) + 100, limits[1]))
        try:
            with pytest.raises(OSError, match=r"out\.efi"):
                _authenticode.sign(key, chain, large, tmp_path / "out.efi")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert key.index == 1
    assert not (tmp_path / "out.efi").exists()


def test_rsa_certificates_chain_but_never_to_a_hash_based_key(sign, rsa, tmp_path):
    leaf = efi.rsa_certificate(tmp_path, "leaf", rsa)
    rival = Certificate.open(efi.rsa_certificate(tmp_path, "rsa"))
    efi.sbsign(leaf, "small.efi", "leaf.efi", "--addcert", rsa)
    (signature,) = signatures(Image.read(Path("leaf.efi")))
    signature.verify()
    signer, root = signature.offered
    assert path_to([root], signer, []) == [signer, root]
    assert not path_to([signer], root, []) and not path_to([rival], signer, [])

    spki = Certificate.open("hbs.crt").spki
    fields = [spki if field == signer.spki else field for field in der.fields(signer.tbs)]
    for tbs, expected in [(signer.tbs, True), (der.sequence(*fields), False)]:
        Path("tbs").write_bytes(tbs)
        efi.run(
            "openssl", "dgst", "-sha256", "-sign", rsa.with_suffix(".key"), "-out", "sig", "tbs"
        )
        bits = b"\x03\x82\x01\x01\x00" + Path("sig").read_bytes()
        certificate = Certificate.from_der(der.sequence(tbs, der.fields(signer.der)[1], bits))
        assert bool(path_to([root], certificate, [])) is expected


def test_a_short_rsa_key_is_refused(sign, rsa, tmp_path):
    efi.sbsign(efi.rsa_certificate(tmp_path, "short", bits=1024), "small.efi", "short.efi")
    assert verdicts("short.efi") == [("rsa", "the RSA key has 1024 bits, not 2048 to 16384")]


def test_other_signatures_of_the_key_are_no_authenticode(key_path):
    content, content_type = (
        _authenticode._indirect_data(SMALL.digest()),
        _authenticode.INDIRECT_DATA,
    )
    subject, digest_info = der.fields(content)
    not_pe = der.sequence(der.algorithm("1.2.3"), digest_info)
    as_on_fwupd = der.sequence(der.algorithm("1.3.6.1.4.1.311.2.1.21"), digest_info)
    with PrivateKey.open(key_path) as key:
        chain = [issue(key, "hbs")]

        def made(content=content, chain=chain, **options):
            return cms_writer.sign(key, content_type, content, chain, **options)

        for entry, reason in [
            (made() + bytes(7), "CN=hbs"),
            (made() + bytes(8), "extra bytes"),
            (made() + b"\1", "extra bytes"),
            (b"rubbish", "not a CMS signature"),
            (cms_writer.sign_detached(key, SMALL.digest(), chain), "no digest of an image"),
            (made(chain=[]), "without its signer's certificate"),
            (made(as_on_fwupd), "CN=hbs"),
            (made(not_pe), "another type of file"),
            (made(der.sequence(subject)), "malformed"),
            (made(digest=digests.SHA512), "two digests"),
            (made(digest=digests.SHAKE256), "none of SHA-256"),
        ]:
            ((_, verdict),) = verdicts(carrying(entry))
            assert reason in verdict


def test_a_signature_cannot_be_given_another_images_digest(sign, rsa):
    sign(efi.sbsign(rsa, "small.efi", "rsa.efi"))
    other = Image.parse(efi.small_image(tail=b"another"))
    entries = Image.read(Path("rsa.efi.signed")).entries
    moved = [entry.replace(SMALL.digest(), other.digest()) for entry in entries]
    for _, verdict in verdicts(Image.parse(other.with_entries(moved))):
        assert "another message" in verdict


@pytest.mark.parametrize("count", [100, pytest.param(10_000, marks=pytest.mark.long)])
def test_a_mutant_is_refused_or_has_all_that_was_signed(sign, rsa, count):
    sign(efi.sbsign(rsa, "small.efi", "rsa.efi"))
    entries, chance, refused = Image.read(Path("rsa.efi.signed")).entries, random.Random(9), 0

    def signed_part(entry):
        signed = cms_reader.parse(entry, padding=7)
        key = signed.signer.key or signed.signer.spki[-265:]  # an RSA key's modulus and exponent
        return signed.content, signed.signed_attributes, signed.signature, key

    for _ in range(count):
        entry = chance.choice(entries)
        mutant = bytearray(entry)
        # Most of the structure is near the start.
        mutant[chance.randrange(chance.choice([600, len(entry)]))] ^= chance.randrange(1, 256)
        (signature,) = signatures(carrying(bytes(mutant)))
        try:
            signature.verify()
        except InvalidSignature:
            refused += 1
        else:
            assert signed_part(bytes(mutant)) == signed_part(entry)
    assert refused > count / 2


def test_an_image_with_a_gap_of_zeros_has_the_digest_that_firmware_gives_it(sign):
    """As Debian's fwupd for ARM has. What follows the gap is hashed twice."""
    image = bytearray(efi.small_image(sections=((512, 256), (1024, 512)), tail=b"8 bytes."))
    image[768:1024] = bytes(256)
    Path("gap.efi").write_bytes(image)
    sign("gap.efi")
    signed = bytearray(Path("gap.efi.signed").read_bytes())
    assert Image.parse(signed).digest() == efi.authenticode(
        image, (512, 768), (1024, 1536), (1280, None)
    )
    signed[800] = 1
    with pytest.raises(InvalidInput, match="data in the gap"):
        Image.parse(signed)
