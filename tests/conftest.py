"""These tests need the built binary, the installed wheel and other people's tools. `.ci/run` sees to all three."""

import json
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def raw_numbers(arguments, given):
    command = [ROOT / "target/release/examples/raw_numbers", *arguments]
    return json.loads(subprocess.check_output(command, input=json.dumps(given), text=True))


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
