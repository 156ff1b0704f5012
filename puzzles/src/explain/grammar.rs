//! Lists, clauses and templates, whatever they speak of.

use super::Fact;
use smallvec::SmallVec;

const PLURALS: [(&str, &str); 3] = [("is", "are"), ("is not", "are not"), ("has", "have")];

/// "a, b and c".
pub(super) fn list(text: &mut String, items: impl IntoIterator<Item = impl AsRef<str>>, last_word: &str) {
    let mut items = items.into_iter().enumerate().peekable();
    while let Some((at, item)) = items.next() {
        if at > 0 {
            *text += if items.peek().is_some() { ", " } else { last_word };
        }
        *text += item.as_ref();
    }
}

struct Clause<'a> {
    subjects: SmallVec<[&'a str; 8]>,
    verb: &'static str,
    objects: SmallVec<[&'a str; 8]>,
}

impl Clause<'_> {
    fn plural_verb(&self) -> Option<&'static str> {
        PLURALS.iter().find(|pair| pair.0 == self.verb).map(|pair| pair.1)
    }

    fn write(&self, text: &mut String) {
        list(text, &self.subjects, " and ");
        text.extend([" ", self.plural_verb().filter(|_| self.subjects.len() > 1).unwrap_or(self.verb), " "]);
        list(text, &self.objects, if self.verb.contains("not") { " or " } else { " and " });
    }
}

/// Says some facts. Those of one subject go together, and then the subjects of which the same is said.
pub(super) fn say(text: &mut String, facts: &[Fact]) {
    let mut by_subject: SmallVec<[Clause; 2]> = SmallVec::new();
    for Fact { subject, verb, object } in facts {
        let mut earlier = by_subject.iter_mut().rev();
        match earlier.find(|clause| clause.subjects[0] == subject && clause.verb == *verb) {
            Some(clause) => clause.objects.push(object),
            None => by_subject.push(Clause {
                subjects: SmallVec::from_elem(&subject[..], 1),
                verb,
                objects: SmallVec::from_elem(&object[..], 1),
            }),
        }
    }
    let mut clauses: SmallVec<[Clause; 2]> = SmallVec::new();
    for clause in by_subject {
        let alike = clauses.iter_mut().find(|other| other.verb == clause.verb && other.objects == clause.objects);
        match alike.filter(|_| clause.plural_verb().is_some()) {
            Some(other) => other.subjects.push(clause.subjects[0]),
            None => clauses.push(clause),
        }
    }
    for (at, clause) in clauses.iter().enumerate() {
        if at > 0 {
            *text += if at + 1 < clauses.len() { ", " } else { ", and " };
        }
        clause.write(text);
    }
}

/// Writes a template. `fill` writes a `{gap}` and tells whether it had anything to say, and `{?gap}` only asks that. Of
/// `[a|b]` the first choice counts whose gaps all had something to say, if there is one.
pub(super) fn expand(text: &mut String, template: &str, fill: &impl Fn(&mut String, &str) -> bool) {
    let mut rest = template;
    while let Some((before, choices, after)) = bracketed(rest, *b"[]") {
        fill_gaps(text, before, fill);
        let start = text.len();
        for choice in choices.split('|') {
            if fill_gaps(text, choice, fill) {
                break;
            }
            text.truncate(start);
        }
        rest = after;
    }
    fill_gaps(text, rest, fill);
}

fn fill_gaps(text: &mut String, mut rest: &str, fill: &impl Fn(&mut String, &str) -> bool) -> bool {
    let mut is_whole = true;
    while let Some((before, gap, after)) = bracketed(rest, *b"{}") {
        *text += before;
        let start = text.len();
        is_whole &= fill(text, gap.trim_start_matches('?'));
        if gap.starts_with('?') {
            text.truncate(start);
        }
        rest = after;
    }
    *text += rest;
    is_whole
}

/// What stands before, in and after the first pair of these brackets.
fn bracketed(text: &str, [opening, closing]: [u8; 2]) -> Option<(&str, &str, &str)> {
    // On so short a text, this is quicker than `split_once`.
    let start = text.bytes().position(|byte| byte == opening)?;
    let end = start + text[start..].bytes().position(|byte| byte == closing)?;
    Some((&text[..start], &text[start + 1..end], &text[end + 1..]))
}

/// With a capital, unless it begins with the name of a cell, and with a full stop.
pub(super) fn as_sentence(mut clause: String) -> String {
    if !clause.as_bytes()[1].is_ascii_digit() {
        clause[..1].make_ascii_uppercase();
    }
    clause + "."
}
