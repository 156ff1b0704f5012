//! What is left of a puzzle, in terms that know no puzzle: counting rules over the open variables.

use crate::bits::keep_where;

/// A variable (twice its place in [`Constraints::variables`]), plus 1 if it is denied.
pub(crate) type Literal = u32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bound {
    /// At most this many of the literals hold. Above 1, clause learning lists every subset, so the list must be short.
    AtMost(usize),
    AtLeast(usize),
    AtLeastOne,
    ExactlyOne,
}

/// A bound on a stretch of [`Constraints::literals`].
#[derive(Clone, Copy)]
struct Rule {
    bound: Bound,
    start: u32,
    length: u32,
}

impl Rule {
    const SHAPES: usize = 32;

    /// The same for rules that take the same path through the code.
    fn shape(self) -> usize {
        let kind = match self.bound {
            Bound::AtMost(most) => usize::from(most > 1),
            Bound::AtLeast(_) => 1,
            Bound::AtLeastOne => 2,
            Bound::ExactlyOne => 3,
        };
        8 * kind + self.length.min(7) as usize
    }
}

pub(crate) struct Constraints {
    /// The puzzle's number for each open variable.
    pub(super) variables: Vec<usize>,
    places: Vec<Literal>,
    literals: Vec<Literal>,
    rules: Vec<Rule>,
    pub links: Option<Links>,
    pub areas: Vec<Area>,
}

/// A graph that must stay connected. Its first nodes are the open variables, and "yes" removes one.
/// No two linked variables may both be "yes".
pub(crate) struct Links {
    pub nodes: usize,
    pub edges: Vec<(usize, usize)>,
}

/// A graph whose nodes that hold must be connected. A node without a literal is known to hold.
pub(crate) struct Area {
    pub nodes: Vec<Option<Literal>>,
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
        Constraints { variables, places, literals, rules, links: None, areas: Vec::new() }
    }

    /// The node of an open variable in [`Links`].
    pub fn node(&self, variable: usize) -> usize {
        self.places[variable] as usize / 2
    }

    /// The literal that says that an open variable takes `value`.
    #[inline]
    pub fn literal(&self, variable: usize, value: bool) -> Literal {
        self.places[variable] + Literal::from(!value)
    }

    /// At most `most` of these variables take the value beside them.
    #[inline]
    pub fn limit(&mut self, most: usize, values: impl Iterator<Item = (usize, bool)>) {
        let start = self.literals.len();
        values.for_each(|(variable, value)| self.literals.push(self.literal(variable, value)));
        let length = self.literals.len() - start;
        // It is quicker to count the rarer side.
        let bound = match length.saturating_sub(most) {
            0 => return self.literals.truncate(start),
            denied if denied >= most => Bound::AtMost(most),
            1 => Bound::AtLeastOne,
            denied => Bound::AtLeast(denied),
        };
        if bound != Bound::AtMost(most) {
            self.literals[start..].iter_mut().for_each(|literal| *literal ^= 1);
        }
        self.rules.push(Rule { bound, start: start as u32, length: length as u32 });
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

    #[inline]
    fn add(&mut self, bound: Bound, value: bool, variables: impl Iterator<Item = usize>, shortest: usize) {
        let start = self.literals.len();
        variables.for_each(|variable| self.literals.push(self.places[variable] + Literal::from(!value)));
        if self.literals.len() - start >= shortest {
            self.rules.push(Rule { bound, start: start as u32, length: (self.literals.len() - start) as u32 });
        } else {
            self.literals.truncate(start);
        }
    }

    #[inline(always)]
    pub(super) fn rules(&self) -> impl Iterator<Item = (Bound, &[Literal])> {
        self.rules.iter().map(|&rule| self.spelt(rule))
    }

    /// The rules with those of one shape together, so that the processor can predict its way through them.
    pub(super) fn rules_by_shape(&self) -> Vec<(Bound, &[Literal])> {
        let mut places = [0; Rule::SHAPES + 1];
        self.rules.iter().for_each(|rule| places[rule.shape() + 1] += 1);
        (1..Rule::SHAPES).for_each(|shape| places[shape] += places[shape - 1]);
        let mut sorted = vec![(Bound::AtLeastOne, &[][..]); self.rules.len()];
        for &rule in &self.rules {
            sorted[places[rule.shape()]] = self.spelt(rule);
            places[rule.shape()] += 1;
        }
        sorted
    }

    #[inline(always)]
    fn spelt(&self, rule: Rule) -> (Bound, &[Literal]) {
        (rule.bound, &self.literals[rule.start as usize..][..rule.length as usize])
    }
}

/// Builds constraints that are all of one kind, variable by variable: quicker than looking for each rule's members.
pub(crate) struct Groups(Constraints);

impl Groups {
    /// For a puzzle of `total` variables, in `count` groups of at most `longest`.
    pub fn new(total: usize, count: usize, longest: usize) -> Groups {
        let empty = |group: usize| Rule { bound: Bound::ExactlyOne, start: (group * longest) as u32, length: 0 };
        let (literals, rules) = (vec![0; count * longest], (0..count).map(empty).collect());
        Groups(Constraints {
            variables: Vec::with_capacity(total),
            places: Vec::new(),
            literals,
            rules,
            links: None,
            areas: Vec::new(),
        })
    }

    /// Adds an open variable, which is in these groups.
    #[inline(always)]
    pub fn add<const N: usize>(&mut self, variable: usize, groups: [usize; N]) {
        let Constraints { variables, literals, rules, .. } = &mut self.0;
        for group in groups {
            let rule = &mut rules[group];
            literals[(rule.start + rule.length) as usize] = 2 * variables.len() as Literal;
            rule.length += 1;
        }
        variables.push(variable);
    }

    /// An empty group is a rule that is already met.
    pub fn exactly_one_of_each(mut self) -> Constraints {
        keep_where(&mut self.0.rules, |rule| rule.length > 0);
        self.0
    }
}
