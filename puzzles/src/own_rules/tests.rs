use super::*;
use crate::{Grade, Rng, Stream, seeded};
use rand::Rng as _;
use rand::seq::IteratorRandom;

const VARIABLES: usize = 9;

/// Helpers and the answer's variables are mingled.
fn random_rules(rng: &mut Rng) -> Rules {
    let mut rules = Rules::default();
    (0..VARIABLES).for_each(|_| drop(rules.variables(1, rng.random_bool(0.25))));
    let literals = |count: usize, rng: &mut Rng| -> Vec<i64> {
        let variables = (1..=VARIABLES as i64).choose_multiple(rng, count);
        variables.into_iter().map(|variable| if rng.random() { variable } else { -variable }).collect()
    };
    for _ in 0..rng.random_range(3..9) {
        let length = rng.random_range(2..7);
        let least = rng.random_range(1..length);
        let most = least + rng.random_range(0..2);
        rules.count(&literals(length, rng), least, most, "some").unwrap();
    }
    if rng.random() {
        let mut cells = literals(VARIABLES, rng);
        cells[rng.random_range(0..VARIABLES)] = 0;
        rules.connected(&cells.chunks(3).map(<[i64]>::to_vec).collect::<Vec<_>>(), "joined").unwrap();
    }
    rules
}

fn is_met(constraint: &Constraint, values: &[bool]) -> bool {
    let holds = |literal: i64| literal != 0 && values[literal.unsigned_abs() as usize - 1] == (literal > 0);
    match &constraint.form {
        Form::Count(range) => range.contains(&constraint.literals.iter().filter(|&&literal| holds(literal)).count()),
        Form::Connection(size) => size.parts(|cell| holds(constraint.literals[cell])).len() <= 1,
    }
}

fn all_values() -> impl Iterator<Item = Vec<bool>> {
    (0..1 << VARIABLES).map(|bits| (0..VARIABLES).map(|at| bits >> at & 1 == 1).collect())
}

/// Each direct step must follow from its constraint and its reasons alone. Returns whether any had a refutation.
fn replay(rules: &Rules, steps: &[Step], earlier: &[Step]) -> bool {
    let mut known = earlier.to_vec();
    for step in steps {
        if let Some(constraint) = step.constraint {
            let agrees = |step: &Step, values: &[bool]| step.variable.is_some_and(|at| values[at - 1] == step.holds);
            let mut possible = all_values().filter(|values| is_met(&rules.constraints[constraint], values));
            let follows = |values: Vec<bool>| {
                agrees(step, &values) || !step.because.iter().all(|&place| agrees(&known[place], &values))
            };
            assert!(possible.all(follows), "{step:?}");
        }
        step.refutation.iter().for_each(|inner| _ = replay(rules, inner, &known));
        known.push(step.clone());
    }
    steps.iter().any(|step| step.refutation.is_some())
}

#[test]
fn the_solver_the_check_the_grade_and_the_steps_agree_with_brute_force() {
    let (mut counts_seen, mut refuted) = ([0; 3], 0);
    for seed in 0..1500 {
        let rules = random_rules(&mut seeded(seed, Stream::Sample, 0));
        let is_solution = |values: &Vec<bool>| rules.constraints.iter().all(|constraint| is_met(constraint, values));
        let answer = |values: Vec<bool>| values.into_iter().zip(&rules.is_helper).map(|(yes, helper)| yes && !helper);
        let answers: HashSet<Vec<bool>> = all_values().filter(is_solution).map(|all| answer(all).collect()).collect();
        let (found, compiled) = (rules.solve(EXACT_NODES), rules.compile());
        let count = answers.len().min(2);
        assert_eq!(found.status, [Status::None, Status::Unique, Status::Multiple][count], "{rules:?}");
        assert!(found.values.iter().all(is_solution), "{rules:?}");
        for values in all_values().step_by(7) {
            assert_eq!(compiled.statement.holds_for(&values), is_solution(&compiled.in_users_order(&values)));
        }
        assert_eq!((rules.explain().is_ok(), rules.grade().is_ok()), (count > 0, count == 1));
        if let (Ok((steps, _)), Ok(difficulty)) = (rules.explain(), rules.grade()) {
            let has_refutation = replay(&rules, &steps, &[]);
            assert_eq!(has_refutation, difficulty.grade != Grade::Easy, "{rules:?}");
            let decided = steps.iter().filter(|step| !rules.is_helper[step.variable.unwrap() - 1]).count();
            assert_eq!(decided, rules.is_helper.iter().filter(|&&is_helper| !is_helper).count());
            refuted += usize::from(has_refutation);
        }
        counts_seen[count] += 1;
    }
    assert!(counts_seen.iter().all(|&count| count > 50) && refuted > 20, "{counts_seen:?} {refuted}");
}

#[test]
fn a_connection_may_be_as_long_as_the_limit_either_way() {
    for (rows, cols) in [(1, LONGEST_SIDE), (LONGEST_SIDE, 1)] {
        let mut rules = Rules::default();
        let cells: Vec<i64> = rules.variables(LONGEST_SIDE, false).unwrap().collect();
        rules.connected(&cells.chunks(cols).map(<[i64]>::to_vec).collect::<Vec<_>>(), "line").unwrap();
        rules.count(&[1, LONGEST_SIDE as i64], 2, 2, "ends").unwrap();
        let found = rules.solve(EXACT_NODES);
        assert_eq!((found.status, found.values), (Status::Unique, Some(vec![true; rows * cols])));
    }
}
