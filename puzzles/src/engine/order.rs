//! What a search guesses next: the variable that last took part in a conflict, at the value that it last had.

use super::Literal;
use super::trail::Trail;

/// The queue is rid of its outdated entries when it has grown this many times as long as there are variables.
const MOST_GROWTH: usize = 4;

#[derive(Default)]
pub(super) struct Order {
    /// The last is guessed first. A variable that moves to the end leaves an outdated entry behind.
    queue: Vec<u32>,
    /// By variable.
    places: Vec<u32>,
    values: Vec<bool>,
    /// No open variable has its place here or later.
    cursor: usize,
}

impl Order {
    /// Starts afresh with these guesses, the last one first.
    pub fn begin(&mut self, variables: usize, guesses: &[Literal]) {
        self.places.resize(variables, 0);
        self.values.resize(variables, false);
        self.queue.clear();
        self.cursor = 0;
        for guess in guesses {
            self.values[guess.variable()] = guess.value();
            self.push(guess.variable());
        }
    }

    fn push(&mut self, variable: usize) {
        self.places[variable] = self.queue.len() as u32;
        self.queue.push(variable as u32);
        self.cursor = self.queue.len();
    }

    pub fn next(&mut self, trail: &Trail) -> Option<Literal> {
        loop {
            let variable = *self.queue[..self.cursor].last()? as usize;
            let guess = Literal::new(variable, self.values[variable]);
            if trail.is_open(guess) {
                return Some(guess);
            }
            self.cursor -= 1;
        }
    }

    /// Notes that these literals no longer hold.
    pub fn reopen(&mut self, literals: &[Literal]) {
        for literal in literals {
            self.values[literal.variable()] = literal.value();
            self.cursor = self.cursor.max(self.places[literal.variable()] as usize + 1);
        }
    }

    /// Moves the variables to the end, in the order that they had.
    pub fn promote(&mut self, literals: &mut [Literal]) {
        if self.queue.len() > MOST_GROWTH * self.places.len() {
            for (place, variable) in std::mem::take(&mut self.queue).into_iter().enumerate() {
                if self.places[variable as usize] as usize == place {
                    self.push(variable as usize);
                }
            }
        }
        literals.sort_unstable_by_key(|literal| self.places[literal.variable()]);
        literals.iter().for_each(|literal| self.push(literal.variable()));
    }
}
