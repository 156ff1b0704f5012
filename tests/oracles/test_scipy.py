import csv
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats


@pytest.mark.parametrize("boards, kinds", [(1, {"pooled", "welch"}), (8, {"paired"})])
def test_the_tests_of_compare(gridsmith, boards, kinds):
    solvers = "hill-climb,hill-climb-2,hill-climb-forced,init"
    gridsmith(f"compare lightup --size 14 --count {boards} --solvers {solvers} --evaluations 3000 --out study")
    rows = list(csv.DictReader(Path("study/runs.csv").read_text().splitlines()))
    tests = [t for t in json.loads(Path("study/compare.json").read_text())["tests"] if t["measure"] == "fitness"]
    assert {test["kind"] for test in tests} == kinds
    for test in tests:
        a, b = (np.array([float(row["fitness"]) for row in rows if row["solver"] == test[side]]) for side in "ab")
        if boards > 1:
            a, b = (values.reshape(boards, -1).mean(1) for values in (a, b))
        ratio, f = a.var(ddof=1) / b.var(ddof=1), stats.f(len(a) - 1, len(b) - 1)
        f_p = 2 * min(f.cdf(ratio), f.sf(ratio))
        t = stats.ttest_rel(a, b) if boards > 1 else stats.ttest_ind(a, b, equal_var=bool(f_p >= 0.05))
        assert test["f_test"] == pytest.approx({"statistic": ratio, "p": f_p}, rel=1e-6, abs=0)
        assert test["t_test"] == pytest.approx({"statistic": t.statistic, "p": t.pvalue}, rel=1e-6, abs=0)


@pytest.mark.parametrize("solved", [0, 13, 40])
def test_the_interval_of_a_score(gridsmith, solved):
    gridsmith("generate hitori --count 40 --only test --out data")
    labels = np.load("data/test/00000.labels.npy")
    labels[solved:] = 0
    np.save("answers.npy", labels)
    found = json.loads(gridsmith("score hitori data --answers answers.npy --json"))["interval"]["network"]
    assert found == pytest.approx(tuple(stats.binomtest(solved, 40).proportion_ci(method="wilson")))


@pytest.mark.parametrize("boards, runs", [(1, 40), (30, 3)])
def test_the_test_of_boards_solved(gridsmith, boards, runs):
    flags = f"--count {boards} --runs {runs} --evaluations 1500"
    gridsmith(f"compare lightup {flags} --solvers hill-climb,hill-climb-forced,anneal,exact --out study")
    rows = list(csv.DictReader(Path("study/runs.csv").read_text().splitlines()))
    tests = [t for t in json.loads(Path("study/compare.json").read_text())["tests"] if t["measure"] == "solved"]
    assert len(tests) == 6 and any(0 < test["t_test"]["p"] < 0.9 for test in tests)
    for test in tests:
        a, b = (np.array([row["solved"] == "true" for row in rows if row["solver"] == test[side]]) for side in "ab")
        if boards == 1:
            p = stats.fisher_exact([[a.sum(), (~a).sum()], [b.sum(), (~b).sum()]]).pvalue
        else:
            signs = np.sign(a.reshape(boards, -1).mean(1) - b.reshape(boards, -1).mean(1))
            p = stats.binomtest(int((signs > 0).sum()), int((signs != 0).sum())).pvalue if signs.any() else 1
        assert test["t_test"]["p"] == pytest.approx(p, rel=1e-6)
