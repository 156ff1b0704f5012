//! Helpers that short clauses define: "all of these hold", and "these two differ".

use super::ANY_RULE;
use crate::Rng;
use crate::engine::{Literal, Statement};
use rand::Rng as _;

/// The share of puzzles in which a helper's variable says the opposite, such as "one of these does not hold".
const DENIED: f64 = 0.25;

#[derive(Clone, PartialEq)]
enum Gate {
    All(Vec<Literal>),
    Differ([Literal; 2]),
    /// Copies of one literal are told apart by a number.
    Copy(Literal, usize),
}

/// All the helpers of a statement, in their order.
pub(super) struct Gates {
    made: Vec<(Gate, Literal)>,
    are_denied: bool,
}

/// `values` has one for each variable, from the one that always holds.
pub(super) fn holds(literal: Literal, values: &[bool]) -> bool {
    values[literal.variable()] == literal.value()
}

impl Gates {
    pub fn new(rng: &mut Rng) -> Gates {
        Gates { made: Vec::new(), are_denied: rng.random_bool(DENIED) }
    }

    pub fn all(&mut self, inputs: &[Literal], statement: &mut Statement) -> Literal {
        let mut inputs = inputs.to_vec();
        inputs.sort();
        self.output(Gate::All(inputs), statement)
    }

    pub fn differ(&mut self, mut inputs: [Literal; 2], statement: &mut Statement) -> Literal {
        inputs.sort();
        self.output(Gate::Differ(inputs), statement)
    }

    /// With its copies, a literal weighs more in a count. Copy 0 is the literal itself.
    pub fn copy(&mut self, input: Literal, number: usize, statement: &mut Statement) -> Literal {
        if number == 0 { input } else { self.output(Gate::Copy(input, number), statement) }
    }

    /// Makes its helper, unless there is one.
    fn output(&mut self, gate: Gate, statement: &mut Statement) -> Literal {
        if let Some((_, output)) = self.made.iter().find(|(other, _)| *other == gate) {
            return *output;
        }
        let output = statement.helper([0; 3]).is(!self.are_denied);
        match gate {
            Gate::All(ref inputs) => state_all(output, inputs, statement),
            Gate::Copy(input, _) => state_all(output, &[input], statement),
            Gate::Differ([one, other]) => {
                for [a, b] in [[false, false], [false, true], [true, false], [true, true]] {
                    statement.some(ANY_RULE, [one.is(!a), other.is(!b), output.is(a != b)]);
                }
            }
        }
        self.made.push((gate, output));
        output
    }

    /// Adds the values of the helpers that these values lack.
    pub fn complete(&self, values: &mut Vec<bool>) {
        for (gate, output) in &self.made {
            if output.variable() < values.len() {
                continue;
            }
            let is_met = match *gate {
                Gate::All(ref inputs) => inputs.iter().all(|&input| holds(input, values)),
                Gate::Differ([one, other]) => holds(one, values) != holds(other, values),
                Gate::Copy(input, _) => holds(input, values),
            };
            values.push(is_met == output.value());
        }
    }
}

fn state_all(output: Literal, inputs: &[Literal], statement: &mut Statement) {
    for &input in inputs {
        statement.some(ANY_RULE, [!output, input]);
    }
    statement.some(ANY_RULE, inputs.iter().map(|&input| !input).chain([output]));
}
