//! Helpers that short clauses define: "all of these hold", and "these two differ".

use crate::Rng;
use crate::engine::{Literal, Rule, Statement};
use rand::Rng as _;
use std::collections::BTreeMap;

/// The share of puzzles in which a helper's variable says the opposite, such as "one of these does not hold".
const DENIED: f64 = 0.2;
/// The share in which "all of these" is stated as "all but the last, and the last".
const CHAINED: f64 = 0.6;

/// Something that a count may count.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gate {
    All(Vec<Literal>),
    Differ([Literal; 2]),
    /// With its copies, a literal weighs more in a count. Copy 0 is the literal itself.
    Copy(Literal, usize),
}

impl Gate {
    pub fn of(literal: Literal) -> Gate {
        Gate::Copy(literal, 0)
    }

    pub fn holds_for(&self, values: &[bool]) -> bool {
        match self {
            Gate::All(inputs) => inputs.iter().all(|input| input.holds_for(values)),
            Gate::Differ([one, other]) => one.holds_for(values) != other.holds_for(values),
            Gate::Copy(input, _) => input.holds_for(values),
        }
    }
}

/// All the helpers of a statement.
#[derive(Clone)]
pub(super) struct Gates {
    outputs: BTreeMap<Gate, Literal>,
    are_denied: bool,
    are_chained: bool,
}

impl Gates {
    pub fn new(rng: &mut Rng) -> Gates {
        Gates { outputs: BTreeMap::new(), are_denied: rng.random_bool(DENIED), are_chained: rng.random_bool(CHAINED) }
    }

    /// Makes its helper, if it needs one and has none.
    pub fn output(&mut self, gate: &Gate, statement: &mut Statement) -> Literal {
        let mut gate = gate.clone();
        match &mut gate {
            Gate::Copy(input, 0) => return *input,
            Gate::Copy(..) => {}
            Gate::All(inputs) if inputs.len() == 1 => return inputs[0],
            Gate::All(inputs) => {
                if self.are_chained {
                    let earlier = inputs.drain(..inputs.len() - 1).collect();
                    inputs.push(self.output(&Gate::All(earlier), statement));
                }
                inputs.sort();
            }
            Gate::Differ(inputs) => inputs.sort(),
        }
        *self.outputs.entry(gate).or_insert_with_key(|gate| {
            let output = statement.helper([0; 3]).is(!self.are_denied);
            define(output, gate, statement);
            output
        })
    }
}

fn define(output: Literal, gate: &Gate, statement: &mut Statement) {
    match gate {
        Gate::All(inputs) => {
            for &input in inputs {
                statement.some(Rule::UNNAMED, [!output, input]);
            }
            statement.some(Rule::UNNAMED, inputs.iter().map(|&input| !input).chain([output]));
        }
        Gate::Copy(input, _) => define(output, &Gate::All(vec![*input]), statement),
        Gate::Differ([one, other]) => {
            for [a, b] in [[false, false], [false, true], [true, false], [true, true]] {
                statement.some(Rule::UNNAMED, [one.is(!a), other.is(!b), output.is(a != b)]);
            }
        }
    }
}
