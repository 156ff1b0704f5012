//! Gathers deductions into sentences.
//!
//! A deduction that decides a cell keeps its place, and so does a refutation, since later on its assumption would be
//! plainly wrong. Any other waits until it is needed. A sentence then takes all of its topic that can be told by now.

use super::words::Inference;
use super::{Helpers, Subject, Telling, Voice};
use crate::engine::{Clue, Deduction, Ground, Literal};
use crate::{Grid, UNDECIDED};
use std::collections::{HashMap, HashSet};

pub(super) struct Sentence {
    /// The assumptions that it stands under.
    pub depth: usize,
    pub text: String,
}

/// What is told for one of the engine's waves.
pub(super) struct Round {
    pub sentences: Vec<Sentence>,
    /// The places of its deductions.
    pub places: Vec<usize>,
}

/// Deductions of one topic may share a sentence.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Topic<'a> {
    Alone(Literal),
    Count { count: usize, is_upper: bool, is_helper: bool },
    Area { first: usize, last: usize, length: usize },
    Cause { clue: Option<Clue>, template: &'static str, premises: &'a [Literal] },
    Clue { clue: Option<Clue>, template: &'static str, is_helper: bool, after: &'static str },
    Wave { template: &'static str, wave: u32, is_helper: bool },
}

/// The deductions of the whole solution, or of one refutation.
struct Scope<'a> {
    depth: usize,
    by_topic: HashMap<Topic<'a>, Vec<&'a Deduction>>,
    links: Vec<&'a Deduction>,
}

#[derive(Clone, Copy, Default)]
struct Entry<'a> {
    /// None for a given.
    deduction: Option<&'a Deduction>,
    /// For a silent one: whether all that it rests on is.
    is_told: bool,
}

pub(super) struct Narrator<'a> {
    telling: &'a Telling,
    /// By variable.
    entries: Vec<Entry<'a>>,
    position: Grid,
    sentences: Vec<Sentence>,
    /// What has been told outside the refutations, since the last round.
    told: Vec<Literal>,
}

impl<'a> Narrator<'a> {
    pub fn rounds(telling: &'a Telling, deductions: &'a [Deduction], start: Grid) -> Vec<Round> {
        let entries = vec![Entry::default(); telling.statement.variables()];
        let mut narrator = Narrator { telling, entries, position: start, sentences: Vec::new(), told: Vec::new() };
        let places: HashMap<Literal, usize> = deductions.iter().map(|deduction| deduction.literal).zip(0..).collect();
        let (scope, mut rounds) = (narrator.enter(deductions, 0), Vec::new());
        for wave in deductions.chunk_by(|one, next| one.wave.max(1) == next.wave.max(1)) {
            narrator.tell_all(&scope, wave);
            if !narrator.sentences.is_empty() {
                let places = narrator.told.drain(..).map(|literal| places[&literal]).collect();
                rounds.push(Round { sentences: std::mem::take(&mut narrator.sentences), places });
            }
        }
        rounds
    }

    fn enter(&mut self, deductions: &'a [Deduction], depth: usize) -> Scope<'a> {
        let mut scope = Scope { depth, by_topic: HashMap::new(), links: Vec::new() };
        for deduction in deductions {
            if let Some(number) = deduction.literal.number() {
                self.entries[number] = Entry { deduction: Some(deduction), is_told: false };
            }
        }
        for deduction in deductions.iter().filter(|deduction| !self.telling.is_silent(deduction)) {
            scope.by_topic.entry(self.topic(deduction)).or_default().push(deduction);
            if self.voice(deduction) == Some(Voice::Link) {
                scope.links.push(deduction);
            }
        }
        scope
    }

    fn voice(&self, deduction: &Deduction) -> Option<Voice> {
        self.telling.saying(deduction).filter(|_| deduction.literal != Literal::FALSE).map(|(_, saying)| saying.voice)
    }

    fn topic(&self, deduction: &'a Deduction) -> Topic<'a> {
        let (telling, Deduction { literal, ground, premises, wave }) = (self.telling, deduction);
        let Some((rule, saying)) = telling.saying(deduction).filter(|_| *literal != Literal::FALSE) else {
            return Topic::Alone(*literal);
        };
        let (template, is_helper) = (saying.inference, telling.is_helper(*literal));
        match (saying.voice, ground) {
            (Voice::Count, Ground::Count(bound)) => {
                Topic::Count { count: bound.count, is_upper: bound.is_upper, is_helper }
            }
            (Voice::Area, _) => {
                let literals = telling.statement.literals_of_ground(ground);
                let cell = |at: usize| telling.subject(literals[at]).map_or(0, |subject| subject.cell);
                Topic::Area { first: cell(0), last: cell(literals.len() - 1), length: literals.len() }
            }
            (Voice::Clue, _) => {
                let clue =
                    rule.clue.map(|clue| (telling.teller.wording().leading_clue)(telling.teller.unpacked(), clue));
                Topic::Clue { clue, template, is_helper, after: self.after(deduction) }
            }
            (Voice::Wave | Voice::Link, _) => Topic::Wave { template, wave: *wave, is_helper },
            _ => Topic::Cause { clue: rule.clue, template, premises },
        }
    }

    /// The name of the rule that ruled out a claim, where a cell follows from that.
    fn after(&self, deduction: &Deduction) -> &'static str {
        let telling = self.telling;
        if telling.teller.wording().helpers != Helpers::Claims || telling.is_helper(deduction.literal) {
            return "";
        }
        let denied = deduction.premises.iter().find(|&&premise| telling.is_helper(premise) && !premise.value());
        let denial = denied.and_then(|&premise| self.entry(premise).deduction);
        denial.and_then(|denial| telling.saying(denial)).map_or("", |(_, saying)| saying.name)
    }

    fn entry(&self, literal: Literal) -> Entry<'a> {
        literal.number().map_or_else(Entry::default, |number| self.entries[number])
    }

