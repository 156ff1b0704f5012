import json
import shlex
from pathlib import Path

import datasets
import pandas as pd
import pyarrow.parquet as pq
import pytest

NAMES = {"train": "train", "val": "validation", "test": "test"}


@pytest.mark.parametrize(
    "settings, flags",
    [
        ("hitori --size 4..6 --count 60", "--augment 2"),
        ("lightup --size 3x9 --count 60 --boards any --labeler init", ""),
        ("sudoku --count 5 --only val", ""),
    ],
)
def test_datasets_opens_the_rows_of_the_json_export(gridsmith, monkeypatch, settings, flags):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    gridsmith(f"generate {settings} --out data")
    gridsmith(f"export data --format parquet {flags} --out shared")
    rows = [json.loads(line) for line in gridsmith(f"export data --format jsonl {flags} --out -").splitlines()]
    loaded = datasets.load_dataset("shared", cache_dir="cache")
    assert set(loaded) == {NAMES[row["split"]] for row in rows}
    found = [row for split in loaded.values() for row in split]
    assert found == [dict.fromkeys(found[0]) | row for row in rows]

    # The card's commands make it again.
    for line in Path("shared/README.md").read_text().splitlines()[-2:]:
        gridsmith(" ".join(shlex.split(line)[1:]))
    assert all(path.read_bytes() == (Path("FOLDER") / path.name).read_bytes() for path in Path("shared").iterdir())
    gridsmith("export data --format parquet --augment 1 --out shared", 2)


def test_a_large_split_is_written_a_row_group_at_a_time(gridsmith):
    gridsmith("generate hitori --count 40000 --split 100/0/0 --out data")
    gridsmith("export data --format parquet --out shared")
    file = pq.ParquetFile("shared/train.parquet")
    last = json.loads(gridsmith("export data --format jsonl --out -").splitlines()[-1])
    assert (file.num_row_groups, file.metadata.num_rows) == (3, 40000)
    assert file.read_row_group(2).to_pylist()[-1] == last


@pytest.mark.parametrize("compression", ["snappy", "zstd", "gzip", None])
def test_what_pandas_writes_is_read_like_json_lines(gridsmith, compression):
    gridsmith("generate sudoku --size 4..6 --count 30 --out data")
    gridsmith("export data --format jsonl --out rows.jsonl")
    table = pd.read_json("rows.jsonl", lines=True, dtype={"id": str})
    table["prediction"] = [solution if at % 3 else None for at, solution in enumerate(table.solution)]
    table.to_parquet("rows.parquet", compression=compression, row_group_size=7)
    assert gridsmith("solve sudoku rows.parquet") == gridsmith("solve sudoku rows.jsonl")
    scores = json.loads(gridsmith("score sudoku rows.parquet --answers rows.parquet --json"))
    assert (scores["solved"]["network"], scores["missing_answers"]) == (pytest.approx(2 / 3), 10)
