//! The baselines: brute force, backtracking, and backtracking with five rules. One evaluation is one move.

use super::{NO_NUMBER, rules};
use crate::search::{Method, Tuning};
use crate::{Answer, Grid, Rng, Work};

pub(super) static METHODS: [Method; 4] = [
    crate::search::rules_baseline(|board, _, _, _| super::by_direct_rules(board)),
    Method {
        name: "brute-force",
        evaluations: 1_000_000,
        parameters: &[],
        run: |b, t, n, r| search(b, t, n, r, |_| true),
    },
    Method { name: "backtrack", evaluations: 1_000_000, parameters: &[], run: |b, t, n, r| search(b, t, n, r, prune) },
    Method { name: "infer", evaluations: 1_000_000, parameters: &[], run: |b, t, n, r| search(b, t, n, r, infer) },
];

/// A board whose cells are shaded, white or still undecided.
#[derive(Clone)]
struct Shading<'a> {
    board: &'a Grid,
    shaded: Vec<Option<bool>>,
}

impl Shading<'_> {
    fn is_shaded(&self, cell: usize) -> bool {
        self.shaded[cell] == Some(true)
    }

    fn grid(&self) -> Grid {
        Grid::from_fn(self.board.size, |cell| u8::from(self.is_shaded(cell)))
    }

    fn are_twins(&self, a: usize, b: usize) -> bool {
        a != b && self.board.cells[a] == self.board.cells[b] && self.board.cells[a] != NO_NUMBER
    }
}

/// Decides the first undecided cell, white before shaded. `narrow` may decide more, or drop the branch.
fn search(board: &Grid, _: &Tuning, budget: u64, _: &mut Rng, narrow: fn(&mut Shading) -> bool) -> Answer {
    let mut shading = Shading { board, shaded: vec![None; board.cells.len()] };
    let (mut untried, mut work) = (Vec::new(), Work::default());
    loop {
        let alive = narrow(&mut shading);
        let undecided = shading.shaded.iter().position(Option::is_none).filter(|_| alive);
        let solved = alive && undecided.is_none() && rules::violations(board, &shading.grid()).is_empty();
        if solved || work.moves == budget {
            break;
        }
        if let Some(cell) = undecided {
            untried.push((shading.clone(), cell, work.moves - work.rollbacks));
            shading.shaded[cell] = Some(false);
        } else {
            let Some((earlier, cell, depth)) = untried.pop() else { break };
            (shading, work.rollbacks) = (earlier, work.moves - depth);
            shading.shaded[cell] = Some(true);
        }
        work.moves += 1;
    }
    Answer::attempt(shading.grid(), Work { evaluations: work.moves, ..work })
}

/// False if shaded cells touch, or cut a region off.
fn prune(shading: &mut Shading) -> bool {
    let size = shading.board.size;
    let touches = |cell| shading.is_shaded(cell) && size.sides(cell).any(|side| shading.is_shaded(side));
    !(0..size.cells()).any(touches) && size.parts(|cell| !shading.is_shaded(cell)).len() == 1
}

/// A rule reports cells, and whether each must be shaded.
type Rule = fn(&Shading, &mut Vec<(usize, bool)>);

const RULES: [Rule; 5] = [beside_shaded, twin_of_white, between_twins, beside_pair, last_way_out];

fn infer(shading: &mut Shading) -> bool {
    let mut found = Vec::new();
    loop {
        RULES.iter().for_each(|rule| rule(shading, &mut found));
        let mut changed = false;
        for (cell, shaded) in found.drain(..) {
            match shading.shaded[cell].replace(shaded) {
                Some(before) if before != shaded => return false,
                before => changed |= before.is_none(),
            }
        }
        if !changed {
            return prune(shading);
        }
    }
}

fn beside_shaded(shading: &Shading, found: &mut Vec<(usize, bool)>) {
    let size = shading.board.size;
    let shaded = (0..size.cells()).filter(|&cell| shading.is_shaded(cell));
    found.extend(shaded.flat_map(|cell| size.sides(cell)).map(|side| (side, false)));
}

fn twin_of_white(shading: &Shading, found: &mut Vec<(usize, bool)>) {
    rules::for_each_twin_group(shading.board, |twins| {
        if let Some(white) = twins.iter().find(|&&cell| shading.shaded[cell] == Some(false)) {
            found.extend(twins.iter().filter(|&cell| cell != white).map(|&cell| (cell, true)));
        }
    });
}

fn between_twins(shading: &Shading, found: &mut Vec<(usize, bool)>) {
    for line in shading.board.size.lines() {
        let triples = line.clone().zip(line.clone().skip(1)).zip(line.skip(2));
        found.extend(triples.filter(|&((a, _), b)| shading.are_twins(a, b)).map(|((_, middle), _)| (middle, false)));
    }
}

fn beside_pair(shading: &Shading, found: &mut Vec<(usize, bool)>) {
    for line in shading.board.size.lines() {
        for (a, b) in line.clone().zip(line.clone().skip(1)).filter(|&(a, b)| shading.are_twins(a, b)) {
            found.extend(line.clone().filter(|&cell| cell != b && shading.are_twins(a, cell)).map(|cell| (cell, true)));
        }
    }
}

/// A cell with one unshaded neighbour left is white, since a shaded one touches it, and that neighbour is its way out.
fn last_way_out(shading: &Shading, found: &mut Vec<(usize, bool)>) {
    let size = shading.board.size;
    // On the tiniest boards a lone cell can be the whole white region, and then it needs no way out.
    for cell in
        (0..size.cells()).filter(|&cell| size.cells() > 3 && size.sides(cell).any(|side| shading.is_shaded(side)))
    {
        let mut ways = size.sides(cell).filter(|&side| !shading.is_shaded(side));
        if let (Some(way), None) = (ways.next(), ways.next()) {
            found.extend([(cell, false), (way, false)]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::hitori::Hitori;
    use crate::puzzle::{Generating, Solving};
    use crate::{Size, Stream, Style, seeded};
    use rand::Rng;

    #[test]
    fn each_rule_agrees_with_the_exact_solver() {
        let mut uses = [0; 5];
        for index in 0..400 {
            let rng = &mut seeded(0, Stream::Sample, index);
            let size = Size { rows: rng.random_range(1..8), cols: rng.random_range(1..8) };
            let Some(made) = Hitori.generator(&Style::default(), size)(None, rng) else { continue };
            let solution = Hitori.solve(&made.board, 1, u64::MAX).first.unwrap();
            let known = solution.cells.iter().map(|&code| rng.random::<bool>().then_some(code == 1)).collect();
            let shading = Shading { board: &made.board, shaded: known };
            for (rule, uses) in RULES.iter().zip(&mut uses) {
                let mut found = Vec::new();
                rule(&shading, &mut found);
                assert!(
                    found.iter().all(|&(cell, shaded)| solution.cells[cell] == u8::from(shaded)),
                    "{:?}",
                    made.board
                );
                *uses += found.len();
            }
        }
        assert!(uses.iter().all(|&uses| uses > 20), "{uses:?}");
    }
}
