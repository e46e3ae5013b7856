"""The names of schemes that are broken, so that whoever asks for one learns why it is refused."""

from merklink._errors import InvalidInput

_ATTACKS = {
    "Rainbow": "in 2022, Beullens recovered a private key from its public key on a laptop",
    "GeMSS": "in 2021, Tao, Petzoldt and Ding showed that its keys are far weaker than claimed",
}


def refuse_broken(name: str) -> None:
    for scheme, attack in _ATTACKS.items():
        if scheme.upper() in name.upper():
            raise InvalidInput(
                f"{scheme} is broken ({attack}), so merklink never trusts it; "
                "use LMS, SLH-DSA or ML-DSA"
            )
