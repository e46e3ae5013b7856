"""Installing as users do, each time into a new environment. `make test-pip` runs these."""

import json
import subprocess
import sys
from importlib.metadata import requires
from pathlib import Path
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement

pytestmark = pytest.mark.long

ROOT = Path(__file__).parents[2]
MOST_MEGABYTES = 12
# What PYNQ 3.0.1 and 3.1 have that we, or a dependency, might ask for: from PYNQ's sdbuild, and
# from Ubuntu 22.04 beneath it. Neither pins click, so it is at the least that their Flask takes.
IMAGE = {
    "cffi": "1.15.0",
    "click": "8.0.0",
    "cryptography": "3.4.8",
    "ipywidgets": "7.7.1",
    "matplotlib": "3.5.1",
    "numpy": "1.21.5",
    "prompt_toolkit": "3.0.30",
    "pycparser": "2.19",
    "pynq": "3.0.1",
    "tqdm": "4.64.0",
    "typing_extensions": "4.3.0",
    "wcwidth": "0.2.5",
    "websockets": "10.3",
}
IMAGE_PIP = "pip==22.0.2"


def run(*command, status=0):
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout


def base_requirements(**machine):
    every = map(Requirement, requires("merklink"))
    return [r for r in every if not r.marker or r.marker.evaluate({"extra": "", **machine})]


class Environment:
    def __init__(self, version, folder="env"):
        run(f"python{version}", "-m", "venv", folder)
        self.bin = Path(folder, "bin").resolve()
        self.site = self.bin.parent / f"lib/python{version}/site-packages"

    def __call__(self, program, *arguments, status=0):
        return run(self.bin / program, *arguments, status=status)

    def versions(self):
        return set(self("pip", "freeze").splitlines())

    def size(self):
        return sum(path.stat().st_size for path in self.site.rglob("*") if path.is_file())


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return {
        "wheel": next(folder.glob("*.whl")).as_uri(),
        "sdist": next(folder.glob("*.tar.gz")).as_uri(),
        "git": f"git+{ROOT.as_uri()}".replace("///", "//localhost/"),  # older pips want a host
    }


@pytest.fixture
def image():
    """The image's Python and pip, and its packages as far as a resolver can tell."""
    env = Environment("3.10")
    env("pip", "install", IMAGE_PIP)
    for name, version in IMAGE.items():
        record = env.site / f"{name}-{version}.dist-info"
        record.mkdir()
        (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}")
        (record / "RECORD").write_text(f"{record.name}/METADATA,,\n{record.name}/RECORD,,\n")
    return env


@pytest.mark.parametrize("version", ["3.10", "3.11", "3.12", "3.13"])
def test_the_base_install_is_light_and_signs(sources, version):
    env = Environment(version)
    empty = env.size()
    env("pip", "install", sources["wheel"])
    print(f"the base install takes {(size := (env.size() - empty) / 1e6):.1f} MB")
    assert size < MOST_MEGABYTES
    Path("note").write_text("Open valve 3")
    env("merklink", "keygen", "alice", "--params", "5/4,5/8")
    env("merklink", "sign", "alice.key", "note")
    env("merklink", "verify", "alice.pub", "note")
    Path("note").write_text("Open valve 8")
    env("merklink", "verify", "alice.pub", "note", status=1)
    env("merklink", "demo", "--engine", "cpu", status=4)  # the extra is missing


@pytest.mark.parametrize(
    ("source", "version"), [("wheel", "3.13"), ("sdist", "3.10"), ("git", "3.12")]
)
def test_the_demo_runs_with_the_sim_extra(sources, source, version):
    env = Environment(version)
    if version == "3.10":
        env("pip", "install", IMAGE_PIP)
    env("pip", "install", f"merklink[sim] @ {sources[source]}")
    demo = json.loads(env("merklink", "demo", "--json"))
    assert demo["engine"] == "rtl-sim"
    assert demo["steps"] and all(step["got"] == step["expected"] for step in demo["steps"])


def test_the_oldest_dependencies_pass_the_tests_that_use_them(sources):
    floors = [f"{r.name}{r.specifier}".replace(">=", "==") for r in base_requirements()]
    env = Environment("3.10")
    for_tests = "cryptography", "hypothesis", "pyhsslms", "pytest-timeout"
    env("pip", "install", sources["wheel"], *floors, *for_tests)
    tests = ["cli/test_key_formats.py", "cli/test_signing_commands.py", "keys/test_formats.py"]
    tests += ["cli/test_others_keys.py", "pki/test_cms.py", "pki/test_others_cms.py"]
    env("pytest", "-q", "-p", "no:cacheprovider", *(ROOT / "tests" / name for name in tests))


def test_pip_changes_none_of_the_versions_that_the_image_has(sources, image):
    before = image.versions()
    image("pip", "install", f"merklink[notebooks,pynq] @ {sources['wheel']}")
    assert before < image.versions()


def test_an_environment_on_top_of_the_image_takes_the_other_extras(sources, image):
    image("pip", "install", sources["wheel"])
    before = image.versions()
    top = Environment("3.10", "top")
    (top.site / "pynq.pth").write_text(str(image.site))
    top("pip", "install", "--force-reinstall", "--no-deps", sources["wheel"])
    top("pip", "install", "merklink[encrypt,sim]")
    assert (top.bin / "merklink").exists()
    assert image.versions() == before
    assert "pynq==3.0.1" in top.versions()
    assert "cryptography==3.4.8" not in top.versions()


def test_the_newest_of_each_base_dependency_has_a_wheel_for_armv7l():
    """pip takes the newest version even if it has no wheel for this processor."""
    wanted = [f"{r.name}{r.specifier}" for r in base_requirements(platform_machine="armv7l")]

    def chosen(*options):
        dry_run = ["install", "-q", "--dry-run", "--no-deps", "--report=-", "--target=nowhere"]
        report = json.loads(run(sys.executable, "-m", "pip", *dry_run, *options, *wanted))
        return {each["metadata"]["name"]: each["metadata"]["version"] for each in report["install"]}

    assert chosen("--platform=manylinux_2_31_armv7l", "--only-binary=:all:") == chosen()


@pytest.mark.parametrize("extra", ["ble", "sim"])
def test_bumble_and_all_that_it_needs_exist_for_python_3_10_on_armv7l(extra):
    """pip resolves for another processor only from wheels, so the two sources become stand-ins."""
    wanted = base_requirements(platform_machine="armv7l", extra=extra)
    (bumble,) = (f"{r.name}{r.specifier}" for r in wanted if r.name == "bumble")
    env = Environment("3.10")
    env("pip", "download", "--no-deps", "--no-binary=libusb-package", "libusb-package==1.0.26.1")
    for name, version in ("libusb_package", "1.0.26.1"), ("cffi", "2.0.0"):
        with ZipFile(f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            folder = f"{name}-{version}.dist-info"
            wheel.writestr(f"{folder}/WHEEL", "Wheel-Version: 1.0\n")
            wheel.writestr(
                f"{folder}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
            )
    platforms = (f"--platform={tag}_armv7l" for tag in ("linux", "manylinux2014", "manylinux_2_31"))
    options = "--dry-run", "--target=nowhere", "--only-binary=:all:", "--find-links=."
    assert "bumble-" in env("pip", "install", *options, *platforms, bumble)
