//! A stored model as something that sits exams, and that is compared with solvers.

use crate::{Mode, Model, Net, Placement, Procedure, builtin};
use gridsmith_data::{InFile, Meter, Result, Watcher};
use gridsmith_eval::compare::WithSeed;
use gridsmith_eval::{Assessment, Exam, Looping, Modes, Subject};
use gridsmith_puzzles::{Answer, Answerer, Grid, Puzzle, by_name};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

impl Model {
    /// Those that the exam names, or else that it was trained on.
    pub fn examined_puzzles(&self, exam: &Exam) -> Result<Vec<&'static dyn Puzzle>> {
        if !self.net.kind.takes_any_puzzle && exam.puzzles.is_empty() {
            return Ok(vec![self.net.puzzle]);
        }
        let named = builtin::name_in(&self.run).and_then(|name| by_name(name).ok());
        exam.puzzles_for(&named.map_or(self.record.puzzles(), |puzzle| vec![puzzle.facts().name]))
    }

    /// Sits the exam on each of those puzzles.
    pub fn assess(&self, exam: &Exam, placement: Placement, watcher: &dyn Watcher) -> Result<Vec<Assessment>> {
        self.warn(watcher);
        let assess = |puzzle| {
            let subject = Examinee {
                net: self.net.clone().for_puzzle(puzzle).in_file(&self.run)?,
                placement,
                procedure: Procedure { seed: exam.seed, no_heat: exam.no_heat, ..Procedure::default() },
                answered: Arc::new((AtomicU64::new(0), watcher.meter("Evaluating", None))),
            };
            exam.assess(&self.run, self.record.for_puzzle(puzzle)?, self.weights.clone(), &subject, watcher)
        };
        self.examined_puzzles(exam)?.into_iter().map(assess).collect()
    }
}

/// A run's model, or `builtin`, as `compare` wants it.
pub fn contender(
    puzzle: &'static dyn Puzzle,
    run: &Path,
    is_checked: bool,
    loops: Option<u64>,
    watcher: &dyn Watcher,
) -> Result<WithSeed> {
    let net = Model::load_for(puzzle, run, watcher)?;
    let mode = if is_checked { Mode::Checked } else { Mode::Network };
    Ok(Box::new(move |seed| net.answerer(Procedure { mode, loops, seed, no_heat: false }, Placement::CPU)))
}

/// The answers so far, and the meter that shows them.
type Count = Arc<(AtomicU64, Meter)>;

struct Examinee {
    net: Net,
    placement: Placement,
    procedure: Procedure,
    answered: Count,
}

impl Subject for Examinee {
    fn answerers(&self, loops: Option<u64>) -> Modes<Box<dyn Answerer>> {
        Modes { network: Mode::Network, checked: Mode::Checked }.map(|mode| {
            let answerer = self.net.answerer(Procedure { mode, loops, ..self.procedure }, self.placement);
            Box::new(Counted(answerer, self.answered.clone())) as _
        })
    }

    fn looping(&self) -> Looping {
        self.net.network.looping()
    }

    fn control(&self) -> Option<Box<dyn Subject>> {
        matches!(self.looping(), Looping::Open { .. }).then(|| {
            let net = Net::untrained(self.net.puzzle, self.net.kind, self.net.network.clone(), self.procedure.seed);
            Box::new(Examinee { net, answered: self.answered.clone(), ..*self }) as _
        })
    }

    fn sights(&self, board: &Grid, cell: usize) -> Vec<Vec<f32>> {
        self.net.network.sights(self.net.puzzle, &self.net.weights, board, cell)
    }

    fn replay(&self, board: &Grid, loops: usize) -> Vec<Grid> {
        self.net.network.replay(
            self.net.puzzle,
            &self.net.weights,
            board,
            Procedure { mode: Mode::Network, loops: Some(loops as u64), ..self.procedure },
        )
    }

    fn learns_each_code(&self) -> bool {
        self.net.network.learns_each_code()
    }

    fn given(&self) -> &'static str {
        self.net.network.given()
    }
}

struct Counted(Box<dyn Answerer>, Count);

impl Answerer for Counted {
    fn check(&self, board: &Grid) -> Result<(), String> {
        self.0.check(board)
    }

    fn batch_size(&self) -> usize {
        self.0.batch_size()
    }

    fn is_deterministic(&self) -> bool {
        self.0.is_deterministic()
    }

    fn answer(&self, boards: &[Grid]) -> Vec<Answer> {
        let (answers, (answered, meter)) = (self.0.answer(boards), &*self.1);
        meter(answered.fetch_add(boards.len() as u64, Ordering::Relaxed) + boards.len() as u64);
        answers
    }
}
