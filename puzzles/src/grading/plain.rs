//! The tests' oracle for `what_if` and `grade`: one assumption at a time, in plain sets.

use super::{Area, Constraints, Difficulty, Explained, Grade, Links, Literal};
use std::collections::HashSet;

/// The waves after which `assumed` breaks a rule, if it does.
fn refutation_length(rules: &Constraints, assumed: Literal) -> Option<u32> {
    let mut holds = HashSet::from([assumed]);
    for length in 1.. {
        let mut next = holds.clone();
        for (bound, literals) in rules.rules() {
            for &literal in literals {
                let others = || literals.iter().filter(move |&&other| other != literal);
                let fewest = others().filter(|other| holds.contains(other)).count() as u16;
                let possible = others().filter(|&other| !holds.contains(&(other ^ 1))).count() as u16;
                let is_allowed = |number: u16| {
                    (bound.least..=bound.most).contains(&number) && bound.gaps.unbounded_shr(number.into()) & 1 == 0
                };
                if !(fewest + 1..=possible + 1).any(is_allowed) {
                    next.insert(literal ^ 1);
                }
                if !(fewest..=possible).any(is_allowed) {
                    next.insert(literal);
                }
            }
        }
        if rules.areas.iter().any(|area| falls_apart(area, &holds, &mut next)) {
            return Some(length);
        }
        let contradicts = next.iter().any(|literal| next.contains(&(literal ^ 1)));
        if contradicts || rules.links.as_ref().is_some_and(|links| is_split(links, &next)) {
            return Some(length);
        }
        if next == holds {
            break;
        }
        holds = next;
    }
    None
}

/// Denies, in `next`, each node that cannot be reached. Tells whether a known one is among them.
fn falls_apart(area: &Area, holds: &HashSet<Literal>, next: &mut HashSet<Literal>) -> bool {
    let nodes = || 0..area.nodes.len();
    let known = nodes().find(|&node| area.nodes[node].is_none());
    let root = known.or(nodes().find(|&node| area.nodes[node].is_some_and(|literal| holds.contains(&literal))));
    let Some(root) = root else { return false };
    let is_possible = |node: usize| area.nodes[node].is_none_or(|literal| !holds.contains(&(literal ^ 1)));
    let reached = flood(&area.edges, root, is_possible);
    let missed = || nodes().filter(|node| !reached.contains(node)).map(|node| area.nodes[node]);
    next.extend(missed().flatten().map(|literal| literal ^ 1));
    missed().any(|literal| literal.is_none())
}

fn flood(edges: &[(usize, usize)], root: usize, is_present: impl Fn(usize) -> bool) -> HashSet<usize> {
    let mut reached = HashSet::from([root]);
    loop {
        let ends = edges.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
        let leads_on = |(from, to): &(usize, usize)| reached.contains(from) && is_present(*to) && !reached.contains(to);
        let more: Vec<usize> = ends.filter(leads_on).map(|(_, to)| to).collect();
        if more.is_empty() {
            return reached;
        }
        reached.extend(more);
    }
}

fn is_split(links: &Links, holds: &HashSet<Literal>) -> bool {
    let present: HashSet<usize> = (0..links.nodes).filter(|&node| !holds.contains(&(2 * node as Literal))).collect();
    present.iter().next().is_some_and(|&root| flood(&links.edges, root, |node| present.contains(&node)) != present)
}

/// The grade and the effort as docs/puzzles.md defines them.
pub(crate) fn grade<P: Explained>(mut position: P, truth: &impl Fn(usize) -> bool) -> Difficulty {
    let (mut effort, mut longest) = (0, 0);
    loop {
        effort += position.settle().unwrap();
        if position.is_solved() {
            let limits =
                [(0, Grade::Easy), (position.lengths().medium, Grade::Medium), (position.lengths().hard, Grade::Hard)];
            let grade =
                limits.into_iter().find(|&(limit, _)| longest <= limit).map_or(Grade::Expert, |(_, grade)| grade);
            return Difficulty { grade, effort };
        }
        let rules = position.remaining();
        let refuted = |(at, &variable): (usize, &usize)| {
            Some((refutation_length(&rules, 2 * at as Literal + Literal::from(truth(variable)))?, variable))
        };
        let found: Vec<(u32, usize)> = rules.variables.iter().enumerate().filter_map(refuted).collect();
        let Some(&(shortest, _)) = found.iter().min() else {
            (effort, longest) = (effort + 1000, u32::MAX);
            let guess = position.branch();
            position.set(guess, truth(guess));
            continue;
        };
        (effort, longest) = (effort + (shortest * shortest).min(1000), longest.max(shortest));
        let longest_used = shortest.max(position.lengths().medium);
        for (_, variable) in found.into_iter().filter(|&(length, _)| length <= longest_used) {
            position.set(variable, truth(variable));
        }
    }
}

#[test]
fn at_most_holds_for_any_bound() {
    for most in 0..7 {
        for forced in [most, most + 1] {
            // Variable 0 forces some others, of which at most `most` may hold.
            let mut rules = Constraints::new(2 * forced + 2, 0..2 * forced + 2);
            for at in 1..=forced {
                rules.at_most(1, true, [0, forced + at].into_iter());
                rules.at_least_one([at, forced + at].into_iter());
            }
            rules.at_most(most, true, (1..=forced).chain([2 * forced + 1]));
            let refuted = super::what_if::refute(&super::Sorted::new(rules), &|_| false, u32::MAX, u32::MAX).variables;
            assert_eq!(refuted.contains(&0), forced > most, "{forced} of at most {most}");
        }
    }
}
