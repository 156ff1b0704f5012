use crate::*;

#[test]
fn one_board_gets_unpaired_tests_and_a_zero_variance_gets_an_answer() {
    let found = Scratch::new().json("compare lightup 4x3:a2eB1c --solvers anneal,anneal-fast,init --runs 20");
    assert_eq!((&found["solvers"]["anneal"]["runs"], &found["solvers"]["anneal"]["solved"]), (&20.into(), &20.into()));
    assert!(found["solvers"]["init"]["solved"].as_u64() < Some(20));
    let tests = found["tests"].as_array().unwrap();
    assert!(tests.len() == 9 && tests.iter().all(|test| test["kind"] != "paired" && test["t_test"]["p"].is_number()));
    assert!(tests[0]["t_test"]["statistic"].is_null() && tests[0]["t_test"]["p"] == 1.0);
}

#[test]
fn a_sweep_writes_its_rows_and_plots() {
    let scratch = Scratch::new();
    let found = scratch
        .json("compare sudoku --solvers backtrack,forward-check --runs 2 --count 5 --sweep blanks=20,50 --out study");
    let moves =
        |point: usize, solver: &str| found["points"][point]["solvers"][solver]["moves"]["mean"].as_f64().unwrap();
    assert!(moves(0, "backtrack") < moves(1, "backtrack") && moves(1, "forward-check") < moves(1, "backtrack"));
    assert_eq!(found["points"][0]["tests"][0]["kind"], "paired");
    assert_eq!(scratch.read("study/runs.csv").lines().count(), 1 + 2 * 2 * 5);
    assert_eq!(scratch.read_json("study/compare.json"), found);
    assert!(scratch.read("study/seconds.svg").contains("forward-check"));
}

#[test]
fn a_parameter_that_no_solver_reads_is_refused() {
    Scratch::new().refuses("compare hitori --solvers infer --sweep temperature=1,2", &["--temperature"]);
}

#[test]
fn a_deterministic_method_counts_once_a_board_and_boards_solved_are_tested() {
    let found =
        Scratch::new().json("compare sudoku --solvers exact,backtrack,anneal --count 8 --runs 3 --evaluations 40");
    let runs = ["exact", "backtrack", "anneal"].map(|solver| found["solvers"][solver]["runs"].as_u64().unwrap());
    assert_eq!(runs, [8, 8, 24]);
    let solved = found["tests"].as_array().unwrap().iter().find(|test| test["measure"] == "solved").unwrap();
    // All eight boards speak for the exact solver.
    assert!((solved["t_test"]["p"].as_f64().unwrap() - 2.0 / 256.0).abs() < 1e-12 && solved["kind"] == "sign");
}

#[test]
fn a_study_with_other_settings_is_not_overwritten() {
    let (scratch, compare) = (Scratch::new(), "compare hitori --size 5 --solvers infer,exact --out study");
    scratch.ok(compare);
    scratch.ok(compare);
    let before = scratch.files("study");
    scratch.refuses(&format!("{compare} --count 3"), &["other settings"]);
    assert_eq!(scratch.files("study"), before);
    fs::remove_file(scratch.path("study/settings.json")).unwrap();
    scratch.refuses(compare, &["not on record"]);
}
