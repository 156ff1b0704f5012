//! Keeps the boards' own reference from being scored in place of replies that stand elsewhere in the rows.

use gridsmith_puzzles::text::{ReadOptions, Row, printable};

/// The first field of a file that may hold a reply, though its name is not known for that.
#[derive(Default)]
pub(super) struct Rival(Option<(usize, String)>);

impl Rival {
    /// Takes note of a row, in the first pass.
    pub fn note(&mut self, row: &Row, options: &ReadOptions) {
        if self.0.is_none() {
            self.0 = row.unexplained_field(options).map(|path| (row.line(), printable(&path)));
        }
    }

    /// The warning for a file whose field `scored` has a name that references have too. If that field repeats the
    /// reference throughout, it is a refusal.
    pub fn judge(&self, scored: &str, repeats_reference: bool) -> Result<Option<String>, String> {
        let Some((line, path)) = &self.0 else { return Ok(None) };
        if repeats_reference {
            return Err(format!(
                "'{scored}' repeats the boards' own solutions throughout, and '{path}' (line {line}) may hold a reply. \
                 Name the one to score with --answer-field"
            ));
        }
        Ok(Some(format!(
            "'{scored}' was scored, but '{path}' (line {line}) may hold a reply: name the one to score with --answer-field"
        )))
    }
}
