import pytest

from device_update import rig
from device_update.releases import Vendor


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    return rig.build(tmp_path_factory.mktemp("rig"))


@pytest.fixture
def heir(tmp_path):
    heir = Vendor(tmp_path, "heir")
    with heir.key:
        yield heir


@pytest.fixture
def vendor(tmp_path):
    vendor = Vendor(tmp_path)
    with vendor.key:
        yield vendor
