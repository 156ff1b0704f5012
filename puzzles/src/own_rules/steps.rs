//! A step-by-step solution of a user's rules.

use super::{Compiled, Constraint, Form, Rules, only_answer};
use crate::engine::{Aim, Deduction, Ground, Literal};
use crate::explain::walk::{Numbered, walk};
use crate::explain::{ASSUMPTION, REFUTATION};
use serde::Serialize;

/// As [`crate::explain::Step`], but about a variable and not a cell.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Step {
    /// `None` for the broken rule that ends a refutation.
    pub variable: Option<usize>,
    /// The variable's value.
    pub holds: bool,
    /// The name of the constraint, and its place among them.
    pub rule: String,
    pub constraint: Option<usize>,
    pub wave: u32,
    pub because: Vec<usize>,
    pub refutation: Option<Vec<Step>>,
    pub text: String,
}

impl Rules {
    /// The steps, and whether there is just one solution. With several, they are those of the direct rules.
    pub fn explain(&self) -> Result<(Vec<Step>, bool), String> {
        let compiled = self.compile();
        let answer = only_answer(&compiled.statement)?;
        let is_wanted = |literal: Literal| literal.number().is_some_and(|at| !self.is_helper[compiled.places[at]]);
        let aim = Aim {
            answer: answer.as_deref(),
            is_wanted: &is_wanted,
            wants_one: false,
            is_given: &|_| false,
            is_instant: &|_| false,
            nests: true,
        };
        let deductions = compiled.statement.prove(&aim)?;
        let writer = Writer { rules: self, compiled: &compiled };
        Ok((walk(&compiled.statement, &deductions, &|_| false, &|numbered| writer.step(numbered)), answer.is_some()))
    }
}

struct Writer<'a> {
    rules: &'a Rules,
    compiled: &'a Compiled,
}

impl Writer<'_> {
    fn step(&self, Numbered { deduction, wave, because, refutation }: Numbered<Step>) -> Step {
        let Deduction { literal, ground, premises, .. } = deduction;
        let constraint = self.compiled.statement.rule_of(ground).and_then(|(rule, _)| Some(rule.clue?.at()));
        let fact = self.fact(*literal);
        let (rule, text) = match (constraint.map(|at| &self.rules.constraints[at]), ground) {
            (Some(constraint), _) => (&*constraint.name, self.sentence(fact, constraint, premises)),
            (None, Ground::Refutation(_)) => (REFUTATION, format!("So {}.", fact.unwrap_or("that cannot be".into()))),
            (None, _) => (ASSUMPTION, format!("Suppose that {}.", fact.unwrap_or_default())),
        };
        let (variable, holds) = (self.variable(*literal), literal.value());
        Step { variable, holds, rule: rule.into(), constraint, wave, because, refutation, text }
    }

    fn variable(&self, literal: Literal) -> Option<usize> {
        Some(1 + self.compiled.places[literal.number()?])
    }

    fn fact(&self, literal: Literal) -> Option<String> {
        Some(format!("x{} is {}", self.variable(literal)?, literal.value()))
    }

    fn sentence(&self, fact: Option<String>, constraint: &Constraint, premises: &[Literal]) -> String {
        let length = constraint.literals.len();
        let demand = match &constraint.form {
            Form::Connection(_) => "its cells connected".into(),
            Form::Count(range) if range.start() == range.end() => format!("exactly {} of its {length}", range.end()),
            Form::Count(range) => format!("{} to {} of its {length}", range.start(), range.end()),
        };
        let known: Vec<String> = premises.iter().filter_map(|&premise| self.fact(premise)).collect();
        let link = match (known.is_empty(), &fact) {
            (true, _) => "",
            (false, Some(_)) => ", and ",
            (false, None) => ", but ",
        };
        let fact = fact.unwrap_or("That cannot be".into());
        format!("{fact}: '{}' needs {demand}{link}{}.", constraint.name, known.join(", "))
    }
}
