//! The training runs of a recipe.

use crate::console::note;
use crate::networks::{assess, place, train_with_progress};
use crate::recipe::{Recipe, Training, parse_flags};
use anyhow::{Context, Result};
use gridsmith_data::files::{self, Existing};
use gridsmith_eval::report::Assessment;
use gridsmith_models::Placement;
use gridsmith_train::{Budget, TrainOptions};
use std::path::Path;

/// A recipe's training runs, checked before any work is done.
pub(crate) struct Trainings<'a> {
    recipe: &'a Recipe,
    options: Vec<TrainOptions>,
    placement: Placement,
}

pub(crate) fn plan<'a>(recipe: &'a Recipe, minutes: Option<f64>, device: &str) -> Result<Trainings<'a>> {
    let parse = |training: &Training| {
        parse_flags(&training.flags).with_context(|| format!("the recipe's run '{}'", training.name))
    };
    let mut options = recipe.trainings.iter().map(parse).collect::<Result<Vec<TrainOptions>>>()?;
    if let Some(minutes) = minutes {
        // Each model keeps its share of the recipe's time. One with a budget of steps or epochs counts as a minute.
        let share =
            |options: &TrainOptions| if let Budget::Minutes(minutes) = options.budget() { minutes } else { 1.0 };
        let total: f64 = options.iter().map(share).sum();
        for options in &mut options {
            (options.minutes, options.epochs, options.steps) = (Some(minutes * share(options) / total), None, None);
        }
    }
    let placement = if options.is_empty() { Placement::CPU } else { place(device)? };
    Ok(Trainings { recipe, options, placement })
}

impl Trainings<'_> {
    pub fn run(&self, out: &Path) -> Result<Vec<Assessment>> {
        let mut runs = Vec::new();
        for (training, options) in self.recipe.trainings.iter().zip(&self.options) {
            let folder = out.join(&training.name);
            note(train_with_progress(&out.join(&training.data), options, &folder, self.placement)?);
            let mut run = assess(&folder.to_string_lossy(), false, &self.recipe.exam_options(), self.placement)?;
            files::write_json(&folder.join("eval.json"), Existing::Replace, &run)?;
            run.name.clone_from(&training.name);
            runs.push(run);
        }
        Ok(runs)
    }
}
