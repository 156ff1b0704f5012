"""Whatever comes in is read rightly or refused with its cause."""

import contextlib
import itertools
from pathlib import Path

import numpy as np
import pytest
import torch

import gridsmith as gs

PUZZLES = ["lightup", "sudoku", "hitori"]


@pytest.mark.parametrize(
    "change",
    [
        np.asfortranarray,
        lambda grids: grids.astype(">i4"),
        lambda grids: grids.astype(np.uint64)[::-1, :, ::-1].copy()[::-1, :, ::-1],
        lambda grids: np.repeat(grids, 2, axis=2)[:, :, ::2],
        lambda grids: grids.tolist(),
        lambda grids: tuple(grids),
        lambda grids: torch.tensor(grids).long().transpose(1, 2).contiguous().transpose(1, 2),
        lambda grids: list(torch.tensor(grids)),
    ],
)
def test_any_integer_type_and_memory_order_reads_the_same(change):
    boards, labels, *_ = gs.generate("lightup", 6, size="4x7")
    assert gs.check("lightup", change(boards), labels).solved.all()
    assert gs.check("lightup", boards, change(labels)).solved.all()
    assert (gs.solve("lightup", change(boards)).solutions == labels).all()


def odd_values():
    rng = np.random.default_rng(0)
    yield from [
        None,
        3,
        "text",
        b"12",
        {},
        [],
        [[]],
        [[[]]],
        [[1, 2], [3]],
        [[[1], [2, 3]]],
        [[[2**70]]],
        [None],
        object(),
    ]
    yield from [torch.ones(1, 4, 4, requires_grad=True), torch.ones(1, 4, 4, dtype=torch.bfloat16)]
    yield np.broadcast_to(np.uint8(1), (10**9, 9, 9))
    for shape in (
        (),
        (0,),
        (16,),
        (4, 4),
        (1, 16),
        (0, 4, 4),
        (2, 0, 4),
        (1, 1, 1),
        (1, 4, 4),
        (1, 5, 3),
        (1, 1, 200),
        (1, 1, 4, 4),
    ):
        for dtype, top in (np.uint8, 2), (np.uint8, 256), (np.int16, 5), (np.int64, 999), (np.float32, 5):
            yield rng.integers(0, top, shape).astype(dtype)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("puzzle", PUZZLES)
def test_no_value_brings_any_other_error(puzzle):
    boards, labels, *_ = gs.generate(puzzle, 1, size=4)
    codings = ["codes", "marks", "mask", "zero-based", "trm"]
    results = 0
    for odd in odd_values():
        calls = [
            *((gs.check, *pair, coding) for pair, coding in itertools.product([(odd, odd), (boards, odd)], codings)),
            *((call, odd) for call in (gs.solve, gs.graph, gs.draw, gs.prompt, gs.read)),
            *((call, boards[0], odd) for call in (gs.graph, gs.draw, gs.answer_text, gs.decode_beliefs, gs.reward)),
            (gs.score, odd, labels),
            (gs.score, boards, odd),
            (lambda *given: gs.augment(*given, seed=0), odd, odd),
            (lambda *given: gs.solve(*given, model="builtin", loops=8), odd),
        ]
        for call, *arguments in calls:
            with contextlib.suppress(TypeError, ValueError, OSError):
                call(puzzle, *arguments)
                results += 1
    assert results > 20


@pytest.mark.parametrize(
    "call, error, words",
    [
        (lambda: gs.generate("chess", 1), ValueError, "no puzzle 'chess'"),
        (lambda: gs.generate("sudoku", -1), ValueError, "count"),
        (lambda: gs.generate("sudoku", 10**11), ValueError, "count must lie between"),
        (lambda: gs.generate("sudoku", 1, size=7), ValueError, "7x7"),
        (lambda: gs.generate("sudoku", 1, size=(4, 9)), TypeError, "size"),
        (lambda: gs.generate("sudoku", 1, colour="red"), ValueError, "colour"),
        (lambda: gs.generate("sudoku", 100, size=4), ValueError, "36 different"),
        (lambda: gs.stream("hitori", 0), ValueError, "batch_size"),
        (lambda: gs.stream("hitori", 2**40), ValueError, "batch_size"),
        (lambda: gs.stream("hitori", part=(0, 2)), ValueError, "part"),
        (lambda: gs.stream("hitori", split="test", shares="100/0/0"), ValueError, "no boards"),
        (lambda: gs.check("lightup", [[[6, 7]]], [[[7, 8]]]), ValueError, r"boards\[0\]: row 1, column 2"),
        (lambda: gs.check("lightup", [[[262]]], [[[7]]]), ValueError, "262"),
        (lambda: gs.check("lightup", [[6, 6]], [[7, 8]]), ValueError, "in a list"),
        (lambda: gs.check("lightup", [[[6, 6]]], [[[0.9, 0.1]]]), TypeError, "integers"),
        (lambda: gs.check("lightup", [[[6, 6]]], []), ValueError, "0 answers for 1 boards"),
        (lambda: gs.check("lightup", [[[6, 6]]], [[[7], [8]]]), ValueError, "2x1"),
        (lambda: gs.read("hitori", "12/21\n\n1x/2"), ValueError, "line 3"),
        (lambda: gs.read("hitori", Path("absent.txt")), FileNotFoundError, "absent.txt"),
        (lambda: gs.Dataset("absent"), ValueError, "absent"),
    ],
)
def test_a_refusal_names_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_a_damaged_dataset_is_refused(gridsmith):
    gridsmith("generate hitori --count 30 --out data")
    path = Path("data/train/00000.labels.npy")
    path.write_bytes(path.read_bytes()[:-1] + b"\x07")
    with pytest.raises(ValueError, match="00000.labels.npy"):
        gs.Dataset("data")
