//! Users' text in what we tell them.

/// Why a value is not a grid.
#[derive(Debug)]
pub struct Fault {
    /// The line of the value's text that is at fault, counted from 0.
    pub offset: usize,
    pub cause: String,
}

impl From<String> for Fault {
    fn from(cause: String) -> Fault {
        Fault { offset: 0, cause }
    }
}

impl From<&str> for Fault {
    fn from(cause: &str) -> Fault {
        cause.to_string().into()
    }
}

/// A user's text, with whatever would steer a terminal, or that XML forbids, spelled out.
pub fn printable(text: &str) -> String {
    let steers = |c: char| {
        c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.chars().map(|c| if steers(c) { c.escape_default().collect() } else { c.to_string() }).collect()
}

/// The start of a user's text, for an error message.
pub(crate) fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(40).collect();
    format!("'{}{}'", printable(&start), if start.len() < text.len() { "..." } else { "" })
}

pub(crate) fn unexpected(character: char) -> String {
    format!("{} is not expected here", excerpt(&character.to_string()))
}
