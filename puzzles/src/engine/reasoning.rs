//! A statement in the hands of the grader, which has the direct rules and refutes assumptions with them.

use super::solver::Solver;
use super::statement::{Connection, Count};
use super::trail::Truth;
use super::{Literal, Statement};
use crate::bits::keep_where;
use crate::grading::{self, Area, Bound, Constraints, Explained, Lengths, Position};
use crate::{Difficulty, Grade, Solutions};

/// How a statement is to be tested for having just one answer.
#[derive(Clone, Copy)]
pub(crate) struct Trial {
    /// The hardest deductions that may be needed, if they stop short of search.
    pub cap: Option<Grade>,
    pub lengths: Lengths,
    /// The budget of one search for another answer.
    pub nodes: u64,
    /// Whether a verdict must have the difficulty, even where that takes further work.
    pub grades: bool,
    /// Whether the board is so small that a search is quicker than refutations.
    pub is_small: bool,
}

impl Trial {
    pub fn cap_while_thinning(self) -> Option<Grade> {
        self.cap.filter(|&cap| cap == Grade::Easy || !self.is_small)
    }
}

/// What a trial found. The numbers are those of the answer's variables, from 0.
pub(crate) enum Verdict {
    Unique(Option<Difficulty>),
    Doubtful {
        /// What deduction leaves open.
        open: usize,
        /// Where another answer differs, or else all that are open.
        doubts: Vec<usize>,
    },
    /// Deduction leaves more open than was allowed.
    TooOpen,
}

impl Verdict {
    /// Of a board on which the direct rules leave these variables open, unless it takes more than those to tell.
    pub fn of_open(open: Vec<usize>, cap: Option<Grade>, most_open: usize) -> Option<Verdict> {
        match cap {
            _ if open.is_empty() => Some(Verdict::Unique(None)),
            None | Some(Grade::Easy) if open.len() > most_open => Some(Verdict::TooOpen),
            Some(Grade::Easy) => Some(Verdict::Doubtful { open: open.len(), doubts: open }),
            _ => None,
        }
    }
}

impl Statement {
    /// The value of each variable, the helpers' too, in a solution with this answer.
    pub(crate) fn complete(&self, answer: &[bool]) -> Option<Vec<bool>> {
        if self.variables == self.answers + 1 {
            return Some(answer.to_vec());
        }
        let mut solver = Solver::new(self);
        solver.settle()?;
        solver.truth(answer).map(|truth| truth[1..].to_vec())
    }

    /// The truth of an answer, if each helper in turn follows from a count with a gap, which fixes a parity.
    fn by_parities(&self, answer: &[bool]) -> Option<Vec<bool>> {
        let mut truth = [&[true], answer].concat();
        for count in self.counts.iter().filter(|count| count.gaps != 0) {
            let (mut is_odd, mut helper) = (count.gaps.trailing_zeros() % 2 == 0, None);
            for &literal in self.literals_of(count) {
                match truth.get(literal.variable()) {
                    Some(&value) => is_odd ^= value == literal.value(),
                    None if helper.is_none() && literal.variable() == truth.len() => helper = Some(literal),
                    None => return None,
                }
            }
            truth.extend(helper.map(|helper| helper.value() == is_odd));
        }
        (truth.len() == self.variables).then_some(truth)
    }

    /// What the direct rules decide of the answer, and their waves. `None` if they meet a contradiction.
    pub(crate) fn settle(&self) -> Option<(Vec<Option<bool>>, u32)> {
        let mut solver = Solver::new(self);
        let waves = solver.settle()?;
        let value = |literal| (!solver.trail.is_open(literal)).then(|| solver.trail.holds(literal));
        Some(((0..self.answers).map(Literal::answer).map(value).collect(), waves))
    }

    /// The same for all the variables, by the counts alone.
    pub(crate) fn propagate_units(&self) -> Option<(Vec<Option<bool>>, u32)> {
        let mut counts = self.clone();
        counts.connections.clear();
        counts.answers = self.variables();
        counts.settle()
    }

