import itertools
import pickle
import re
import runpy

import numpy as np
import pytest
import torch
from conftest import ROOT
from scipy import ndimage

import gridsmith as gs
import gridsmith.torch as gt


def test_the_tutorial_runs_and_the_generalist_carries_over_to_its_puzzle(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/own-puzzle.md").read_text(), re.DOTALL)
    (tmp_path / "tutorial.py").write_text("\n".join(blocks))
    names = runpy.run_path(tmp_path / "tutorial.py")
    for board in names["boards"]:
        found = board.solve()
        digits = found.values.reshape(6, 6, 6).argmax(-1)
        houses = [*digits, *digits.T, digits.diagonal(), digits[::-1].diagonal(), digits[2:4, 3:].ravel()]
        assert found.status == "unique" and all(sorted(house) == list(range(6)) for house in houses)
    solved = names["solved"]
    assert solved["unit propagation"] < solved["network"] and solved["checked"] >= 18


@pytest.mark.parametrize("seed", range(30))
def test_rules_have_the_solutions_that_brute_force_finds(seed):
    rng, rules = np.random.default_rng(seed), gs.Rules()
    helpers, cells = rules.variables(2, helper=True), np.reshape(rules.variables(6), (2, 3))
    assert helpers == [1, 2]
    every = np.array(list(itertools.product([False, True], repeat=8)))
    for _ in range(4):
        literals, least = (rng.permutation(8)[:4] + 1) * rng.choice([-1, 1], 4), rng.integers(1, 3)
        rules.count(literals, least, least)
        every = every[(every[:, abs(literals) - 1] == (literals > 0)).sum(1) == least]
    rules.connected(cells)
    solutions = [values.tolist() for values in every if ndimage.label(values[2:].reshape(2, 3))[1] <= 1]
    found = rules.solve()
    assert found.status == ["none", "unique", "multiple"][min(2, len({tuple(values[2:]) for values in solutions}))]
    assert found.values is None if not solutions else found.values.tolist() in solutions
    rules = pickle.loads(pickle.dumps(rules))
    for values in itertools.product([False, True], repeat=8):
        broken = rules.check(values)
        assert ("count" not in broken, not broken) == (list(values) in every.tolist(), list(values) in solutions)
    tried = rules.solve(model="builtin:generalist", loops=16)
    assert (tried.status == "solved") == (tried.values.tolist() in solutions)
    if found.status == "unique":
        steps = rules.explain()
        assert {step["variable"]: step["holds"] for step in steps if step["variable"] > 2} == dict(
            enumerate(found.values.tolist()[2:], 3)
        )
        assert (rules.grade() == "easy") == all(step["refutation"] is None for step in steps)


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda rules: rules.count([1, 5], 1, 1, name="row"), "'row': the literal 5 is of no variable"),
        (lambda rules: rules.count([0], 0, 1), "0 is no literal"),
        (lambda rules: rules.count([1, -1], 1, 1), "variable 1 twice"),
        (lambda rules: rules.count([1, 2], 2, 1), "is above its most"),
        (lambda rules: rules.count([1, 2], 3), "more than its 2 literals"),
        (lambda rules: rules.count([1], -1, 1), "least must lie between"),
        (lambda rules: rules.count([1.0], 1, 1), "not float"),
        (lambda rules: rules.count([True], 1, 1), "not bool"),
        (lambda rules: rules.count([2**70], 1, 1), "a literal must lie between"),
        (lambda rules: rules.count(itertools.repeat(1)), "twice"),
        (lambda rules: rules.connected([[1, 2], [3]]), "fill the gaps with 0"),
        (lambda rules: rules.connected([[0] * 65]), "1 to 64 cells a side"),
        (lambda rules: rules.variables(10**9), "past the limit of 100000"),
        (lambda rules: rules.solve(model="builtin:sudoku"), "only a generalist"),
        (lambda rules: rules.solve(solver="anneal"), "no solver 'anneal'"),
        (lambda rules: rules.grade(), "several solutions"),
    ],
)
def test_what_is_wrong_is_refused_by_name_and_changes_nothing(call, words):
    rules = gs.Rules()
    rules.count(rules.variables(4)[:3], 3)
    with pytest.raises((ValueError, TypeError), match=words):
        call(rules)
    rules.count([4], 0, 0)
    assert rules.solve().values.tolist() == [True, True, True, False]


def test_rules_with_no_variable_or_no_constraint_are_answered():
    for count, status in (0, "unique"), (3, "multiple"):
        rules = gs.Rules()
        rules.variables(count)
        assert rules.solve().status == status
        tried = rules.solve(model="builtin", loops=8)
        assert (tried.status, len(tried.values)) == ("solved", count)


@pytest.mark.parametrize("puzzle", gs.PUZZLES)
def test_the_generalists_twin_answers_as_we_do(puzzle):
    boards = gs.generate(puzzle, 3, size=6).boards
    ours = gs.solve(puzzle, boards, model="builtin:generalist", mode="network", loops=3).attempts
    with torch.no_grad():
        beliefs = gt.load("builtin:generalist")(*gt.statements(puzzle, boards), loops=3)[-1]
    each = beliefs.split([len(gt.statements(puzzle, [board])[0]) for board in boards])
    for board, own, expected in zip(boards, each, ours, strict=True):
        assert np.array_equal(gs.decode_beliefs(puzzle, board, own), expected)


def test_the_twin_takes_rules_with_their_variables_in_order_and_can_be_trained_on_them():
    rules = gs.Rules()
    helper, cells = rules.variables(1, helper=True), rules.variables(3)
    rules.count(helper, 1, name="given")
    rules.count([*helper, cells[0]], most=1, name="apart")
    rules.count(cells, 2, 2, name="two")
    assert rules.check([0, 1, 1, 1]) == ["given", "two"]
    with pytest.raises(ValueError, match="3 values for 4"):
        rules.check([0, 1, 1])
    model, truth = gt.load("builtin:generalist"), torch.tensor(np.tile(rules.solve().values, 2))
    beliefs = model(*gt.statements([rules, rules]), loops=8)[-1]
    assert torch.equal(beliefs > 0, truth)
    torch.nn.functional.binary_cross_entropy_with_logits(beliefs, truth.float()).backward()
    assert any(parameter.grad is not None and parameter.grad.any() for parameter in model.parameters())
