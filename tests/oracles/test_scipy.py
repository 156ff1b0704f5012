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
