use crate::*;
use gridsmith_puzzles::text::{write_answer, write_prompt};

fn solved_boards(puzzle: &'static dyn Puzzle) -> impl Iterator<Item = (Grid, Grid)> {
    let sizes = [(4, 4), (6, 6), (9, 9), (12, 12), (3, 8), (7, 2)].map(|(rows, cols)| size_for(puzzle, rows, cols));
    sizes.into_iter().flat_map(move |size| (0..4).map(move |seed| unique(puzzle, size, seed)))
}

#[test]
fn the_answer_earns_the_reward_and_nothing_cheap_does() {
    for &puzzle in PUZZLES {
        for (board, solution) in solved_boards(puzzle) {
            let earns = |reply: String| reward(puzzle, &board, &reply.into()) == 1.0;
            let (prompt, right) = (write_prompt(puzzle, &board), write_answer(puzzle, &board, &solution));
            let shown = prompt.split("\n\n").nth(3).unwrap();
            let changed = spoilt(puzzle, &board, &solution);
            let wrong = write_answer(puzzle, &board, &changed);
            for reply in [
                right.clone(),
                format!("{prompt}\nLet me think.\n<answer>\n{right}\n</answer>"),
                format!("<answer>{wrong}</answer> No, it is <ANSWER>{right}</ANSWER> Done."),
                format!("<answer>The board is\n{shown}\nand so it is\n{right}</answer>"),
                format!("<answer>```\n{right}\n```</answer>"),
            ] {
                assert!(earns(reply.clone()), "{reply}");
            }
            let as_lists = serde_json::to_string(&[&changed, &solution]).unwrap();
            for reply in [
                prompt.clone(),
                format!("<answer>{shown}</answer>"),
                format!("<answer>{wrong}</answer>"),
                format!("<answer>{right}</answer><answer>{wrong}</answer>"),
                format!("<answer>{wrong}\n{right}</answer>"),
                format!("<answer>{wrong}\n\n{right}</answer>"),
                format!("<answer>{right}\nor\n{wrong}</answer>"),
                format!("<answer>{wrong}\nor\n{right}</answer>"),
                format!("<answer>{as_lists}</answer>"),
            ] {
                assert!(!earns(reply.clone()), "{reply}");
            }
        }
    }
}

#[test]
fn either_solution_earns_the_reward_but_a_changed_given_does_not() {
    let earns = |name, rows: Vec<Vec<u8>>, reply: &str| {
        reward(by_name(name).unwrap(), &rows.try_into().unwrap(), &format!("<answer>{reply}</answer>").into()) == 1.0
    };
    assert!(earns("lightup", vec![vec![6, 6], vec![6, 6]], "* .\n. *"));
    assert!(earns("lightup", vec![vec![6, 6], vec![6, 6]], ". *\n* ."));
    assert!(earns("lightup", vec![vec![2, 6], vec![6, 6]], "2 *\n* ."));
    assert!(!earns("lightup", vec![vec![2, 6], vec![6, 6]], "# *\n* ."));
    assert!(earns("hitori", vec![vec![1, 1], vec![2, 3]], "# 1\n2 3"));
    assert!(!earns("hitori", vec![vec![1, 1], vec![2, 3]], "# 1\n2 4"));
    let sudoku = |given| vec![vec![given, 0, 0, 0], vec![0; 4], vec![0; 4], vec![0; 4]];
    assert!(earns("sudoku", sudoku(1), "1 2 3 4\n3 4 1 2\n2 1 4 3\n4 3 2 1"));
    assert!(!earns("sudoku", sudoku(2), "1 2 3 4\n3 4 1 2\n2 1 4 3\n4 3 2 1"));
}
