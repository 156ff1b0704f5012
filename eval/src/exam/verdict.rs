//! What a model's scores mean, in plain words and by fixed thresholds.

use super::evaluation::{AnsweredSet, Evaluation};
use crate::run::Metric;
use crate::{Score, percent};
use serde::Serialize;

/// Fewer boards than this prove nothing.
pub(crate) const FEWEST_BOARDS: usize = 20;
/// A model overfits if its training boards lead its fresh ones by more than this in cell accuracy,
const CELL_GAP: f64 = 0.05;
/// or by more than this in boards solved, with 95% intervals that do not meet.
const SOLVED_GAP: f64 = 0.10;
/// Otherwise it generalises if it solves this share of the solvable fresh boards, in mode `network`.
const GENERALISES: f64 = 0.5;
/// Otherwise it is no better than a constant guess unless its cell accuracy leads that guess by more than this.
const ABOVE_CONSTANT: f64 = 0.01;
/// A model that solves too little to generalise may be undertrained. It is if its training loss fell by this share in
/// the last third of the run, or by less than this share in all of it.
const STILL_FALLING: f64 = 0.03;
const NOT_BEGUN: f64 = 0.10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum Finding {
    Overfits,
    Generalises,
    #[strum(to_string = "does no better than a constant guess")]
    ConstantGuess,
    Underfits,
    /// The training boards are not at hand, the fresh ones are of another kind, or too few of them have a solution.
    #[strum(to_string = "shows too little for a verdict")]
    Undetermined,
    Undertrained,
    #[strum(to_string = "meets codes that it never saw")]
    UnseenCodes,
    #[strum(to_string = "does not transfer")]
    DoesNotTransfer,
    #[strum(to_string = "had no fair test")]
    NoFairTest,
}

#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    pub finding: Finding,
    pub text: String,
    /// The exam and its set of boards, which are all that it speaks of.
    pub exam: String,
    pub set: &'static str,
}

/// A finding, and any sentence that gives its reason.
type Reasoned = (Finding, Option<String>);

impl Verdict {
    /// Of the main exam. `metrics` end at the weights that were scored.
    pub(crate) fn of(evaluation: &Evaluation, metrics: &[Metric], is_finished: bool) -> Option<Verdict> {
        if let Some(leaked) = evaluation.sets.iter().find_map(Verdict::of_leak) {
            return Some(leaked);
        }
        let fresh = evaluation.answered("fresh").filter(|set| is_enough(&set.score))?;
        let own = evaluation.set("train");
        let train = own.filter(|_| evaluation.fresh_is_like_train);
        let finding = by_scores(train, &fresh.score);
        // Boards of the training kind that it was not trained on show whether it has learnt that kind.
        let at_home = || {
            let val = evaluation.set("val").filter(|val| !evaluation.fresh_is_like_train && is_enough(val))?;
            let contrast = Some(format!("Of its own validation boards it solves {}.", percent(val.solved.network)));
            match by_scores(own, val) {
                Finding::Generalises => Some((Finding::DoesNotTransfer, contrast)),
                Finding::Overfits => Some((Finding::Overfits, contrast)),
                _ => None,
            }
        };
        let undertrained = || {
            let has_learnt = finding == Finding::Overfits || own.is_some_and(|own| own.solved.network >= GENERALISES);
            let reason = shortfall(metrics, finding, is_finished).filter(|_| !has_learnt)?;
            let advice = format!("{reason}, so these figures do not show what it can learn: give it a larger budget.");
            Some((Finding::Undertrained, Some(advice)))
        };
        let excuse = || unseen_codes(fresh).or_else(at_home).or_else(undertrained);
        let reasoned = fails(&fresh.score).then(excuse).flatten().unwrap_or((finding, None));
        Some(Verdict::new(evaluation, fresh, train, reasoned))
    }

    /// For one set of a further exam, in the light of the main exam's verdict.
    pub(crate) fn of_further(evaluation: &Evaluation, set: &AnsweredSet, main: Option<&Verdict>) -> Option<Verdict> {
        if set.leak.is_some() || !is_enough(&set.score) {
            return Verdict::of_leak(set);
        }
        let as_in_main = || match main? {
            Verdict { finding: Finding::NoFairTest, .. } => None,
            Verdict { finding: Finding::Generalises, exam, .. } => {
                Some((Finding::DoesNotTransfer, Some(format!("It solves most boards of the exam '{exam}'."))))
            }
            Verdict { finding, exam, .. } => Some((*finding, Some(format!("So it is in the exam '{exam}'.")))),
        };
        let reasoned = match set.score.seen_in_training {
            Some(1..) => Some((Finding::NoFairTest, Some("It was trained on some of these boards.".into()))),
            _ => fails(&set.score).then(|| unseen_codes(set).or_else(as_in_main)).flatten(),
        };
        Some(Verdict::new(evaluation, set, None, reasoned.unwrap_or((by_scores(None, &set.score), None))))
    }

