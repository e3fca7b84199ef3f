import os
import shutil

import pytest


def need(program):
    """The path of a system program. Without it a test skips, unless NO_MISSING_PROGRAMS is set."""
    if path := shutil.which(program):
        return path
    if os.environ.get("NO_MISSING_PROGRAMS"):
        pytest.fail(f"{program} is not installed")
    pytest.skip(f"{program} is not installed")
