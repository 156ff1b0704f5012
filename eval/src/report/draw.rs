//! Boards as SVG.

use crate::report::render;
use gridsmith_data::files::{self, Existing};
use gridsmith_data::{InFile, Result};
use gridsmith_puzzles::explain::{Step, Story};
use gridsmith_puzzles::{Grid, Puzzle, Size};
use std::collections::BTreeMap;
use std::path::Path;

/// Tells a picture of ours, which may be drawn anew, from a user's file.
pub(crate) const MARK: &str = "<!-- made by gridsmith -->";
/// The side of a cell.
const CELL: usize = 20;
const INK: &str = "#22252b";
const DECIDED: &str = r##"fill="none" stroke="#00a060" stroke-width="2.5""##;
const CLUE: &str = r##"fill="#ffb000" fill-opacity=".4""##;
const UNDECIDED: &str = r##"fill="#8a909c" fill-opacity=".25""##;
/// A longer solution has several waves in a picture.
const MOST_WAVES: usize = 100;

pub fn write_svg(path: &Path, svg: &str) -> Result<()> {
    files::write(path, Existing::ReplaceMarked(MARK), svg.replacen('>', &format!(">{MARK}"), 1).as_bytes())
}

/// Writes a plot as `NAME.svg` and as `NAME.pdf`.
pub(crate) fn write_figure(folder: &Path, name: &str, svg: &str) -> Result<()> {
    write_svg(&folder.join(format!("{name}.svg")), svg)?;
    let path = folder.join(format!("{name}.pdf"));
    let pdf = render::pdf(svg).in_file(&path)?;
    files::write(&path, Existing::ReplaceMarked(render::PDF_MARK), &pdf)
}

/// Draws a board, or an answer to it with a red frame on each cell where a rule is broken.
pub fn board_svg(puzzle: &dyn Puzzle, board: &Grid, answer: Option<&Grid>) -> String {
    let frames = answer.map(|answer| violations(puzzle, board, answer));
    picture(puzzle, board, answer, &frames.unwrap_or_default())
}

/// The same, with the cell and the clues of a step that the answer contradicts.
pub(crate) fn mistake_svg(puzzle: &dyn Puzzle, board: &Grid, answer: &Grid, step: &Step) -> String {
    let overlay = [violations(puzzle, board, answer), squares(&step.clues, CLUE), squares(&step.cell, DECIDED)];
    picture(puzzle, board, Some(answer), &overlay.concat())
}

