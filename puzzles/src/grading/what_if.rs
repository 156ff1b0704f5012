//! What-if reasoning: assume that a variable takes its wrong value, and follow the rules to a contradiction.
//!
//! A refutation's *length* is the number of waves that this takes, where in one wave every rule draws its
//! conclusions at once. 256 assumptions are followed side by side: each literal has a vector whose bit `i` says
//! that it holds under assumption `i`.

use super::constraints::Bound;
use super::{Area, Constraints, Links, Literal};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x4};
use fearless_simd_macros::simd;

const LANES: usize = 256;

/// The variables whose wrong values were refuted.
pub(super) struct Refuted {
    pub variables: Vec<usize>,
    pub shortest: u32,
}

/// Finds the shortest refutations, if they are no longer than `longest`, and any others up to the length `always`.
/// `truth` only spares it from trying the right values, which no refutation could touch.
pub(super) fn refute(rules: &Constraints, truth: &impl Fn(usize) -> bool, always: u32, longest: u32) -> Refuted {
    let wrong = rules.variables.iter().enumerate().map(|(at, &variable)| 2 * at + usize::from(truth(variable)));
    let wrong: Vec<usize> = wrong.collect();
    let found = dispatch!(Level::new(), simd => follow(simd, rules, &wrong, always, longest));
    let shortest = found.iter().map(|&(_, length)| length).min().unwrap_or(0);
    let kept = found.into_iter().filter(|&(_, length)| length <= shortest.max(always));
    Refuted { variables: kept.map(|(at, _)| rules.variables[at]).collect(), shortest }
}

/// The variables whose wrong values are refuted in the fewest waves, and that length.
pub(crate) fn shortest_refutations(rules: &Constraints, truth: &impl Fn(usize) -> bool) -> (Vec<usize>, u32) {
    let Refuted { variables, shortest } = refute(rules, truth, 0, u32::MAX);
    (variables, shortest)
}

/// Returns the place and the length of each refutation found.
#[simd]
fn follow<S: Simd>(simd: S, rules: &Constraints, wrong: &[usize], always: u32, mut longest: u32) -> Vec<(usize, u32)> {
    let nothing = u64x4::splat(simd, 0);
    let (mut found, sorted) = (Vec::new(), rules.rules_by_shape());
    let mut both = vec![nothing; 4 * wrong.len()];
    let (now, next) = both.split_at_mut(2 * wrong.len());
    for (chunk, assumptions) in wrong.chunks(LANES).enumerate() {
        now.fill(nothing);
        let mut unrefuted = nothing;
        for (lane, &literal) in assumptions.iter().enumerate() {
            now[literal].as_mut_slice()[lane / 64] = 1 << (lane % 64);
            unrefuted.as_mut_slice()[lane / 64] |= 1 << (lane % 64);
        }
        next.copy_from_slice(now);
        let mut length = 0;
        while length < longest {
            length += 1;
            for &(bound, literals) in &sorted {
                // Short rules are the common ones, and their loops unroll.
                match *literals {
                    [a, b] => apply(simd, bound, &[a, b], now, next),
                    [a, b, c] => apply(simd, bound, &[a, b, c], now, next),
                    [a, b, c, d] => apply(simd, bound, &[a, b, c, d], now, next),
                    _ => apply(simd, bound, literals, now, next),
                }
            }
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
                    found.push((chunk * LANES + word * 64 + lane, length));
                    longest = longest.min(length.max(always));
                }
            }
            unrefuted &= !broken;
            if is_empty(changed & unrefuted) {
                break;
            }
        }
    }
    found
}

