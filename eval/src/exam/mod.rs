//! Evaluating a run on its training, validation and fresh boards, and on any others that the user names.

pub(crate) mod assessment;
pub(crate) mod evaluation;
mod lineage;
pub(crate) mod options;
pub(crate) mod own_model;
pub(crate) mod replay;
mod scorer;
mod sets;
mod solutions;
pub(crate) mod subject;
pub(crate) mod verdict;

use crate::run::weights::Provenance;
use crate::run::{RunRecord, read_metrics};
use crate::score::figures::Slice;
use crate::{Assessment, Exam, Subject};
use evaluation::{AnsweredSet, Evaluation};
use gridsmith_data::{LEAK, Result, Watcher};
use lineage::Lineage;
use scorer::Scorer;
use sets::{Set, Sets};
use solutions::{SeenSolutions, seen_solutions};
use std::collections::HashSet;
use std::path::Path;
use verdict::FEWEST_BOARDS;

const CONTROL_BOARDS: usize = 20;

impl Exam {
    /// Scores a model, and gathers all that a report shows of it. `run` is the folder that `record` came from.
    pub fn assess(
        &self,
        run: &Path,
        record: RunRecord,
        weights: Provenance,
        subject: &dyn Subject,
        watcher: &dyn Watcher,
    ) -> Result<Assessment> {
        let (puzzle, metrics) = (record.puzzle()?, read_metrics(run)?);
        let evaluation = self.evaluate(run, &record, subject, watcher)?;
        let too_few = |fresh: &&crate::Score| fresh.boards < FEWEST_BOARDS && !fresh.solved.network.is_nan();
        if let Some(fresh) = evaluation.set("fresh").filter(too_few) {
            let boards = fresh.boards;
            watcher
                .note(format!("There is no verdict: {boards} fresh boards are too few, and it takes {FEWEST_BOARDS}."));
        }
        let replays = replay::follow(puzzle, subject, evaluation.shown_boards());
        let assessment = Assessment::new(&run.to_string_lossy(), record, metrics, evaluation, weights);
        Ok(Assessment { given: subject.given().into(), replays, ..assessment })
    }

    fn evaluate(
        &self,
        run: &Path,
        record: &RunRecord,
        subject: &dyn Subject,
        watcher: &dyn Watcher,
    ) -> Result<Evaluation> {
        let puzzle = record.puzzle()?;
        let lineage = Lineage::find(run, record, self.data.as_deref(), watcher);
        let scorer = Scorer::new(puzzle, subject, self);
        let answerer = subject.answerers(None).network;
        let sets = Sets::gather(self, puzzle, &lineage, &*answerer, |examples| scorer.affordable(examples), watcher)?;
        let seen = lineage.seen_among(sets.all.iter().flat_map(|set| &set.examples))?;
        let solutions = seen_solutions(puzzle, &lineage.all_sources(), &sets.all)?;

        let (mut answered, mut told) = (Vec::new(), HashSet::new());
        for (set, solutions) in sets.all.iter().zip(solutions) {
            watcher.note(format!("Scoring {} boards: {}", set.examples.len(), set.name));
            let is_seen: Vec<bool> = set.examples.iter().map(|example| seen.contains(&example.fingerprint)).collect();
            for (place, _) in set.places.iter().zip(&is_seen).filter(|&(_, &is_seen)| is_seen) {
                watcher.warn(&format!("{place}: the model was trained on this board"));
            }
            let seen_boards = is_seen.into_iter().filter(|&is_seen| is_seen).count();
            let new = with_doubts(scorer.score(set), set, seen_boards, solutions, &lineage, &scorer)?;
            let warnings = new.warnings_under(new.score.most_loops()).into_iter();
            warnings.filter(|warning| told.insert(warning.clone())).for_each(|warning| watcher.warn(&warning));
            answered.push(new);
        }
        let control = sets.all.last().zip(subject.control()).map(|(set, control)| {
            let first_few = Set::new(set.name, set.examples.iter().take(CONTROL_BOARDS).cloned().collect());
            let score = Scorer::new(puzzle, &*control, self).score(&first_few).score;
            Slice { name: set.name.into(), boards: score.boards, solved: score.solved }
        });
        Ok(Evaluation {
            puzzle: record.puzzle.clone(),
            model: record.model.clone(),
            parameters: record.parameters,
            sets: answered,
            control,
            invalid_records: sets.invalid_records,
            fresh_kind: sets.fresh_kind,
            fresh_is_like_train: sets.fresh_is_like_train,
        })
    }
}

/// Adds what the model may have seen of a set in training, and what it cannot have.
fn with_doubts(
    mut answered: AnsweredSet,
    Set { name, examples, warnings, .. }: &Set,
    seen_boards: usize,
    solutions: SeenSolutions,
    lineage: &Lineage,
    scorer: &Scorer,
) -> Result<AnsweredSet> {
    let of_the_set = format!("of the {} boards of the set '{name}'", examples.len());
    let doubt = lineage.live_doubt(scorer.puzzle, name, examples)?;
    answered.score.seen_in_training = lineage.count_seen(name, examples, seen_boards).filter(|_| doubt.is_none());
    answered.score.solutions_seen_in_training = solutions.boards;
    if seen_boards > 0 && *name != "train" {
        answered
            .warnings
            .push(format!("{seen_boards} {of_the_set} were seen in training, so its score is no fair test"));
    }
    answered.warnings.extend(doubt);
    if scorer.subject.learns_each_code()
        && let Some((boards, clause)) = lineage.unseen_numbers(scorer.puzzle, name, examples)?
    {
        answered.unseen_numbers = (2 * boards > examples.len()).then(|| clause.clone());
        answered.warnings.push(clause);
    }
    if solutions.is_leak {
        let who = solutions.boards.map_or(format!("some {of_the_set} may"), |boards| format!("{boards} {of_the_set}"));
        answered.leak = Some(format!("{who} have a training board's solution, so its score is no fair test: {LEAK}"));
    }
    answered.warnings.extend(answered.leak.iter().chain(warnings).cloned());
    Ok(answered)
}
