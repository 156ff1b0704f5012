import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from accelerate import Accelerator, DataLoaderConfiguration
from torch.utils.data import DataLoader
from torchdata.stateful_dataloader import StatefulDataLoader

import gridsmith as gs
from gridsmith.torch import Stream, pad


def first(count, batches):
    return [batch.boards.tolist() for batch in itertools.islice(batches, count)]


def test_an_epoch_has_batches_of_its_own_even_in_workers_that_persist():
    stream = Stream("hitori", 2)
    loader = DataLoader(stream, None, num_workers=2, persistent_workers=True)
    passes = []
    for epoch in 0, 1, 1, 0:
        stream.set_epoch(epoch)
        passes.append(first(4, loader))
    assert passes[0] == passes[3] == first(4, gs.stream("hitori", 2))
    assert passes[1] == passes[2] and not any(batch in passes[0] for batch in passes[1])


@pytest.mark.parametrize("workers", [0, 2])
def test_torchdata_resumes_where_it_stopped(workers):
    def loader():
        return StatefulDataLoader(Stream("hitori", 2), None, num_workers=workers)

    stopped, resumed = loader(), loader()
    stopped.dataset.set_epoch(3)
    batches = iter(stopped)
    first(3, batches)
    resumed.load_state_dict(stopped.state_dict())
    assert first(5, resumed) == first(5, batches)


def test_mixed_sizes_are_padded_under_a_mask(gridsmith):
    gridsmith("generate tents --size 5..7 --count 12 --out data")
    data = gs.Dataset("data", None)
    boards, labels, mask = next(iter(DataLoader(data, 12, collate_fn=pad)))
    for at, (board, label) in enumerate(data):
        assert (boards[at][mask[at]].tolist(), labels[at][mask[at]].tolist()) == (list(board.flat), list(label.flat))
    assert (labels[~mask] == 255).all() and not mask.all()

    padded, plain = Stream("tents", 2, size="5..7", padded=True), gs.stream("tents", 2, size="5..7")
    for batch, same in itertools.islice(zip(padded, plain, strict=True), 8):
        assert batch.boards.shape == (2, *boards.shape[1:])
        assert batch.boards[batch.mask].tolist() == list(same.boards.flat)


UNDER_ACCELERATE = """
import itertools, json
from accelerate import Accelerator
from accelerate import Accelerator, DataLoaderConfiguration
from torch.utils.data import DataLoader
from gridsmith.torch import Stream

accelerator = Accelerator(cpu=True)
loaders = [accelerator.prepare(DataLoader(Stream("hitori", 2), None, num_workers=workers)) for workers in (0, 2)]
loaders.append(DataLoader(Stream("hitori", 2), None))
found = [[batch.boards.tolist() for batch in itertools.islice(loader, 4)] for loader in loaders]
with open(f"{accelerator.process_index}.json", "w") as file:
    json.dump(found, file)
accelerator.wait_for_everyone()
"""


def test_under_accelerate_each_rank_gets_its_batches_whether_or_not_the_loader_is_prepared(tmp_path):
    (tmp_path / "program.py").write_text(UNDER_ACCELERATE)
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    launcher += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run([*launcher, "program.py"], cwd=tmp_path, env=environment, check=True, timeout=600)
    whole = first(8, gs.stream("hitori", 2))
    for rank in 0, 1:
        assert json.loads(Path(tmp_path, f"{rank}.json").read_text()) == [whole[rank::2]] * 3


@pytest.mark.parametrize("workers", [0, 2])
def test_a_state_that_is_taken_before_a_pass_does_not_undo_its_epoch(workers):
    def loader(state=None):
        made = StatefulDataLoader(Stream("hitori", 2), None, num_workers=workers)
        made.load_state_dict(state or {})
        return made

    def epoch(number, loader):
        loader.dataset.set_epoch(number)
        return first(3, loader)

    expected = [epoch(number, DataLoader(Stream("hitori", 2), None)) for number in (1, 2, 3)]
    whole, states, passes = loader(), [], []
    for number in 1, 2, 3:
        states.append(whole.state_dict())
        passes.append(epoch(number, whole))
    assert passes == expected
    assert [epoch(number, loader(state)) for number, state in enumerate(states, 1)] == expected


@pytest.mark.parametrize("is_stateful", [False, True])
def test_accelerate_does_not_undo_an_epoch(is_stateful):
    accelerator = Accelerator(cpu=True, dataloader_config=DataLoaderConfiguration(use_stateful_dataloader=is_stateful))
    stream, plain = Stream("hitori", 2), Stream("hitori", 2)
    loader = accelerator.prepare(DataLoader(stream, None))
    for told, epoch in (stream, 1), (stream, 2), (loader, 0), (loader, 3), (stream, 0):
        told.set_epoch(epoch)
        plain.set_epoch(epoch)
        assert first(2, loader) == first(2, plain)
