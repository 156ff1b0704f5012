//! What is left of a puzzle, in terms that know no puzzle: counting rules over the open variables.

/// A variable (twice its place in [`Constraints::variables`]), plus 1 if it is denied.
pub(crate) type Literal = u32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bound {
    /// At most this many of the literals hold. Above 1, clause learning lists every subset, so the list must be short.
    AtMost(usize),
    AtLeastOne,
    ExactlyOne,
}

pub(crate) struct Constraints {
    /// The puzzle's number for each open variable.
    pub(super) variables: Vec<usize>,
    places: Vec<Literal>,
    literals: Vec<Literal>,
    rules: Vec<(Bound, usize)>,
    pub links: Option<Links>,
}

/// A graph that must stay connected. Its first nodes are the open variables, and "yes" removes one.
/// No two linked variables may both be "yes".
pub(crate) struct Links {
    pub nodes: usize,
    pub edges: Vec<(usize, usize)>,
}

impl Constraints {
    /// Starts with the `open` ones of the puzzle's `total` variables, and no rules.
    pub fn new(total: usize, open: impl Iterator<Item = usize>) -> Constraints {
        let mut variables = Vec::with_capacity(total);
        let mut places = vec![0; total];
        for variable in open {
            places[variable] = 2 * variables.len() as Literal;
            variables.push(variable);
        }
        let (literals, rules) = (Vec::with_capacity(8 * variables.len()), Vec::with_capacity(3 * variables.len()));
        Constraints { variables, places, literals, rules, links: None }
    }

    /// The node of an open variable in [`Links`].
    pub fn node(&self, variable: usize) -> usize {
        self.places[variable] as usize / 2
    }

    /// At most `most` of these variables take `value`.
    #[inline]
    pub fn at_most(&mut self, most: usize, value: bool, variables: impl Iterator<Item = usize>) {
        self.add(Bound::AtMost(most), value, variables, most + 1);
    }

    #[inline]
    pub fn at_least_one(&mut self, variables: impl Iterator<Item = usize>) {
        self.add(Bound::AtLeastOne, true, variables, 1);
    }

    /// An empty list is a rule that is already met.
    #[inline]
    pub fn exactly_one(&mut self, variables: impl Iterator<Item = usize>) {
        self.add(Bound::ExactlyOne, true, variables, 1);
    }

    #[inline]
    fn add(&mut self, bound: Bound, value: bool, variables: impl Iterator<Item = usize>, shortest: usize) {
        let start = self.literals.len();
        variables.for_each(|variable| self.literals.push(self.places[variable] + Literal::from(!value)));
        if self.literals.len() - start >= shortest {
            self.rules.push((bound, self.literals.len()));
        } else {
            self.literals.truncate(start);
        }
    }

    #[inline(always)]
    pub(super) fn rules(&self) -> impl Iterator<Item = (Bound, &[Literal])> {
        let mut start = 0;
        self.rules.iter().map(move |&(bound, end)| (bound, &self.literals[std::mem::replace(&mut start, end)..end]))
    }
}
