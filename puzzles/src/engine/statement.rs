//! Rules as yes/no variables under two kinds of constraint: counts and connections.

use crate::Size;
use crate::random::bits_of;
use std::ops::{Not, Range, RangeInclusive};

/// A variable or its denial. Variable 0 always holds, and stands in where a rule reaches past the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Literal(u32);

impl Literal {
    pub const TRUE: Literal = Literal(0);
    pub const FALSE: Literal = Literal(1);

    /// One of the answer's variables, counted from 0.
    pub fn answer(number: usize) -> Literal {
        Literal::new(number + 1, true)
    }

    pub(super) fn new(variable: usize, value: bool) -> Literal {
        Literal(2 * variable as u32 + u32::from(!value))
    }

    /// Itself if `value` is true, and else its denial.
    pub fn is(self, value: bool) -> Literal {
        if value { self } else { !self }
    }

    pub(super) fn variable(self) -> usize {
        self.index() / 2
    }

    /// Its variable, counted from 0 as the answer's are. A constant has none.
    pub fn number(self) -> Option<usize> {
        self.variable().checked_sub(1)
    }

    /// The value that it gives its variable.
    pub fn value(self) -> bool {
        self.0.is_multiple_of(2)
    }

    /// `values` has one for each variable, by its number.
    pub(super) fn holds_for(self, values: &[bool]) -> bool {
        self.number().is_none_or(|number| values[number]) == self.value()
    }

    /// Its place in a table of all literals.
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Not for Literal {
    type Output = Literal;

    fn not(self) -> Literal {
        Literal(self.0 ^ 1)
    }
}

/// Where a board may give a clue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Place {
    Cell,
    /// Between a cell and the one on its right.
    Right,
    Below,
    /// Beside a line.
    Margin,
}

/// One thing that a board gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Clue {
    pub place: Place,
    at: u32,
}

impl Clue {
    pub fn new(place: Place, at: usize) -> Clue {
        Clue { place, at: at as u32 }
    }

    pub fn cell(cell: usize) -> Clue {
        Clue::new(Place::Cell, cell)
    }

    pub fn margin(line: usize) -> Clue {
        Clue::new(Place::Margin, line)
    }

    /// Its place in a table of all clues.
    pub(super) fn index(self) -> usize {
        const PLACES: usize = Place::Margin as usize + 1;
        PLACES * self.at() + self.place as usize
    }

    /// Its cell, or its line.
    pub fn at(self) -> usize {
        self.at as usize
    }
}

/// Why a constraint holds: a rule, by its place in the puzzle's list of them, and the clue that it applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rule {
    pub number: u8,
    pub clue: Option<Clue>,
}

impl Rule {
    /// For statements of no puzzle, which have no list of rules.
    pub(super) const UNNAMED: Rule = Rule::new(0);

    pub const fn new(number: u8) -> Rule {
        Rule { number, clue: None }
    }

    pub fn of(self, clue: Clue) -> Rule {
        Rule { clue: Some(clue), ..self }
    }
}

/// From `least` to `most` of some literals hold.
#[derive(Clone, Debug)]
pub(super) struct Count {
    pub rule: Rule,
    pub least: i32,
    pub most: i32,
    /// A bit for each number in that range that is not allowed.
    pub gaps: u32,
    literals: Range<u32>,
}

/// A bit for each literal of a count that one of its limits denies. Beyond 64 literals, the bits are all alike.
#[derive(Clone, Copy)]
pub(super) struct Signs(u64);

