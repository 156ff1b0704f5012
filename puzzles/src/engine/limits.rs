//! Counts at work. Each becomes a few limits of one form: at most so many of these literals hold.
//!
//! Most limits are *short*, and are read off the trail whenever one of their literals comes to hold. A *long* one keeps
//! its *slack*, which is how many more may hold, and has to be given that back.

use super::statement::Count;
use super::trail::{Reason, Trail, Truth};
use super::{Literal, Statement};

/// The most literals of a short limit.
const SHORT: usize = 4;
/// Ends a list of members.
const NO_MEMBER: u32 = u32::MAX;

/// By its `most`, a bit for each sum of a short limit's truths at which it has something to say: it is full or broken, and
/// has too few literals that fail.
const DUE_SUMS: [u32; SHORT] = {
    let (mut sums, mut case) = ([0; SHORT], 0);
    while case < SHORT * (SHORT + 1) * (SHORT + 1) {
        let (most, holding, failing) = (case % SHORT, case / SHORT % (SHORT + 1), case / SHORT / (SHORT + 1));
        if holding >= most && holding + failing <= SHORT && failing < SHORT - most {
            sums[most] |= 1 << (holding * Truth::Holds as usize + failing * Truth::Fails as usize);
        }
        case += 1;
    }
    sums
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Limit {
    Short(u32),
    Long(u32),
}

struct Short {
    /// Filled up with [`Literal::FALSE`].
    literals: [Literal; SHORT],
    /// For each, its place in an earlier short limit: `SHORT` times that limit, plus its place there.
    earlier: [u32; SHORT],
    most: u32,
    due_sums: u32,
}

/// A literal's place in a long limit.
#[derive(Clone, Copy)]
struct Member {
    limit: u32,
    /// The same literal's place in an earlier one.
    earlier: u32,
}

/// A literal's places in the latest limits that have it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Latest {
    short: u32,
    long: u32,
}

const NOWHERE: Latest = Latest { short: NO_MEMBER, long: NO_MEMBER };

/// How many there are of each kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Length {
    pub shorts: usize,
    pub longs: usize,
}

pub(super) struct Limits {
    shorts: Vec<Short>,
    /// Of the long ones: the slacks, where each one's literals begin and the last one's end, and those with their links.
    slacks: Vec<i32>,
    starts: Vec<u32>,
    literals: Vec<Literal>,
    members: Vec<Member>,
    /// By literal.
    latest: Vec<Latest>,
    /// Room for the limits of each kind that a wave has filled.
    due: [Vec<u32>; 2],
    /// So many literals of the trail have been counted.
    pub counted: usize,
    /// What new limits say at once. It waits, so that the waves do not depend on their order.
    pub forced: Vec<Literal>,
}

impl Limits {
    pub fn new(statement: &Statement) -> Limits {
        let mut starts = Vec::with_capacity(statement.counts.len());
        starts.push(0);
        Limits {
            shorts: Vec::with_capacity(2 * statement.counts.len()),
            slacks: Vec::with_capacity(statement.counts.len()),
            starts,
            literals: Vec::with_capacity(statement.literals.len()),
            members: Vec::with_capacity(statement.literals.len()),
            latest: vec![NOWHERE; 2 * statement.variables],
            due: Default::default(),
            counted: 1,
            forced: Vec::with_capacity(statement.variables),
        }
    }

    pub fn length(&self) -> Length {
        Length { shorts: self.shorts.len(), longs: self.slacks.len() }
    }

    /// The same as `add_count` for each of these, but quicker, since no literal holds yet.
    pub fn add_all(&mut self, statement: &Statement, counts: &[Count]) {
        for count in counts {
            let literals = statement.literals_of(count);
            count.for_each_limit(
                #[inline(always)]
                |most, signs| match literals.len() {
                    _ if most <= 0 => self.force(most, signs.apply(literals)),
                    ..=SHORT => self.add_short(most, signs.padded(literals)),
                    _ => {
                        self.literals.extend(signs.apply(literals));
                        self.add_long(most);
                    }
                },
            );
        }
    }

