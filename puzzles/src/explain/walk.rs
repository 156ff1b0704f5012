//! Giving each deduction its place, and the places of those that it rests on.

use crate::engine::{Deduction, Ground, Literal, Statement};

/// What the givens rule out at once counts with this wave.
pub(super) const FIRST_WAVE: u32 = 1;

pub(crate) struct Numbered<'a, Step> {
    pub deduction: &'a Deduction,
    pub wave: u32,
    pub because: Vec<usize>,
    pub refutation: Option<Vec<Step>>,
}

/// Makes a step of each deduction. A literal that `is_given` has none.
pub(crate) fn walk<Step>(
    statement: &Statement,
    deductions: &[Deduction],
    is_given: &impl Fn(Literal) -> bool,
    step: &impl Fn(Numbered<Step>) -> Step,
) -> Vec<Step> {
    walk_from(0, deductions, &mut vec![0; statement.variables()], is_given, step)
}

/// `places` has, by variable, that of its latest step.
fn walk_from<Step>(
    first_place: usize,
    deductions: &[Deduction],
    places: &mut [usize],
    is_given: &impl Fn(Literal) -> bool,
    step: &impl Fn(Numbered<Step>) -> Step,
) -> Vec<Step> {
    let is_assumed = deductions.first().is_some_and(|first| matches!(first.ground, Ground::Assumption));
    let mut steps = Vec::with_capacity(deductions.len());
    for (place, deduction) in (first_place..).zip(deductions) {
        let deduced = deduction.premises.iter().filter(|&&premise| !is_given(premise));
        let mut because: Vec<usize> = deduced.filter_map(|premise| Some(places[premise.number()?])).collect();
        because.sort_unstable();
        let refutation = match &deduction.ground {
            Ground::Refutation(within) => Some(walk_from(place, within, places, is_given, step)),
            _ => None,
        };
        let wave = if is_assumed { deduction.wave } else { deduction.wave.max(FIRST_WAVE) };
        steps.push(step(Numbered { deduction, wave, because, refutation }));
        if let Some(variable) = deduction.literal.number() {
            places[variable] = place;
        }
    }
    steps
}
