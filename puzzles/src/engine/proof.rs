//! A solution as deductions, each with the rule and the earlier ones that it rests on, and with none that is needless.

use super::limits::{Limit, Limits};
use super::solver::Solver;
use super::statement::Count;
use super::trail::Reason;
use super::{Literal, Rule, Statement};
use crate::grading::{Sorted, shortest_refutations};

/// A proof is given up once it has looked at so many assumptions, or would nest them deeper than this.
const MOST_ASSUMPTIONS: usize = 5_000_000;
const MOST_NESTED: usize = 12;
/// Of refutations with equally few waves, so many are written out, and the one with the fewest steps is used.
const COMPARED: usize = 3;

pub(crate) struct Deduction {
    /// [`Literal::FALSE`] where a rule is broken.
    pub literal: Literal,
    pub ground: Ground,
    /// Within a refutation, they count from its assumption.
    pub wave: u32,
    pub premises: Premises,
}

pub(super) type Premises = smallvec::SmallVec<[Literal; 8]>;

pub(crate) enum Ground {
    Count(Bound),
    Connection(usize),
    Assumption,
    /// From the opposite assumption to a broken rule. The premises are those that it takes from outside.
    Refutation(Vec<Deduction>),
}

/// One side of a count.
#[derive(Clone, Copy)]
pub(crate) struct Bound {
    pub count: usize,
    /// Whether it says that no more of the count's literals may hold.
    pub is_upper: bool,
    /// The premises that it needs.
    pub(super) premises: usize,
}

/// What a proof is to show.
pub(crate) struct Aim<'a> {
    /// The only answer. With none, the proof goes as far as the direct rules do.
    pub answer: Option<&'a [bool]>,
    pub is_wanted: &'a dyn Fn(Literal) -> bool,
    /// Whether the first of those is enough.
    pub wants_one: bool,
    /// The board shows these literals, so they need no deduction.
    pub is_given: &'a dyn Fn(Literal) -> bool,
    /// Such a rule allows one of its literals, and denies the others in the very wave in which that comes to hold.
    pub is_instant: &'a dyn Fn(Rule) -> bool,
    /// Whether a refutation that needs further assumptions is worked out, or only claimed.
    pub nests: bool,
}

pub(crate) struct TooLong;

impl From<TooLong> for String {
    fn from(_: TooLong) -> String {
        format!(
            "its step-by-step solution is too long: the search for one stops after {MOST_ASSUMPTIONS} assumptions, or at \
             {MOST_NESTED} within each other"
        )
    }
}

impl Statement {
    /// The rule that a deduction uses, if any, and whether as an upper bound.
    pub(crate) fn rule_of(&self, ground: &Ground) -> Option<(Rule, bool)> {
        match *ground {
            Ground::Count(bound) => Some((self.counts[bound.count].rule, bound.is_upper)),
            Ground::Connection(at) => Some((self.connections[at].rule, false)),
            _ => None,
        }
    }

    /// The literals that that rule is about.
    pub(crate) fn literals_of_ground(&self, ground: &Ground) -> &[Literal] {
        match *ground {
            Ground::Count(bound) => self.literals_of(&self.counts[bound.count]),
            Ground::Connection(at) => &self.connections[at].literals,
            _ => &[],
        }
    }

    /// It must have a solution.
    pub(crate) fn prove(&self, aim: &Aim) -> Result<Vec<Deduction>, TooLong> {
        let mut prover = Prover::new(self, aim);
        prover.settle().expect("a board with a solution has no contradiction");
        let is_done = |solver: &Solver| match aim.wants_one {
            true => solver.trail.literals.iter().any(|&literal| (aim.is_wanted)(literal)),
            false => solver.is_solved(),
        };
        if let Some(answer) = aim.answer.filter(|_| !is_done(&prover.solver)) {
            let truth = prover.solver.known_truth(answer);
            let mut refutable = Vec::new();
            while !is_done(&prover.solver) {
                prover.refute_one(Some(&truth), &mut refutable)?;
                prover.settle().expect("a board with a solution has no contradiction");
            }
        }
        let literals = prover.solver.trail.literals[1..].iter().copied();
        let most = if aim.wants_one { 1 } else { usize::MAX };
        let wanted: Vec<Literal> = literals.filter(|&literal| (aim.is_wanted)(literal)).take(most).collect();
        Ok(prover.trace(&wanted, 1, aim.is_given).0)
    }
}

