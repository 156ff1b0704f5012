//! Replays every step of every puzzle with a plain checker, which shares nothing with the solver.

use super::*;
use crate::engine::{Deduction, Ground, Literal, naive};
use crate::kinds::sudoku;
use crate::{Generated, Grade, PUZZLES, Puzzle, Size, Stream, Style, seeded};

/// `known` has what the earlier steps say, by their places.
fn replay(telling: &Telling, solution: &Grid, deductions: &[Deduction], steps: &[Step], known: &[Literal]) {
    let (mut known, cols) = (known.to_vec(), solution.size.cols);
    assert_eq!(deductions.len(), steps.len());
    for (deduction, step) in deductions.iter().zip(steps) {
        // All that the step may use: the steps that it names, and what its clues show.
        let mut premises: Vec<Literal> = step.because.iter().map(|&place| known[place]).collect();
        let named = premises.len();
        for (variable, subject) in telling.subjects.iter().enumerate() {
            if subject.is_given && step.clues.contains(&[subject.cell / cols, subject.cell % cols]) {
                premises.push(telling.literal(variable, solution.cells[subject.cell]));
            }
        }
        match (&deduction.ground, &step.refutation) {
            (Ground::Assumption, None) => assert!(std::ptr::eq(step, &steps[0]) && premises.is_empty()),
            (Ground::Refutation(inner), Some(inner_steps)) => {
                assert_eq!((inner[0].literal, inner[inner.len() - 1].literal), (!deduction.literal, Literal::FALSE));
                replay(telling, solution, inner, inner_steps, &known);
                let mut used: Vec<usize> = inner_steps.iter().flat_map(|step| step.because.clone()).collect();
                used.sort_unstable();
                used.dedup();
                let (outer, own) = used.split_at(used.partition_point(|&place| place < known.len()));
                assert_eq!(outer, step.because);
                assert!(
                    (1..inner.len() - 1).all(|at| own.contains(&(known.len() + at))),
                    "{step:?} has a needless step"
                );
            }
            (ground, None) => {
                let follows = |premises: &[Literal]| {
                    naive::is_broken(&telling.statement, ground, &[premises, &[!deduction.literal]].concat())
                };
                assert!(follows(&premises), "{step:?} does not follow");
                for spared in 0..named {
                    assert!(
                        !follows(&[&premises[..spared], &premises[spared + 1..]].concat()),
                        "{step:?} has one to spare"
                    );
                }
                let (rule, _) = telling.statement.rule_of(ground).unwrap();
                assert!(
                    !step.rule.is_empty()
                        && (rule.clue.is_none()
                            || !step.clues.is_empty()
                            || step.text.contains("has no run")
                            || step.text.contains("be empty"))
                );
            }
            _ => panic!("{step:?}"),
        }
        known.push(deduction.literal);
    }
}

/// It tells each cell once, after all that it rests on, and ends with the answer.
fn check_story(puzzle: &dyn Puzzle, proof: &Proof, solution: &Grid) {
    let (Story { text, waves }, steps) = (proof.story(puzzle), proof.steps());
    let board = proof.telling.teller.board();
    assert!(text.ends_with(&format!("The answer:\n{}\n", crate::text::write_answer(puzzle, board, solution))));
    let sentences = text.lines().filter(|line| line.starts_with("  ") && line.contains(" r")).map(str::trim_start);
    for sentence in sentences.chain(steps.iter().map(|step| &step.text[..])) {
        assert!(["{", "[", "  ", " ,", " .", "none"].iter().all(|flaw| !sentence.contains(flaw)), "{sentence}");
    }
    let mut wave_of = vec![None; steps.len()];
    for (wave, (places, told)) in waves.iter().zip(text.split("Wave ").skip(1)).enumerate() {
        assert!(told.starts_with(&format!("{}\n", wave + 1)));
        for &place in places {
            assert_eq!(wave_of[place].replace(wave), None);
            let cell = steps[place].cell.map(|[row, col]| row * board.size.cols + col);
            assert!(cell.is_none_or(|cell| told.contains(proof.telling.name(cell))), "{:?} in {told}", steps[place]);
        }
    }
    for (step, &wave) in steps.iter().zip(&wave_of) {
        assert!(wave.is_some() || (step.decided_cell().is_none() && step.refutation.is_none()), "{step:?}");
        let decisions = step.because.iter().filter(|&&earlier| steps[earlier].decided_cell().is_some());
        assert!(wave.is_none() || decisions.into_iter().all(|&earlier| wave_of[earlier] <= wave), "{step:?}");
    }
}

