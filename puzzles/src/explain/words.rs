//! An inference as a sentence: what follows, by which rule, and from what. A puzzle's templates may have these gaps:
//!
//! | Gap | Content |
//! |---|---|
//! | `{told}`, `{cells}`, `{them}` | What follows, the cells that this is about, and "it" or "them" |
//! | `{then}` | The cells that are then plain. They end a sentence that has no gap for them |
//! | `{known}`, `{yes}`, `{no}` | What it follows from, and the things of which that says "yes", and "no" |
//! | `{place}`, `{value}`, `{s}` | Where the clue is, what it shows, and an s unless that is 1 |
//! | `{places}`, `{told by line}` | The places of all the sentence's clues, and each thing that follows with its line |
//! | `{elsewhere}` | The clue's place, unless that is the cell that is decided |
//! | `{first}`, `{last}`, `{line}` | Two of the cells that the rule counts, and the line that has them all |
//! | `{row}`, `{column}`, `{digit}` | Those of the first |
//! | `{counted}`, `{others}` | The cells that it counts for "yes", and for "no" |
//! | `{own}` | The puzzle's own phrase |
//! | `{?premises}` | Whether it follows from anything but the board |
//! | `{?after NAME}` | Whether the rule of this name has ruled out a claim that it follows from |

use super::grammar::{as_sentence, expand, list, say};
use super::{Counted, Fact, Helpers, Subject, Telling, Voice};
use crate::engine::{Clue, Deduction, Ground, Literal};
use crate::{Grid, UNDECIDED};
use smallvec::SmallVec;
use std::cell::OnceCell;
use std::fmt::Write;

/// Room for a usual sentence.
const USUAL_BYTES: usize = 128;
const DIGITS: [&str; 26] = [
    "0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15", "16", "17", "18", "19", "20",
    "21", "22", "23", "24", "25",
];

/// All that one sentence says.
#[derive(Clone, Copy)]
pub(crate) struct Inference<'a> {
    /// Its first deduction, which gives the rule, and the others.
    pub deduction: &'a Deduction,
    pub fellows: &'a [&'a Deduction],
    pub told: &'a [Literal],
    pub then: &'a [Literal],
    pub known: &'a [Literal],
    /// The name of the rule that ruled out a claim among its premises.
    pub after: &'static str,
    /// The cells that are decided before it.
    pub position: Option<&'a Grid>,
}

impl<'a> Inference<'a> {
    pub fn of(deduction: &'a Deduction) -> Inference<'a> {
        let told = std::slice::from_ref(&deduction.literal);
        Inference { deduction, fellows: &[], told, then: &[], known: &deduction.premises, after: "", position: None }
    }
}

impl Telling {
    /// Whether a player would pass over a deduction.
    pub(super) fn is_silent(&self, deduction: &Deduction) -> bool {
        let literal = deduction.literal;
        let Some((_, saying)) = self.saying(deduction).filter(|_| literal != Literal::FALSE) else { return false };
        match (saying.voice, self.teller.wording().helpers) {
            (Voice::Glance, _) => true,
            _ if !self.is_helper(literal) => false,
            (Voice::Link, _) | (_, Helpers::Folded) => true,
            (_, Helpers::Claims) => !literal.value(),
            (_, Helpers::Spoken) => false,
        }
    }

    pub(super) fn sentence(&self, inference: Inference) -> String {
        let (deduction, mut text) = (inference.deduction, String::with_capacity(USUAL_BYTES));
        let templates = match (self.saying(deduction), &deduction.ground) {
            (None, Ground::Assumption) => ["suppose that {told}", ""],
            (None, _) => ["so {told}", ""],
            (Some((_, saying)), _) if deduction.literal == Literal::FALSE => ["but ", saying.breach],
            (Some((_, saying)), _) if self.is_silent(deduction) => {
                Writer::new(self, inference).write(&mut text, "[as {known}, ]{told}, or else ");
                Writer::new(self, Inference { known: &[], ..inference }).write(&mut text, saying.breach);
                return as_sentence(text);
            }
            (Some((_, saying)), _) => [saying.inference, ""],
        };
        let writer = Writer::new(self, inference);
        templates.iter().for_each(|template| writer.write(&mut text, template));
        if !inference.then.is_empty() && !templates[0].contains("then}") {
            writer.write(&mut text, ", and thus {then}");
        }
        as_sentence(text)
    }

