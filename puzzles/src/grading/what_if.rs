//! What-if reasoning: assume that a variable takes its wrong value, and follow the rules to a contradiction.
//!
//! A refutation's *length* is the number of waves that this takes, where in one wave every rule draws its
//! conclusions at once. 256 assumptions are followed side by side: each literal has a vector whose bit `i` says
//! that it holds under assumption `i`.

use super::wave::Sorted;
use super::{Area, Constraints, Explained, Links};
use crate::bits::keep_where;
use crate::simd::level;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u64x4};
use fearless_simd_macros::simd;

const LANES: usize = 256;
/// Of the variables of the rules that a [`Refuter`] keeps.
const LEAST_OPEN_PERCENT: usize = 60;

/// The variables whose wrong values were refuted.
pub(super) struct Refuted {
    pub variables: Vec<usize>,
    pub shortest: u32,
}

/// Looks for refutations each time that a position stalls. It keeps the position's rules for as long as most of their
/// variables are open, since a few idle rules cost less than spelling out the others again.
#[derive(Default)]
pub(super) struct Refuter(Option<Sorted>);

impl Refuter {
    /// As [`refute`], for a settled position that has only gained since the last time.
    pub fn refute(
        &mut self,
        position: &mut impl Explained,
        truth: &impl Fn(usize) -> bool,
        always: u32,
        longest: u32,
    ) -> Refuted {
        if let Some(sorted) = self.0.as_ref().filter(|sorted| sorted.constraints.variables.len() <= LANES) {
            let variables = &sorted.constraints.variables;
            let mut open = wrong_literals(&sorted.constraints, truth);
            let mut decided = open.clone();
            keep_where(&mut open, |literal| position.is_open(variables[literal / 2]));
            if 100 * open.len() >= LEAST_OPEN_PERCENT * variables.len() {
                keep_where(&mut decided, |literal| !position.is_open(variables[literal / 2]));
                return refute_among(sorted, open, &decided, always, longest);
            }
        }
        refute(self.0.insert(Sorted::new(position.remaining())), truth, always, longest)
    }
}

/// Finds the shortest refutations, if they are no longer than `longest`, and any others up to the length `always`.
/// `truth` only spares it from trying the right values, which no refutation could touch.
pub(super) fn refute(sorted: &Sorted, truth: &impl Fn(usize) -> bool, always: u32, longest: u32) -> Refuted {
    let mut wrong = wrong_literals(&sorted.constraints, truth);
    if wrong.len() > LANES {
        let has_consequence = sorted.constraints.literals_with_consequences();
        keep_where(&mut wrong, |literal| has_consequence[literal]);
    }
    refute_among(sorted, wrong, &[], always, longest)
}

fn wrong_literals(rules: &Constraints, truth: &impl Fn(usize) -> bool) -> Vec<usize> {
    rules.variables.iter().enumerate().map(|(at, &variable)| 2 * at + usize::from(truth(variable))).collect()
}

/// The literals in `denied` are known to fail.
fn refute_among(sorted: &Sorted, wrong: Vec<usize>, denied: &[usize], always: u32, longest: u32) -> Refuted {
    let found = dispatch!(level(), simd => follow(simd, sorted, wrong, denied, always, longest));
    let shortest = found.iter().map(|&(_, length)| length).min().unwrap_or(0);
    let kept = found.into_iter().filter(|&(_, length)| length <= shortest.max(always));
    Refuted { variables: kept.map(|(at, _)| sorted.constraints.variables[at]).collect(), shortest }
}

/// The variables whose wrong values are refuted in the fewest waves, and that length.
pub(crate) fn shortest_refutations(rules: &Sorted, truth: &impl Fn(usize) -> bool) -> (Vec<usize>, u32) {
    let Refuted { variables, shortest } = refute(rules, truth, 0, u32::MAX);
    (variables, shortest)
}