/// By limit: where it comes from, and whether it is instant.
#[derive(Default)]
struct Bounds {
    shorts: Vec<(Bound, bool)>,
    longs: Vec<(Bound, bool)>,
}

impl Bounds {
    fn of(&self, limit: Limit) -> (Bound, bool) {
        match limit {
            Limit::Short(at) => self.shorts[at as usize],
            Limit::Long(at) => self.longs[at as usize],
        }
    }
}

struct Prover<'a> {
    solver: Solver<'a>,
    bounds: Bounds,
    /// The counts that could still be broken at the last stall.
    binding: Vec<&'a Count>,
    /// For the next wave.
    pending: Vec<Deduction>,
    /// By variable: the deductions that the trail has no reason for, and the wave of every one.
    recorded: Vec<Option<Deduction>>,
    waves: Vec<u32>,
    is_needed: Vec<bool>,
    wave: u32,
    /// The assumptions in force.
    depth: usize,
    assumptions_left: usize,
    nests: bool,
}

impl<'a> Prover<'a> {
    fn new(statement: &'a Statement, aim: &Aim) -> Prover<'a> {
        let mut prover = Prover {
            solver: Solver::new(statement),
            bounds: Bounds::default(),
            binding: statement.counts.iter().collect(),
            pending: Vec::new(),
            recorded: (0..statement.variables).map(|_| None).collect(),
            waves: vec![0; statement.variables],
            is_needed: vec![false; statement.variables],
            wave: 0,
            depth: 0,
            assumptions_left: MOST_ASSUMPTIONS,
            nests: aim.nests,
        };
        prover.solver.limits.forced.clear();
        for (at, count) in statement.counts.iter().enumerate() {
            let is_instant = (aim.is_instant)(count.rule);
            count.for_each_limit(|most, signs| {
                let bound = Bound { count: at, is_upper: signs.denies_none(), premises: most as usize };
                if most > 0 {
                    let is_short = Limits::is_short(statement.literals_of(count).len());
                    let bounds = if is_short { &mut prover.bounds.shorts } else { &mut prover.bounds.longs };
                    return bounds.push((bound, is_instant && bound.is_upper));
                }
                for literal in signs.apply(statement.literals_of(count)) {
                    let forced = Deduction {
                        literal: !literal,
                        ground: Ground::Count(bound),
                        wave: 0,
                        premises: Premises::new(),
                    };
                    if is_instant && (aim.is_given)(forced.literal) {
                        prover.set(forced)
                    } else {
                        prover.pending.push(forced)
                    }
                }
            });
        }
        prover.deny_at_once(1);
        prover
    }

    fn set(&mut self, deduction: Deduction) {
        let literal = deduction.literal;
        if self.solver.trail.is_open(literal) {
            self.solver.trail.set(literal, Reason::Choice);
            self.recorded[literal.variable()] = Some(deduction);
        }
    }

    /// Applies the instant rules to the trail's literals from `start` on.
    fn deny_at_once(&mut self, start: usize) {
        let Solver { trail, limits, .. } = &mut self.solver;
        for place in start..trail.literals.len() {
            for limit in limits.limits_of(trail.literals[place]).filter(|&limit| self.bounds.of(limit).1) {
                limits.deny_the_rest(limit, trail);
            }
        }
    }

    /// Applies the direct rules wave by wave, as the grader does. Under an assumption, the connections do not wait.
    fn settle(&mut self) -> Result<(), Reason> {
        loop {
            let start = self.solver.trail.literals.len();
            let is_stalled = self.solver.limits.counted == start && self.pending.is_empty();
            let connected = if is_stalled || self.depth > 0 { self.solver.connect() } else { Ok(()) };
            std::mem::take(&mut self.pending).into_iter().for_each(|deduction| self.set(deduction));
            let outcome = connected.and_then(|()| self.solver.limits.propagate(&mut self.solver.trail, start));
            if self.depth == 0 {
                self.deny_at_once(start);
            }
            let new = &self.solver.trail.literals[start..];
            self.wave += u32::from(!new.is_empty());
            new.iter().for_each(|literal| self.waves[literal.variable()] = self.wave);
            outcome?;
            if new.is_empty() && (is_stalled || self.depth > 0) {
                return Ok(());
            }
        }
    }

    /// Refutes a literal, and puts its denial in the next wave. `refutable` keeps others for the next stall. Under an
    /// assumption there is no solution, and so no `truth`.
    fn refute_one(&mut self, truth: Option<&[bool]>, refutable: &mut Vec<Literal>) -> Result<(), TooLong> {
        refutable.retain(|&literal| self.solver.trail.is_open(literal));
        if refutable.is_empty() {
            *refutable = self.refutable(truth)?;
        }
        if refutable.is_empty() && !self.nests {
            let (literal, ground) = (!self.weightiest(truth)?, Ground::Refutation(Vec::new()));
            self.pending.push(Deduction { literal, ground, wave: 0, premises: Premises::new() });
            return Ok(());
        }
        if refutable.is_empty() {
            refutable.push(self.weightiest(truth)?);
        }
        let compared = refutable.iter().take(COMPARED).map(|&literal| self.refutation(literal));
        let compared: Vec<Deduction> = compared.collect::<Result<_, _>>()?;
        self.pending.extend(compared.into_iter().min_by_key(Deduction::size));
        Ok(())
    }

    fn spend(&mut self, assumptions: usize) -> Result<(), TooLong> {
        self.assumptions_left = self.assumptions_left.checked_sub(assumptions).ok_or(TooLong)?;
        Ok(())
    }

    /// The literals that the direct rules refute in the fewest waves. Those of the answer come first.
    fn refutable(&mut self, truth: Option<&[bool]>) -> Result<Vec<Literal>, TooLong> {
        self.spend(self.solver.undecided().count())?;
        // What an assumption has settled may bind again.
        let counts = if self.depth == 0 { &mut self.binding } else { &mut self.binding.clone() };
        let rules = Sorted::new(self.solver.remaining(counts));
        let against = |right: &dyn Fn(usize) -> bool| {
            let (variables, waves) = shortest_refutations(&rules, &right);
            let wrong: Vec<Literal> = variables.into_iter().map(|at| Literal::new(at, !right(at))).collect();
            (wrong.is_empty(), waves, wrong)
        };
        let (.., literals) = match truth {
            Some(truth) => against(&|variable| truth[variable]),
            None => against(&|_| false).min(against(&|_| true)),
        };
        Ok(literals)
    }

    /// Where nothing is refuted directly: a wrong literal of the variable whose two values decide the most.
    fn weightiest(&mut self, truth: Option<&[bool]>) -> Result<Literal, TooLong> {
        // A helper may be right with either value, so it is assumed only once the answer is full and wrong.
        let is_full = self.solver.is_solved();
        let variables: Vec<usize> =
            if is_full { self.solver.undecided().collect() } else { self.solver.open_answers().collect() };
        self.spend(variables.len())?;
        let mut best = (0, Literal::FALSE);
        for variable in variables {
            let [yes, no] = [true, false].map(|value| self.solver.consequences(Literal::new(variable, value)));
            let is_yes = truth.map_or(yes >= no, |truth| !truth[variable]);
            best = best.max((yes * no, Literal::new(variable, is_yes)));
        }
        Ok(best.1)
    }

    /// The deduction of a wrong literal's denial.
    fn refutation(&mut self, literal: Literal) -> Result<Deduction, TooLong> {
        if self.depth == MOST_NESTED {
            return Err(TooLong);
        }
        let (mark, start, wave) = (self.solver.mark(), self.solver.trail.literals.len(), self.wave);
        (self.depth, self.wave, self.waves[literal.variable()]) = (self.depth + 1, 0, 0);
        self.set(Deduction { literal, ground: Ground::Assumption, wave: 0, premises: Premises::new() });
        let mut refutable = Vec::new();
        let conflict = loop {
            match self.settle() {
                Err(conflict) => break conflict,
                Ok(()) => self.refute_one(None, &mut refutable)?,
            }
        };
        let mut broken = self.deduction(Literal::FALSE, conflict);
        let (mut steps, premises) = self.trace(&[&broken.premises[..], &[literal]].concat(), start, &|_| false);
        broken.wave = steps.last().map_or(0, |last| last.wave);
        steps.push(broken);
        self.solver.rewind(mark);
        (self.depth, self.wave) = (self.depth - 1, wave);
        Ok(Deduction { literal: !literal, ground: Ground::Refutation(steps), wave: 0, premises: premises.into() })
    }

    /// The deductions from the trail's place `start` on that these literals rest on, and the earlier literals that those do.
    fn trace(
        &mut self,
        wanted: &[Literal],
        start: usize,
        is_given: &dyn Fn(Literal) -> bool,
    ) -> (Vec<Deduction>, Vec<Literal>) {
        let (mut steps, mut earlier) = (Vec::new(), Vec::new());
        self.need(wanted, start, &mut earlier);
        for place in (start..self.solver.trail.literals.len()).rev() {
            let literal = self.solver.trail.literals[place];
            if std::mem::take(&mut self.is_needed[literal.variable()]) && !is_given(literal) {
                let mut step = self.deduction(literal, self.solver.trail.cause(literal).reason);
                step.wave = self.waves[literal.variable()];
                self.need(&step.premises, start, &mut earlier);
                steps.push(step);
            }
        }
        steps.reverse();
        earlier.sort_unstable();
        earlier.dedup();
        (steps, earlier)
    }

    fn need(&mut self, literals: &[Literal], start: usize, earlier: &mut Vec<Literal>) {
        for &literal in literals {
            match self.solver.trail.cause(literal).place as usize >= start {
                true => self.is_needed[literal.variable()] = true,
                false => earlier.push(literal),
            }
        }
    }

    /// Of a literal on the trail, or of a conflict. Its wave is not set.
    fn deduction(&mut self, literal: Literal, reason: Reason) -> Deduction {
        let Solver { trail, limits, connections, .. } = &self.solver;
        let (ground, premises) = match reason {
            Reason::Limit(limit) => {
                let (bound, _) = self.bounds.of(limit);
                let mut premises: Premises =
                    limits.literals(limit).iter().copied().filter(|&other| trail.holds(other)).collect();
                premises.sort_unstable_by_key(|&premise| trail.cause(premise).place);
                premises.truncate(bound.premises + usize::from(literal == Literal::FALSE));
                premises.sort_unstable();
                (Ground::Count(bound), premises)
            }
            Reason::Listed(start, end) => {
                let listed = &trail.listed[start as usize..end as usize];
                let mut trimmed = connections.iter().map(|connection| connection.trim(listed, literal)).enumerate();
                let found = trimmed.find_map(|(at, premises)| Some((Ground::Connection(at), premises?.into())));
                found.expect("a connection listed them")
            }
            Reason::Choice => return self.recorded[literal.variable()].take().expect("it was set with its deduction"),
            Reason::Nogood(_) => unreachable!("a proof learns nothing"),
        };
        Deduction { literal, ground, wave: 0, premises }
    }
}

impl Deduction {
    /// Whether both use one constraint on the same premises.
    pub fn is_like(&self, other: &Deduction) -> bool {
        let is_same_ground = match (&self.ground, &other.ground) {
            (Ground::Count(one), Ground::Count(other)) => (one.count, one.is_upper) == (other.count, other.is_upper),
            (Ground::Connection(one), Ground::Connection(other)) => one == other,
            _ => false,
        };
        is_same_ground && self.premises == other.premises
    }

    /// With the steps of any refutation.
    fn size(&self) -> usize {
        match &self.ground {
            Ground::Refutation(steps) => 1 + steps.iter().map(Deduction::size).sum::<usize>(),
            _ => 1,
        }
    }
}

impl Solver<'_> {
    /// The literals that come to hold with an open one, itself included.
    fn consequences(&mut self, literal: Literal) -> usize {
        let (mark, before) = (self.mark(), self.trail.literals.len());
        self.assume(literal);
        self.settle();
        let count = self.trail.literals.len() - before;
        self.rewind(mark);
        count
    }
}