    /// That the rule of a deduction is broken, in this position.
    pub(crate) fn breach(&self, deduction: &Deduction, position: &Grid) -> String {
        let (_, saying) = self.saying(deduction).expect("only a rule can be broken");
        let mut text = String::with_capacity(USUAL_BYTES);
        let known = self.as_seen(deduction.premises.iter().copied(), position);
        let inference = Inference { known: &known, position: Some(position), ..Inference::of(deduction) };
        Writer::new(self, inference).write(&mut text, saying.breach);
        as_sentence(text)
    }

    /// Premises in the order of the cells. Where a cell has its digit, that stands for those that it has not.
    pub(super) fn as_seen(&self, premises: impl Iterator<Item = Literal>, position: &Grid) -> Vec<Literal> {
        let seen = |literal: Literal| {
            let subject = self.subject(literal).filter(|subject| subject.digit.is_some())?;
            let digit = Some(position.cells[subject.cell]).filter(|&code| code != UNDECIDED)?;
            let mut literals = self.variables_of(subject.cell).map(|number| self.literal(number, digit));
            literals.find(|literal| literal.value())
        };
        let mut known: Vec<Literal> = premises.map(|premise| seen(premise).unwrap_or(premise)).collect();
        known.retain(|literal| literal.number().is_some());
        known.sort_unstable();
        known.dedup();
        known
    }
}

struct Writer<'a> {
    telling: &'a Telling,
    inference: Inference<'a>,
    clue: Option<Clue>,
    clue_words: OnceCell<[String; 2]>,
    /// Those of its rule.
    literals: &'a [Literal],
}

