//! A looped network, as the rest of gridsmith sees it.

use super::shape::{Variant, WIDTH_STEP};
use super::{Kinds, Looped, Runner, Search, State, layers};
use crate::looping::ROUND;
use crate::network::{bytes, check_layers, check_width_and_depth};
use crate::{Arrays, Net, Network, Parameter, Placement, Procedure};
use gridsmith_eval::Looping;
use gridsmith_puzzles::{Answerer, Grid, Puzzle, Size, Statement, Work};
use serde::Deserialize;
use serde_json::{Value, json};

const MAX_WIDTH: usize = 1024;

/// A board with nothing given, which has about the largest graph.
fn empty_board(puzzle: &dyn Puzzle, size: Size) -> Grid {
    Grid::filled(size, (0..=u8::MAX).find(|&code| puzzle.is_open(code)).unwrap_or(0))
}

pub(super) fn has_signs(puzzle: &dyn Puzzle) -> bool {
    let size = puzzle.with_margin(Size::square(puzzle.facts().default_side));
    puzzle.graph(&empty_board(puzzle, size)).has_signs
}

impl Network for Looped {
    fn architecture(&self) -> Value {
        json!(self)
    }

    fn given(&self) -> &'static str {
        if self.reads_statements() { "statement, decoding" } else { "rule graph, decoding" }
    }

    fn check(&self, puzzle: &dyn Puzzle) -> Result<(), String> {
        let Looped { signed, bounded, spreads, scatters, prune, search, kinds, .. } = *self;
        let fits = match self.kind {
            Variant::Looped => signed == has_signs(puzzle) && !bounded && !spreads && !scatters,
            Variant::Generalist => {
                signed && bounded && !prune && search == Search::Tree && kinds == Kinds::OF_STATEMENTS
            }
        };
        if !fits || [kinds.variable_kinds, kinds.group_kinds].iter().any(|count| !(1..=u8::MAX.into()).contains(count))
        {
            return Err(format!("this network was not made for the graphs of {}", puzzle.facts().title));
        }
        for (flag, width) in [("--width", self.width), ("--messages", self.message_width())] {
            if !width.is_multiple_of(WIDTH_STEP) || !(WIDTH_STEP..=MAX_WIDTH).contains(&width) {
                return Err(format!("the {flag} of looped must be a multiple of {WIDTH_STEP}, up to {MAX_WIDTH}"));
            }
        }
        check_layers(self.layers)?;
        check_width_and_depth(self.width, self.depth)
    }

    fn parameters(&self) -> Vec<Parameter> {
        layers::parameters(self)
    }

    fn bytes_a_board(&self, puzzle: &dyn Puzzle, size: Size, placement: Placement) -> u64 {
        let graph = State::of_board(puzzle, &empty_board(puzzle, size), self).graph;
        if placement.needs_tensors {
            return self.bytes_on_a_device(&graph) * (self.depth * self.layers) as u64;
        }
        // The vector path keeps a board's state and its own gradient.
        bytes(graph.variables.len() * self.width + self.parameter_count())
    }

    fn learns_each_code(&self) -> bool {
        false
    }

    fn answerer(
        &self,
        puzzle: &'static dyn Puzzle,
        weights: &Arrays,
        procedure: Procedure,
        placement: Placement,
    ) -> Box<dyn Answerer> {
        Box::new(Runner::new(*self, puzzle, weights, procedure, placement))
    }

    fn looping(&self) -> Looping {
        Looping::Open { round: ROUND }
    }

    fn replay(&self, puzzle: &'static dyn Puzzle, weights: &Arrays, board: &Grid, procedure: Procedure) -> Vec<Grid> {
        Runner::new(*self, puzzle, weights, procedure, Placement::CPU).replay(board)
    }
}

impl Net {
    /// A generalist's value for each variable of a statement, which is its best try if it finds no solution.
    pub fn answer_statement(&self, statement: &Statement, procedure: Procedure) -> Result<(Vec<bool>, Work), String> {
        let generalist = Looped::deserialize(self.architecture()).ok().filter(|_| self.kind.takes_any_puzzle);
        let own = self.puzzle.facts().title;
        let shape = generalist.ok_or(format!("this model is for {own}: only a generalist reads a statement"))?;
        Ok(Runner::new(shape, self.puzzle, &self.weights, procedure, Placement::CPU).answer_statement(statement))
    }
}