/// Returns the place and the length of each refutation found.
#[simd]
fn follow<S: Simd>(
    simd: S,
    sorted: &Sorted,
    mut wrong: Vec<usize>,
    denied: &[usize],
    always: u32,
    mut longest: u32,
) -> Vec<(usize, u32)> {
    let (nothing, rules) = (u64x4::splat(simd, 0), &sorted.constraints);
    let (mut found, literals) = (Vec::with_capacity(wrong.len()), 2 * rules.variables.len());
    let (mut now, mut next) = (Vec::with_capacity(literals), Vec::with_capacity(literals));
    while !wrong.is_empty() {
        let later = wrong.split_off(wrong.len().min(LANES));
        let assumptions = std::mem::replace(&mut wrong, later);
        now.clear();
        now.resize(literals, nothing);
        denied.iter().for_each(|&literal| now[literal ^ 1] = !nothing);
        let mut unrefuted = nothing;
        for (lane, &literal) in assumptions.iter().enumerate() {
            now[literal].as_mut_slice()[lane / 64] = 1 << (lane % 64);
            unrefuted.as_mut_slice()[lane / 64] |= 1 << (lane % 64);
        }
        next.clone_from(&now);
        let (now, next) = (&mut now[..], &mut next[..]);
        let (mut length, mut at_rest) = (0, nothing);
        while length < longest {
            length += 1;
            sorted.apply(simd, now, next);
            let (mut broken, mut changed) = (nothing, nothing);
            for area in &rules.areas {
                broken |= cut_off(simd, area, now, next, unrefuted);
            }
            for (old, new) in now.chunks_exact_mut(2).zip(next.chunks_exact(2)) {
                broken |= new[0] & new[1];
                changed |= (old[0] ^ new[0]) | (old[1] ^ new[1]);
                (old[0], old[1]) = (new[0], new[1]);
            }
            if let Some(links) = &rules.links {
                broken |= split(simd, links, now, unrefuted & !broken);
            }
            for (word, &lanes) in (broken & unrefuted).as_slice().iter().enumerate() {
                for lane in crate::random::bits_of(lanes) {
                    found.push((assumptions[word * 64 + lane] / 2, length));
                    longest = longest.min(length.max(always));
                }
            }
            unrefuted &= !broken;
            at_rest = unrefuted & !changed;
            if is_empty(changed & unrefuted) {
                break;
            }
        }
        // What follows from an assumption that nothing refutes cannot be refuted either.
        wrong.retain(|&literal| is_empty(now[literal] & at_rest));
    }
    found
}

#[inline(always)]
fn is_empty<S: Simd>(lanes: u64x4<S>) -> bool {
    lanes.simd_eq(0).all_true()
}

/// Those of `lanes` in which the removed nodes split the graph.
#[inline(always)]
fn split<S: Simd>(simd: S, links: &Links, now: &[u64x4<S>], lanes: u64x4<S>) -> u64x4<S> {
    let nothing = u64x4::splat(simd, 0);
    // Each node's lanes in which it is present, and in which the flood has reached it.
    let mut nodes = vec![(lanes, nothing); links.nodes];
    for (node, literals) in nodes.iter_mut().zip(now.chunks_exact(2)) {
        node.0 &= !literals[0];
    }
    // One end of an edge is always present, so the flood starts from both.
    for &(one, other) in links.edges.iter().take(1) {
        (nodes[one].1, nodes[other].1) = (nodes[one].0, nodes[other].0);
    }
    flood(simd, &mut nodes, &links.edges)
}

/// Denies, in `next`, each node of the area that cannot be reached. Returns the lanes in which a known one cannot.
#[inline(always)]
fn cut_off<S: Simd>(simd: S, area: &Area, now: &[u64x4<S>], next: &mut [u64x4<S>], lanes: u64x4<S>) -> u64x4<S> {
    let nothing = u64x4::splat(simd, 0);
    let mut nodes = vec![(lanes, nothing); area.nodes.len()];
    // The flood starts from a known node, or else in each lane from the first that holds there.
    let mut unstarted = lanes;
    if let Some(known) = area.nodes.iter().position(Option::is_none) {
        (nodes[known].1, unstarted) = (lanes, nothing);
    }
    for (node, literal) in nodes.iter_mut().zip(&area.nodes) {
        if let Some(literal) = *literal {
            *node = (lanes & !now[literal as usize ^ 1], unstarted & now[literal as usize]);
            unstarted &= !node.1;
        }
    }
    for node in &mut nodes {
        node.0 &= !unstarted;
    }
    let mut broken = nothing;
    if !is_empty(flood(simd, &mut nodes, &area.edges)) {
        for (&(present, reached), literal) in nodes.iter().zip(&area.nodes) {
            match *literal {
                Some(literal) => next[literal as usize ^ 1] |= present & !reached,
                None => broken |= present & !reached,
            }
        }
    }
    broken
}

/// Spreads each node's second lanes, within the first. Returns the lanes in which it misses a node.
#[inline(always)]
fn flood<S: Simd>(simd: S, nodes: &mut [(u64x4<S>, u64x4<S>)], edges: &[(usize, usize)]) -> u64x4<S> {
    let nothing = u64x4::splat(simd, 0);
    loop {
        let mut grown = nothing;
        for &(one, other) in edges.iter().chain(edges.iter().rev()) {
            let reached = (nodes[one].1 | nodes[other].1) & nodes[one].0 & nodes[other].0;
            grown |= reached & (nodes[one].1 ^ nodes[other].1);
            nodes[one].1 |= reached;
            nodes[other].1 |= reached;
        }
        let mut missed = nothing;
        for &(present, reached) in &*nodes {
            missed |= present & !reached;
        }
        if is_empty(grown & missed) {
            return missed;
        }
    }
}
