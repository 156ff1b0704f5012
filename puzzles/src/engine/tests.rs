//! Random statements, held against brute force and the plain grader.

use super::reasoning::Player;
use super::solver::Solver;
use super::*;
use crate::grading::{Lengths, plain};
use crate::{Grade, Rng, Size, Stream, seeded};
use rand::Rng as _;
use rand::seq::{IteratorRandom, SliceRandom};

const RULE: Rule = Rule::new(0);

/// A few counts that `planted` meets, and perhaps a connection.
fn random_statement(size: Size, planted: &[bool], counts: usize, rng: &mut Rng) -> Statement {
    let mut statement = Statement::new(size.cells());
    for _ in 0..counts {
        let length = rng.random_range(2..10);
        let cells = (0..size.cells()).choose_multiple(rng, length);
        let values: Vec<(usize, bool)> = cells.into_iter().map(|cell| (cell, rng.random())).collect();
        let holding = values.iter().filter(|&&(cell, value)| planted[cell] == value).count();
        let literals: Vec<Literal> = values.iter().map(|&(cell, value)| Literal::answer(cell).is(value)).collect();
        match literals[..] {
            [a, b, c, d] if holding < 3 => statement.either(RULE, [holding as i32, holding as i32 + 2], [a, b, c, d]),
            _ if rng.random() => statement.at_most(RULE, holding, literals),
            _ => statement.exactly(RULE, holding, literals),
        }
    }
    let mut literals: Vec<Literal> = (0..size.cells()).map(Literal::answer).collect();
    let island = planted.iter().position(|&value| value).filter(|_| rng.random_bool(0.3));
    let island = island.map(|root| Island { root, cells: planted.iter().filter(|&&value| value).count() });
    if let Some(Island { root, cells }) = island {
        literals[root] = Literal::TRUE;
        statement.exactly(RULE, cells, literals.iter().copied());
    }
    if rng.random_bool(0.7) {
        statement.connected(RULE, size, literals, island);
    }
    statement
}

fn is_met(statement: &Statement, values: u32) -> bool {
    let holds = |literal: &Literal| ((values << 1 | 1) >> literal.variable() & 1 == 1) == literal.value();
    let meets_counts = statement.counts.iter().all(|count| {
        let holding = statement.literals_of(count).iter().filter(|literal| holds(literal)).count() as i32;
        (count.least..=count.most).contains(&holding) && count.gaps >> holding & 1 == 0
    });
    meets_counts
        && statement.connections.iter().all(|area| area.size.parts(|cell| holds(&area.literals[cell])).len() <= 1)
}

fn case(size: Size, seed: u64, counts: std::ops::Range<usize>) -> Statement {
    let rng = &mut seeded(seed, Stream::Sample, 0);
    let planted: Vec<bool> = (0..size.cells()).map(|_| rng.random_bool(0.65)).collect();
    random_statement(size, &planted, rng.random_range(counts), rng)
}

#[test]
fn the_search_counts_as_brute_force_does() {
    let mut counts_seen = [0; 3];
    for seed in 0..300 {
        let statement = case(Size { rows: 3, cols: 4 }, seed, 0..9);
        let expected = (0..1 << 12).filter(|&values| is_met(&statement, values)).count();
        assert_eq!(statement.solve(usize::MAX, u64::MAX).count, expected, "{statement:?}");
        counts_seen[expected.min(2)] += 1;
    }
    assert!(counts_seen.iter().all(|&seen| seen > 5), "{counts_seen:?}");
}

#[test]
fn a_long_search_survives_forgetting() {
    const HOLES: usize = 8;
    let mut statement = Statement::new(HOLES * (HOLES + 1));
    let sits = |pigeon: usize, hole: usize| Literal::answer(pigeon * HOLES + hole);
    (0..=HOLES).for_each(|pigeon| statement.some(RULE, (0..HOLES).map(|hole| sits(pigeon, hole))));
    (0..HOLES).for_each(|hole| statement.at_most(RULE, 1, (0..=HOLES).map(|pigeon| sits(pigeon, hole))));
    let found = statement.solve(1, u64::MAX);
    assert!(found.proved && found.count == 0 && found.nodes > 5000, "{found:?}");
    assert!(!statement.solve(1, 100).proved);
}

#[test]
fn the_grade_is_the_plain_graders() {
    let (lengths, mut grades_seen) = (Lengths { medium: 2, hard: 4 }, [0; Grade::ALL.len()]);
    for seed in 0..1500 {
        let statement = case(Size::square(5), seed, 12..30);
        let found = statement.solve(2, u64::MAX);
        let Some(answer) = found.first.as_ref().filter(|_| found.is_unique()) else { continue };
        let truth = [&[true], &answer[..]].concat();
        let mut solver = Solver::new(&statement);
        let player = Player::new(&mut solver, &truth, lengths);
        let expected = plain::grade(player, &|variable| truth[variable]);
        assert_eq!(statement.grade(answer, lengths), expected, "{seed}");
        grades_seen[expected.grade as usize] += 1;
    }
    assert!(grades_seen.iter().all(|&seen| seen > 5), "{grades_seen:?}");
}

/// Each count is a clue, and so is each variable's value.
#[test]
fn thinning_keeps_the_same_clues_whether_it_searches_or_refutes() {
    let mut kept_counts = 0;
    for seed in 0..200 {
        let (rng, size) = (&mut seeded(seed, Stream::Sample, 0), Size::square([4, 6, 12][seed as usize % 3]));
        let planted: Vec<bool> = (0..size.cells()).map(|_| rng.random()).collect();
        let mut statement = Statement::new(size.cells());
        for at in 0..size.cells() {
            let cells = (0..size.cells()).choose_multiple(rng, 2 + at % 4);
            let holding = cells.iter().filter(|&&cell| planted[cell]).count();
            statement.exactly(RULE.of(Clue::margin(at)), holding, cells.into_iter().map(Literal::answer));
            statement.holds(RULE.of(Clue::cell(at)), Literal::answer(at).is(planted[at]));
        }
        let mut clues: Vec<Clue> = (0..size.cells()).flat_map(|at| [Clue::cell(at), Clue::margin(at)]).collect();
        clues.shuffle(rng);
        for cap in [None, Some(Grade::Easy), Some(Grade::Medium)] {
            let lengths = Lengths { medium: 2, hard: 4 };
            let trial = Trial { cap, lengths, nodes: u64::MAX, grades: true, is_small: true };
            let thinned = statement.thin(&planted, &clues, trial, None);
            assert_eq!(statement.thin(&planted, &clues, Trial { is_small: false, ..trial }, None), thinned, "{seed}");
            let (kept, _) = thinned;
            kept_counts += kept.iter().filter(|&&turn| clues[turn].place == Place::Margin).count();
        }
    }
    assert!(kept_counts > 1000, "{kept_counts}");
}
