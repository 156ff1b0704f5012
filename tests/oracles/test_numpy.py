import json
from pathlib import Path

import numpy as np
import pytest

MASK = 2**64 - 1


def test_numpy_reads_the_shards_and_the_documented_split_holds(gridsmith):
    def mix(x):
        x = x + 0x9E3779B97F4A7C15 & MASK
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & MASK
        x = (x ^ x >> 27) * 0x94D049BB133111EB & MASK
        return x ^ x >> 31

    gridsmith("generate lightup --size 4x9 --count 300 --split 50/20/30 --out data")
    types = {"boards": "u1", "labels": "u1", "grades": "u1", "effort": "u4", "flags": "u1", "fingerprints": "u8"}
    for shard in json.loads(Path("data/manifest.json").read_text())["shards"]:
        arrays = {name: np.load(Path("data", file["path"])) for name, file in shard["files"].items()}
        assert {name: array.dtype for name, array in arrays.items()} == types
        assert arrays["boards"].shape == (shard["count"], 4, 9) and arrays["boards"].flags.c_contiguous
        for fingerprint in arrays["fingerprints"].tolist():
            place = mix(fingerprint * 0xD6E8FEB86659FD93 & MASK) % 10000
            assert shard["split"] == ("train" if place < 5000 else "val" if place < 7000 else "test")


@pytest.mark.parametrize("dtype", ["u1", "i1", ">i2", "<u4", ">u8", "<i8"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_any_integer_array_imports_and_scores(gridsmith, dtype, order):
    gridsmith("generate hitori --size 4x6 --count 20 --only test --out data")
    boards, labels = (np.load(f"data/test/00000.{name}.npy") for name in ("boards", "labels"))
    labels[3, 0, 0] ^= 1
    np.save("boards.npy", boards.astype(dtype, order))
    np.save("answers.npy", labels.astype(dtype, order))
    gridsmith("import hitori boards.npy --out again")
    assert np.array_equal(np.load("again/test/00000.boards.npy"), boards)
    assert json.loads(gridsmith("score hitori data --answers answers.npy --json"))["solved"]["network"] == 0.95


def test_a_code_that_does_not_fit_a_byte_is_not_wrapped(gridsmith):
    np.save("boards.npy", np.array([[[6, 256 + 6]], [[6, -250]]]))
    assert gridsmith("solve lightup boards.npy --json", status=1).count('"invalid"') == 2


def test_the_trm_layout(gridsmith):
    gridsmith("generate sudoku --count 30 --out data")
    gridsmith("export data --format trm --augment 2 --out trm")
    boards, inputs = np.load("data/train/00000.boards.npy"), np.load("trm/train/all__inputs.npy")
    labels, groups = np.load("trm/train/all__labels.npy"), np.load("trm/train/all__group_indices.npy")
    assert np.array_equal(inputs[groups[:-1]], boards.reshape(-1, 81) + 1) and groups[-1] == 3 * len(boards)
    assert ((inputs == 1) | (inputs == labels)).all() and not np.array_equal(inputs[0], inputs[1])
    assert json.loads(Path("trm/train/dataset.json").read_text())["vocab_size"] == 11
