//! The search for hard boards: change a board, and keep the change unless it makes the board worse.

/// A search that has found nothing better for this many steps is abandoned.
const PATIENCE: u32 = 300;

/// Climbs from `start` until a board is `enough`, then for `extra` steps more, and returns that one board.
/// `score` must rank every board that is enough above every board that is not.
pub(crate) fn climb<B, S: Ord>(
    start: B,
    extra: u32,
    score: impl Fn(&B) -> S,
    enough: impl Fn(&B) -> bool,
    mut change: impl FnMut(&B) -> Option<B>,
) -> Option<B> {
    let mut board = start;
    let (mut stale, mut extra_left) = (0, extra);
    loop {
        match (enough(&board), extra_left) {
            (true, 0) => return Some(board),
            (true, _) => extra_left -= 1,
            (false, _) if stale == PATIENCE => return None,
            (false, _) => stale += 1,
        }
        if let Some(next) = change(&board).filter(|next| score(next) >= score(&board)) {
            if score(&next) > score(&board) {
                stale = 0;
            }
            board = next;
        }
    }
}
