//! JSON as Python writes it, made fit for a strict parser that has numbers of 64 bits.

use std::borrow::Cow;
use std::ops::Range;

const NOT_FINITE: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
const HIGH_SURROGATES: Range<u32> = 0xd800..0xdc00;
const LOW_SURROGATES: Range<u32> = 0xdc00..0xe000;
/// The length of `\u0000`.
const ESCAPE: usize = 6;

/// `NaN` and `Infinity` become null, and half a surrogate pair a mark for a lost character. A whole number that is too
/// long becomes text, so that it keeps its digits.
pub(super) fn strict(text: &str) -> Cow<'_, str> {
    let (mut mended, mut copied) = (String::new(), 0);
    let (mut at, mut in_string) = (0, false);
    while let Some(&byte) = text.as_bytes().get(at) {
        let (length, replacement) = match byte {
            b'"' => {
                in_string = !in_string;
                (1, None)
            }
            b'\\' if in_string => escape(&text[at..]),
            b'-' | b'0'..=b'9' | b'N' | b'I' if !in_string => word(&text[at..]),
            _ => (1, None),
        };
        if let Some(replacement) = replacement {
            mended.extend([&text[copied..at], &replacement]);
            copied = at + length;
        }
        at += length;
    }
    if copied == 0 { text.into() } else { (mended + &text[copied..]).into() }
}

/// The length of the escape at the start of a text, and what is to replace it.
fn escape(text: &str) -> (usize, Option<String>) {
    let unit = |at: usize| u32::from_str_radix(text.get(at..at + ESCAPE)?.strip_prefix("\\u")?, 16).ok();
    match (unit(0), unit(ESCAPE)) {
        (Some(high), Some(low)) if HIGH_SURROGATES.contains(&high) && LOW_SURROGATES.contains(&low) => {
            (2 * ESCAPE, None)
        }
        (Some(half), _) if HIGH_SURROGATES.contains(&half) || LOW_SURROGATES.contains(&half) => {
            (ESCAPE, Some(char::REPLACEMENT_CHARACTER.into()))
        }
        _ => ("\\n".len(), None),
    }
}

/// The same for a number or a word.
fn word(text: &str) -> (usize, Option<String>) {
    let length = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
    let word = &text[..length];
    let is_whole = word.bytes().skip(1).all(|byte| byte.is_ascii_digit());
    let is_too_long = is_whole && length > 1 && word.parse::<i64>().is_err() && word.parse::<u64>().is_err();
    let replacement =
        if NOT_FINITE.contains(&word) { Some("null".into()) } else { is_too_long.then(|| format!("\"{word}\"")) };
    (length, replacement)
}