    /// `answer` must be its only one.
    pub(crate) fn grade(&self, answer: &[bool], lengths: Lengths) -> Difficulty {
        let mut solver = Solver::new(self);
        let waves = solver.settle().expect("a board with a solution has no contradiction");
        solver.grade(answer, lengths, waves)
    }

    /// `answer` must be one of its answers.
    pub(crate) fn judge(&self, answer: &[bool], trial: Trial, most_open: usize) -> Verdict {
        let mut solver = Solver::new(self);
        let waves = solver.settle().expect("a board with a solution has no contradiction");
        if solver.is_solved() {
            return Verdict::Unique(trial.grades.then_some(Difficulty { grade: Grade::Easy, effort: waves }));
        }
        if let Some(cap) = trial.cap.filter(|&cap| cap > Grade::Easy)
            && let Some(difficulty) = solver.grade_within(answer, trial.lengths, waves, cap)
        {
            return Verdict::Unique(trial.grades.then_some(difficulty));
        }
        let mut open: Vec<usize> = solver.open_answers().collect();
        let count = open.len();
        if count > most_open {
            return Verdict::TooOpen;
        }
        if trial.cap.is_none() {
            let truth = solver.known_truth(answer);
            let found = solver.rival(&truth, &open, trial.nodes);
            match found.first {
                Some(rival) => open.retain(|&variable| rival[variable] != truth[variable]),
                None if found.proved => {
                    return Verdict::Unique(trial.grades.then(|| solver.grade(answer, trial.lengths, waves)));
                }
                None => {}
            }
        }
        Verdict::Doubtful { open: count, doubts: open.into_iter().map(|variable| variable - 1).collect() }
    }
}

/// A `truth` is a solution: a value for each variable, from variable 0 on.
impl Solver<'_> {
    /// A solution of a settled solver that has this answer.
    pub fn truth(&mut self, answer: &[bool]) -> Option<Vec<bool>> {
        if self.statement.variables == answer.len() + 1 {
            return Some([&[true], answer].concat());
        }
        let mark = self.mark();
        answer.iter().enumerate().for_each(|(at, &value)| self.assume(Literal::answer(at).is(value)));
        let truth = self.settle().and_then(|_| {
            let guesses: Vec<Literal> = self.undecided().map(|helper| Literal::new(helper, true)).collect();
            self.search(&guesses, 1, u64::MAX, Some).first
        });
        self.rewind(mark);
        truth
    }

    /// The same where the answer is known to have one.
    pub fn known_truth(&mut self, answer: &[bool]) -> Vec<bool> {
        self.statement.by_parities(answer).or_else(|| self.truth(answer)).expect("the answer is a solution")
    }

    /// Looks for a solution that differs from `truth` in one of these variables.
    pub fn rival(&mut self, truth: &[bool], variables: &[usize], nodes: u64) -> Solutions<Vec<bool>> {
        let as_in_truth = |variable: usize| Literal::new(variable, truth[variable]);
        let mark = self.mark();
        self.forbid(&variables.iter().copied().map(as_in_truth).collect::<Vec<_>>());
        let found = self.settle().map_or(Solutions::NONE, |_| {
            // A rival is most often near the solution.
            let guesses: Vec<Literal> = self.undecided().rev().map(as_in_truth).collect();
            self.search(&guesses, 1, nodes, Some)
        });
        self.rewind(mark);
        found
    }

    /// Makes every deduction that `grade` allows, and tells whether that decides the answer.
    pub(crate) fn deduce(&mut self, truth: &[bool], grade: Grade, lengths: Lengths) -> bool {
        grading::deduce(&mut Player::new(self, truth, lengths), &|variable| truth[variable], grade)
    }

    /// It has taken so many waves to settle.
    pub fn grade(&mut self, answer: &[bool], lengths: Lengths, waves: u32) -> Difficulty {
        self.grade_within(answer, lengths, waves, Grade::Expert).expect("no grade is higher")
    }

    pub fn grade_within(&mut self, answer: &[bool], lengths: Lengths, waves: u32, cap: Grade) -> Option<Difficulty> {
        if self.is_solved() {
            return Some(Difficulty { grade: Grade::Easy, effort: waves });
        }
        let truth = &self.known_truth(answer);
        let player = &mut Player::new(self, truth, lengths);
        let rest = grading::grade_within(player, &|variable| truth[variable], cap)?;
        Some(Difficulty { effort: rest.effort.saturating_add(waves), ..rest })
    }
}