/// A board with one cell framed, and each cell as blue as it is well seen from there.
pub(crate) fn sight_svg(puzzle: &dyn Puzzle, board: &Grid, cell: usize, seen: &[f32]) -> String {
    const FULL_OPACITY: f32 = 0.7;
    let places: Vec<[usize; 2]> = board.size.places().map(<[usize; 2]>::from).collect();
    let tint = |(place, seen): (&[usize; 2], &f32)| {
        squares([place], &format!(r##"fill="#0066b8" fill-opacity="{:.2}""##, FULL_OPACITY * seen.min(1.0)))
    };
    let tints: String = places.iter().zip(seen).filter(|&(_, &seen)| seen > 0.0).map(tint).collect();
    picture(puzzle, board, None, &(tints + &squares([&places[cell]], DECIDED)))
}

/// For [`sheet`]: the board after each wave, with the cells that it decides and the clues that it uses.
pub fn waves(puzzle: &dyn Puzzle, board: &Grid, steps: &[Step], story: &Story) -> Vec<(Size, String)> {
    let (size, waves) = (board.size, (1..).zip(&story.waves).collect::<Vec<(usize, _)>>());
    let mut undecided: Vec<usize> = board.cells_where(|code| puzzle.is_open(code)).collect();
    let (mut choices, mut pictures) = (Grid::filled(size, 0), Vec::new());
    for shown in waves.chunks(waves.len().div_ceil(MOST_WAVES).max(1)) {
        let steps = || shown.iter().flat_map(|&(_, places)| places).map(|&place| &steps[place]);
        let mut decided = Vec::new();
        for (step, [row, col]) in steps().filter_map(|step| Some((step, step.decided_cell()?))) {
            choices.cells[row * size.cols + col] = step.value.unwrap_or_default();
            undecided.retain(|&cell| cell != row * size.cols + col);
            decided.push([row, col]);
        }
        let mut answer = puzzle.complete_answer(board, &choices);
        if puzzle.facts().mark.is_none() {
            undecided.iter().for_each(|&cell| answer.cells[cell] = 0);
        }
        let veiled: Vec<[usize; 2]> = undecided.iter().map(|cell| [cell / size.cols, cell % size.cols]).collect();
        let clues = steps().flat_map(|step| &step.clues);
        let overlay = [squares(&veiled, UNDECIDED), squares(clues, CLUE), squares(&decided, DECIDED)].concat();
        let svg = picture(puzzle, board, Some(&answer), &overlay);
        let caption = format!(r#"<text y="16" font-family="sans-serif">Wave {}</text>"#, shown[shown.len() - 1].0);
        let with_caption = Size { rows: size.rows + 1, ..size };
        pictures.push((with_caption, format!(r#"{caption}<g transform="translate(0 {CELL})">{svg}</g>"#)));
    }
    pictures
}

fn squares<'a>(cells: impl IntoIterator<Item = &'a [usize; 2]>, style: &str) -> String {
    let square = |[row, col]: &[usize; 2]| format!("M{} {}h18v18h-18z", col * CELL + 1, row * CELL + 1);
    format!(r#"<path d="{}" {style}/>"#, cells.into_iter().map(square).collect::<String>())
}

fn violations(puzzle: &dyn Puzzle, board: &Grid, answer: &Grid) -> String {
    let (facts, size, mut marks) = (puzzle.facts(), board.size, String::new());
    let mut broken: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
    for violation in puzzle.violations(board, answer) {
        broken.entry(violation.cell).or_default().push(facts.violations[violation.kind]);
    }
    for (cell, kinds) in broken {
        let ((x, y), kinds) = (corner(size, cell), kinds.join(", ").replace('_', " "));
        let style = r##"fill="#e01e37" fill-opacity=".15" stroke="#e01e37" stroke-width="2""##;
        marks += &format!(
            r#"<rect x="{}" y="{}" width="18" height="18" {style}><title>{kinds}</title></rect>"#,
            x + 1,
            y + 1
        );
    }
    marks
}

fn picture(puzzle: &dyn Puzzle, board: &Grid, answer: Option<&Grid>, overlay: &str) -> String {
    let (width, height) = (board.size.cols * CELL, board.size.rows * CELL);
    let marks = puzzle.facts().notation.figure(board, answer).unwrap_or_else(|| cell_by_cell(puzzle, board, answer));
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="-1 -1 {0} {1}" width="{2}" height="{3}" role="img" font-family="sans-serif" font-size="12" text-anchor="middle" fill="{INK}"><path d="M0 0h{width}v{height}H0z" fill="#fff"/>{marks}{overlay}</svg>"##,
        width + 2,
        height + 2,
        3 * (width + 2) / 2,
        3 * (height + 2) / 2,
    )
}

fn corner(size: Size, cell: usize) -> (usize, usize) {
    (cell % size.cols * CELL, cell / size.cols * CELL)
}

/// The picture that the looks of the cells make.
fn cell_by_cell(puzzle: &dyn Puzzle, board: &Grid, answer: Option<&Grid>) -> String {
    let (facts, size) = (puzzle.facts(), board.size);
    let (width, height) = (size.cols * CELL, size.rows * CELL);
    // Cells of one colour make one path, which keeps a page of many boards small.
    let (mut lit, mut dark, mut marks) = (String::new(), String::new(), String::new());
    for (cell, &code) in board.cells.iter().enumerate() {
        let look = facts.notation.look(code, answer.map(|grid| grid.cells[cell]));
        let (x, y) = corner(size, cell);
        let square = format!("M{x} {y}h{CELL}v{CELL}h-{CELL}z");
        lit += if look.lit { &square } else { "" };
        dark += if look.dark { &square } else { "" };
        if let Some(colour) = facts.notation.disc(code, answer.map(|grid| grid.cells[cell])) {
            marks += &format!(r##"<circle cx="{}" cy="{}" r="6" fill="{colour}" stroke="{INK}"/>"##, x + 10, y + 10);
        }
        if let Some(number) = look.number {
            let fill = if look.dark {
                r##" fill="#fff""##
            } else if look.filled_in {
                r##" fill="#0066b8""##
            } else {
                ""
            };
            marks += &format!(r#"<text x="{}" y="{}"{fill}>{number}</text>"#, x + 10, y + 14);
        }
    }
    let lines = |step: Size| {
        let across = (0..=size.rows).step_by(step.rows).map(|row| format!("M0 {}h{width}", row * CELL));
        across
            .chain((0..=size.cols).step_by(step.cols).map(|col| format!("M{} 0v{height}", col * CELL)))
            .collect::<String>()
    };
    let (thin, thick) = (lines(Size::square(1)), lines(facts.notation.blocks(size.rows).unwrap_or(size)));
    format!(
        r##"<path d="{lit}" fill="#fff3bf"/><path d="{dark}"/><path d="{thin}" stroke="#a4a9b3" stroke-width=".6"/><path d="{thick}" stroke="{INK}" stroke-width="1.6" stroke-linecap="square"/>{marks}"##
    )
}

/// Sets pictures from [`board_svg`] side by side, four to a row.
pub fn sheet(pictures: &[(Size, String)]) -> String {
    let extent = |side: usize| 3 * (side * CELL + 2) / 2 + CELL;
    let (mut body, mut width, mut y) = (String::new(), 0, 0);
    for row in pictures.chunks(4) {
        let mut x = 0;
        for (size, svg) in row {
            body += &format!(r#"<g transform="translate({x} {y})">{svg}</g>"#);
            x += extent(size.cols);
        }
        (width, y) = (width.max(x), y + row.iter().map(|(size, _)| extent(size.rows)).max().unwrap_or(0));
    }
    let [width, height] = [width, y].map(|length: usize| length.saturating_sub(CELL));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" height=\"{height}\">{body}</svg>\n"
    )
}
