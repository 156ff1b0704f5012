//! What a model's scores mean, in plain words and by fixed thresholds.

use crate::exam::MAIN_EXAM;
use crate::run::Metric;
use crate::{Examined, Score, percent};
use serde::Serialize;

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
const UNDERTRAINED: &str = "undertrained";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    Overfits,
    Generalises,
    ConstantGuess,
    Underfits,
    /// The training boards are not at hand, the fresh ones are of another kind, or too few of them have a solution.
    Undetermined,
}

impl Finding {
    pub fn words(self) -> &'static str {
        match self {
            Finding::Overfits => "overfits",
            Finding::Generalises => "generalises",
            Finding::ConstantGuess => "does no better than a constant guess",
            Finding::Underfits => "underfits",
            Finding::Undetermined => "shows too little for a verdict",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    pub finding: Finding,
    pub text: String,
}

impl Verdict {
    /// Fewer fresh boards than this prove nothing.
    pub const FEWEST_BOARDS: usize = 20;

    /// `train` must be of the same kind of boards as `fresh`, or a gap between them would mean nothing.
    pub fn of(train: Option<&Score>, fresh: &Score) -> Verdict {
        Verdict::on("fresh boards", train, fresh)
    }

    /// The same, for boards of this `kind`.
    pub(crate) fn on(kind: &str, train: Option<&Score>, fresh: &Score) -> Verdict {
        let cells = |score: &Score| score.cell_accuracy.unwrap_or(0.0);
        let (solved, constant) = (fresh.solved_of_solvable.network, fresh.constant_guess.unwrap_or(0.0));
        let overfits = |train: &Score| {
            let apart = train.interval.network[0] > fresh.interval.network[1];
            cells(train) - cells(fresh) > CELL_GAP
                || (apart && train.solved.network - fresh.solved.network > SOLVED_GAP)
        };
        let enough_are_solvable = fresh.boards - fresh.no_solution >= Verdict::FEWEST_BOARDS;
        let finding = match train {
            Some(train) if overfits(train) => Finding::Overfits,
            _ if solved >= GENERALISES && enough_are_solvable => Finding::Generalises,
            _ if solved >= GENERALISES => Finding::Undetermined,
            _ if cells(fresh) <= constant + ABOVE_CONSTANT => Finding::ConstantGuess,
            Some(_) => Finding::Underfits,
            None => Finding::Undetermined,
        };
        let scores = |score: &Score| {
            format!("solves {} and gets {} of the cells right", percent(score.solved.network), percent(cells(score)))
        };
        let mut text = format!("The model {}: on {kind} it {}", finding.words(), scores(fresh));
        text += &format!(", where a constant guess gets {}.", percent(constant));
        text += &train.map_or(String::new(), |train| format!(" On its training boards it {}.", scores(train)));
        if fresh.no_solution > 0 {
            text += &format!(
                " {} of these {} boards have no solution; it solves {} of the others.",
                fresh.no_solution,
                fresh.boards,
                percent(solved)
            );
        }
        Verdict { finding, text }
    }
}

/// A verdict in the light of the run's training.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Conclusion {
    /// The name of a [`Finding`], or `undertrained`, `unseen_codes`, `does_not_transfer` or `no_fair_test`.
    pub finding: String,
    pub text: String,
    /// The exam and its set of boards, which are all that it speaks of.
    pub exam: String,
    pub set: &'static str,
    /// A few words for a table.
    #[serde(skip)]
    pub words: &'static str,
}

