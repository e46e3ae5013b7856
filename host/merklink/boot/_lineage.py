"""Whether a certificate hangs from a revoked key."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from merklink._pki.certificate import Certificate
from merklink._pki.issue import key_id_of
from merklink.boot._signers import fingerprint, has_signed

_Keys = dict[bytes, Certificate]  # by fingerprint


class Lineage:
    """Only a signature shows who hangs from whom, and no signature names its key.

    `issuers` are the certificates through which a revocation reaches down. `aliases` are any
    others, which may show another name of one of these keys.
    """

    def __init__(
        self,
        revoked: Iterable[Certificate],
        issuers: Iterable[Certificate],
        aliases: Iterable[Certificate],
    ) -> None:
        self._revoked = {fingerprint(each): each for each in revoked}
        self._keys = dict(self._revoked)
        self._of_key: dict[bytes, list[Certificate]] = defaultdict(list)
        for each in issuers:
            self._of_key[fingerprint(each)].append(each)
            self._keys.setdefault(fingerprint(each), each)
        self._by_name: dict[bytes, _Keys] = defaultdict(dict)
        self._by_id: dict[bytes, _Keys] = defaultdict(dict)
        for each in (*self._keys.values(), *aliases):
            if (key := fingerprint(each)) in self._keys:
                self._by_name[each.subject_der][key] = each
                for key_id in filter(None, (each.key_id, key_id_of(each.key) if each.key else b"")):
                    self._by_id[key_id][key] = each
        self._found: dict[tuple[bytes, bytes], list[Certificate]] = {}

    def revoked_above(
        self,
        chain: Sequence[Certificate],
        offered: Sequence[Certificate] = (),
        *,
        exhaustive: bool = True,
    ) -> Certificate | None:
        """For a verdict, every key may be tried, since a rogue issuer chooses the names too.

        For a whole store that would take minutes, so without `exhaustive` the names are believed.
        """
        reached, climbed = list(chain), set[bytes]()

        def reach(key: bytes) -> None:
            if key not in climbed:
                climbed.add(key)
                reached.extend(self._of_key.get(key, ()))
                reached.extend(each for each in offered if fingerprint(each) == key)

        for certificate in reached if self._revoked else ():
            issuer = self._issuer_of(certificate, offered, exhaustive)
            for key in map(fingerprint, filter(None, (certificate, issuer))):
                if key in self._revoked:
                    return self._revoked[key]
                reach(key)
        return None

    def _issuer_of(
        self, certificate: Certificate, offered: Sequence[Certificate], exhaustive: bool
    ) -> Certificate | None:
        key_id, name = certificate.authority_key_id, certificate.issuer_der
        if key_id and key_id == certificate.key_id and not exhaustive:
            return None
        own = [certificate] if name == certificate.subject_der else []
        likely = [*self._by_id.get(key_id or b"", {}).values(), *own, *offered]
        if issuer := _signer_among(likely, certificate):
            return issuer
        if exhaustive:
            named = self._by_name.get(name, {}).values()
            return _signer_among([*named, *self._keys.values()], certificate)
        if not key_id:
            return _signer_among(self._by_name.get(name, {}).values(), certificate)
        # Many keys may share a name, but certificates with one identifier share their issuer.
        if (name, key_id) not in self._found:
            issuer = _signer_among(self._by_name.get(name, {}).values(), certificate)
            self._found[name, key_id] = [issuer] if issuer else []
        return _signer_among(self._found[name, key_id], certificate)


def _signer_among(issuers: Iterable[Certificate], certificate: Certificate) -> Certificate | None:
    return next((each for each in issuers if has_signed(each, certificate)), None)
