//! Scores, statistics and reports for anything that answers logic puzzles: a network, a solver or a file.
//!
//! ```
//! use gridsmith_data::{Request, fresh_boards};
//! use gridsmith_eval::{answer_all, score_answers};
//! use gridsmith_puzzles::{by_name, search::Solver};
//!
//! let puzzle = by_name("sudoku")?;
//! let examples = fresh_boards(puzzle, Request::new(20), &[])?;
//! let boards: Vec<_> = examples.iter().map(|example| example.board.clone()).collect();
//! let answers = answer_all(&Solver::exact(puzzle), &boards).answers;
//!
//! let score = score_answers(puzzle, &examples, &answers);
//! assert_eq!((score.boards, score.solved.network), (20, 1.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod answers;
pub mod compare;
mod exam;
pub mod report;
pub mod run;
mod score;
mod statistics;

pub use exam::assessment::{Assessment, FailedRun};
pub use exam::evaluation::MAIN_EXAM;
pub use exam::options::Exam;
pub use exam::own_model::{OwnModel, Sitting};
pub use exam::subject::{Looping, Subject};
pub use score::answer_all;
pub use score::counts::Modes;
pub use score::figures::Score;
pub use score::tally::{brief_score, score_answers};

/// A share as a percentage. One that is not quite 0 or 100 is never rounded to either.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        unknown if unknown.is_nan() => "-".into(),
        small if small > 0.0 && small < 0.01 => "<0.01%".into(),
        large if large > 99.99 && large < 100.0 => ">99.99%".into(),
        other => format!("{other:.2}%"),
    }
}

/// A time in the unit that suits it.
pub(crate) fn duration(seconds: f64) -> String {
    match seconds {
        unknown if unknown.is_nan() => "-".into(),
        ..1e-3 => format!("{:.1} µs", seconds * 1e6),
        ..1.0 => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{seconds:.1} s"),
    }
}