impl Signs {
    pub fn denies_none(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn apply(self, literals: &[Literal]) -> impl Iterator<Item = Literal> {
        let signed = move |(at, literal): (usize, &Literal)| Literal(literal.0 ^ (self.0 >> (at % 64) & 1) as u32);
        literals.iter().enumerate().map(signed)
    }

    /// The same for a few literals, filled up with [`Literal::FALSE`].
    #[inline(always)]
    pub fn padded<const N: usize>(self, literals: &[Literal]) -> [Literal; N] {
        // This takes no branch on their number, which the processor could not predict.
        let signed = |at: usize| Literal(literals[at.min(literals.len() - 1)].0 ^ (self.0 >> at & 1) as u32);
        std::array::from_fn(|at| std::hint::select_unpredictable(at < literals.len(), signed(at), Literal::FALSE))
    }
}

impl Count {
    /// Visits it as *limits*: at most so many of its literals hold, under these signs.
    #[inline(always)]
    pub fn for_each_limit(&self, mut visit: impl FnMut(i32, Signs)) {
        let length = self.literals.len() as i32;
        if self.most < length {
            visit(self.most, Signs(0));
        }
        if self.least > 0 {
            visit(length - self.least, Signs(u64::MAX));
        }
        for gap in bits_of(self.gaps.into()) {
            for holding in (0..1u64 << length).filter(|holding| holding.count_ones() as usize == gap) {
                visit(length - 1, Signs(!holding));
            }
        }
    }
}

/// The cells of a grid whose literals hold are connected through their sides.
#[derive(Clone, Debug)]
pub(super) struct Connection {
    pub rule: Rule,
    pub size: Size,
    pub literals: Vec<Literal>,
    pub island: Option<Island>,
}

/// What the other constraints say of an island: one cell that it has, and how many it has in all.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Island {
    pub root: usize,
    pub cells: usize,
}

/// What a helper says, in three numbers that only its puzzle understands.
pub(crate) type Meaning = [usize; 3];

/// A board's rules, in terms that know no puzzle. Two solutions differ only if their answers do, whatever the helpers.
#[derive(Clone, Debug)]
pub struct Statement {
    /// The answer's variables are 1 to this. The helpers come after them.
    pub(super) answers: usize,
    pub(super) variables: usize,
    pub(super) counts: Vec<Count>,
    pub(super) connections: Vec<Connection>,
    pub(super) literals: Vec<Literal>,
    /// Of the helpers.
    meanings: Vec<[u16; 3]>,
}

impl Statement {
    pub(crate) fn new(answers: usize) -> Statement {
        /// Room for a usual statement, for each variable of its answer.
        const COUNTS: usize = 8;
        const LITERALS: usize = 24;
        let (counts, literals) = (Vec::with_capacity(COUNTS * answers), Vec::with_capacity(LITERALS * answers));
        Statement { answers, variables: 1 + answers, counts, connections: Vec::new(), literals, meanings: Vec::new() }
    }

    /// How many variables it has, the helpers included.
    pub fn variables(&self) -> usize {
        self.variables - 1
    }

    /// A new variable that is no part of the answer.
    pub(crate) fn helper(&mut self, [first, second, third]: Meaning) -> Literal {
        self.meanings.push([first as u16, second as u16, third as u16]);
        self.variables += 1;
        Literal::new(self.variables - 1, true)
    }

    pub(crate) fn meaning(&self, helper: Literal) -> Meaning {
        self.meanings[helper.variable() - self.answers - 1].map(usize::from)
    }

    pub(crate) fn exactly(&mut self, rule: Rule, number: usize, literals: impl IntoIterator<Item = Literal>) {
        self.count(rule, number as i32, number as i32, 0, literals);
    }

    pub(crate) fn at_most(&mut self, rule: Rule, most: usize, literals: impl IntoIterator<Item = Literal>) {
        self.count(rule, 0, most as i32, 0, literals);
    }

    pub(crate) fn between(
        &mut self,
        rule: Rule,
        range: RangeInclusive<usize>,
        literals: impl IntoIterator<Item = Literal>,
    ) {
        self.count(rule, *range.start() as i32, *range.end() as i32, 0, literals);
    }

    /// At least one of the literals holds.
    pub(crate) fn some(&mut self, rule: Rule, literals: impl IntoIterator<Item = Literal>) {
        self.count(rule, 1, i32::MAX, 0, literals);
    }

