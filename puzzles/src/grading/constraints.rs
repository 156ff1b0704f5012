//! What is left of a puzzle, in terms that know no puzzle: counting rules over the open variables.

use crate::bits::keep_where;

/// A variable (twice its place in [`Constraints::variables`]), plus 1 if it is denied.
pub(crate) type Literal = u32;

/// From `least` to `most` of some literals hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Bound {
    pub least: u16,
    pub most: u16,
    /// A bit for a number that is not allowed. The range then ends no further than beside that.
    pub gaps: u16,
}

impl Bound {
    pub(super) const EXACTLY_ONE: Bound = Bound::between(1, 1);

    pub(super) const fn between(least: u16, most: u16) -> Bound {
        Bound { least, most, gaps: 0 }
    }
}

/// A bound on a stretch of [`Constraints::literals`].
#[derive(Clone, Copy)]
pub(super) struct Rule {
    pub bound: Bound,
    pub length: u16,
    pub start: u32,
}

pub(crate) struct Constraints {
    /// The puzzle's number for each open variable.
    pub(super) variables: Vec<usize>,
    places: Vec<Literal>,
    pub(super) literals: Vec<Literal>,
    pub(super) rules: Vec<Rule>,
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

    /// With room for so many counts, and for all their literals.
    pub fn counter(&mut self, counts: usize, literals: usize) -> Counter<'_> {
        let no_rule = Rule { bound: Bound::between(0, 0), length: 0, start: 0 };
        let (rules, start) = (self.rules.len(), self.literals.len());
        self.rules.resize(rules + counts, no_rule);
        self.literals.resize(start + literals, 0);
        Counter { constraints: self, rules, literals: start }
    }

    /// At most `most` of these variables take `value`. Above 1, clause learning lists every subset, so they must be few.
    #[inline]
    pub fn at_most(&mut self, most: usize, value: bool, variables: impl Iterator<Item = usize>) {
        self.add(Bound::between(0, most as u16), value, variables, most + 1);
    }

    #[inline]
    pub fn at_least_one(&mut self, variables: impl Iterator<Item = usize>) {
        self.add(Bound::between(1, u16::MAX), true, variables, 1);
    }

    #[inline]
    fn add(&mut self, bound: Bound, value: bool, variables: impl Iterator<Item = usize>, shortest: usize) {
        let start = self.literals.len();
        variables.for_each(|variable| self.literals.push(self.places[variable] + Literal::from(!value)));
        let length = (self.literals.len() - start) as u16;
        if usize::from(length) >= shortest {
            self.rules.push(Rule {
                bound: Bound { most: bound.most.min(length), ..bound },
                length,
                start: start as u32,
            });
        } else {
            self.literals.truncate(start);
        }
    }

    /// By literal, whether anything may follow from it alone.
    pub(super) fn literals_with_consequences(&self) -> Vec<bool> {
        let mut has_consequence = vec![self.links.is_some() || !self.areas.is_empty(); 2 * self.variables.len()];
        for (Bound { least, most, gaps }, literals) in self.rules() {
            let is_pair = gaps != 0 && literals.len() == 2;
            let (if_holding, if_failing) = (is_pair || most <= 1, is_pair || usize::from(least) + 1 >= literals.len());
            if if_holding || if_failing {
                for &literal in literals {
                    has_consequence[literal as usize] |= if_holding;
                    has_consequence[literal as usize ^ 1] |= if_failing;
                }
            }
        }
        has_consequence
    }

    #[inline(always)]
    pub(super) fn rules(&self) -> impl Iterator<Item = (Bound, &[Literal])> {
        self.rules.iter().map(|&rule| (rule.bound, self.literals_of(rule)))
    }

    #[inline(always)]
    pub(super) fn literals_of(&self, rule: Rule) -> &[Literal] {
        &self.literals[rule.start as usize..][..rule.length.into()]
    }
}

/// Adds what is left of some counts. No branch depends on how much that is, since the processor could not predict it.
pub(crate) struct Counter<'a> {
    constraints: &'a mut Constraints,
    /// How many are in use.
    rules: usize,
    literals: usize,
}

impl Counter<'_> {
    /// Of some variables and the values beside them, each with whether it is open, and whether it has that value.
    /// Returns whether the bound can still be broken.
    #[inline(always)]
    pub fn count(&mut self, bound: Bound, values: impl Iterator<Item = (usize, bool, [bool; 2])>) -> bool {
        let Constraints { places, literals, rules, .. } = &mut *self.constraints;
        let (places, room, mut length, mut holding) = (&places[..], &mut literals[self.literals..], 0, 0);
        for (variable, value, [is_open, holds]) in values {
            room[usize::from(length)] = places[variable] + Literal::from(!value);
            length += u16::from(is_open);
            holding += u16::from(holds);
        }
        let (least, most) = (bound.least.saturating_sub(holding), (bound.most - holding).min(length));
        let gaps = bound.gaps.unbounded_shr(holding.into()) & !u16::MAX.unbounded_shl(u32::from(most) + 1);
        let is_binding = (least > 0) | (most < length) | (gaps != 0);
        rules[self.rules] = Rule { bound: Bound { least, most, gaps }, length, start: self.literals as u32 };
        self.rules += usize::from(is_binding);
        self.literals += usize::from(length);
        is_binding
    }
}

impl Drop for Counter<'_> {
    fn drop(&mut self) {
        self.constraints.rules.truncate(self.rules);
        self.constraints.literals.truncate(self.literals);
    }
}

/// Builds constraints that are all of one kind, variable by variable: quicker than looking for each rule's members.
pub(crate) struct Groups(Constraints);

impl Groups {
    /// For a puzzle of `total` variables, in `count` groups of at most `longest`.
    pub fn new(total: usize, count: usize, longest: usize) -> Groups {
        let empty = |group: usize| Rule { bound: Bound::EXACTLY_ONE, start: (group * longest) as u32, length: 0 };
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
            literals[rule.start as usize + usize::from(rule.length)] = 2 * variables.len() as Literal;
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
