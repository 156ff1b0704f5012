//! A puzzle of a user's own, stated as counts and connections over numbered variables.
//!
//! ```
//! let mut rules = gridsmith_puzzles::own_rules::Rules::default();
//! let x: Vec<i64> = rules.variables(3, false)?.collect();
//! rules.count(&x, 2, 2, "two of three")?;
//! rules.count(&[-x[0]], 1, 1, "not the first")?;
//! assert_eq!(rules.solve(1000).values, Some(vec![false, true, true]));
//! # Ok::<(), String>(())
//! ```

mod steps;
#[cfg(test)]
mod tests;

use crate::engine::{Clue, Literal, Rule, Statement};
use crate::grading::Lengths;
use crate::search::EXACT_NODES;
use crate::{BareGraph, Difficulty, Size, Status};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};
pub use steps::Step;

pub const MOST_VARIABLES: usize = 100_000;
/// In all counts and connections together.
pub const MOST_LITERALS: usize = 2_000_000;
pub const MOST_CONNECTIONS: usize = 1000;
/// Of a connection's grid.
pub const LONGEST_SIDE: usize = 64;
/// The most waves of a refutation in a medium and in a hard statement, as for most of our own puzzles.
const LENGTHS: Lengths = Lengths { medium: 3, hard: 6 };

