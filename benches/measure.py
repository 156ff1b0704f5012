"""Running a command and timing it."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
GRIDSMITH = ROOT / "target/release/gridsmith"
PUBLISHED = ROOT.parent / "shared/boards"
# Under target/, since the system's temporary folder may be too small or held in memory.
SCRATCH = tempfile.TemporaryDirectory(prefix="bench-", dir=ROOT / "target")
WORK = Path(SCRATCH.name)

Table = Iterator[list[str]]


@dataclass
class Usage:
    output: str
    seconds: float
    cpu_seconds: float
    megabytes: float


def run(program: Path | str, arguments: str, worst_status: int = 0) -> Usage:
    command = ["/usr/bin/time", "--format", "%e %U %S %M", str(program), *arguments.split()]
    done = subprocess.run(command, cwd=WORK, capture_output=True, text=True, check=False)
    if not 0 <= done.returncode <= worst_status:
        raise SystemExit(f"{program} {arguments} failed:\n{done.stderr}")
    seconds, user, system, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    return Usage(done.stdout, seconds, user + system, kilobytes * 1024 / 1e6)


def generate(settings: str, count: int, threads: int | None = None) -> Usage:
    """Makes the dataset `data` anew."""
    shutil.rmtree(WORK / "data", ignore_errors=True)
    return run(GRIDSMITH, f"generate {settings} --count {count} --out data" + f" --threads {threads}" * bool(threads))


def exported(dataset: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in run(GRIDSMITH, f"export {dataset} --format jsonl --out -").output.splitlines()]


def published(name: str) -> list[dict[str, Any]]:
    if not (WORK / name).exists():
        run(GRIDSMITH, f"import {name.split('-')[0]} {PUBLISHED / name}.jsonl --out {name}")
    return exported(name)
