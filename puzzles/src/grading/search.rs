//! Counting solutions: depth-first search, then clause learning if that does not finish soon.

use super::{Explained, Position, Solutions, sat};

/// The budget of one uniqueness check while generating.
pub(crate) const GENERATOR_NODES: u64 = 20_000;

impl<T> Solutions<T> {
    pub(crate) const NONE: Self = Solutions { count: 0, first: None, nodes: 0, proved: true };

    pub fn is_unique(&self) -> bool {
        self.proved && self.count == 1
    }

    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Solutions<U> {
        Solutions { count: self.count, first: self.first.map(convert), nodes: self.nodes, proved: self.proved }
    }
}

/// Counts solutions up to `limit` within `budget` guesses. `guess` names the variable to try, "yes" first.
#[inline(always)]
pub(crate) fn search<P: Position + Clone>(
    mut position: P,
    limit: usize,
    budget: u64,
    mut guess: impl FnMut(&P) -> usize,
) -> Solutions<P> {
    let mut found = Solutions::NONE;
    let mut untried: Vec<(P, usize)> = Vec::new();
    loop {
        if position.settle().is_some() {
            if !position.is_solved() {
                if found.nodes == budget {
                    return Solutions { proved: false, ..found };
                }
                found.nodes += 1;
                let variable = guess(&position);
                untried.push((position.clone(), variable));
                position.set(variable, true);
                continue;
            }
            found.count += 1;
            found.first.get_or_insert(position);
            if found.count >= limit {
                return found;
            }
        }
        let Some((earlier, variable)) = untried.pop() else { return found };
        position = earlier;
        position.set(variable, false);
    }
}

/// Counts solutions up to `limit` within `budget` nodes, on a board of any size.
pub(crate) fn count<P: Explained + Clone>(mut position: P, limit: usize, budget: u64) -> Solutions<P> {
    if position.settle().is_none() {
        return Solutions::NONE;
    }
    // Listing many solutions is what plain search is good at, so a high limit earns it more time.
    let quick_nodes = P::QUICK_NODES.saturating_mul(limit.div_ceil(2) as u64);
    let quick = search(position.clone(), limit, budget.min(quick_nodes), P::branch);
    if quick.proved || quick.nodes == budget {
        return quick;
    }
    let constraints = position.remaining();
    // The position has the last word, in case the constraints lack one of its rules.
    let solved_with = |values: &[bool]| {
        let mut filled = position.clone();
        constraints.variables.iter().zip(values).for_each(|(&variable, &value)| filled.set(variable, value));
        (filled.settle().is_some() && filled.is_solved()).then_some(filled)
    };
    let mut found = sat::count(&constraints, limit, budget - quick.nodes, solved_with);
    found.nodes += quick.nodes;
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grading::{Constraints, Lengths};

    /// Exactly one of three, whose `remaining` forgets that two may not both hold.
    #[derive(Clone)]
    struct Forgetful([Option<bool>; 3]);

    impl Position for Forgetful {
        fn settle(&mut self) -> Option<u32> {
            (!self.is_solved() || self.0.iter().filter(|&&value| value == Some(true)).count() == 1).then_some(0)
        }
        fn is_solved(&self) -> bool {
            !self.0.contains(&None)
        }
        fn set(&mut self, variable: usize, value: bool) {
            self.0[variable] = Some(value);
        }
        fn branch(&self) -> usize {
            self.0.iter().position(Option::is_none).unwrap()
        }
    }

    impl Explained for Forgetful {
        const QUICK_NODES: u64 = 0;
        fn lengths(&self) -> Lengths {
            Lengths { medium: 1, hard: 2 }
        }
        fn is_open(&self, variable: usize) -> bool {
            self.0[variable].is_none()
        }

        fn remaining(&mut self) -> Constraints {
            let mut rules = Constraints::new(3, 0..3);
            rules.at_least_one(0..3);
            rules
        }
    }

    #[test]
    fn a_rule_that_clause_learning_was_not_told_still_holds() {
        assert_eq!(count(Forgetful([None; 3]), 9, 1000).count, 3);
    }
}
