from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def collectives(build):
    return build(Path(__file__).parent / "collectives.cu", "-lnccl", "--check")
