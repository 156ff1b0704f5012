//! What stands around a reply's cells: thinking, the answer's tags, LaTeX, HTML and end tokens.

use regex::Regex;
use std::borrow::Cow;
use std::sync::LazyLock;

pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// A tag that begins thinking or, with the group `end`, ends it, in whatever brackets a family of models has.
static THINKING: LazyLock<Regex> = LazyLock::new(|| {
    const WORDS: &str = "(think|thinking|thought|reasoning|scratchpad|analysis)";
    pattern(&format!(
        r"(?i-u)(?<end><\|channel\|>final|assistantfinal|<channel\|>|(<|\[|(?u-i:◁))\|?(/|end_(of_)?)(\w+:)?{WORDS}\|?(>|\]|(?u-i:▷)))|<\|channel\|?>{WORDS}|(<|\[|(?u-i:◁))\|?((begin|start)_(of_)?)?(\w+:)?{WORDS}\|?(>|\]|(?u-i:▷))"
    ))
});
static ANSWER_BEGINS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)<answer>"));
static ANSWER_ENDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)</answer>"));

/// Thinking that is not begun began in the prompt, and thinking that is not ended goes on to the end.
pub(super) fn without_thinking(reply: &str) -> Cow<'_, str> {
    let (mut said, mut from) = (String::new(), Some(0));
    for tag in THINKING.captures_iter(reply) {
        let (place, ends) = (tag.get(0).expect("it matched").range(), tag.name("end").is_some());
        match (from, ends) {
            (Some(_), true) => said.clear(),
            (Some(from), false) => said.extend([&reply[from..place.start], "\n(thinking)\n"]),
            (None, _) => {}
        }
        from = ends.then_some(place.end);
    }
    match from.map_or("", |from| &reply[from..]) {
        rest if said.is_empty() => rest.into(),
        rest => (said + rest).into(),
    }
}

/// The content of each `<answer>` element, the last first, and whether it is closed.
pub(super) fn answer_elements(said: &str) -> impl Iterator<Item = (&str, bool)> {
    let elements: Vec<&str> = ANSWER_BEGINS.split(said).skip(1).collect();
    elements
        .into_iter()
        .rev()
        .map(|element| ANSWER_ENDS.find(element).map_or((element, false), |end| (&element[..end.start()], true)))
}

/// A reply with nothing left but its closed `<answer>` elements.
pub fn closed_answers(reply: &str) -> String {
    let said = without_thinking(reply);
    let closed = answer_elements(&said).filter(|&(_, is_closed)| is_closed);
    closed.fold(String::new(), |later, (content, _)| format!("<answer>{content}</answer>{later}"))
}

/// What each kind of markup gives way to, in this order.
const REPLACEMENTS: [(&str, &str); 14] = [
    (r"(?m)^ *```[a-z]*\r?$", ""),
    // Line ends: inside a JSON string, in LaTeX and HTML, and on other systems.
    (r"\\+n([^a-z]|$)", "\n$1"),
    (r"(\\\\(\[[0-9a-z.]+\])?|\\newline|<br ?/?>|</(tr|p|li|div)>|\r)[ \t]*\n?", "\n"),
    // A full stop after markup ends a sentence, and is no cell.
    (r"(?m)[}$`]\.$", " "),
    // An HTML table may give each cell a line.
    (r"</t[dh]>[ \t\n]*", " "),
    // LaTeX's commands whose arguments are not text.
    (r"\\begin\{(array|tabular)\} *\{([^{}]|\{[^{}]*\})*\}|\\(begin|end|[a-z]*color|cline)\{[^{}]*\}", " "),
    (r"\\blacksquare|[\u{25a0}\u{2588}\u{2b1b}]", "#"),
    (r"\\cdot|\u{b7}", "."),
    (r"\\ast|\\star", "*"),
    (r"\\([#*_.])", "$1"),
    (r"\\[a-zA-Z]+|\\[^\n]|[{}$&~`]|</?[a-zA-Z|][^<>\n]*>", " "),
    // A table's empty cell. Neighbours share a bar, so it takes two passes.
    (r"\| +\|", "|.|"),
    (r"\| +\|", "|.|"),
    // Indented JSON gives each cell a line.
    (r#"(?m)^ *("?[^ ,\n\[\]]{1,3}"?,) *\n"#, "$1"),
];

static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| REPLACEMENTS.map(|(markup, _)| pattern(markup)).to_vec());

pub(super) fn strip(text: &str) -> String {
    const AS_EMOJI: char = '\u{fe0f}';
    let mut text: String = text.chars().filter(|&character| character != AS_EMOJI).map(in_ascii).collect();
    for (markup, (_, plain)) in PATTERNS.iter().zip(REPLACEMENTS) {
        if let Cow::Owned(changed) = markup.replace_all(&text, plain) {
            text = changed;
        }
    }
    text
}

/// Chinese and Japanese text has wide forms of digits and signs, and a drawn table has its own lines.
fn in_ascii(character: char) -> char {
    const WIDE_OFFSET: u32 = '\u{ff01}' as u32 - '!' as u32;
    match character {
        '\u{ff01}'..='\u{ff5e}' => char::from((character as u32 - WIDE_OFFSET) as u8),
        '\u{3001}' => ',',
        '\u{2502}' | '\u{2503}' | '\u{2551}' => '|',
        '\u{2500}'..='\u{257f}' => '=',
        '\n' | '\r' => character,
        _ if character.is_whitespace() => ' ',
        _ => character,
    }
}
