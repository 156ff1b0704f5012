//! Step-by-step solutions, and the mistakes that they show.

use crate::*;
use gridsmith_puzzles::PUZZLES;
use serde_json::json;

/// It needs an assumption inside an assumption.
const HARDEST_SUDOKU: &str = "800000000003600000070090200050007000000045700000100030001000068008500010090000400";

fn depth(steps: &Value) -> usize {
    let inner = steps.as_array().into_iter().flatten().map(|step| depth(&step["refutation"]));
    inner.max().map_or(0, |deepest| deepest + 1)
}

#[test]
fn each_puzzle_is_explained_in_words_pictures_and_traces() {
    for name in PUZZLES.iter().map(|puzzle| puzzle.facts().name) {
        let scratch = Scratch::new();
        scratch.ok(&format!("generate {name} --count 8 --size 6 --out data"));
        scratch.ok("export data --format traces --out traces.jsonl");
        let traces = json_lines(&scratch.read("traces.jsonl"));
        let solved = json_lines(&scratch.ok(&format!("solve {name} traces.jsonl --explain --json")));
        assert_eq!((traces.len(), solved.len()), (8, 8));
        for (trace, line) in traces.iter().zip(&solved) {
            assert_eq!(trace["steps"], line["steps"], "{name}");
            assert_eq!(depth(&trace["steps"]) == 1, trace["grade"] == "easy", "{name}");
        }
        let text = scratch.ok(&format!("solve {name} traces.jsonl --explain --svg waves.svg"));
        let steps = traces.iter().flat_map(|trace| trace["steps"].as_array().unwrap());
        let refutations = steps.filter(|step| step["rule"] == "refutation").map(|step| step["text"].as_str().unwrap());
        let printed: Vec<&str> = text.lines().filter(|line| line.starts_with("  So ")).collect();
        assert_eq!(printed.len(), refutations.clone().count(), "{name}");
        for (line, refutation) in printed.into_iter().zip(refutations) {
            assert!(line.trim_start().starts_with(refutation.trim_end_matches('.')), "{line}");
        }
        assert_eq!(text.matches("The answer:").count(), traces.len(), "{name}");
        assert!(!text.contains('{') && scratch.read("waves.svg").contains(">Wave "), "{name}");
    }
}

#[test]
fn the_hardest_board_gets_nested_steps_and_an_ambiguous_one_says_so() {
    let scratch = Scratch::new();
    assert!(depth(&scratch.json(&format!("solve sudoku {HARDEST_SUDOKU} --explain"))["steps"]) > 2);
    let text = scratch.ok("solve sudoku 123./..../..../.... --explain");
    assert!(text.contains("r1c4 is 4") && text.contains("several solutions") && !text.contains("Suppose"), "{text}");
    let (said, _) = scratch.run(1, "solve sudoku 11../..../..../.... --explain --json");
    assert!(!said.contains("steps"));
    scratch.refuses("solve sudoku 123./..../..../.... --explain --solver rules", &["--explain"]);
}

#[test]
fn a_wrong_cell_is_charged_to_the_rule_that_decides_it() {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --count 30 --size 6 --out data");
    let traces = json_lines(&scratch.ok("export data --format traces --out -"));
    let (mut answers, mut expected) = (String::new(), BTreeMap::<&str, usize>::new());
    for (place, trace) in traces.iter().enumerate() {
        let (step, mut answer) = (&trace["steps"][place], trace["solution"].clone());
        let [row, col] = [0, 1].map(|at| step["cell"][at].as_u64().unwrap() as usize);
        answer[row][col] = json!(1 - step["value"].as_u64().unwrap());
        answers += &format!("{}\n", json!({ "id": trace["id"], "prediction": answer }));
        *expected.entry(step["rule"].as_str().unwrap()).or_default() += 1;
    }
    scratch.write("answers.jsonl", answers);
    let score = scratch.json("score hitori data --answers answers.jsonl --rows rows.jsonl");
    assert!(expected.len() > 2);
    assert_eq!(score["first_mistakes"], json!(expected));
    let total = |field: &str| score["by_wave"].as_array().unwrap().iter().map(|of| of[field].as_u64().unwrap()).sum();
    assert_eq!((total("cells"), total("right")), (30 * 36u64, 30 * 35u64));
    for (place, (row, trace)) in json_lines(&scratch.read("rows.jsonl")).iter().zip(&traces).enumerate() {
        assert_eq!(row["first_mistake"]["step"], place);
        assert!(["id", "board", "solution", "grade", "effort"].iter().all(|field| row[field] == trace[field]));
        assert!(row["prediction"].is_array() && row["violations"] != json!({}));
    }
}

#[cfg(feature = "networks")]
#[test]
fn the_tutorial_finds_the_rule_that_a_network_misses() {
    let scratch = Scratch::new();
    let tutorial = include_str!("../../docs/explain.md").split_once("## Tutorial").unwrap().1;
    let commands = tutorial.lines().filter_map(|line| line.strip_prefix("gridsmith "));
    let said: String = commands.map(|command| scratch.ok(command)).collect();
    assert!(said.contains("first mistake") && said.contains("Wave 1"));

    let rows = json_lines(&scratch.read("rows.jsonl"));
    assert!(rows.iter().all(|row| row["first_mistake"].is_null() == (row["solved"]["network"] == true)));
    let page = scratch.read("report.html");
    for words in ["First mistake, in wave", "mean loop in which it settles", "effort, up to"] {
        assert!(page.contains(words), "{words}");
    }
    let exam = scratch.json("eval run --fresh 20 --sample 0 --loops 4 --effort 40..80 --rows hard.jsonl");
    assert!(exam["sets"]["fresh"]["first_mistakes"].as_object().is_some_and(|rules| !rules.is_empty()));
    assert!(
        json_lines(&scratch.read("hard.jsonl")).iter().all(|row| (40..=80).contains(&row["effort"].as_u64().unwrap()))
    );
}
