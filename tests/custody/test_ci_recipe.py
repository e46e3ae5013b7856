"""The guide's job, through a real ssh and a real sshd that talk over a pipe."""

import os
import pwd
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

GUIDE = (Path(__file__).parents[2] / "docs/guides/releases.md").read_text()
BLOCKS = dict(re.findall(r'```\w+ title="([\w.]+)"\n(.*?)```', GUIDE, re.DOTALL))


@pytest.fixture
def ssh(tmp_path, monkeypatch):
    """`ssh signer` reaches an sshd that has the guide's authorized_keys."""
    sshd, client = shutil.which("sshd"), shutil.which("ssh")
    if not sshd:
        pytest.skip("needs `tools/provide sshd`")
    user, as_user = pwd.getpwuid(os.getuid()), ""
    if not user.pw_uid:  # as root, sshd would want an account and a folder of its own
        user, as_user = pwd.getpwnam("nobody"), "unshare --map-user=nobody"
    for name in "host", "job":
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", name], check=True)
    options = BLOCKS["authorized_keys"].split()[0]
    Path("authorized_keys").write_text(f"{options} {Path('job.pub').read_text()}")
    Path("sshd_config").write_text(
        f"HostKey {tmp_path}/host\nAuthorizedKeysFile {tmp_path}/authorized_keys\nStrictModes no\n"
    )
    Path("known_hosts").write_text(f"signer {Path('host.pub').read_text()}")
    Path("ssh_config").write_text(
        f"User {user.pw_name}\nIdentityFile {tmp_path}/job\nIdentityAgent none\nBatchMode yes\n"
        f"UserKnownHostsFile {tmp_path}/known_hosts\n"
        f"ProxyCommand {as_user} {Path(sshd).resolve()} -i -f {tmp_path}/sshd_config\n"
    )
    Path("bin").mkdir()
    Path("bin/ssh").write_text(f'#!/bin/sh\nexec {client} -F {tmp_path}/ssh_config "$@"\n')
    Path("bin/ssh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}")


@pytest.mark.long
def test_jobs_on_fresh_machines_sign_at_once_and_cannot_take_the_key(cli, ssh, tmp_path):
    cli("keygen", "release", "--params=5/2", "--purpose=update", "--passphrase-file=secret")
    call = ["merklink", "agent", "release.key", "--socket=s", "--passphrase-file=secret"]
    with subprocess.Popen(call, stdout=subprocess.PIPE) as agent:
        try:
            agent.stdout.readline()
            jobs = [start_job(tmp_path, build) for build in range(1, 5)]
            assert [job.wait() for job in jobs] == [0] * 4
        finally:
            agent.terminate()
    entries = cli("log", "release.key", "--json").json["entries"]
    assert sorted(each["index"] for each in entries) == [0, 1, 2, 3]
    assert sorted(each["sequence"] for each in entries) == [1, 2, 3, 4]
    copying = subprocess.run(
        ["ssh", "signer", "cat", tmp_path / "release.key"], capture_output=True
    )
    assert copying.returncode == 1 and b"MKLK" not in copying.stdout


def start_job(signer, build):
    folder = signer / f"job{build}"
    folder.mkdir()
    for name in "release.sh", "job.sh":
        (folder / name).write_text(BLOCKS[name])
    (folder / "app.bin").write_text(f"version {build}")
    shutil.copy("release.pub", folder)
    settings = {
        "BUILD": build,
        "SIGNER": "signer",
        "SOCKET": signer / "s",
        "XDG_STATE_HOME": folder,
    }
    environment = os.environ | {name: str(value) for name, value in settings.items()}
    return subprocess.Popen(["sh", "job.sh"], cwd=folder, env=environment)
