"""What each notebook's code cells must show, in their order, whenever they are run."""

PICTURE = r"^\[picture\]$"
DONE = r": done in [\d.]+ s\|"
LOADED = rf"^\|Loading the accelerator{DONE}Engine: (rtl|hls)-sim\n$"
REFUSED = r"\(exit status 1\)\n\n$"

SHOWN = {
    "01_first_signature": [
        r"Engine: cpu\n\|Private key\|File\|.*first.key\|.*\|Signatures left\|32,7\d\d\|",
        r"^\|Public key\|.*\|Fingerprint\|",
        r"^\|Signature\|Parameters\|10/4,5/4 with sha256\|Index\|\d+\|",
        r"^As signed: valid\nAnother valve: invalid .*\nOne bit of the signature flipped: invalid ",
        PICTURE,
        r"^Refused: .*backup.key",
        PICTURE,
        r"leaf: 1 +tries to forge: 2\^256\n.*leaf: 8 +tries to forge: 2\^\d\d?\n$",
    ],
    "02_accelerator": [
        LOADED,
        r"^(Leaf \d: [0-9a-f]{64}\n){4}$",
        r"^The CPU agrees.\n$",
        r"\|KIND\|\w+\|LEAVES\|.*\|number of leaves: 4\|.*\|[\d,]+ clock cycles\|$",
        rf"{DONE}.*\(projected times\).*\|one hash\|.*\|128 leaves\|",
        PICTURE,
        r"one hash a call is [\d,]+ times as slow\n  128 leaves a call are [\d,]+ times as fast",
    ],
    "03_key_generation": [
        LOADED,
        rf"{DONE}\[picture\]$",
        r"^\|Cycles against leaves.*\|256\|",
        rf"{DONE}\[picture\]$",
        r"\|3 h\|published\|.*\|projected\|",
        PICTURE,
        PICTURE,
        PICTURE,
    ],
    "04_two_boards": [
        r"^$",
        r"Engine: cpu\nPort: none, so both ends are simulated\n$",
        r"^\|Public key\|.*\|Fingerprint\|",
        r"\[widget\]$",
    ],
    "05_choosing_parameters": [
        r"^Engine: cpu\n$",
        r"^Signatures needed: 1,000,000\n.*\|10/4,10/4\|1,048,576\|5,076\|.*\* Recommended",
        PICTURE,
        PICTURE,
        r"^\|Keys with sha256-192.*20/8\|1,048,576\|.*CNSA 2.0 allows one tree",
        r"15/8,10/8\|33,554,432\|.*25/8\|33,554,432\|",
    ],
    "06_comparing_signatures": [
        rf"{DONE}Engine: cpu\n$",
        PICTURE,
        r"\|public key, bytes\|signature, bytes\|.*\|LMS 10/8\|48\|60\|1,456\|",
        PICTURE,
        r"\|crypto code, bytes\|.*\|LMS 10/8\|6.0 s\|",
        r"\|5 kB\|Falcon\|Falcon-512\|.*\|50 kB \+ crypto\|LMS\|LMS 10/8\|",
        PICTURE,
    ],
    "07_attestation": [
        r"^Engine: cpu\n$",
        r"^Enrolled: pump, with the firmware 689f006c969d55f7\n$",
        r"^Verdict: trusted, proven\n",
        r"^Verdict: firmware-changed, not proven\n",
        r"^Verdict: wrong-device, not proven\n.*cannot recover the secret",
        r"^Verdict: wrong-device, not proven\n.*copy of an old answer",
        r"\nFirst answer +(\w+ +(\w+)) +yes\nAsked again +\1 +yes\nChanged \w+ +\w+ +(?!\2)\w+ +no",
        r"^Firmware changed: firmware-changed, .* 0\nFirmware put back: trusted, .* 1\n$",
    ],
    "08_boot_chain": [
        r"^Engine: cpu",
        r"Wrote loader.p7s.*Wrote kernel.p7s.*Wrote lms.bit.p7s(?!.*exit status)",
        r"PK .*CN=pk.*KEK .*CN=kek.*db .*CN=signer.*dbx +empty",
        r"^\$ merklink boot verify.*The boot chain passed(?!.*exit status)",
        rf"^\$ merklink boot verify.*stage 3, kernel, is refused[^\n]*\n{REFUSED}",
        rf"Added CN=signer to dbx.*stage 1, loader, is refused[^\n]*is revoked\n{REFUSED}",
        rf"Replaced PK with CN=new-pk.*late.auth was refused[^\n]*new PK\n{REFUSED}",
    ],
}