    fn of_leak(set: &AnsweredSet) -> Option<Verdict> {
        let text = format!("The model had no fair test: {}.", set.leak.as_ref()?);
        Some(Verdict { finding: Finding::NoFairTest, text, exam: set.exam.clone(), set: set.name })
    }

    fn new(evaluation: &Evaluation, set: &AnsweredSet, train: Option<&Score>, (finding, reason): Reasoned) -> Verdict {
        let scores = |score: &Score| {
            format!("solves {} and gets {} of the cells right", percent(score.solved.network), percent(cells(score)))
        };
        let kind = match set.name {
            "fresh" => format!("fresh {}", evaluation.fresh_kind),
            name => format!("the set '{name}'"),
        };
        let (is, score) = (if finding == Finding::Undertrained { "is " } else { "" }, &set.score);
        let mut text = format!("The model {is}{finding}: on {kind} it {}", scores(score));
        text += &format!(", where a constant guess gets {}.", percent(score.constant_guess.unwrap_or(0.0)));
        text.extend(train.map(|train| format!(" On its training boards it {}.", scores(train))));
        if let Score { no_solution: no_solution @ 1.., boards, solved_of_solvable, .. } = score {
            let solved = percent(solved_of_solvable.network);
            text +=
                &format!(" {no_solution} of these {boards} boards have no solution; it solves {solved} of the others.");
        }
        text.extend(reason.map(|reason| format!(" {reason}")));
        Verdict { finding, text, exam: set.exam.clone(), set: set.name }
    }

    /// The text, with the name of its exam.
    pub fn in_study(&self) -> String {
        format!("Exam '{}': {}", self.exam, self.text)
    }
}

fn is_enough(score: &Score) -> bool {
    score.boards >= FEWEST_BOARDS && !score.solved.network.is_nan()
}

fn fails(score: &Score) -> bool {
    score.solved_of_solvable.network < GENERALISES
}

fn cells(score: &Score) -> f64 {
    score.cell_accuracy.unwrap_or(0.0)
}

/// `train` must be of the same kind of boards as `test`, or a gap between them would mean nothing.
fn by_scores(train: Option<&Score>, test: &Score) -> Finding {
    let overfits = |train: &Score| {
        let apart = train.interval.network[0] > test.interval.network[1];
        cells(train) - cells(test) > CELL_GAP || (apart && train.solved.network - test.solved.network > SOLVED_GAP)
    };
    match train {
        Some(train) if overfits(train) => Finding::Overfits,
        _ if !fails(test) && test.boards - test.no_solution >= FEWEST_BOARDS => Finding::Generalises,
        _ if !fails(test) => Finding::Undetermined,
        _ if cells(test) <= test.constant_guess.unwrap_or(0.0) + ABOVE_CONSTANT => Finding::ConstantGuess,
        Some(_) => Finding::Underfits,
        None => Finding::Undetermined,
    }
}

fn unseen_codes(set: &AnsweredSet) -> Option<Reasoned> {
    let cause = set.unseen_numbers.as_ref()?;
    let advice = format!("{cause}. A larger budget will not mend that: train on boards that hold those numbers.");
    Some((Finding::UnseenCodes, Some(advice)))
}

/// Why the training fell short, if it did.
fn shortfall(metrics: &[Metric], finding: Finding, is_finished: bool) -> Option<String> {
    if !is_finished {
        return Some("Its run was cut short".into());
    }
    let (first, last) = (metrics.first()?, metrics.last()?);
    if metrics.len() == 1 {
        return Some("Its run was too short to show whether its loss falls".into());
    }
    let earlier = metrics.iter().rfind(|metric| 3 * metric.step <= 2 * last.step).unwrap_or(first);
    let fall_since = |metric: &Metric| 1.0 - last.train.loss / metric.train.loss;
    if fall_since(earlier) > STILL_FALLING {
        return Some("Its training loss was still falling".into());
    }
    let (fall, steps) = (fall_since(first), format!("from step {} to step {}", first.step, last.step));
    match fall {
        _ if finding != Finding::ConstantGuess || fall >= NOT_BEGUN => None,
        ..=0.0 => Some(format!("Its training loss did not fall {steps}")),
        _ => Some(format!("Its training loss fell by only {} {steps}", percent(fall))),
    }
}
