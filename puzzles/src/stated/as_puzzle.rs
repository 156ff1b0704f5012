//! A genre as a [`Puzzle`]: between grids of codes and the engine.

use super::board::Board;
use super::margin::Margin;
use super::packing::{NO_NUMBER, NUMBER_ZERO};
use super::{Choice, Genre, MARK, Part, Writing};
use crate::engine::{KINDS_A_RULE, Place, Statement, VARIABLE_KINDS};
use crate::explain::Telling;
use crate::search::RULES;
use crate::{
    Answer, Difficulty, Encoding, Facts, Flag, Generating, Generator, Graph, Grid, Grids, Rng, Size, Solutions,
    Solving, Style, Symmetry, View, Violation, Work,
};

impl Grids for Genre {
    #[cfg(test)]
    fn genre(&self) -> Option<&Genre> {
        Some(self)
    }

    fn facts(&self) -> &'static Facts {
        self.facts
    }

    fn area(&self, size: Size) -> Size {
        self.frame(size).area
    }

    fn with_margin(&self, area: Size) -> Size {
        self.packing.margin.around(area).whole
    }

    fn check_size(&self, size: Size) -> Result<(), String> {
        let frame = self.frame(size);
        if frame.whole != size {
            return Err(format!("no {} board is {size} with its margin", self.facts.title));
        }
        self.check_area(frame.area)
    }

    fn check_board(&self, board: &Grid) -> Result<(), String> {
        self.check_size(board.size)?;
        self.check_codes(board)
    }

    fn largest_board_code(&self, size: Size) -> u8 {
        let (area, edges) = (self.area(size), self.packing.edges.codes());
        match self.packing.margin {
            Margin::None => self.largest_value(area) * edges + (edges - 1),
            _ => NUMBER_ZERO + area.rows.max(area.cols) as u8,
        }
    }

    fn label_codes(&self, size: Size) -> usize {
        usize::from(*self.answer_codes(self.area(size)).end()) + 1
    }

    fn is_open(&self, code: u8) -> bool {
        let is_margin = self.packing.margin != Margin::None && code >= NO_NUMBER;
        !is_margin && (self.values.stay_open || self.packing.edges.unpack(code).0 == self.values.blank)
    }

    fn features(&self, board: &Grid) -> Vec<(&'static str, usize)> {
        self.counts(&self.unpack(board))
    }

    fn parts(&self, board: &Grid) -> Vec<Part> {
        self.parts_of(&self.unpack(board))
    }

    fn as_label(&self, board: &Grid, answer: Grid) -> Grid {
        let frame = self.frame(board.size);
        match answer.size {
            _ if frame.area == frame.whole => answer,
            size if size == frame.area => frame.pad(&answer),
            size if size == frame.whole => frame.pad(&frame.crop(&answer)),
            _ => answer,
        }
    }
}

impl Solving for Genre {
    fn violations(&self, board: &Grid, answer: &Grid) -> Vec<Violation> {
        let frame = self.frame(board.size);
        let broken = self.broken(&self.unpack(board), &frame.crop(answer));
        let violations = broken.0.into_iter().map(|(rule, clue)| {
            let cell = match clue.place {
                Place::Margin => frame.margin_cells(clue.at()).next().unwrap_or_default(),
                _ => frame.cell(clue.at() / frame.area.cols, clue.at() % frame.area.cols),
            };
            Violation { kind: rule.number.into(), cell }
        });
        violations.collect()
    }

    fn solve(&self, board: &Grid, limit: usize, nodes: u64) -> Solutions {
        let (frame, board) = (self.frame(board.size), self.unpack(board));
        self.stated(&board).solve_into(limit, nodes, |values| {
            let answer = self.answer_of(board.size, |variable| Some(values[variable]));
            self.broken(&board, &answer).0.is_empty().then(|| frame.pad(&answer))
        })
    }

    fn reference_count(&self, board: &Grid, limit: usize) -> usize {
        let board = self.unpack(board);
        self.count_by_force(&board, &mut Grid::filled(board.size, 0), 0, limit)
    }

    fn grade(&self, board: &Grid, solution: &Grid) -> Difficulty {
        let answer = self.answer_values(&self.frame(board.size).crop(solution));
        self.stated(&self.unpack(board)).grade(&answer, self.lengths)
    }

    fn telling(&self, board: &Grid) -> Telling {
        self.telling_of(board)
    }

    fn deterministic_methods(&self) -> &'static [&'static str] {
        &[RULES]
    }
}

impl Generating for Genre {
    fn renumbers(&self) -> bool {
        self.disguise == super::Disguise::Renumbered
    }