/// Variables are numbered from 1, as in DIMACS, and the literal `-v` is "not `v`".
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rules {
    /// For each variable.
    is_helper: Vec<bool>,
    constraints: Vec<Constraint>,
    literals: usize,
    connections: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Constraint {
    name: String,
    /// A connection has 0 where there is no cell.
    literals: Vec<i64>,
    form: Form,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Form {
    Count(RangeInclusive<usize>),
    Connection(Size),
}

/// The rules for the engine, which has the answer's variables before the helpers.
pub struct Compiled {
    pub statement: Statement,
    /// For each of the statement's variables, its place among the user's.
    places: Vec<usize>,
}

/// What a solver or a network made of some rules.
pub struct Found {
    pub status: Status,
    /// For each variable: a solution, or the best try.
    pub values: Option<Vec<bool>>,
    /// Search nodes, or loops.
    pub evaluations: u64,
}

impl Compiled {
    /// The rule check on a try, which is in the statement's order.
    pub fn judge(&self, values: &[bool], evaluations: u64) -> Found {
        let status = if self.statement.holds_for(values) { Status::Solved } else { Status::Unsolved };
        Found { status, values: Some(self.in_users_order(values)), evaluations }
    }

    /// From the statement's order of the variables to the user's.
    fn in_users_order(&self, values: &[bool]) -> Vec<bool> {
        let mut ordered = vec![false; values.len()];
        self.places.iter().zip(values).for_each(|(&place, &value)| ordered[place] = value);
        ordered
    }
}

impl Rules {
    /// New variables. Two solutions that differ only in helpers are the same.
    pub fn variables(&mut self, count: usize, are_helpers: bool) -> Result<Range<i64>, String> {
        let before = self.is_helper.len();
        if count > MOST_VARIABLES - before {
            return Err(format!("{count} more variables are past the limit of {MOST_VARIABLES} in all"));
        }
        self.is_helper.resize(before + count, are_helpers);
        Ok(before as i64 + 1..(before + count) as i64 + 1)
    }

    /// From `least` to `most` of the literals hold.
    pub fn count(&mut self, literals: &[i64], least: usize, most: usize, name: &str) -> Result<(), String> {
        let cause = if least > literals.len() {
            format!("its least, {least}, is more than its {} literals", literals.len())
        } else if least > most {
            format!("its least, {least}, is above its most, {most}")
        } else {
            return self.add(name, literals.to_vec(), Form::Count(least..=most.min(literals.len())));
        };
        Err(self.refusal(name, &cause))
    }

    /// The cells whose literals hold are connected through their sides. 0 stands where there is no cell.
    pub fn connected(&mut self, rows: &[Vec<i64>], name: &str) -> Result<(), String> {
        let size = Size { rows: rows.len(), cols: rows.first().map_or(0, Vec::len) };
        let cause = if let Some(at) = rows.iter().position(|row| row.len() != size.cols) {
            format!("its row {at} has {} cells, and its row 0 has {}: fill the gaps with 0", rows[at].len(), size.cols)
        } else if size.cells() == 0 || size.rows.max(size.cols) > LONGEST_SIDE {
            format!("its grid is {size}, and may have 1 to {LONGEST_SIDE} cells a side")
        } else if self.connections == MOST_CONNECTIONS {
            format!("it is past the limit of {MOST_CONNECTIONS} connections")
        } else {
            self.add(name, rows.concat(), Form::Connection(size))?;
            self.connections += 1;
            return Ok(());
        };
        Err(self.refusal(name, &cause))
    }

    fn refusal(&self, name: &str, cause: &str) -> String {
        format!("constraint {}, '{}': {cause}", self.constraints.len(), crate::text::printable(name))
    }

    fn add(&mut self, name: &str, literals: Vec<i64>, form: Form) -> Result<(), String> {
        self.check_literals(&literals, &form).map_err(|cause| self.refusal(name, &cause))?;
        self.literals += literals.len().max(1);
        self.constraints.push(Constraint { name: name.into(), literals, form });
        Ok(())
    }

    fn check_literals(&self, literals: &[i64], form: &Form) -> Result<(), String> {
        if self.literals + literals.len().max(1) > MOST_LITERALS {
            return Err(format!("it is past the limit of {MOST_LITERALS} literals in all"));
        }
        let (variables, mut seen) = (self.is_helper.len(), HashSet::new());
        for &literal in literals {
            match literal.unsigned_abs() {
                0 if matches!(form, Form::Connection(_)) => {}
                0 => return Err("0 is no literal, since variables are numbered from 1".into()),
                variable if variable > variables as u64 => {
                    return Err(format!("the literal {literal} is of no variable, since there are {variables}"));
                }
                variable if !seen.insert(variable) => return Err(format!("it has the variable {variable} twice")),
                _ => {}
            }
        }
        Ok(())
    }

    pub fn compile(&self) -> Compiled {
        let mut places: Vec<usize> = (0..self.is_helper.len()).collect();
        places.sort_by_key(|&place| self.is_helper[place]);
        let mut statement = Statement::new(places.partition_point(|&place| !self.is_helper[place]));
        let mut variables = vec![Literal::FALSE; 1 + places.len()];
        for (at, &place) in places.iter().enumerate() {
            variables[1 + place] = if self.is_helper[place] { statement.helper([0; 3]) } else { Literal::answer(at) };
        }
        for (number, Constraint { literals, form, .. }) in self.constraints.iter().enumerate() {
            // The clue says which constraint it is.
            let rule = Rule::new(0).of(Clue::cell(number));
            let literals = literals.iter().map(|&literal| variables[literal.unsigned_abs() as usize].is(literal >= 0));
            match form {
                Form::Count(range) => statement.between(rule, range.clone(), literals),
                Form::Connection(size) => statement.connected(rule, *size, literals.collect(), None),
            }
        }
        Compiled { statement, places }
    }

    /// The name of each constraint that these values break, in the order in which they were added.
    pub fn check(&self, values: &[bool]) -> Result<Vec<&str>, String> {
        if values.len() != self.is_helper.len() {
            let (given, variables) = (values.len(), self.is_helper.len());
            return Err(format!("there are {given} values for {variables} variables, the helpers included"));
        }
        let Compiled { statement, places } = self.compile();
        let values: Vec<bool> = places.into_iter().map(|place| values[place]).collect();
        let mut numbers: Vec<usize> = statement.broken_by(&values).filter_map(|rule| Some(rule.clue?.at())).collect();
        numbers.sort_unstable();
        Ok(numbers.into_iter().map(|number| &self.constraints[number].name[..]).collect())
    }

    /// What the generalist is given, with the variables in the user's order.
    pub fn bare_graph(&self) -> BareGraph {
        let Compiled { statement, places } = self.compile();
        let mut bare = statement.bare_graph();
        for member in &mut bare.graph.members {
            *member = 2 * places[*member as usize / 2] as u32 + *member % 2;
        }
        bare
    }

    /// The exact solver, within a budget of search nodes.
    pub fn solve(&self, nodes: u64) -> Found {
        let compiled = self.compile();
        let found = compiled.statement.solve_into(2, nodes, |values| Some(compiled.in_users_order(values)));
        let status = match (found.proved, found.count) {
            (true, 0) => Status::None,
            (true, 1) => Status::Unique,
            (true, _) => Status::Multiple,
            (false, 0) => Status::Unsolved,
            (false, _) => Status::Solved,
        };
        Found { status, values: found.first, evaluations: found.nodes }
    }

    /// The baseline `unit`. What it leaves open does not hold.
    pub fn propagate(&self) -> Found {
        let compiled = self.compile();
        match compiled.statement.propagate_units() {
            Some((values, _)) => {
                compiled.judge(&values.into_iter().map(|value| value == Some(true)).collect::<Vec<_>>(), 1)
            }
            None => Found { status: Status::Unsolved, values: None, evaluations: 1 },
        }
    }

    pub fn grade(&self) -> Result<Difficulty, String> {
        let statement = self.compile().statement;
        let answer = only_answer(&statement)?.ok_or("the rules have several solutions, and so no grade")?;
        Ok(statement.grade(&answer, LENGTHS))
    }
}

/// `None` if there are several.
fn only_answer(statement: &Statement) -> Result<Option<Vec<bool>>, String> {
    let found = statement.solve(2, EXACT_NODES);
    match (found.proved, found.count) {
        (false, _) => Err("the search for their solutions ran out".into()),
        (true, 0) => Err("the rules have no solution".into()),
        (true, count) => Ok(found.first.filter(|_| count == 1)),
    }
}
