//! One row of a dataset.

use gridsmith_puzzles::explain::{self, Detail, Proof, Step};
use gridsmith_puzzles::search::EXACT_NODES;
use gridsmith_puzzles::{Difficulty, Grade, Grid, Puzzle, Size, Violation, combine};
use serde::{Deserialize, Serialize};

/// Every cell of a label for which the labeller had nothing to give, and the grade of an ungraded board.
pub(crate) const NOTHING: u8 = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flags(pub u8);

impl Flags {
    pub fn new(solutions: usize, label_is_solution: bool) -> Flags {
        Flags(u8::from(solutions > 0) + 2 * u8::from(solutions == 1) + 4 * u8::from(label_is_solution))
    }

    pub fn has_solution(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn is_unique(self) -> bool {
        self.0 & 2 != 0
    }

    pub fn label_is_solution(self) -> bool {
        self.0 & 4 != 0
    }
}

/// What an imported board was called and rated where it came from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rating: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub board: Grid,
    pub label: Grid,
    /// Only a board with exactly one solution has one.
    pub difficulty: Option<Difficulty>,
    pub flags: Flags,
    pub fingerprint: u64,
}

impl Example {
    /// Solves, grades and labels a board with the exact solver. `None` if its budget runs out.
    pub fn examine(puzzle: &dyn Puzzle, board: Grid) -> Option<Example> {
        let found = Some(puzzle.solve(&board, 2, EXACT_NODES)).filter(|found| found.proved)?;
        Some(Example {
            difficulty: found
                .first
                .as_ref()
                .filter(|_| found.count == 1)
                .map(|solution| puzzle.grade(&board, solution)),
            flags: Flags::new(found.count, found.count > 0),
            label: found.first.unwrap_or_else(|| Grid::filled(board.size, NOTHING)),
            fingerprint: puzzle.fingerprint(&board),
            board,
        })
    }

    /// Takes another label, and records whether it is a solution.
    pub(crate) fn relabel(&mut self, puzzle: &dyn Puzzle, label: Option<Grid>) {
        self.label = label.unwrap_or_else(|| Grid::filled(self.board.size, NOTHING));
        self.flags.0 = self.flags.0 & 3 | Flags::new(0, puzzle.is_solution(&self.board, &self.label)).0;
    }

    /// What a board is called that has no id of its own.
    pub fn default_id(&self) -> String {
        format!("g{:016x}", self.fingerprint)
    }

    pub fn has_label(&self) -> bool {
        self.label.cells[0] != NOTHING
    }

    /// The rules that an answer breaks. A label that was checked when it was made is not checked again.
    pub fn violations(&self, puzzle: &dyn Puzzle, answer: &Grid) -> Vec<Violation> {
        let is_known_solution = self.flags.label_is_solution() && *answer == self.label;
        if is_known_solution { Vec::new() } else { puzzle.violations(&self.board, answer) }
    }

    pub fn grade(&self) -> Option<Grade> {
        self.difficulty.map(|difficulty| difficulty.grade)
    }

    /// Its step-by-step solution. With several solutions it has only the steps of the direct rules.
    pub fn proof(&self, puzzle: &dyn Puzzle, detail: Detail) -> Result<Proof, String> {
        if self.flags.is_unique() && self.flags.label_is_solution() {
            return Proof::new(puzzle, &self.board, Some(&self.label), detail);
        }
        explain::solve(puzzle, &self.board, detail).map(|(proof, _)| proof)
    }

    pub fn steps(&self, puzzle: &dyn Puzzle, detail: Detail) -> Result<Vec<Step>, String> {
        Ok(self.proof(puzzle, detail)?.steps())
    }

    /// See [`Proof::outline`].
    pub fn outline(&self, puzzle: &dyn Puzzle, detail: Detail) -> Result<Vec<Step>, String> {
        Ok(self.proof(puzzle, detail)?.outline())
    }

    /// Appends this to a buffer of [`Packed`] examples.
    pub(crate) fn pack(&self, candidate: u64, out: &mut Vec<u8>) {
        let Size { rows, cols } = self.board.size;
        out.extend([rows as u8, cols as u8, self.grade().map_or(NOTHING, |grade| grade as u8), self.flags.0]);
        out.extend(self.difficulty.map_or(0, |difficulty| difficulty.effort).to_le_bytes());
        out.extend(self.fingerprint.to_le_bytes());
        out.extend(candidate.to_le_bytes());
        out.extend_from_slice(&self.board.cells);
        out.extend_from_slice(&self.label.cells);
    }
}

pub(crate) fn difficulty(grade: u8, effort: u32) -> Option<Difficulty> {
    Grade::ALL.get(usize::from(grade)).map(|&grade| Difficulty { grade, effort })
}

/// An example as bytes, with the number of its candidate. Threads hand over many of these in one allocation.
#[derive(Clone, Copy)]
pub(crate) struct Packed<'a>(pub &'a [u8]);

impl<'a> Packed<'a> {
    const HEAD: usize = 24;

    pub fn length(size: Size) -> usize {
        Self::HEAD + 2 * size.cells()
    }

    pub fn all(mut buffer: &'a [u8]) -> impl Iterator<Item = Packed<'a>> + Clone {
        std::iter::from_fn(move || {
            let length = Packed::length(Packed(buffer.get(..Self::HEAD)?).size());
            buffer.split_off(..length).map(Packed)
        })
    }

    fn bytes<const N: usize>(self, at: usize) -> [u8; N] {
        std::array::from_fn(|offset| self.0[at + offset])
    }

    pub fn size(self) -> Size {
        Size { rows: self.0[0].into(), cols: self.0[1].into() }
    }

    pub fn grade(self) -> u8 {
        self.0[2]
    }

    pub fn flags(self) -> u8 {
        self.0[3]
    }

    pub fn effort(self) -> u32 {
        u32::from_le_bytes(self.bytes(4))
    }

    pub fn fingerprint(self) -> u64 {
        u64::from_le_bytes(self.bytes(8))
    }

    pub fn candidate(self) -> u64 {
        u64::from_le_bytes(self.bytes(16))
    }

    pub fn board(self) -> &'a [u8] {
        &self.0[Self::HEAD..][..self.size().cells()]
    }

    pub fn label(self) -> &'a [u8] {
        &self.0[Self::HEAD + self.size().cells()..]
    }

    pub fn unpack(self) -> Example {
        let [board, label] =
            [self.board(), self.label()].map(|cells| Grid { size: self.size(), cells: cells.to_vec() });
        let difficulty = difficulty(self.grade(), self.effort());
        Example { board, label, difficulty, flags: Flags(self.flags()), fingerprint: self.fingerprint() }
    }
}

/// A hash of what a label decides: where its marks are, or else its digits. Clues that it copies do not count, and nor
/// does a margin, so that a Futoshiki and a Skyscrapers with the same digits are alike.
pub fn solution_hash(puzzle: &dyn Puzzle, size: Size, label: &[u8]) -> u64 {
    let area = puzzle.area(size);
    let start = combine(area.rows as u64, area.cols as u64);
    match puzzle.facts().mark {
        Some((mark, _)) => {
            let marked = (0..).zip(label).filter(|&(_, &code)| code == mark);
            marked.map(|(cell, _)| cell).fold(start, combine)
        }
        None => label.iter().filter(|&&digit| digit > 0).map(|&digit| digit.into()).fold(start, combine),
    }
}
