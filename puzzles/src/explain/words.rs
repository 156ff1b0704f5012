//! A deduction as a sentence: what follows, by which rule, and from what.

use super::{Fact, Stated, Subject, Teller};
use crate::engine::{Deduction, Ground, Literal, Rule};
use smallvec::SmallVec;

/// Room for a usual sentence.
const USUAL_BYTES: usize = 128;

pub(super) struct Writer<'a> {
    stated: &'a Stated,
    teller: &'a dyn Teller,
    /// By cell of the board's array.
    names: Vec<String>,
    numbers: Vec<String>,
}

impl<'a> Writer<'a> {
    pub fn new(stated: &'a Stated, teller: &'a dyn Teller) -> Writer<'a> {
        let size = teller.board().size;
        let numbers = (0..=size.rows.max(size.cols)).map(|number| number.to_string()).collect();
        let mut writer = Writer { stated, teller, names: Vec::new(), numbers };
        let name = |cell: usize| ["r", writer.row(cell), "c", writer.column(cell)].concat();
        writer.names = (0..size.cells()).map(name).collect();
        writer
    }

    fn row(&self, cell: usize) -> &str {
        &self.numbers[(cell / self.teller.board().size.cols + 1).saturating_sub(self.teller.margin().rows)]
    }

    fn column(&self, cell: usize) -> &str {
        &self.numbers[(cell % self.teller.board().size.cols + 1).saturating_sub(self.teller.margin().cols)]
    }

    pub fn sentence(&self, Deduction { literal, ground, premises, .. }: &Deduction) -> String {
        let (mut text, is_broken) = (String::with_capacity(USUAL_BYTES), *literal == Literal::FALSE);
        text += match ground {
            Ground::Assumption => "Suppose that ",
            Ground::Refutation(_) => "So ",
            _ if is_broken => "That cannot be",
            _ => "",
        };
        if !is_broken {
            self.say(&mut text, &[*literal]);
        }
        if text.starts_with("the ") {
            text[..1].make_ascii_uppercase();
        }
        if let Some((rule, _)) = self.stated.statement.rule_of(ground) {
            text += ": ";
            self.fill_gaps(&mut text, rule, self.stated.statement.literals_of_ground(ground));
            if !premises.is_empty() {
                text += if is_broken { ", but " } else { ", and " };
                self.say(&mut text, premises);
            }
        }
        if matches!(ground, Ground::Connection(_)) && !is_broken {
            let is_inside = self.stated.statement.literals_of_ground(ground).contains(literal);
            text += if is_inside { ". There is no other way" } else { ". It is out of reach" };
        }
        text + "."
    }

    fn say(&self, text: &mut String, literals: &[Literal]) {
        let &[literal] = literals else {
            return say(text, &literals.iter().map(|&literal| self.fact(literal)).collect::<Vec<_>>());
        };
        let Fact { subject, verb, object } = self.fact(literal);
        *text += &subject;
        text.push(' ');
        *text += verb;
        text.push(' ');
        *text += &object;
    }

    fn fact(&self, literal: Literal) -> Fact<'_> {
        match self.stated.subject(literal) {
            None => self.teller.helper(self.stated.statement.meaning(literal), literal.value()),
            Some(Subject { cell, digit: Some(digit), .. }) => {
                let verb = if literal.value() { "is" } else { "is not" };
                Fact::new(&self.names[cell], verb, &self.numbers[usize::from(digit)])
            }
            Some(Subject { cell, .. }) => {
                let (_, verb, object) = self.teller.wording().states[usize::from(literal.value())];
                Fact::new(&self.names[cell], verb, object)
            }
        }
    }

    fn fill_gaps(&self, text: &mut String, rule: Rule, literals: &[Literal]) {
        let subjects = || literals.iter().filter_map(|&literal| Some((self.stated.subject(literal)?, literal.value())));
        let first = || subjects().next().expect("the rule counts cells").0;
        let last = || subjects().next_back().expect("the rule counts cells").0;
        let clue = || self.teller.clue_words(rule.clue.expect("the rule has a clue"));
        let mut rest = self.teller.wording().rules[usize::from(rule.number)].text;
        // On so short a text, this is quicker than `split_once`.
        let place_of = |text: &str, symbol: u8| text.bytes().position(|byte| byte == symbol);
        while let Some(start) = place_of(rest, b'{') {
            let end = place_of(&rest[start..], b'}').expect("a gap is closed") + start;
            let (gap, after) = (&rest[start + 1..end], &rest[end + 1..]);
            *text += &rest[..start];
            match gap {
                "place" => *text += &clue()[0],
                "value" => *text += &clue()[1],
                "first" => *text += &self.names[first().cell],
                "last" => *text += &self.names[last().cell],
                "row" => *text += self.row(first().cell),
                "column" => *text += self.column(first().cell),
                "digit" => *text += &self.numbers[usize::from(first().digit.unwrap_or_default())],
                "line" if self.row(first().cell) == self.row(last().cell) => {
                    text.extend(["row ", self.row(first().cell)])
                }
                "line" => text.extend(["column ", self.column(first().cell)]),
                "yes" | "no" => {
                    let counted = subjects().filter(|&(_, value)| value == (gap == "yes"));
                    let names: Vec<&str> = counted.map(|(subject, _)| &self.names[subject.cell][..]).collect();
                    list(text, names.iter().copied().chain(names.is_empty().then_some("none")), " and ");
                }
                _ => unreachable!("there is no gap {gap}"),
            }
            rest = after;
        }
        *text += rest;
    }
}

/// "a, b and c".
fn list<'a>(text: &mut String, items: impl Iterator<Item = &'a str>, last_word: &str) {
    let mut items = items.enumerate().peekable();
    while let Some((at, item)) = items.next() {
        if at > 0 {
            *text += if items.peek().is_some() { ", " } else { last_word };
        }
        *text += item;
    }
}

/// Says some facts, with those together that differ only in their objects, or only in their subjects.
fn say(text: &mut String, facts: &[Fact]) {
    let mut unsaid: SmallVec<[&Fact; 16]> = facts.iter().collect();
    while let Some(&first) = unsaid.first() {
        let has_subject = |fact: &&Fact| fact.verb == first.verb && fact.subject == first.subject;
        let has_object = |fact: &&Fact| fact.verb == first.verb && fact.object == first.object;
        match first.plural_verb() {
            Some(verb) if !unsaid[1..].iter().any(has_subject) && unsaid[1..].iter().any(has_object) => {
                list(text, unsaid.iter().copied().filter(has_object).map(|fact| &*fact.subject), " and ");
                text.extend([" ", verb, " ", &first.object]);
                unsaid.retain(|fact| !has_object(fact));
            }
            _ => {
                text.extend([&first.subject, " ", first.verb, " "]);
                let last_word = if first.verb.contains("not") { " or " } else { " and " };
                list(text, unsaid.iter().copied().filter(has_subject).map(|fact| &*fact.object), last_word);
                unsaid.retain(|fact| !has_subject(fact));
            }
        }
        if !unsaid.is_empty() {
            *text += "; ";
        }
    }
}
