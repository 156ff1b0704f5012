//! For tests: whether some literals break one constraint, said as plainly as can be.

use super::{Ground, Literal, Statement};

pub(crate) fn is_broken(statement: &Statement, ground: &Ground, known: &[Literal]) -> bool {
    let holds = |literal: Literal| literal == Literal::TRUE || known.contains(&literal);
    match ground {
        Ground::Count(bound) => {
            let count = &statement.counts[bound.count];
            let literals = statement.literals_of(count);
            let fewest = literals.iter().filter(|&&literal| holds(literal)).count() as i32;
            let most = literals.iter().filter(|&&literal| !holds(!literal)).count() as i32;
            !(fewest..=most).any(|number| {
                (count.least..=count.most).contains(&number) && count.gaps.unbounded_shr(number as u32) & 1 == 0
            })
        }
        Ground::Connection(at) => {
            let connection = &statement.connections[*at];
            let (size, literals) = (connection.size, &connection.literals);
            let inside: Vec<usize> = (0..size.cells()).filter(|&cell| holds(literals[cell])).collect();
            let reach = |from: &[usize], steps: usize| {
                let mut reached = from.to_vec();
                for _ in 0..steps {
                    let sides =
                        reached.iter().flat_map(|&cell| size.sides(cell)).filter(|&side| !holds(!literals[side]));
                    reached.extend(sides.collect::<Vec<_>>());
                    reached.sort_unstable();
                    reached.dedup();
                }
                reached
            };
            let parts = size.parts(|cell| !holds(!literals[cell]));
            let Some(part) = parts.iter().find(|part| inside.iter().all(|cell| part.contains(cell))) else {
                return true;
            };
            connection.island.is_some_and(|island| {
                let is_too_far = |&cell: &usize| {
                    let others: Vec<usize> = inside.iter().copied().filter(|&other| other != cell).collect();
                    let from_others = reach(&others, island.cells.saturating_sub(others.len()));
                    cell != island.root
                        && !(from_others.contains(&cell) && reach(&[island.root], island.cells - 1).contains(&cell))
                };
                part.len() < island.cells || inside.iter().any(is_too_far)
            })
        }
        _ => unreachable!("it is no constraint"),
    }
}
