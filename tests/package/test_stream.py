import itertools
import multiprocessing
import pickle
import signal
import subprocess
import sys

import pytest
from torch.utils.data import DataLoader

import gridsmith as gs
from gridsmith.torch import Stream


def first(count, batches):
    return [batch.boards.tolist() for batch in itertools.islice(batches, count)]


@pytest.mark.parametrize("puzzle", ["lightup", "sudoku", "hitori"])
def test_a_batch_depends_on_its_number_alone(puzzle):
    def stream(**more):
        return gs.stream(puzzle, 5, size="4..6", augment=True, **more)

    whole = first(12, stream())
    assert len({len(boards[0]) for boards in whole}) > 1 and len(set(map(str, whole))) == 12
    assert first(12, stream(threads=1)) == whole != first(12, stream(seed=1))
    assert first(3, stream(start=2, part=(2, 3), threads=3)) == whole[3::3]
    begun = stream()
    batch = next(begun)
    assert gs.check(puzzle, batch.boards, batch.labels).solved.all()
    assert first(2, pickle.loads(pickle.dumps(begun))) == whole[1:3]


def test_a_training_stream_never_meets_a_test_board():
    tests = set(gs.generate("lightup", 150, size=4, split="test").fingerprints)
    for split, meets in ("train", False), ("test", True), (None, True):
        assert bool(tests & set(next(gs.stream("lightup", 5000, size=4, split=split)).fingerprints)) == meets


def go_on(stream, results):
    results.put((first(3, stream), gs.generate("hitori", 2).boards.tolist()))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_stream_at_work_goes_on_in_a_forked_process():
    stream, boards, fork = gs.stream("hitori", 50), gs.generate("hitori", 2).boards, multiprocessing.get_context("fork")
    next(stream)
    results = fork.Queue()
    fork.Process(target=go_on, args=(stream, results), daemon=True).start()
    assert results.get(timeout=120) == (first(3, stream), boards.tolist())


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_two_workers_give_each_batch_once(start):
    loader = DataLoader(Stream("lightup", 4, start=5), None, num_workers=2, multiprocessing_context=start, timeout=120)
    assert first(7, loader) == first(7, gs.stream("lightup", 4, start=5))


def test_ranks_share_the_batches_and_tell_their_spawned_workers(monkeypatch):
    with monkeypatch.context() as patch:
        for name, value in ("is_initialized", True), ("get_rank", 1), ("get_world_size", 3):
            patch.setattr(f"torch.distributed.{name}", lambda value=value: value)
        sent = pickle.dumps(Stream("hitori", 2))
    loader = DataLoader(pickle.loads(sent), None, num_workers=2)
    assert first(4, loader) == first(12, gs.stream("hitori", 2))[1::3]


@pytest.mark.parametrize(
    "call",
    [
        "gs.generate('sudoku', 10000, effort='2000..')",
        "next(gs.stream('sudoku', 10000, effort='2000..'))",
        "gs.solve('lightup', [[[4, 6], [6, 6]]], solver='anneal', evaluations=10**15)",
    ],
)
def test_ctrl_c_interrupts_a_long_call(call):
    program = f"""
import os, signal, threading, gridsmith as gs
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.3, os.kill, [os.getpid(), {int(signal.SIGINT)}]).start()
try:
    {call}
except KeyboardInterrupt:
    print(len(gs.generate("hitori", 3).boards))
"""
    assert subprocess.check_output([sys.executable, "-c", program], timeout=120) == b"3\n"