    /// Which kind `add_all` makes of a limit with so many literals.
    pub fn is_short(literals: usize) -> bool {
        literals <= SHORT
    }

    #[inline]
    pub fn add_count(&mut self, count: &Count, literals: &[Literal], trail: &Trail) {
        count.for_each_limit(
            #[inline(always)]
            |most, signs| match literals.len() {
                ..=SHORT if most > 0 => self.add_short_unless_met(most, signs.padded(literals), trail),
                _ => self.add(most, signs.apply(literals), trail),
            },
        );
    }

    #[inline(always)]
    fn add_short_unless_met(&mut self, most: i32, literals: [Literal; SHORT], trail: &Trail) {
        let (holding, failing) = Truth::counts_in(trail.sum_of_truths(literals));
        if failing >= SHORT - most as usize {
            return;
        }
        if holding >= most as usize {
            self.force(most - holding as i32, literals.into_iter().filter(|&literal| trail.is_open(literal)));
        } else {
            self.add_short(most, literals);
        }
    }

    /// Only its open literals are kept, so it must be taken away before any of the others is.
    #[inline]
    pub fn add(&mut self, most: i32, literals: impl Iterator<Item = Literal>, trail: &Trail) {
        let (start, mut slack) = (self.literals.len(), most);
        self.literals.extend(literals);
        let mut end = start;
        for at in start..self.literals.len() {
            let truth = trail.truth(self.literals[at]);
            self.literals[end] = self.literals[at];
            end += usize::from(truth == Truth::Open);
            slack -= i32::from(truth == Truth::Holds);
        }
        let open = &self.literals[start..end];
        if slack <= 0 {
            self.forced.extend(open.iter().map(|&literal| !literal));
            self.forced.extend((slack < 0).then_some(Literal::FALSE));
        } else if (slack as usize) < open.len() {
            if open.len() > SHORT {
                self.literals.truncate(end);
                return self.add_long(slack);
            }
            self.add_short(slack, std::array::from_fn(|at| open.get(at).copied().unwrap_or(Literal::FALSE)));
        }
        self.literals.truncate(start);
    }

    /// For a limit with no slack, or less.
    fn force(&mut self, slack: i32, literals: impl Iterator<Item = Literal>) {
        self.forced.extend(literals.map(|literal| !literal));
        self.forced.extend((slack < 0).then_some(Literal::FALSE));
    }

    #[inline(always)]
    fn add_short(&mut self, most: i32, literals: [Literal; SHORT]) {
        let first = (SHORT * self.shorts.len()) as u32;
        let link = |at: usize| std::mem::replace(&mut self.latest[literals[at].index()].short, first + at as u32);
        let earlier = std::array::from_fn(link);
        self.shorts.push(Short { literals, earlier, most: most as u32, due_sums: DUE_SUMS[most as usize] });
    }

    /// Its literals are those that are in none yet.
    #[inline(always)]
    fn add_long(&mut self, slack: i32) {
        let (limit, start, latest) = (self.slacks.len() as u32, self.members.len(), &mut self.latest[..]);
        self.members.extend(
            self.literals[start..].iter().zip(start as u32..u32::MAX).map(|(literal, at)| Member {
                limit,
                earlier: std::mem::replace(&mut latest[literal.index()].long, at),
            }),
        );
        self.slacks.push(slack);
        self.starts.push(self.members.len() as u32);
    }

    /// Takes away all limits but the first so many.
    pub fn truncate(&mut self, Length { shorts, longs }: Length) {
        for short in self.shorts.drain(shorts..).rev() {
            for at in (0..SHORT).rev() {
                self.latest[short.literals[at].index()].short = short.earlier[at];
            }
        }
        let start = self.starts[longs] as usize;
        for (literal, member) in self.literals.drain(start..).zip(self.members.drain(start..)).rev() {
            self.latest[literal.index()].long = member.earlier;
        }
        self.slacks.truncate(longs);
        self.starts.truncate(longs + 1);
        self.forced.clear();
    }