impl Conclusion {
    /// `metrics` end at the weights that were scored.
    pub(crate) fn of(examined: &Examined, metrics: &[Metric], is_finished: bool) -> Option<Conclusion> {
        if let Some(set) = examined.sets.iter().find(|set| set.leak.is_some()) {
            return Conclusion::of_leak(MAIN_EXAM, examined, set.name);
        }
        let evaluation = &examined.evaluation;
        let verdict = evaluation.verdict.clone()?;
        let conclusion = Conclusion::plain(&verdict, MAIN_EXAM, "fresh");
        if evaluation.set("fresh")?.solved_of_solvable.network >= GENERALISES {
            return Some(conclusion);
        }
        if let Some(cause) = examined.answered("fresh").and_then(|set| set.unseen_numbers.as_ref()) {
            return Some(conclusion.for_unseen_codes(cause));
        }
        // Boards of the training kind that it was not trained on show whether it has learnt that kind.
        let held_out = evaluation.set("val").filter(|val| val.boards >= Verdict::FEWEST_BOARDS);
        if let Some(val) = held_out.filter(|_| !examined.fresh_is_like_train) {
            let at_home = Verdict::on("", evaluation.set("train"), val).finding;
            let contrast = format!("Of its own validation boards it solves {}.", percent(val.solved.network));
            match at_home {
                Finding::Generalises => {
                    return Some(conclusion.restated("does_not_transfer", "does not transfer", &contrast));
                }
                Finding::Overfits => return Some(conclusion.restated("overfits", "overfits", &contrast)),
                _ => {}
            }
        }
        let learnt_its_own = evaluation.set("train").is_some_and(|train| train.solved.network >= GENERALISES);
        let may_be_undertrained = !learnt_its_own && verdict.finding != Finding::Overfits;
        let Some(reason) = shortfall(metrics, verdict.finding, is_finished).filter(|_| may_be_undertrained) else {
            return Some(conclusion);
        };
        let advice = format!("{reason}, so these figures do not show what it can learn: give it a larger budget.");
        Some(Conclusion { words: UNDERTRAINED, ..conclusion.restated(UNDERTRAINED, "is undertrained", &advice) })
    }

    /// For one set of a further exam, in the light of the main exam's conclusion.
    pub(crate) fn of_further(
        exam: &str,
        examined: &Examined,
        set: &'static str,
        main: Option<&Conclusion>,
    ) -> Option<Conclusion> {
        if let Some(leaked) = Conclusion::of_leak(exam, examined, set) {
            return Some(leaked);
        }
        let score = examined.evaluation.set(set)?;
        if score.boards < Verdict::FEWEST_BOARDS || score.solved.network.is_nan() {
            return None;
        }
        let kind = if set == "fresh" { format!("fresh {}", examined.fresh_kind) } else { format!("the set '{set}'") };
        let conclusion = Conclusion::plain(&Verdict::on(&kind, None, score), exam, set);
        let unseen_numbers = examined.answered(set).and_then(|set| set.unseen_numbers.as_ref());
        Some(match (unseen_numbers, main) {
            _ if score.seen_in_training.is_some_and(|seen| seen > 0) => {
                conclusion.restated("no_fair_test", "had no fair test", "It was trained on some of these boards.")
            }
            _ if score.solved_of_solvable.network >= GENERALISES => conclusion,
            (Some(cause), _) => conclusion.for_unseen_codes(cause),
            (None, Some(main)) if main.finding == "does_not_transfer" => conclusion.restated(
                "does_not_transfer",
                "does not transfer",
                "It solves most of its validation boards.",
            ),
            (None, Some(main)) if main.finding == "no_fair_test" => conclusion,
            (None, Some(main)) if main.words == Finding::Generalises.words() => {
                let contrast = format!("It solves most boards of the exam '{}'.", main.exam);
                conclusion.restated("does_not_transfer", "does not transfer", &contrast)
            }
            (None, Some(main)) => {
                let words = if main.words == UNDERTRAINED { "is undertrained" } else { main.words };
                let restated =
                    conclusion.restated(&main.finding, words, &format!("So it is in the exam '{}'.", main.exam));
                Conclusion { words: main.words, ..restated }
            }
            (None, None) => conclusion,
        })
    }

    /// If the solutions of this set have leaked into the training boards.
    fn of_leak(exam: &str, examined: &Examined, set: &'static str) -> Option<Conclusion> {
        let text = format!("The model had no fair test: {}.", examined.answered(set)?.leak.as_ref()?);
        Some(Conclusion { finding: "no_fair_test".into(), text, exam: exam.into(), set, words: "had no fair test" })
    }

    fn plain(Verdict { finding, text }: &Verdict, exam: &str, set: &'static str) -> Conclusion {
        let name = serde_json::json!(finding).as_str().unwrap_or_default().into();
        Conclusion { finding: name, text: text.clone(), exam: exam.into(), set, words: finding.words() }
    }

    fn restated(self, finding: &str, words: &'static str, reason: &str) -> Conclusion {
        let text = format!("{} {reason}", self.text.replacen(self.words, words, 1));
        Conclusion { finding: finding.into(), text, words, ..self }
    }

    fn for_unseen_codes(self, cause: &str) -> Conclusion {
        let advice = format!("{cause}. A larger budget will not mend that: train on boards that hold those numbers.");
        self.restated("unseen_codes", "meets codes that it never saw", &advice)
    }

    /// The text, with the name of its exam.
    pub fn in_study(&self) -> String {
        format!("Exam '{}': {}", self.exam, self.text)
    }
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