/// Tells whether one refutation lies within another.
fn check(puzzle: &dyn Puzzle, made: Generated) -> bool {
    let mut is_nested = false;
    let (board, (solution, difficulty)) = (made.board, made.unique.unwrap());
    let proof = Proof::new(puzzle, &board, Some(&solution), Detail::Words).unwrap();
    let steps = proof.steps();
    replay(&proof.telling, &solution, &proof.deductions, &steps, &[]);
    check_story(puzzle, &proof, &solution);

    let name = puzzle.facts().name;
    let decides = |step: &Step| step.holds && step.cell.is_some();
    let mut decided: Vec<[usize; 2]> = steps.iter().filter(|step| decides(step)).filter_map(|step| step.cell).collect();
    decided.sort_unstable();
    let open = board.cells_where(|code| puzzle.is_open(code));
    assert!(open.map(|cell| [cell / board.size.cols, cell % board.size.cols]).eq(decided), "{name}");
    assert!(!steps.iter().any(|step| step.is_contradicted_by(puzzle, &solution)), "{name}");
    let is_used = |place: usize| steps.iter().any(|step| step.because.contains(&place));
    assert!(steps.iter().enumerate().all(|(place, step)| decides(step) || is_used(place)), "{name}");
    assert!(steps.is_sorted_by_key(|step| step.wave), "{name}");

    let mut inner = steps.iter().filter_map(|step| step.refutation.as_ref()).flatten().peekable();
    assert_eq!(inner.peek().is_none(), difficulty.grade == Grade::Easy, "{name}");
    if inner.any(|step| step.refutation.is_some()) {
        assert_eq!(difficulty.grade, Grade::Expert, "{name}");
        is_nested = true;
    }
    let lengths = puzzle.genre().map_or(
        match name {
            "sudoku" => [4, 7],
            _ => [3, 6],
        },
        |genre| [genre.lengths.medium, genre.lengths.hard],
    );
    let longest = steps.iter().flat_map(|step| step.refutation.iter().flatten()).map(|step| step.wave).max();
    assert!(longest <= Some([0, lengths[0], lengths[1], u32::MAX][difficulty.grade as usize]), "{name}");
    // A stated puzzle's effort also has the last waves, in which only needless helpers and digits are denied.
    // The grader of a Hitori of one line finds its necks in a later wave.
    if difficulty.grade == Grade::Easy && !(name == "hitori" && board.size.rows.min(board.size.cols) == 1) {
        let last_wave = steps.last().map_or(0, |last| last.wave);
        let is_stated = puzzle.genre().is_some();
        assert!(last_wave == difficulty.effort || (is_stated && last_wave < difficulty.effort), "{name}");
    }
    is_nested
}

#[test]
fn every_step_follows_from_what_it_names_and_agrees_with_the_grade() {
    let mut nested = 0;
    for &puzzle in PUZZLES {
        let style = Style::default().resolved(puzzle).unwrap();
        let generate = puzzle.generator(&style, style.sizes(puzzle).unwrap()[0]);
        let grades = [Some(Grade::Easy), Some(Grade::Medium), Some(Grade::Hard), None, None, None];
        for (index, grade) in (0..).zip(grades) {
            let rng = &mut seeded(0, Stream::Sample, index);
            nested += usize::from(check(puzzle, (0..100).find_map(|_| generate(grade, rng)).unwrap()));
        }
    }
    assert!(nested > 0);
}

#[test]
fn an_easy_board_takes_no_more_sentences_than_it_has_open_cells() {
    const BOARDS: u64 = 11;
    for &puzzle in PUZZLES {
        let style = Style::default().resolved(puzzle).unwrap();
        let generate = puzzle.generator(&style, style.sizes(puzzle).unwrap()[0]);
        let is_brief = |index: &u64| {
            let rng = &mut seeded(0, Stream::Sample, *index);
            let board = (0..100).find_map(|_| generate(Some(Grade::Easy), rng)).unwrap().board;
            let text = solve(puzzle, &board, Detail::Words).unwrap().0.story(puzzle).text;
            let sentences = text.lines().filter(|line| line.starts_with("  ") && line.contains(" r"));
            sentences.count() <= board.cells_where(|code| puzzle.is_open(code)).count()
        };
        assert!((0..BOARDS).filter(is_brief).count() as u64 > BOARDS / 2, "{}", puzzle.facts().name);
    }
}

#[test]
fn every_step_also_follows_on_tiny_and_narrow_boards() {
    for &puzzle in PUZZLES {
        let mut checked = 0;
        for size in ["1", "2", "3", "4", "1x2", "1x6", "6x1", "2x6", "6x2", "3x5"] {
            let style = Style { size: Some(size.parse().unwrap()), ..Style::default() };
            let Ok(style) = style.resolved(puzzle) else { continue };
            let generate = puzzle.generator(&style, style.sizes(puzzle).unwrap()[0]);
            for made in (0..20).filter_map(|index| generate(None, &mut seeded(0, Stream::Sample, index))) {
                check(puzzle, made);
                checked += 1;
            }
        }
        assert!(checked > 0, "{}", puzzle.facts().name);
    }
}

#[test]
fn the_order_of_the_cells_is_the_same_where_nested_refutations_are_left_out() {
    // By Arto Inkala.
    let digits = "800000000003600000070090200050007000000045700000100030001000068008500010090000400";
    let board = Grid { size: Size::square(9), cells: digits.bytes().map(|digit| digit - b'0').collect() };
    let [whole, order] =
        [Detail::Reasons, Detail::Order].map(|detail| solve(&sudoku::Sudoku, &board, detail).unwrap().0.steps());
    let cells = |steps: &[Step]| {
        steps.iter().filter_map(|step| Some((step.decided_cell()?, step.value, step.wave))).collect::<Vec<_>>()
    };
    assert_eq!(cells(&whole), cells(&order));
    assert!(order.iter().any(|step| step.refutation.as_ref().is_some_and(Vec::is_empty)));
}
