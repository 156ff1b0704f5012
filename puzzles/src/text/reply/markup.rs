//! Taking LaTeX, HTML and end tokens away from around the cells.

use super::pattern;
use regex::Regex;
use std::borrow::Cow;
use std::sync::LazyLock;

/// What each kind of markup gives way to, in this order.
const REPLACEMENTS: [(&str, &str); 13] = [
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
    let mut text: String = text.chars().map(in_ascii).collect();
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
