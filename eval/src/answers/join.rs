//! Which board each answer is for: the one in its place, or the one that it names by an id or by its cells.

use gridsmith_puzzles::Grid;
use gridsmith_puzzles::text::{ReadOptions, Row};
use serde::Serialize;
use serde_json::Value;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroU64;

/// What `--id-field` is given to say that the answers are in board order.
const ORDER: &str = "order";

pub(super) fn insists_on_order(options: &ReadOptions) -> bool {
    options.id_field.as_deref() == Some(ORDER)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum JoinedBy {
    Order,
    Id,
    Board,
}

/// Hashes of the id and the cells of a board, or of those that an answer names. A million take 24 MB.
#[derive(Clone, Copy)]
pub(super) struct Key {
    pub id: Option<NonZeroU64>,
    pub board: Option<NonZeroU64>,
    line: u32,
    /// A null or a broken line, which holds a place and can name nothing.
    pub is_void: bool,
}

pub(super) fn hash(value: impl Hash) -> NonZeroU64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    NonZeroU64::new(hasher.finish()).unwrap_or(NonZeroU64::MIN)
}

/// pandas turns the ids 7 and 8 into 7.0 and 8.0 where a third is missing.
pub(super) fn hash_id(id: &str) -> NonZeroU64 {
    let whole = id.strip_suffix(".0").filter(|digits| digits.parse::<i64>().is_ok());
    hash(whole.unwrap_or(id))
}

pub(super) fn hash_of_value(id: &Value) -> NonZeroU64 {
    id.as_str().map_or_else(|| hash_id(&id.to_string()), hash_id)
}

impl Key {
    pub fn of_board(id: Option<&str>, board: Option<&Grid>) -> Key {
        Key { id: id.map(hash_id), board: board.map(hash), line: 0, is_void: board.is_none() }
    }

    pub fn of_answer(row: &Row, id: Option<&Value>, board: Option<Grid>) -> Key {
        let id = id.map(hash_of_value);
        let board = board.map(hash);
        let is_void =
            row.fault().is_some() || row.unnamed().into_iter().chain(row.fields().values()).all(Value::is_null);
        Key { id, board, line: u32::try_from(row.line()).unwrap_or(u32::MAX), is_void }
    }
}

/// The places of the boards, sorted by one of their hashes.
pub(super) struct Lookup<'a> {
    boards: &'a [Key],
    hash: fn(&Key) -> Option<NonZeroU64>,
    places: Vec<u32>,
}

impl<'a> Lookup<'a> {
    pub fn by_id(boards: &'a [Key]) -> Self {
        Lookup::new(boards, |key| key.id)
    }

    fn new(boards: &'a [Key], hash: fn(&Key) -> Option<NonZeroU64>) -> Self {
        let mut places: Vec<u32> = (0..boards.len() as u32).collect();
        places.sort_unstable_by_key(|&place| (hash(&boards[place as usize]), place));
        Lookup { boards, hash, places }
    }

    pub fn boards(&self) -> usize {
        self.boards.len()
    }

    pub fn has(&self, wanted: Option<NonZeroU64>) -> bool {
        !self.having(wanted).is_empty()
    }

    /// The boards that have this answer's hash, in their order.
    fn find(&self, answer: &Key) -> &[u32] {
        self.having((self.hash)(answer))
    }

    fn having(&self, wanted: Option<NonZeroU64>) -> &[u32] {
        let Some(wanted) = wanted else { return &[] };
        let of = |place: &u32| (self.hash)(&self.boards[*place as usize]);
        let start = self.places.partition_point(|place| of(place) < Some(wanted));
        let rest = &self.places[start..];
        // Most hashes are one board's alone.
        let is_alone = rest.get(1).is_none_or(|second| of(second) != Some(wanted));
        let near = if is_alone { &rest[..rest.len().min(1)] } else { rest };
        &near[..near.partition_point(|place| of(place) == Some(wanted))]
    }
}

pub(super) struct Join {
    pub by: JoinedBy,
    /// Whether order was the join for want of any other, and not at the user's word.
    pub is_assumed: bool,
    /// For each answer, the place of its board. A void one among answers that name their boards has none.
    pub boards: Vec<Option<u32>>,
    /// For each board, the number of its answers.
    pub samples: Vec<u32>,
}

