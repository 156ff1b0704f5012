//! The names of fields that JSON and tables know, in any letter case. The first that a row has counts.

pub const BOARD: [&str; 13] = [
    "board", "quizzes", "quiz", "puzzle", "puzzles", "question", "sudoku", "problem", "url", "unsolved", "grid",
    "input", "inputs",
];
pub const LABEL: [&str; 5] = ["solution", "solutions", "answer", "label", "solved"];
pub const ID: [&str; 2] = ["id", "custom_id"];
/// The last word in the name of any other id.
pub const ID_WORDS: [&str; 6] = ["id", "uid", "uuid", "idx", "index", "key"];
/// The names of what a model gave.
pub const REPLY_FIELDS: [&str; 7] = ["prediction", "predict", "pred", "output", "response", "completion", "generation"];
/// These name a board in what is written about it, but are too often the same for many to join answers by.
pub const NAME: [&str; 2] = ["name", "source"];
pub const RATING: [&str; 2] = ["rating", "difficulty"];
/// What `solve --json` and `export` write beside a board and its id, other than `messages`.
pub const WRITTEN: [&str; 26] = [
    "solution",
    "solutions",
    "answer",
    "attempt",
    "status",
    "error",
    "line",
    "evaluations",
    "moves",
    "rollbacks",
    "steps",
    "split",
    "grade",
    "effort",
    "rating",
    "puzzle",
    "question",
    "prompt",
    "reasoning",
    "image",
    "metadata.source_dataset",
    "metadata.size",
    "metadata.split",
    "metadata.grade",
    "metadata.effort",
    "metadata.rating",
];

pub fn is_among(names: &[&str], name: &str) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}