    /// One wave: counts the trail's literals up to `end`, and adds to it what follows. An error is a limit that is broken.
    #[inline]
    pub fn propagate(&mut self, trail: &mut Trail, end: usize) -> Result<(), Reason> {
        let [shorts, longs] = self.count(trail, end);
        for &at in &self.due[0][..shorts] {
            let (short, reason) = (&self.shorts[at as usize], Reason::Limit(Limit::Short(at)));
            let (holding, _) = Truth::counts_in(trail.sum_of_truths(short.literals));
            if holding > short.most as usize {
                return Err(reason);
            }
            trail.deny_open(&short.literals, reason);
        }
        for &at in &self.due[1][..longs] {
            if self.slacks[at as usize] < 0 {
                return Err(Reason::Limit(Limit::Long(at)));
            }
            self.deny_the_rest(Limit::Long(at), trail);
        }
        Ok(())
    }

    /// Lists the limits of each kind that are due, and tells how many. No branch depends on that, since the processor
    /// could not predict it.
    #[inline(always)]
    fn count(&mut self, trail: &Trail, end: usize) -> [usize; 2] {
        let Limits { shorts, slacks, members, latest, due: [due_shorts, due_longs], .. } = self;
        // A limit is listed at most once for each of its literals.
        if due_shorts.len() < SHORT * shorts.len() || due_longs.len() < members.len() {
            due_shorts.resize(SHORT * shorts.capacity(), 0);
            due_longs.resize(members.capacity(), 0);
        }
        let (mut short_count, mut long_count) = (0, 0);
        for literal in &trail.literals[self.counted..end] {
            let Latest { short: mut at, long } = latest[literal.index()];
            while let Some(short) = shorts.get(at as usize / SHORT) {
                due_shorts[short_count] = at / SHORT as u32;
                short_count += (short.due_sums >> trail.sum_of_truths(short.literals) & 1) as usize;
                at = short.earlier[at as usize % SHORT];
            }
            at = long;
            while let Some(&Member { limit, earlier }) = members.get(at as usize) {
                slacks[limit as usize] -= 1;
                due_longs[long_count] = limit;
                long_count += usize::from(slacks[limit as usize] <= 0);
                at = earlier;
            }
        }
        self.counted = end;
        [short_count, long_count]
    }

    #[inline(always)]
    pub fn deny_the_rest(&self, limit: Limit, trail: &mut Trail) {
        trail.deny_open(self.literals(limit), Reason::Limit(limit));
    }

    /// Gives back the slack that the trail's literals from `start` on have taken.
    pub fn uncount(&mut self, trail: &Trail, start: usize) {
        for literal in trail.literals.get(start..self.counted).unwrap_or_default() {
            let mut at = self.latest[literal.index()].long;
            while let Some(member) = self.members.get(at as usize) {
                self.slacks[member.limit as usize] += 1;
                at = member.earlier;
            }
        }
        self.counted = self.counted.min(start);
    }

    /// There may be some [`Literal::FALSE`] among them.
    #[inline(always)]
    pub fn literals(&self, limit: Limit) -> &[Literal] {
        match limit {
            Limit::Short(at) => &self.shorts[at as usize].literals,
            Limit::Long(at) => &self.literals[self.starts[at as usize] as usize..self.starts[at as usize + 1] as usize],
        }
    }

    /// The limits that have this literal.
    pub fn limits_of(&self, literal: Literal) -> impl Iterator<Item = Limit> {
        let Latest { short, long } = self.latest[literal.index()];
        let some = |at: u32| (at != NO_MEMBER).then_some(at as usize);
        let shorts = std::iter::successors(some(short), move |at| some(self.shorts[at / SHORT].earlier[at % SHORT]));
        let longs = std::iter::successors(some(long), move |&at| some(self.members[at].earlier));
        shorts.map(|at| Limit::Short((at / SHORT) as u32)).chain(longs.map(|at| Limit::Long(self.members[at].limit)))
    }

    /// Whether any limit has this literal or its denial.
    pub fn mentions(&self, literal: Literal) -> bool {
        self.latest[literal.index()] != NOWHERE || self.latest[(!literal).index()] != NOWHERE
    }
}
