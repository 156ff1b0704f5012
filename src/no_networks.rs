//! Stands in for `networks` in a build without libtorch, and says how to get it.

use crate::Recipe;
use anyhow::{Result, bail};
use gridsmith_eval::compare::WithSeed;
use gridsmith_eval::report::Assessment;
use gridsmith_puzzles::Puzzle;
use std::path::Path;

pub const ABSENT: &str =
    "this gridsmith was built without the networks. Install it without --no-default-features to get them";

pub fn answerers(_: &'static dyn Puzzle, _: &str, _: &str, _: Option<u64>, _: &str) -> Result<WithSeed> {
    bail!(ABSENT)
}

pub fn describe() -> Vec<(&'static str, String)> {
    vec![("libtorch", format!("none: {ABSENT}"))]
}

pub(crate) struct Trainings;

pub(crate) fn plan(recipe: &Recipe, _: Option<f64>, _: &str) -> Result<Trainings> {
    if recipe.trainings.is_empty() { Ok(Trainings) } else { bail!("the recipe trains a model, but {ABSENT}") }
}

impl Trainings {
    pub fn run(&self, _: &Path) -> Result<Vec<Assessment>> {
        Ok(Vec::new())
    }
}