    pub(crate) fn holds(&mut self, rule: Rule, literal: Literal) {
        self.exactly(rule, 1, [literal]);
    }

    /// Either of two numbers of a few literals hold. The two differ by 1 or 2.
    pub(crate) fn either<const N: usize>(&mut self, rule: Rule, [least, most]: [i32; 2], literals: [Literal; N]) {
        let gaps = (least + 1..most).map(|number| 1 << number).sum();
        self.count(rule, least, most, gaps, literals);
    }

    /// `literals` has one for each cell of a grid of up to 64 columns.
    pub(crate) fn connected(&mut self, rule: Rule, size: Size, literals: Vec<Literal>, island: Option<Island>) {
        self.connections.push(Connection { rule, size, literals, island });
    }

    /// The same statement, where only some variables of the answer are left. The others do not hold.
    pub(crate) fn with_only(&self, is_left: &[bool]) -> Statement {
        let mut next = (1..).map(|variable| Literal::new(variable, true));
        let mut moved = vec![Literal::TRUE];
        for variable in 0..self.variables() {
            moved.extend(if is_left.get(variable) == Some(&false) { Some(Literal::FALSE) } else { next.next() });
        }
        let moved = |literal: &Literal| moved[literal.variable()].is(literal.value());
        let mut smaller = Statement::new(is_left.iter().filter(|&&is_left| is_left).count());
        smaller.variables += self.meanings.len();
        smaller.meanings.clone_from(&self.meanings);
        for count in &self.counts {
            smaller.count(count.rule, count.least, count.most, count.gaps, self.literals_of(count).iter().map(moved));
        }
        for Connection { rule, size, literals, island } in &self.connections {
            smaller.connected(*rule, *size, literals.iter().map(moved).collect(), *island);
        }
        smaller
    }

    /// Leaves out the constants, and a count that nothing could break.
    #[inline(always)]
    fn count(&mut self, rule: Rule, least: i32, most: i32, gaps: u32, literals: impl IntoIterator<Item = Literal>) {
        let (start, mut holding) = (self.literals.len(), 0);
        // A chain of iterators is far quicker in `for_each` than in a `for` loop.
        literals.into_iter().for_each(|literal| match literal {
            Literal::TRUE => holding += 1,
            Literal::FALSE => {}
            _ => self.literals.push(literal),
        });
        let length = (self.literals.len() - start) as i32;
        let (least, most) = ((least - holding).max(0), (most - holding).min(length));
        let gaps = gaps.unbounded_shr(holding as u32);
        if (least, most, gaps) == (0, length, 0) {
            return self.literals.truncate(start);
        }
        self.counts.push(Count { rule, least, most, gaps, literals: start as u32..self.literals.len() as u32 });
    }

    /// The rule check: whether these values, one for each variable and helper, break no constraint.
    pub fn holds_for(&self, values: &[bool]) -> bool {
        self.broken_by(values).next().is_none()
    }

    /// The rule of each constraint that they break.
    pub(crate) fn broken_by(&self, values: &[bool]) -> impl Iterator<Item = Rule> {
        let is_met = move |count: &Count| {
            let holding = self.literals_of(count).iter().filter(|literal| literal.holds_for(values)).count() as i32;
            (count.least..=count.most).contains(&holding) && count.gaps.unbounded_shr(holding as u32) & 1 == 0
        };
        let is_in_one_piece = move |Connection { size, literals, .. }: &Connection| {
            size.parts(|cell| literals[cell].holds_for(values)).len() <= 1
        };
        let counts = self.counts.iter().filter(move |count| !is_met(count)).map(|count| count.rule);
        let connections = self.connections.iter().filter(move |connection| !is_in_one_piece(connection));
        counts.chain(connections.map(|connection| connection.rule))
    }

    pub(super) fn literals_of(&self, count: &Count) -> &[Literal] {
        &self.literals[count.literals.start as usize..count.literals.end as usize]
    }
}
