"""These tests hold the built binary against other people's tools. `.ci/run` builds it and installs them."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def gridsmith(tmp_path, monkeypatch):
    """Runs the binary in a scratch folder, which is also the test's, and returns what it prints."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        done = subprocess.run(
            [ROOT / "target/release/gridsmith", *line.split()], capture_output=True, text=True, check=False
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run