    fn flags(&self) -> &'static [Flag] {
        self.flags
    }

    fn complete_style(&self, style: &mut Style, size: Size) -> Result<(), String> {
        self.facts.refuse("symmetry", style.symmetry != Symmetry::None)?;
        (self.complete)(style, self.area(size))
    }

    fn generator(&self, style: &Style, size: Size) -> Generator<'_> {
        let (style, area) = (style.clone(), self.area(size));
        Box::new(move |grade, rng| self.make(&style, area, grade, rng))
    }

    fn needs_search(&self, _: &Style) -> bool {
        true
    }

    fn fingerprint(&self, board: &Grid) -> u64 {
        self.hash(board)
    }

    fn viewed(&self, board: &Grid, view: View) -> Grid {
        self.turned(board, view)
    }

    fn augment(&self, board: &Grid, label: &Grid, rng: &mut Rng) -> (Grid, Grid) {
        let frame = self.frame(board.size);
        let (board, solution) = self.disguised(board, &frame.crop(label), rng);
        // The margin keeps what it has, so that a label of nothing stays one.
        let mut label = label.clone();
        frame.cells().zip(solution.cells).for_each(|(cell, code)| label.cells[cell] = code);
        (board, label)
    }
}

impl Encoding for Genre {
    fn channels(&self, size: Size) -> Option<usize> {
        Some(self.channel_count(self.area(size)))
    }

    fn planes(&self, board: &Grid) -> Vec<Grid> {
        self.planes_of(board)
    }

    fn statement(&self, board: &Grid) -> Statement {
        let board = self.unpack(board);
        self.shown(&board, self.stated_without_patterns(&board))
    }

    fn graph(&self, board: &Grid) -> Graph {
        self.graph_of(board)
    }

    fn graph_kinds(&self) -> (usize, usize) {
        (VARIABLE_KINDS, KINDS_A_RULE * self.rules.len())
    }

    /// Where a label is no solution, every helper gets "no".
    fn encode(&self, board: &Grid, label: &Grid) -> Vec<bool> {
        let mut answer = self.answer_values(&self.frame(board.size).crop(label));
        let board = self.unpack(board);
        if let Some(is_shown) = self.shown_variables(&board) {
            answer =
                answer.into_iter().zip(is_shown).filter_map(|(value, is_shown)| is_shown.then_some(value)).collect();
        }
        let statement = self.shown(&board, self.stated(&board));
        statement.complete(&answer).unwrap_or_else(|| {
            answer.resize(statement.variables(), false);
            answer
        })
    }

    fn decode(&self, board: &Grid, beliefs: &[f32]) -> Grid {
        let area = self.area(board.size);
        let choices = match self.choice {
            Choice::Digit => {
                let likeliest = |digits: &[f32]| (0..digits.len()).max_by(|&a, &b| digits[a].total_cmp(&digits[b]));
                let (mut rest, mut cells) = (beliefs, self.frame(board.size).cells());
                Grid::from_fn(area, |_| {
                    let is_open = cells.next().is_some_and(|cell| self.is_open(board.cells[cell]));
                    let digits = rest.split_off(..if is_open { area.rows } else { 1 });
                    digits.and_then(likeliest).map_or(0, |at| at as u8 + 1)
                })
            }
            _ => self.answer_of(area, |variable| Some(beliefs[variable] > 0.0)),
        };
        self.complete_answer(board, &self.frame(board.size).pad(&choices))
    }

    fn complete_answer(&self, board: &Grid, choices: &Grid) -> Grid {
        let (mut answer, has_mark) = (Grid::filled(board.size, 0), self.facts.mark.is_some());
        for cell in self.frame(board.size).cells() {
            let (code, choice) = (board.cells[cell], choices.cells[cell]);
            answer.cells[cell] = match (has_mark, self.is_open(code)) {
                (true, is_open) => u8::from(is_open && choice == MARK),
                (false, true) => choice,
                (false, false) => self.packing.edges.unpack(code).0,
            };
        }
        answer
    }
}

impl Genre {
    /// The baseline `rules`.
    pub(crate) fn by_direct_rules(&self, board: &Grid) -> Answer {
        let frame = self.frame(board.size);
        self.stated(&self.unpack(board)).settle().map_or_else(Answer::default, |(values, waves)| {
            let answer = frame.pad(&self.answer_of(frame.area, |variable| values[variable]));
            Answer::attempt(answer, Work { evaluations: 1, moves: waves.into(), rollbacks: 0 })
        })
    }

    /// Tries every code in each cell from this one on, and asks the check alone. It skips only a digit that its row or
    /// its column has already.
    fn count_by_force(&self, board: &Board, answer: &mut Grid, cell: usize, limit: usize) -> usize {
        if cell == answer.cells.len() {
            return usize::from(self.broken(board, answer).0.is_empty());
        }
        let (mut found, cols) = (0, board.size.cols);
        for code in self.answer_codes(board.size) {
            let mut in_line = (0..cell).filter(|other| other / cols == cell / cols || other % cols == cell % cols);
            if found < limit && !(self.choice == Choice::Digit && in_line.any(|other| answer.cells[other] == code)) {
                answer.cells[cell] = code;
                found += self.count_by_force(board, answer, cell + 1, limit - found);
            }
        }
        found
    }

    pub(super) fn has_heading(&self) -> bool {
        self.values.writing == Writing::Heading
    }
}