    fn untold(&self, literal: Literal) -> Option<&'a Deduction> {
        let entry = self.entry(literal);
        entry.deduction.filter(|_| !entry.is_told && !self.is_evident(literal))
    }

    /// Whether the grid shows it by now, so that its deduction has become needless.
    fn is_evident(&self, literal: Literal) -> bool {
        let (telling, Grid { size, cells }) = (self.telling, &self.position);
        match telling.subject(literal) {
            Some(Subject { cell, digit: Some(digit), .. }) if !literal.value() => {
                let mut in_row = cells[cell - cell % size.cols..][..size.cols].iter();
                let mut in_column = cells[cell % size.cols..].iter().step_by(size.cols);
                let is_elsewhere = in_row.any(|&code| code == digit) || in_column.any(|&code| code == digit);
                if cells[cell] == UNDECIDED { is_elsewhere } else { cells[cell] != digit }
            }
            None if telling.is_helper(literal) => {
                let shown = (telling.teller.wording().shown_helper)(telling.statement.meaning(literal), &self.position);
                shown == Some(literal.value())
            }
            _ => false,
        }
    }

    /// An assumption, a refutation and a broken rule are never left out.
    fn is_due(&self, deduction: &Deduction) -> bool {
        match self.voice(deduction) {
            Some(_) => self.untold(deduction.literal).is_some(),
            None => !self.entry(deduction.literal).is_told,
        }
    }

    fn mark_as_told(&mut self, literal: Literal) {
        if let Some(number) = literal.number() {
            self.entries[number].is_told = true;
        }
    }

    fn tell_all(&mut self, scope: &Scope<'a>, deductions: &'a [Deduction]) {
        for deduction in deductions {
            let has_no_rule = self.voice(deduction).is_none();
            if has_no_rule || self.telling.decision(deduction.literal).is_some() {
                self.tell(scope, deduction);
            }
        }
    }

    fn tell(&mut self, scope: &Scope<'a>, deduction: &'a Deduction) {
        if !self.is_due(deduction) {
            return;
        }
        let topic = self.topic(deduction);
        let members = &scope.by_topic[&topic];
        let mut visited = HashSet::new();
        // A wave is told at once, so all of it is made ready.
        let prepared = if matches!(topic, Topic::Wave { .. }) { &members[..] } else { &[deduction] };
        for member in prepared {
            if self.is_due(member) {
                self.tell_premises(scope, member, topic, &mut visited);
            }
        }
        if !self.is_due(deduction) {
            return;
        }
        if let Ground::Refutation(steps) = &deduction.ground {
            self.refute(steps, scope.depth + 1);
        }
        let told = self.take_ready(members, |_| true);
        let then = self.take_links(scope, &told);
        self.write(scope.depth, &told, &then);
    }

    /// Tells what a deduction rests on, but for what its own sentence will.
    fn tell_premises(
        &mut self,
        scope: &Scope<'a>,
        deduction: &Deduction,
        topic: Topic<'a>,
        visited: &mut HashSet<Literal>,
    ) {
        for &premise in &deduction.premises {
            let Some(earlier) = self.untold(premise) else { continue };
            if !self.telling.is_silent(earlier) && self.topic(earlier) != topic {
                self.tell(scope, earlier);
            } else if visited.insert(premise) {
                self.tell_premises(scope, earlier, topic, visited);
            }
        }
    }

    fn refute(&mut self, steps: &'a [Deduction], depth: usize) {
        // The same variables may be decided again, later and outside.
        let numbers = steps.iter().filter_map(|step| step.literal.number());
        let outside: Vec<(usize, Entry)> = numbers.map(|number| (number, self.entries[number])).collect();
        let position = self.position.clone();
        let scope = self.enter(steps, depth);
        self.tell_all(&scope, steps);
        outside.into_iter().for_each(|(number, entry)| self.entries[number] = entry);
        self.position = position;
    }

    /// Whether a reader has all that it rests on.
    fn is_ready(&mut self, deduction: &Deduction) -> bool {
        deduction.premises.iter().all(|&premise| {
            let Some(earlier) = self.untold(premise) else { return true };
            let is_plain = self.telling.is_silent(earlier) && self.is_ready(earlier);
            if is_plain {
                self.mark_as_told(premise);
            }
            is_plain
        })
    }

    fn take_ready(&mut self, candidates: &[&'a Deduction], fits: impl Fn(&Deduction) -> bool) -> Vec<&'a Deduction> {
        let mut taken = Vec::new();
        for &candidate in candidates {
            if fits(candidate) && self.is_due(candidate) && self.is_ready(candidate) {
                self.mark_as_told(candidate.literal);
                taken.push(candidate);
            }
        }
        taken
    }

    /// The cells that are plain from the helpers and the ruled-out digits of a sentence.
    fn take_links(&mut self, scope: &Scope<'a>, told: &[&Deduction]) -> Vec<&'a Deduction> {
        let literals = told.iter().map(|deduction| deduction.literal);
        let sources: Vec<Literal> = literals.filter(|&literal| self.telling.decision(literal).is_none()).collect();
        if sources.is_empty() {
            return Vec::new();
        }
        self.take_ready(&scope.links, |link| link.premises.iter().any(|premise| sources.contains(premise)))
    }

    /// What some deductions rest on besides each other, with the folded helpers traced back.
    fn known(&self, told: &[&Deduction]) -> Vec<Literal> {
        let telling = self.telling;
        let mut visited: HashSet<Literal> = told.iter().map(|deduction| deduction.literal).collect();
        let mut unvisited: Vec<Literal> = told.iter().flat_map(|deduction| &deduction.premises).copied().collect();
        let mut known = Vec::new();
        while let Some(premise) = unvisited.pop() {
            let is_unmarked_clue = telling.is_given(premise) && matches!(telling.decision(premise), Some((_, 0)));
            if is_unmarked_clue || !visited.insert(premise) {
                continue;
            }
            let is_folded = telling.teller.wording().helpers == Helpers::Folded && telling.is_helper(premise);
            match self.entry(premise).deduction.filter(|earlier| is_folded && telling.is_silent(earlier)) {
                Some(earlier) => unvisited.extend(&earlier.premises),
                None => known.push(premise),
            }
        }
        telling.as_seen(known.into_iter(), &self.position)
    }

    /// Of a cell that is given its digit, the other digits need no word.
    fn without_needless_denials(&self, told: &[Literal]) -> Vec<Literal> {
        let telling = self.telling;
        let decided: Vec<usize> = told.iter().filter_map(|&literal| Some(telling.decision(literal)?.0)).collect();
        let is_needless = |literal: Literal| {
            telling.decision(literal).is_none() && telling.subject(literal).is_some_and(|of| decided.contains(&of.cell))
        };
        told.iter().copied().filter(|&literal| !is_needless(literal)).collect()
    }

    fn write(&mut self, depth: usize, told: &[&'a Deduction], then: &[&'a Deduction]) {
        let deduction = told[0];
        let literals = |deductions: &[&Deduction]| {
            let mut literals: Vec<Literal> = deductions.iter().map(|deduction| deduction.literal).collect();
            literals.sort_unstable();
            literals
        };
        // The premises of several counts would only blur each other.
        let is_of_several_counts = matches!(self.topic(deduction), Topic::Wave { .. })
            && told.iter().any(|other| other.premises != deduction.premises);
        let known = if is_of_several_counts { Vec::new() } else { self.known(told) };
        let (fellows, told, then) = (&told[1..], literals(told), literals(then));
        let said = self.without_needless_denials(&told);
        let (after, position) = (self.after(deduction), Some(&self.position));
        let text = self.telling.sentence(Inference {
            deduction,
            fellows,
            told: &said,
            then: &then,
            known: &known,
            after,
            position,
        });
        let is_assumption = matches!(deduction.ground, Ground::Assumption);
        self.sentences.push(Sentence { depth: depth - usize::from(is_assumption), text });

        for literal in told.into_iter().chain(then) {
            if let Some((cell, code)) = self.telling.decision(literal) {
                self.position.cells[cell] = code;
            }
            if depth == 0 {
                self.told.push(literal);
            }
        }
    }
}
