//! Star Battle: so many stars in each row, column and region, and no two that touch.

mod draft;

use crate::Flag;
use crate::stated::prelude::*;
use crate::stated::wall;
use draft::{change, draft};
use std::fmt;
use std::str::FromStr;

const MOST_STARS: u8 = 3;
/// Stars cannot keep apart on a smaller board than this many cells a side for each star.
const SIDE_A_STAR: usize = 4;

const RULES: [&str; 5] = ["unknown_code", "wrong_line_count", "wrong_region_count", "stars_touch", "region_and_line"];
const WRONG_LINE_COUNT: Rule = Rule::new(1);
const WRONG_REGION_COUNT: Rule = Rule::new(2);
const STARS_TOUCH: Rule = Rule::new(3);
/// A region has as many stars outside a line as the line has outside the region.
const REGION_AND_LINE: Rule = Rule::new(4);

static FACTS: Facts = Facts {
    name: "starbattle",
    title: "Star Battle",
    default_side: 8,
    max_side: 25,
    violations: RULES.split_at(4).0,
    mark: Some((MARK, "stars")),
    methods: &[rules_baseline(|board, _, _, _| STARBATTLE.by_direct_rules(board))],
    notation: &STARBATTLE,
};

static WORDING: Wording = Wording {
    states: &[(0, "has", "no star"), (MARK, "has", "a star")],
    rules: &[
        Why::NONE,
        Why::two_sided(
            Saying::new(
                "line is full",
                Voice::Count,
                "{line} has its star{s} at {yes}, so {told}",
                "{line} has too many stars[, with {yes}]",
            ),
            Saying::new(
                "line needs all",
                Voice::Count,
                "{line} has no other room for its {value} star{s}, so {told}",
                "{line} has too little room for its {value} star{s}",
            ),
        ),
        Why::two_sided(
            Saying::new(
                "region is full",
                Voice::Count,
                "the region of {place} has its star{s} at {yes}, so {told}",
                "the region of {place} has too many stars[, with {yes}]",
            ),
            Saying::new(
                "region needs all",
                Voice::Count,
                "the region of {place} has no other room for its {value} star{s}, so {told}",
                "the region of {place} has too little room for its {value} star{s}",
            ),
        ),
        Why::new(
            "stars apart",
            Voice::Cause,
            "the star at {yes} may touch no other, so {told}",
            "the stars at {yes} touch",
        ),
        Why::two_sided(
            Saying::new(
                "region and line",
                Voice::Count,
                "[{own} needs as many stars outside the region of {place} as that region has outside the line, at \
                 {yes}, and has no room for more|{own} has room for its star{s} only in the region of {place}], \
                 so {told}",
                "the region of {place} has more stars outside {own} than that line can have outside the region",
            ),
            Saying::new(
                "region and line",
                Voice::Count,
                "[the region of {place} needs as many stars outside {own} as that line has outside the region, at \
                 {yes}, and has no room for more|the region of {place} has room for its star{s} only in {own}], \
                 so {told}",
                "{own} has more stars outside the region of {place} than that region can have outside the line",
            ),
        )
        .unreported(),
    ],
    own_phrase: line_through_region,
    ..Wording::PLAIN
};

pub(crate) static STARBATTLE: Genre = Genre {
    facts: &FACTS,
    shape: Shape::Square,
    packing: Packing { edges: Edges::Borders, margin: Margin::None },
    values: Values { name: "stars", blank: 0, largest: Some(MOST_STARS), writing: Writing::Heading, stay_open: true },
    choice: Choice::Mark("*"),
    disguise: Disguise::None,
    validate,
    rules: &RULES,
    patterns: 1,
    check,
    state,
    hints: |_, _| {},
    lengths: Lengths { medium: 2, hard: 6 },
    flags: &[STARS],
    complete,
    draft,
    change,
    shortcuts: Shortcuts::NONE,
    temperature: 10.0,
    thinning: Thinning::NONE,
    words: Words {
        rules: "Place stars, so that each row, each column and each region holds just the stated number of them. No two \
                stars may touch, not even at a corner.",
        board: "The line 'stars: N' gives that number. A cell is the letter of its region.",
        picture: "Thick lines part the regions. The small note in the corner gives the number of stars, and is no star itself.",
        answer: "Write * for a star, and . for every other cell.",
        legend: "a letter names a region, * a star",
        codes: [
            "4 times the stars of a line, plus 1 for a border on the right and 2 for one below",
            "1 a star, 0 none",
        ],
    },
    wording: &WORDING,
    link: Some(link::Link {
        names: &["starbattle"],
        read: read_link,
        write: |board| format!("{}/{}", stars(board), link::borders(board)),
    }),
    game: None,
    draw,
};

const STARS: Flag = Flag::new::<Stars>("stars", "Star Battle's stars in each line and region: 1, 2 or 3 [default: 1]");

struct Stars(u8);

impl FromStr for Stars {
    type Err = String;

    fn from_str(text: &str) -> Result<Stars, String> {
        let stars = text.parse().ok().filter(|stars| (1..=MOST_STARS).contains(stars));
        stars.map(Stars).ok_or_else(|| format!("give a number from 1 to {MOST_STARS}"))
    }
}

