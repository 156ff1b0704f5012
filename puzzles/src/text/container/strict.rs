//! Plain text in a strict form: a board is one line, or a block of lines up to a blank one.

use super::expected::Expected;
use super::json_value;
use super::text::gather;
use crate::text::tokens::FENCE;
use crate::text::{Format, Lines, Row, game_id, url};

/// No board has more lines, with its margin or its signs.
const MOST_LINES: usize = 100;

/// A blank line, a spreadsheet's empty row or its `sep=`, a comment or Markdown's fence.
fn is_between_boards(line: &str) -> bool {
    line.trim_matches([',', ';']).is_empty() || ["#", "//", FENCE, "sep="].iter().any(|start| line.starts_with(start))
}

fn is_whole_board(line: &str) -> bool {
    line.contains('/') || game_id::is_game_id(line) || json_value::starts(line)
}

pub(super) fn next(expected: &Expected, lines: &mut Lines) -> Option<Row> {
    let first = lines.find(|line| !is_between_boards(line.trimmed()))?;
    let text = first.trimmed();
    if let Err(cause) = &first.text {
        return Some(Row::faulty(first.number, cause));
    } else if json_value::starts(text) {
        return Some(json_value::read_line(&first));
    } else if text.starts_with(game_id::SAVE_FILE) {
        return Some(gather(&first, lines, |next| {
            game_id::is_save_line(next) && !next.starts_with(game_id::SAVE_FILE)
        }));
    } else if text.starts_with(url::PZPR_FILE) {
        return Some(gather(&first, lines, |next| !next.starts_with(url::PZPR_FILE)));
    } else if is_whole_board(text) || !matches!(expected.options.format, Format::Auto | Format::Grid) {
        return Some(Row::new(first.number, text.into()));
    }
    let (mut block, mut count) = (text.to_string(), 1);
    while let Some(line) = lines.next_if(|line| !is_between_boards(line) && !is_whole_board(line)) {
        count += 1;
        if count <= MOST_LINES {
            block.extend(["\n", line.trimmed()]);
        }
    }
    if count > MOST_LINES {
        return Some(Row::faulty(first.number, format!("no board has {count} lines: part boards with a blank line")));
    }
    Some(Row { block: Some(Format::Grid), ..Row::new(first.number, block.into()) })
}
