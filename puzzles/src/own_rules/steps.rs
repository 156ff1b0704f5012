//! A step-by-step solution of a user's rules.

use super::{Compiled, Constraint, Form, Rules, only_answer};
use crate::engine::{Aim, Deduction, Ground, Literal};
use crate::explain::{ASSUMPTION, REFUTATION};
use serde::Serialize;

/// As [`crate::explain::Step`], but about a variable and not a cell.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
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
            is_given: &|_| false,
            is_instant: &|_| false,
            nests: true,
        };
        let deductions = compiled.statement.prove(&aim)?;
        let mut writer = Writer { rules: self, compiled: &compiled, latest: vec![0; self.is_helper.len()] };
        Ok((writer.steps(&deductions, 0), answer.is_some()))
    }
}

struct Writer<'a> {
    rules: &'a Rules,
    compiled: &'a Compiled,
    /// For each of the statement's variables, the place of its latest step.
    latest: Vec<usize>,
}

impl Writer<'_> {
    fn steps(&mut self, deductions: &[Deduction], first_place: usize) -> Vec<Step> {
        let is_assumed = deductions.first().is_some_and(|first| matches!(first.ground, Ground::Assumption));
        let mut steps = Vec::new();
        for (place, deduction) in (first_place..).zip(deductions) {
            let step = self.step(deduction, place);
            steps.push(Step { wave: if is_assumed { step.wave } else { step.wave.max(1) }, ..step });
            if let Some(variable) = deduction.literal.number() {
                self.latest[variable] = place;
            }
        }
        steps
    }

    fn step(&mut self, Deduction { literal, ground, wave, premises }: &Deduction, place: usize) -> Step {
        let mut because: Vec<usize> =
            premises.iter().filter_map(|premise| Some(self.latest[premise.number()?])).collect();
        because.sort_unstable();
        let constraint = self.compiled.statement.rule_of(ground).and_then(|(rule, _)| Some(rule.clue?.at()));
        let (fact, mut refutation) = (self.fact(*literal), None);
        let (rule, text) = match (constraint.map(|at| &self.rules.constraints[at]), ground) {
            (Some(constraint), _) => (&*constraint.name, self.sentence(fact, constraint, premises)),
            (None, Ground::Refutation(deductions)) => {
                refutation = Some(self.steps(deductions, place));
                (REFUTATION, format!("So {}.", fact.unwrap_or("that cannot be".into())))
            }
            (None, _) => (ASSUMPTION, format!("Suppose that {}.", fact.unwrap_or_default())),
        };
        let (variable, holds) = (self.variable(*literal), literal.value());
        Step { variable, holds, rule: rule.into(), constraint, wave: *wave, because, refutation, text }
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