/// Adds to `next` what one rule concludes from `now`.
#[inline(always)]
fn apply<S: Simd>(simd: S, bound: Bound, literals: &[Literal], now: &[u64x4<S>], next: &mut [u64x4<S>]) {
    let nothing = u64x4::splat(simd, 0);
    match bound {
        Bound::ExactlyOne => exactly_one(simd, literals, now.as_chunks().0, next.as_chunks_mut().0),
        Bound::AtLeastOne => at_least_one(simd, literals, now, next),
        // The common bounds keep their counts in registers.
        Bound::AtMost(1) => at_most(&mut [nothing; 2], literals, now, next),
        Bound::AtMost(2) => at_most(&mut [nothing; 3], literals, now, next),
        Bound::AtMost(3) => at_most(&mut [nothing; 4], literals, now, next),
        Bound::AtMost(0) => literals.iter().for_each(|&literal| next[literal as usize ^ 1] = !nothing),
        Bound::AtMost(4) => at_most(&mut [nothing; 5], literals, now, next),
        Bound::AtMost(most) => at_most(&mut vec![nothing; most + 1], literals, now, next),
        Bound::AtLeast(2) => at_least(&mut [nothing; 3], literals, now, next),
        Bound::AtLeast(3) => at_least(&mut [nothing; 4], literals, now, next),
        Bound::AtLeast(4) => at_least(&mut [nothing; 5], literals, now, next),
        Bound::AtLeast(least) => at_least(&mut vec![nothing; least + 1], literals, now, next),
    }
}

#[inline(always)]
fn is_empty<S: Simd>(lanes: u64x4<S>) -> bool {
    lanes.simd_eq(0).all_true()
}

/// Denies each literal for which the most others hold that may. `more_than` has a count for 0 to that most, all clear:
/// `more_than[k]` comes to say that more than `k` of the literals hold.
#[inline(always)]
fn at_most<S: Simd>(more_than: &mut [u64x4<S>], literals: &[Literal], now: &[u64x4<S>], next: &mut [u64x4<S>]) {
    let most = more_than.len() - 1;
    for &literal in literals {
        tally(more_than, now[literal as usize]);
    }
    for &literal in literals {
        next[literal as usize ^ 1] |= more_than[most] | (more_than[most - 1] & !now[literal as usize]);
    }
}

/// Asserts each literal without which too few could hold. `more_than[k]` comes to say that more than `k` could.
#[inline(always)]
fn at_least<S: Simd>(more_than: &mut [u64x4<S>], literals: &[Literal], now: &[u64x4<S>], next: &mut [u64x4<S>]) {
    let least = more_than.len() - 1;
    for &literal in literals {
        tally(more_than, !now[literal as usize ^ 1]);
    }
    for &literal in literals {
        next[literal as usize] |= !(more_than[least] | (more_than[least - 1] & now[literal as usize ^ 1]));
    }
}

/// Counts one more in each of `lanes`.
#[inline(always)]
fn tally<S: Simd>(more_than: &mut [u64x4<S>], lanes: u64x4<S>) {
    for k in (1..more_than.len()).rev() {
        more_than[k] |= more_than[k - 1] & lanes;
    }
    more_than[0] |= lanes;
}

/// Asserts each literal for which all the others are denied.
#[inline(always)]
fn at_least_one<S: Simd>(simd: S, literals: &[Literal], now: &[u64x4<S>], next: &mut [u64x4<S>]) {
    let [mut one_possible, mut two_possible] = [u64x4::splat(simd, 0); 2];
    for &literal in literals {
        let possible = !now[literal as usize ^ 1];
        two_possible |= one_possible & possible;
        one_possible |= possible;
    }
    for &literal in literals {
        next[literal as usize] |= !(two_possible | (one_possible & now[literal as usize ^ 1]));
    }
}

/// The two rules above in one pass, since a Sudoku has no other kind. The literals must be plain variables, and each
/// has its "yes" and its "no" side by side.
#[inline(always)]
fn exactly_one<S: Simd>(simd: S, literals: &[Literal], now: &[[u64x4<S>; 2]], next: &mut [[u64x4<S>; 2]]) {
    let [mut one_holds, mut two_hold, mut one_possible, mut two_possible] = [u64x4::splat(simd, 0); 4];
    for &literal in literals {
        let [yes, no] = now[literal as usize / 2];
        two_hold |= one_holds & yes;
        one_holds |= yes;
        two_possible |= one_possible & !no;
        one_possible |= !no;
    }
    for &literal in literals {
        let ([yes, no], next) = (now[literal as usize / 2], &mut next[literal as usize / 2]);
        next[0] |= !(two_possible | (one_possible & no));
        next[1] |= two_hold | (one_holds & !yes);
    }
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
