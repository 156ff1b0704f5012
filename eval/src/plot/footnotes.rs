//! Lines of text under a finished picture.

use gridsmith_puzzles::text::printable;
use minijinja::HtmlEscape;

const FONT_SIZE: usize = 12;
const LINE_HEIGHT: usize = 15;
const LETTER_WIDTH: usize = 7;
const INDENT: usize = 8;

/// `svg` must begin with its width and its height, as plotters writes them.
pub(crate) fn with_footnotes(svg: String, footnotes: &[String]) -> String {
    if footnotes.is_empty() {
        return svg;
    }
    let mut lengths = svg.split('"').filter_map(|part| part.parse::<usize>().ok());
    let width = lengths.next().expect("the picture has a width");
    let mut height = lengths.next().expect("the picture has a height");
    let mut texts = String::new();
    for footnote in footnotes {
        for line in textwrap::wrap(&printable(footnote), width / LETTER_WIDTH) {
            height += LINE_HEIGHT;
            texts += &format!(r#"<text x="{INDENT}" y="{height}">{}</text>"#, HtmlEscape(&line));
        }
    }
    height += LINE_HEIGHT / 2;
    format!(
        r##"<svg width="{width}" height="{height}" viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg"><rect width="{width}" height="{height}" fill="#fff"/>{svg}<g font-family="sans-serif" font-size="{FONT_SIZE}" fill="#b3122a">{texts}</g></svg>"##
    )
}
