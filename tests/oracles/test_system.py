"""A terminal, a file system without locks, and machines that set-up must turn away."""

import os
import pty
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

BINARY = ROOT / "target/release/gridsmith"


@pytest.mark.parametrize(
    "line, label",
    [
        ("import hitori data --out imported", "Importing"),
        ("eval builtin:hitori --fresh 50", "Evaluating"),
        ("compare hitori --solvers infer", "Comparing"),
    ],
)
def test_a_terminal_is_shown_progress(gridsmith, line, label):
    gridsmith("generate hitori --count 50 --out data")
    shown = []
    status = pty.spawn(
        ["env", "TERM=xterm", BINARY, *line.split()], lambda fd: shown.append(os.read(fd, 9999)) or shown[-1]
    )
    assert status == 0 and label.encode() in b"".join(shown)


def test_without_flock_it_warns_once_and_goes_on(gridsmith):
    source = "#include <errno.h>\nint flock(int file, int operation) { errno = ENOSYS; return -1; }"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "no_flock.so", "-x", "c", "-"], input=source, text=True, check=True)
    command = [BINARY, "generate", "hitori", "--count", "50", "--out", "data"]
    done = subprocess.run(command, env={"LD_PRELOAD": "./no_flock.so"}, capture_output=True, text=True, check=True)
    assert done.stderr.count("no flock") == 1
    gridsmith("verify data")


@pytest.mark.parametrize(
    "program, script, words, fetches",
    [
        ("c++", "exit 1", "C++20", None),
        ("getconf", "echo glibc 2.17", "glibc 2.28", None),
        ("nvidia-smi", "case $1 in *driver*) echo 535.104.05;; *) echo 8.0;; esac", "driver is 535", "cpu"),
        ("nvidia-smi", "case $1 in *driver*) echo 580.65.06;; *) echo 7.0;; esac", "capability is 7.0", "cpu"),
        ("nvidia-smi", "case $1 in *driver*) echo 590.1;; *) echo 12.0;; esac", "could not fetch", "cuda"),
    ],
)
def test_set_up_looks_at_the_machine_before_it_fetches(tmp_path, program, script, words, fetches):
    # This pip fetches nothing.
    for name, text in (program, script), ("python3", '[ "$3" = --version ]'):
        Path(tmp_path, name).write_text(f"#!/bin/sh\n{text}\n")
        Path(tmp_path, name).chmod(0o755)
    env = {name: value for name, value in os.environ.items() if not name.startswith(("LIBTORCH", "GRIDSMITH", "CXX"))}
    env |= {"PATH": f"{tmp_path}:{env['PATH']}", "GRIDSMITH_CACHE": str(tmp_path)}
    done = subprocess.run(ROOT / "scripts/libtorch.sh", env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 2 and words in done.stderr
    assert f"({fetches})" in done.stderr if fetches else "Fetching" not in done.stderr
