//! Drawing regions around random stars, and moving their borders.

use super::{MOST_STARS, STARBATTLE, stars, stars_asked_for, state_lines};
use crate::stated::prelude::*;
use crate::stated::regions;

/// Grows a patch around each star, and joins neighbouring patches into regions.
pub(super) fn draft(size: Size, style: &Style, rng: &mut Rng) -> Option<Draft> {
    let (stars, mut statement) = (stars_asked_for(style), Statement::new(size.cells()));
    state_lines(size, stars.into(), &mut statement);
    let solution = STARBATTLE.fill(size, &statement, rng, |_, _| true)?;
    let patches = regions::grow(size, &solution.cells_where(|code| code == MARK).collect::<Vec<_>>(), rng);
    let region_of_patch = join(size, &patches, stars.into(), rng)?;
    let mut board = Board::new(size, stars, Margin::None);
    board.set_regions(&patches.iter().map(|&patch| region_of_patch[patch]).collect::<Vec<_>>());
    let draft = Draft { board, solution };
    Some(if is_sparse(&draft.board) { tightened(draft, rng) } else { draft })
}

/// Whether its stars are so far apart that regions of like sizes leave countless solutions.
fn is_sparse(board: &Board) -> bool {
    /// By the number of stars, from 1.
    const LARGEST_DENSE_SIDES: [usize; MOST_STARS as usize] = [usize::MAX, 17, 14];
    board.size.rows > LARGEST_DENSE_SIDES[stars(board) - 1]
}

/// The product of the regions' sizes. It falls when a small region gives cells to a large one.
fn room(region_numbers: &[usize]) -> f64 {
    let mut sizes = vec![0.0; region_numbers.iter().max().map_or(0, |last| last + 1)];
    region_numbers.iter().for_each(|&number| sizes[number] += 1.0);
    sizes.into_iter().product()
}

/// Shrinks most regions around their stars, moves the stars to some other solution, and so on. Each round leaves fewer.
fn tightened(mut draft: Draft, rng: &mut Rng) -> Draft {
    const ROUNDS: usize = 30;
    let size = draft.board.size;
    let keeps_regions = |changed: &Draft| changed.board.regions().len() == size.rows;
    for _ in 0..ROUNDS {
        let other = STARBATTLE.fill(size, &STARBATTLE.stated(&draft.board), rng, |_, _| true);
        draft.solution = other.unwrap_or(draft.solution);
        for _ in 0..size.cells() {
            draft = change(&draft, rng.random_range(0..size.cells()), rng).filter(keeps_regions).unwrap_or(draft);
        }
    }
    draft
}

/// Gives each patch a region of so many. The patch with the fewest free neighbours always goes first.
fn join(size: Size, patches: &[usize], each: usize, rng: &mut Rng) -> Option<Vec<Option<usize>>> {
    let mut neighbours = vec![Vec::new(); size.rows * each];
    for [one, other] in size.pairs().flat_map(|[a, b]| [[patches[a], patches[b]], [patches[b], patches[a]]]) {
        if one != other && !neighbours[one].contains(&other) {
            neighbours[one].push(other);
        }
    }
    let mut regions = vec![None; neighbours.len()];
    for (region, member) in (0..size.rows).flat_map(|region| (0..each).map(move |member| (region, member))) {
        let beside = |patch: usize, wanted| neighbours[patch].iter().filter(|&&other| regions[other] == wanted).count();
        let may_join = |&patch: &usize| regions[patch].is_none() && (member == 0 || beside(patch, Some(region)) > 0);
        let patch =
            (0..regions.len()).filter(may_join).min_by_key(|&patch| (beside(patch, None), rng.random::<u32>()))?;
        regions[patch] = Some(region);
    }
    Some(regions)
}

/// A cell with no star goes to another region, along with the straight way there and whatever that cuts off. This ends
/// any other solution that has a star in the cell. A sparse board's regions only get more unequal.
pub(super) fn change(draft: &Draft, cell: usize, rng: &mut Rng) -> Option<Draft> {
    const SMALLEST_REGION: usize = 2;
    let (size, step) = (draft.board.size, *crate::grid::SIDES.choose(rng)?);
    let mut numbers = draft.board.region_numbers();
    let (own, way) = (numbers[cell], std::iter::successors(Some(cell), |&at| size.step(at, step)));
    let length = way.clone().position(|at| numbers[at] != own || draft.solution.is_marked(at))?;
    let taker = way.clone().nth(length).map(|end| numbers[end]).filter(|&taker| taker != own)?;
    way.take(length).for_each(|at| numbers[at] = taker);
    for part in size.parts(|at| numbers[at] == own) {
        if draft.solution.marks(part.iter().copied()) == 0 {
            part.into_iter().for_each(|at| numbers[at] = taker);
        } else if part.len() < SMALLEST_REGION {
            return None;
        }
    }
    if is_sparse(&draft.board) && room(&numbers) > room(&draft.board.region_numbers()) {
        return None;
    }
    let mut changed = draft.clone();
    changed.board.set_regions(&numbers);
    Some(changed)
}