impl Join {
    pub fn new(
        by_id: &Lookup,
        answers: &[Key],
        options: &ReadOptions,
        warnings: &mut Vec<String>,
    ) -> Result<Join, String> {
        let boards = by_id.boards;
        let by_board = Lookup::new(boards, |key| key.board);
        let names_ids = answers.iter().any(|answer| !by_id.find(answer).is_empty());
        let names_boards = answers.iter().any(|answer| answer.board.is_some());
        let is_in_place = |(answer, board): (&Key, &Key)| match (answer.board, board.board) {
            (Some(named), Some(held)) => named == held,
            _ => answer.id.is_none() || answer.id == board.id || !names_ids,
        };
        let is_in_order = answers.iter().zip(boards).all(is_in_place) && answers.len() <= boards.len();
        if !is_in_order && !names_ids && !names_boards {
            return Err(format!(
                "it holds more answers than the {} boards: are they for another split? Several answers to one board \
                 need its id: see --id-field",
                boards.len()
            ));
        }

        let by = match () {
            () if names_ids && answers.iter().all(|answer| answer.is_void || !by_id.find(answer).is_empty()) => {
                JoinedBy::Id
            }
            () if names_boards => JoinedBy::Board,
            () if names_ids && !is_in_order => JoinedBy::Id,
            () => JoinedBy::Order,
        };
        let is_assumed = by == JoinedBy::Order && !insists_on_order(options);
        if is_assumed {
            check_order(answers, boards.len(), names_ids)?;
        }
        let mut join =
            Join { by, is_assumed, boards: Vec::with_capacity(answers.len()), samples: vec![0; boards.len()] };
        // For the first of several equal boards, the answers that have gone to them in turn.
        let mut turns = vec![0u32; if is_in_order { 0 } else { boards.len() }];
        for (answer, place) in answers.iter().zip(0..) {
            let board = match is_in_order {
                true => Some(place),
                false if answer.is_void => None,
                false => Some(
                    choose(answer, by_id, &by_board, &mut turns)
                        .map_err(|cause| format!("line {}: {cause}", answer.line))?,
                ),
            };
            if let Some(board) = board {
                join.samples[board as usize] += 1;
            }
            join.boards.push(board);
        }

        let unanswered = join.samples.iter().filter(|&&samples| samples == 0).count();
        if unanswered > 0 {
            let answered = boards.len() - unanswered;
            warnings.push(format!("{answered} answers for {} boards; the rest count as failures", boards.len()));
        }
        Ok(join)
    }
}

/// Refuses to take the answers in board order if anything speaks against it.
fn check_order(answers: &[Key], boards: usize, names_ids: bool) -> Result<(), String> {
    let cause = match answers.iter().find(|answer| answer.id.is_some() && !names_ids) {
        Some(answer) => format!("line {}: its id is no board's, nor is any other answer's", answer.line),
        None if answers.len() != boards => {
            format!("it holds {} answers for {boards} boards, and they name none", answers.len())
        }
        None => return Ok(()),
    };
    Err(format!(
        "{cause}. Name the field of the boards' ids with --id-field, or use --id-field {ORDER} if they are in board order"
    ))
}

/// The board that an answer names.
fn choose(answer: &Key, by_id: &Lookup, by_board: &Lookup, turns: &mut [u32]) -> Result<u32, &'static str> {
    let (same_id, same_board) = (by_id.find(answer), by_board.find(answer));
    let cells_of = |place: &u32| by_id.boards[*place as usize].board;
    let candidates = match (same_id, same_board) {
        ([place], _) if answer.board.is_none() || cells_of(place) == answer.board => same_id,
        (_, [_, ..]) => same_board,
        _ if answer.board.is_some() => {
            return Err("its board is not among the boards: are these answers for another set or split?");
        }
        ([first, .., last], _) if cells_of(first) == cells_of(last) && same_id.len() == 2 => same_id,
        ([_, _, ..], _) => {
            return Err("several boards have its id, so the answers must be in board order, or name their boards");
        }
        _ if answer.id.is_some() => {
            return Err(
                "its id is no board's, though other answers name theirs. Only some could be joined: are they for another split?",
            );
        }
        _ => return Err("it names no board, though others do and are not in board order. Only some could be joined"),
    };
    let turn = &mut turns[candidates[0] as usize];
    *turn += 1;
    Ok(candidates[(*turn as usize - 1) % candidates.len()])
}
