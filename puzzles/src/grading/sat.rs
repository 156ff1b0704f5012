//! Counting by clause learning, for boards on which plain search would thrash.

use super::{Constraints, Links, Solutions};
use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};

/// Stops the solver after so many conflicts. One that teaches a long clause costs more, in time and in memory.
struct Budget {
    left: u64,
}

impl Callbacks for Budget {
    fn on_new_clause(&mut self, clause: &[Lit], kind: ClauseKind) {
        if kind == ClauseKind::Learnt {
            self.left = self.left.saturating_sub(1 + clause.len() as u64 / 16);
        }
    }

    fn stop(&self) -> bool {
        self.left == 0
    }
}

/// Counts solutions up to `limit`. `check` makes one of a value for each of the constraints' variables, or refuses.
pub(super) fn count<T>(
    constraints: &Constraints,
    limit: usize,
    budget: u64,
    check: impl Fn(&[bool]) -> Option<T>,
) -> Solutions<T> {
    let mut solver = Solver::new(SolverOpts::default(), Budget { left: budget });
    // The solver tries its own variables as false first. On a wide-open board, a run of "no" guesses leaves too few
    // places for what must go somewhere, which takes it very long to see. So "yes" goes first, unless that cuts links.
    let no_first = constraints.links.is_some();
    let yes: Vec<Lit> = constraints.variables.iter().map(|_| Lit::new(solver.new_var_default(), no_first)).collect();
    for (bound, literals) in constraints.rules() {
        let mut literals: Vec<Lit> = literals.iter().map(|&at| yes[at as usize / 2] ^ (at % 2 == 1)).collect();
        assert!(bound.least <= 1 && bound.gaps == 0, "the puzzles that come here have no other bounds");
        if usize::from(bound.most) < literals.len() {
            at_most(&mut solver, bound.most.into(), &literals);
        }
        if bound.least == 1 {
            solver.add_clause_reuse(&mut literals);
        }
    }

    let mut found = Solutions::NONE;
    while found.count < limit {
        let outcome = solver.solve_limited(&[]);
        if outcome != lbool::TRUE {
            found.proved = outcome == lbool::FALSE;
            break;
        }
        let values: Vec<bool> = yes.iter().map(|&literal| solver.value_lit(literal) == lbool::TRUE).collect();
        // Connectivity is too large to write out, so each fence that breaks it is forbidden when it turns up.
        let fences = constraints.links.as_ref().map_or_else(Vec::new, |links| fences(links, &values));
        for fence in &fences {
            solver.add_clause_reuse(&mut fence.iter().map(|&variable| !yes[variable]).collect());
        }
        if fences.is_empty() {
            solver.add_clause_reuse(&mut yes.iter().zip(&values).map(|(&literal, &value)| literal ^ value).collect());
            if let Some(solution) = check(&values) {
                found.count += 1;
                found.first.get_or_insert(solution);
            } else {
                solver.cb_mut().left = solver.cb().left.saturating_sub(1);
            }
        } else {
            // A round costs a pass over the whole board, so it is charged as more than one conflict.
            solver.cb_mut().left = solver.cb().left.saturating_sub(1 + yes.len() as u64 / 16);
        }
    }
    found.nodes = budget - solver.cb().left;
    found
}

fn at_most(solver: &mut Solver<Budget>, most: usize, literals: &[Lit]) {
    if most == 1 && literals.len() > 12 {
        // Pairs would grow with the square of the length. A new variable stands for "one of the first few".
        let (few, rest) = literals.split_at(5);
        // It follows from the others, and is never guessed.
        let any = Lit::new(solver.new_var(lbool::UNDEF, false), true);
        at_most(solver, 1, &[few, &[!any]].concat());
        at_most(solver, 1, &[rest, &[any]].concat());
    } else {
        forbid_subsets(solver, most + 1, literals, &mut Vec::new());
    }
}

/// Forbids every way for `more` of the literals to hold beside those that `clause` denies already.
fn forbid_subsets(solver: &mut Solver<Budget>, more: usize, literals: &[Lit], clause: &mut Vec<Lit>) {
    if more == 0 {
        solver.add_clause_reuse(&mut clause.clone());
        return;
    }
    for (at, &literal) in literals.iter().enumerate() {
        clause.push(!literal);
        forbid_subsets(solver, more - 1, &literals[at + 1..], clause);
        clause.pop();
    }
}

/// The removed nodes around each part of the graph, if removing them has split it.
fn fences(links: &Links, values: &[bool]) -> Vec<Vec<usize>> {
    let removed = |node: usize| values.get(node) == Some(&true);
    let mut neighbours = vec![Vec::new(); links.nodes];
    for &(one, other) in &links.edges {
        neighbours[one].push(other);
        neighbours[other].push(one);
    }
    let mut part_of = vec![usize::MAX; links.nodes];
    let mut fences = Vec::new();
    for start in (0..links.nodes).filter(|&node| !removed(node)) {
        if part_of[start] != usize::MAX {
            continue;
        }
        part_of[start] = start;
        let (mut frontier, mut fence) = (vec![start], Vec::new());
        while let Some(node) = frontier.pop() {
            for &next in &neighbours[node] {
                if std::mem::replace(&mut part_of[next], start) != start {
                    if removed(next) { fence.push(next) } else { frontier.push(next) }
                }
            }
        }
        fences.push(fence);
    }
    if fences.len() == 1 {
        return Vec::new();
    }
    // A removed node with neighbours in this part alone cuts nothing off, and would only weaken the clause.
    for fence in &mut fences {
        fence.retain(|&node| neighbours[node].iter().any(|&next| part_of[next] != part_of[neighbours[node][0]]));
    }
    fences
}

#[cfg(test)]
pub(super) mod tests {
    use crate::grading::{Explained, search};

    /// Small boards never reach clause learning by themselves, so each puzzle's tests bring some here.
    /// Returns the count, or `None` if the direct rules left nothing to count.
    pub(crate) fn agrees_with_search<P: Explained + Clone>(mut position: P) -> Option<usize> {
        position.settle().filter(|_| !position.is_solved())?;
        let count = search(position.clone(), 20, u64::MAX, P::branch).count;
        assert_eq!(super::count(&position.remaining(), 20, u64::MAX, |_| Some(())).count, count);
        Some(count)
    }
}