pub(super) struct Player<'s, 'a> {
    solver: &'s mut Solver<'a>,
    truth: &'s [bool],
    lengths: Lengths,
    /// The counts that could still be broken when it last looked.
    binding: Vec<&'a Count>,
}

impl<'s, 'a> Player<'s, 'a> {
    pub fn new(solver: &'s mut Solver<'a>, truth: &'s [bool], lengths: Lengths) -> Self {
        Player { binding: solver.counts.clone(), solver, truth, lengths }
    }
}

impl Position for Player<'_, '_> {
    fn settle(&mut self) -> Option<u32> {
        self.solver.settle()
    }

    fn is_solved(&self) -> bool {
        self.solver.is_solved()
    }

    fn set(&mut self, variable: usize, value: bool) {
        self.solver.assume(Literal::new(variable, value));
    }

    /// To place a digit or a mark decides more than to rule one out.
    fn branch(&self) -> usize {
        self.solver.open_answers().min_by_key(|&variable| !self.truth[variable]).expect("it is unsolved")
    }
}

impl Explained for Player<'_, '_> {
    fn lengths(&self) -> Lengths {
        self.lengths
    }

    fn is_open(&self, variable: usize) -> bool {
        self.solver.trail.is_open(Literal::new(variable, true))
    }

    fn remaining(&mut self) -> Constraints {
        self.solver.remaining(&mut self.binding)
    }
}

impl Solver<'_> {
    /// The open variables of a settled solver, and those of `counts` that still bind them. It drops the others.
    pub(super) fn remaining(&self, counts: &mut Vec<&Count>) -> Constraints {
        let Solver { statement, trail, .. } = self;
        let mut rules = Constraints::new(statement.variables, self.undecided());
        let value = |&literal: &Literal| {
            let truth = trail.truth(literal);
            (literal.variable(), literal.value(), [truth == Truth::Open, truth == Truth::Holds])
        };
        let mut counter = rules.counter(counts.len(), statement.literals.len());
        keep_where(counts, |count| {
            let bound = Bound { least: count.least as u16, most: count.most as u16, gaps: count.gaps as u16 };
            counter.count(bound, statement.literals_of(count).iter().map(value))
        });
        drop(counter);
        rules.areas = statement.connections.iter().filter_map(|connection| self.area(connection, &rules)).collect();
        rules
    }

    /// What is left of a connection, unless it is all decided.
    fn area(&self, Connection { size, literals, .. }: &Connection, rules: &Constraints) -> Option<Area> {
        let trail = &self.trail;
        let mut area = Area { nodes: Vec::new(), edges: Vec::new() };
        let mut nodes: Vec<Option<usize>> = Vec::with_capacity(literals.len());
        for (cell, (row, col)) in size.places().enumerate() {
            let (literal, truth) = (literals[cell], trail.truth(literals[cell]));
            if truth == Truth::Fails {
                nodes.push(None);
                continue;
            }
            let earlier = [(col > 0).then(|| nodes[cell - 1]), (row > 0).then(|| nodes[cell - size.cols])];
            let earlier = earlier.into_iter().flatten().flatten();
            // Neighbours that are known to be in share a node, which shortens the floods.
            let shared = earlier.clone().find(|&other| truth == Truth::Holds && area.nodes[other].is_none());
            let node = shared.unwrap_or_else(|| {
                area.nodes.push((truth == Truth::Open).then(|| rules.literal(literal.variable(), literal.value())));
                area.nodes.len() - 1
            });
            area.edges.extend(earlier.filter(|&other| other != node).map(|other| (other, node)));
            nodes.push(Some(node));
        }
        area.nodes.iter().any(Option::is_some).then_some(area)
    }
}
