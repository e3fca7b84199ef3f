import os

import pytest

from tests.protocols.console.conftest import browser, visit  # noqa: F401
from tests.support.packages import EXAMPLE, pip_install
from tests.support.plugins import CHECKOUT


@pytest.fixture(scope="session")
def example_folder(tmp_path_factory):
    return pip_install(EXAMPLE, tmp_path_factory.mktemp("installed"))


@pytest.fixture
def example(example_folder, monkeypatch):
    """Installs the example for the processes that a test starts."""
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(example_folder), str(CHECKOUT)]))