impl<'a> Writer<'a> {
    fn new(telling: &'a Telling, inference: Inference<'a>) -> Writer<'a> {
        let ground = &inference.deduction.ground;
        let clue = telling.statement.rule_of(ground).and_then(|(rule, _)| rule.clue);
        let literals = telling.statement.literals_of_ground(ground);
        Writer { telling, inference, clue, clue_words: OnceCell::new(), literals }
    }

    fn write(&self, text: &mut String, template: &str) {
        expand(text, template, &|text, gap| self.fill(text, gap));
    }

    fn fill(&self, text: &mut String, gap: &str) -> bool {
        let (telling, Inference { told, then, known, after, .. }) = (self.telling, self.inference);
        let start = text.len();
        match gap {
            "told" => self.say(text, told),
            "them" => *text += if told.len() == 1 { "it" } else { "them" },
            "premises" => return !self.inference.deduction.premises.is_empty(),
            "then" => self.say(text, then),
            "known" => self.say(text, known),
            "cells" => self.name(text, told.iter().copied().filter(|&literal| !telling.is_helper(literal))),
            "yes" | "no" => self.name(text, known.iter().copied().filter(|literal| literal.value() == (gap == "yes"))),
            "counted" | "others" => {
                let mut literals = self.literals.to_vec();
                literals.sort_unstable();
                self.name(text, literals.into_iter().filter(|literal| literal.value() == (gap == "counted")));
            }
            "place" => *text += &self.clue_words()[0],
            "places" => self.list_for_each_deduction(text, "{place}"),
            "told by line" => self.list_for_each_deduction(text, "{told} in {line}"),
            "value" => *text += &self.clue_words()[1],
            "s" if self.clue_words()[1] == "1" => return true,
            "s" => text.push('s'),
            "elsewhere" if self.fact(told[0]).subject == self.clue_words()[0] => {}
            "elsewhere" => *text += &self.clue_words()[0],
            "first" => *text += telling.name(self.ends()[0].cell),
            "last" => *text += telling.name(self.ends()[1].cell),
            "digit" => *text += DIGITS[usize::from(self.ends()[0].digit.unwrap_or_default())],
            "row" | "column" | "line" => {
                let [[row, column], [last_row, _]] = self.ends().map(|subject| telling.place(subject.cell));
                let is_row = gap == "row" || (gap == "line" && row == last_row);
                let (kind, number) = if is_row { ("row", row) } else { ("column", column) };
                write!(text, "{kind} {number}").expect("a string takes anything");
            }
            "own" => *text += &(telling.teller.wording().own_phrase)(telling.teller.unpacked(), &self.counted()),
            _ => return gap.strip_prefix("after ").expect("there is no other gap") == after,
        }
        text.len() > start
    }

    fn list_for_each_deduction(&self, text: &mut String, template: &str) {
        let mut deductions = [&[self.inference.deduction], self.inference.fellows].concat();
        deductions.sort_by_key(|deduction| deduction.literal);
        let mut items: Vec<String> = Vec::new();
        for deduction in deductions {
            let mut item = String::new();
            Writer::new(self.telling, Inference::of(deduction)).write(&mut item, template);
            if !items.contains(&item) {
                items.push(item);
            }
        }
        list(text, items, " and ");
    }

    fn clue_words(&self) -> &[String; 2] {
        self.clue_words.get_or_init(|| self.telling.teller.clue_words(self.clue.expect("the rule has a clue")))
    }

    /// The first and the last cell that the rule counts.
    fn ends(&self) -> [Subject; 2] {
        let subjects = || self.literals.iter().filter_map(|&literal| self.telling.subject(literal));
        [subjects().next(), subjects().next_back()].map(|end| end.expect("the rule counts cells"))
    }

    fn counted(&self) -> Counted {
        let (telling, area) = (self.telling, self.telling.teller.unpacked().size);
        let cells = |value: bool| {
            let literals = self.literals.iter().filter(|literal| literal.value() == value);
            literals.filter_map(|&literal| Some(telling.subject(literal)?.cell)).collect()
        };
        let helper = self.literals.iter().find(|&&literal| telling.is_helper(literal));
        let margin = telling.teller.margin();
        let cropped = |whole: &Grid| {
            let rows = whole.rows().skip(margin.rows).take(area.rows);
            Grid { size: area, cells: rows.flat_map(|row| &row[margin.cols..][..area.cols]).copied().collect() }
        };
        Counted {
            clue: self.clue,
            cells: [cells(true), cells(false)],
            first_helper: helper.map(|&helper| telling.statement.meaning(helper)),
            position: self.inference.position.map(cropped),
        }
    }

    fn say(&self, text: &mut String, literals: &[Literal]) {
        let facts: SmallVec<[Fact; 8]> = literals.iter().map(|&literal| self.fact(literal)).collect();
        say(text, &facts);
    }

    /// Lists what some literals are about, but for helpers that have no name.
    fn name(&self, text: &mut String, literals: impl Iterator<Item = Literal>) {
        let are_helpers_named = self.telling.teller.wording().helpers == Helpers::Spoken;
        let named = literals.filter(|&literal| are_helpers_named || !self.telling.is_helper(literal));
        let mut names: SmallVec<[_; 8]> = named.map(|literal| self.fact(literal).subject).collect();
        names.dedup();
        list(text, &names, " and ");
    }

    fn fact(&self, literal: Literal) -> Fact<'a> {
        let (telling, wording) = (self.telling, self.telling.teller.wording());
        match telling.subject(literal) {
            None => {
                let meaning = telling.statement.meaning(literal);
                (wording.helper)(telling.teller.unpacked(), meaning, literal.value(), self.clue)
            }
            Some(Subject { cell, digit: Some(digit), .. }) => {
                Fact::new(telling.name(cell), if literal.value() { "is" } else { "is not" }, DIGITS[usize::from(digit)])
            }
            Some(Subject { cell, .. }) => {
                let (_, verb, object) = wording.states[usize::from(literal.value())];
                Fact::new(telling.name(cell), verb, object)
            }
        }
    }
}