impl fmt::Display for Stars {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn stars_asked_for(style: &Style) -> u8 {
    style.own.get(&STARS).map_or(1, |Stars(stars)| stars)
}

fn complete(style: &mut Style, size: Size) -> Result<(), String> {
    let stars = stars_asked_for(style);
    style.own.set(&STARS, Some(stars));
    match SIDE_A_STAR * usize::from(stars) {
        least if size.rows < least => Err(format!("--stars {stars} needs a --size of {least} or more, not {size}")),
        _ => Ok(()),
    }
}

fn stars(board: &Board) -> usize {
    board.values[0].into()
}

fn validate(board: &Board) -> Result<(), String> {
    if stars(board) == 0 || board.values.iter().any(|&value| value != board.values[0]) {
        return Err(format!("every cell must state the same number of stars, from 1 to {MOST_STARS}"));
    }
    board.check_borders()?;
    match board.regions().len() {
        regions if regions == board.size.rows => Ok(()),
        regions => Err(format!("it has {regions} regions, but a {} Star Battle has {}", board.size, board.size.rows)),
    }
}

fn check(board: &Board, answer: &Grid, broken: &mut Broken) {
    for mut line in board.size.lines() {
        broken.unless(answer.marks(line.clone()) == stars(board), WRONG_LINE_COUNT, line.next().unwrap_or_default());
    }
    for region in board.regions() {
        broken.unless(answer.marks(region.iter().copied()) == stars(board), WRONG_REGION_COUNT, region[0]);
    }
    broken.where_marks_touch(STARS_TOUCH, answer);
}

fn state(board: &Board, statement: &mut Statement) {
    let (regions, mut numbers) = (board.regions(), vec![0; board.size.cells()]);
    for (number, region) in regions.iter().enumerate() {
        region.iter().for_each(|&cell| numbers[cell] = number);
    }
    state_lines(board.size, stars(board), statement);
    for region in &regions {
        statement.exactly(WRONG_REGION_COUNT.of(Clue::cell(region[0])), stars(board), region.iter().copied().map(mark));
    }
    // Rows come first among the lines, and then columns.
    let lines_of: Vec<[usize; 2]> = board.size.places().map(|(row, col)| [row, board.size.rows + col]).collect();
    for (at, line) in board.size.lines().enumerate() {
        let mut shared = vec![0; regions.len()];
        line.clone().for_each(|cell| shared[numbers[cell]] += 1);
        // Where they share one cell, the two counts say as much by themselves.
        for (number, region) in regions.iter().enumerate().filter(|&(number, _)| shared[number] > 1) {
            let rest_of_line = line.clone().filter(|&cell| numbers[cell] != number).map(|cell| !mark(cell));
            let rest_of_region = region.iter().filter(|&&cell| !lines_of[cell].contains(&at)).map(|&cell| mark(cell));
            let rule = REGION_AND_LINE.of(Clue::cell(region[0]));
            statement.exactly(rule, board.size.rows - shared[number], rest_of_line.chain(rest_of_region));
        }
    }
}

/// The line of a count of [`REGION_AND_LINE`]. It has those cells of the region that the count leaves out.
fn line_through_region(board: &Board, Counted { clue, cells: [rest_of_region, _], .. }: &Counted) -> String {
    let (regions, size) = (board.region_numbers(), board.size);
    let region = regions[clue.expect("it has its region").at()];
    let mut shared = (0..size.cells()).filter(|cell| regions[*cell] == region && !rest_of_region.contains(cell));
    let [one, other] = [(); 2].map(|()| shared.next().expect("they share two cells or more"));
    let is_row = one / size.cols == other / size.cols;
    line_name(size, if is_row { one / size.cols } else { size.rows + one % size.cols })
}

/// All the rules but those of the regions.
fn state_lines(size: Size, stars: usize, statement: &mut Statement) {
    for line in size.lines() {
        let first = Clue::cell(line.clone().next().unwrap_or_default());
        statement.exactly(WRONG_LINE_COUNT.of(first), stars, line.map(mark));
    }
    wall::state_apart(STARS_TOUCH, size, statement);
}

fn read_link(body: &mut link::Body, board: &mut Board) -> Result<(), String> {
    board.values.fill(body.digit()? as u8);
    if body.0.next() != Some('/') {
        return Err(format!("its stars must be a number from 1 to {MOST_STARS}, before a slash"));
    }
    body.borders(board)
}

fn draw(canvas: &mut picture::Canvas) {
    const STAR: &str = "m10 3l1.8 5.2h5.5l-4.4 3.3l1.6 5.3l-4.5 -3.2l-4.5 3.2l1.6 -5.3l-4.4 -3.3h5.5z";
    canvas.grid();
    canvas.borders();
    canvas.marks(STAR, picture::BLUE);
    let heading = format!("{}\u{2605}", stars(canvas.board));
    canvas.small_texts(0, heading.chars().zip([(4, 8), (10, 8)]));
}
