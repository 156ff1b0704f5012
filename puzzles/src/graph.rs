//! A board as yes/no variables and typed groups of them: all that the looped network sees.

/// Which variables share a rule.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Graph {
    /// The kind of each variable: [`Graph::GIVEN`], or a kind of open variable that the puzzle defines.
    pub variables: Vec<u8>,
    /// The kind of each group.
    pub groups: Vec<u8>,
    /// The variables of all groups, one group after another.
    pub members: Vec<u32>,
    /// Where each group ends in `members`.
    pub ends: Vec<u32>,
    /// If so, a member is twice its variable, plus 1 where it is denied.
    pub has_signs: bool,
}

impl Graph {
    /// The kind of a variable that is known to be "yes", as a Sudoku's given digit is.
    pub const GIVEN: u8 = 0;
    /// The first kind of open variable.
    pub const OPEN: u8 = 1;
    /// The kinds of variable that a puzzle may have, unless [`crate::Encoding::graph_kinds`] says otherwise.
    pub(crate) const VARIABLE_KINDS: usize = 4;
    /// The same for the kinds of group.
    pub const GROUP_KINDS: usize = 12;

    /// The members that stand for one variable.
    pub fn signs(&self) -> usize {
        1 + usize::from(self.has_signs)
    }

    /// Adds a group, unless it has no members.
    pub fn add_group(&mut self, kind: u8, members: impl IntoIterator<Item = usize>) {
        let start = self.members.len();
        self.members.extend(members.into_iter().map(|variable| variable as u32));
        if self.members.len() > start {
            self.groups.push(kind);
            self.ends.push(self.members.len() as u32);
        }
    }

    /// The kind and the members of each group.
    #[inline(always)]
    pub fn iter_groups(&self) -> impl Iterator<Item = (usize, &[u32])> {
        let mut start = 0;
        self.groups.iter().zip(&self.ends).map(move |(&kind, &end)| {
            (usize::from(kind), &self.members[std::mem::replace(&mut start, end as usize)..end as usize])
        })
    }
}
