//! Which vector instructions the solvers use.

use fearless_simd::Level;

#[cfg(not(test))]
#[inline]
pub(crate) fn level() -> Level {
    Level::new()
}

#[cfg(test)]
pub(crate) fn level() -> Level {
    tests::LEVEL.get()
}

/// The vector instructions that the solvers and the looped network use on this processor.
pub fn simd_path() -> String {
    let level = format!("{:?}", level());
    level.split('(').next().unwrap_or_default().to_lowercase()
}

#[cfg(test)]
mod tests {
    use crate::{Grade, PUZZLES, Size, Stream, Style, seeded};
    use fearless_simd::Level;
    use std::cell::Cell;

    thread_local! {
        pub(super) static LEVEL: Cell<Level> = Cell::new(Level::new());
    }

    #[test]
    fn the_portable_path_makes_and_grades_the_same_boards() {
        let mut levels = vec![Level::new()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(Level::new().as_avx2().map(Level::Avx2));
        for &puzzle in PUZZLES {
            let (style, area) = (Style::default().resolved(puzzle).unwrap(), Size::square(puzzle.facts().default_side));
            let generate = puzzle.generator(&style, puzzle.with_margin(area));
            let boards = |level: Level| {
                LEVEL.set(level);
                let grades = [None, None, Some(Grade::Easy)].into_iter().cycle();
                let made = grades.zip(0..12).map(|(grade, seed)| generate(grade, &mut seeded(seed, Stream::Sample, 0)));
                made.flatten().map(|made| (made.board, made.unique)).collect::<Vec<_>>()
            };
            let expected = boards(Level::baseline());
            assert!(expected.len() > 6);
            levels.iter().for_each(|&level| assert_eq!(boards(level), expected, "{level:?}"));
        }
    }
}
