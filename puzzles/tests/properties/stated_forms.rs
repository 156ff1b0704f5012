//! The text of the stated puzzles' boards.

use crate::*;
use gridsmith_puzzles::search::Solver;
use gridsmith_puzzles::text::{write_answer, write_codes, write_grid};
use serde_json::json;

#[test]
fn a_board_reads_the_same_as_typed_and_as_a_game_id() {
    for (name, text, id) in [
        ("binairo", "1..2/..1./2.../...1", "4x4dn:aCcBga"),
        ("takuzu", "1..2/..1./2.../...1", "4x4udn:aCcBga"),
        ("tents", "sep=;\n;1;0;1;\n1;.;T;.;\n0;.;.;.;\n1;.;T;.;", "3x3:aea,1,0,1,1,0,1"),
        ("tents", "- 1 0 1/1 . T ./0 . . ./1 . T .", "3x3dt:aea,1,0,1,1,0,1"),
        ("futoshiki", "1<. ./- v -/. .>./. . .", "3:1,0LD,0,0,0R,0,0,0,0,"),
        ("skyscrapers", "- 3 - - -/- . . . 2/- . 3 . -/1 . . . -/- - - 2 -", "3:3/////2///1/2//,d3d"),
        ("skyscrapers", "- - - -/- . . 1/- . . -/- - - -", "2://////1/"),
        ("skyscrapers", "- - - -/- . . 1/- . 2 -/- - - -", "2://////1/,c2"),
        ("jigsaw", "a1 a b/a c b/c c2 b", "3j:1f2a,a__aa_c"),
        ("nonogram", "- - 1 - 1/- - 1 1 1/- 3 . . ./- 0 . . ./1 1 . . .", "3x3:1.1/1/1.1/3//1.1"),
        ("slitherlink", "3.2/..0", "3x2t0de:3a2b0"),
    ] {
        assert_eq!(boards(puzzle(name), text), boards(puzzle(name), id), "{name}");
    }
}

#[test]
fn wrong_codes_and_variants_are_refused_with_their_cause() {
    for (name, text, cause) in [
        ("jigsaw", "a a b/a a b/c c b", "uneven"),
        ("jigsaw", "[[1,0],[0,0]]", "same region on both sides"),
        ("jigsaw", "3jx:1f2a,a__aa_c", "variant"),
        ("jigsaw", "a4 a b/a c b/c c b", "go up to 3"),
        ("starbattle", "stars: 1/aabb/aabb/aabb/aabb", "2 regions"),
        ("starbattle", "[[6,10],[4,4]]", "same number of stars"),
        ("starbattle", "stars: 4/ab/ab", "go up to 3"),
        ("heyawake", "a1 a0/b b", "two numbers"),
        ("futoshiki", "[[0,3],[0,0]]", "own edge"),
        ("futoshiki", "2a:0R,0L,0,0,", "variant"),
        ("futoshiki", ". ./v/. .", "each cell above"),
        ("binairo", "4x4u:aCcBga", "variant"),
        ("takuzu", "4x4:aCcBga", "variant"),
        ("binairo", "0.../..../..../...1", "--coding zero-based"),
        ("binairo", ".../.../...", "even sides"),
        ("tents", "- 5/1 .", "run from 0 to 1"),
        ("tents", "[[0,100],[100,0]]", "in the margin"),
        ("tents", ".T./...", "margin"),
        ("skyscrapers", "- 2 -/- . -/- - -", "run from 1 to 1"),
        (
            "nonogram",
            "[[99,99,101,99,99],[99,99,99,99,99],[99,99,0,0,0],[99,99,0,0,0],[99,99,0,0,0]]",
            "next to its line",
        ),
        ("nonogram", "[[99,99,99,99],[99,0,0,0],[99,0,0,0],[99,0,0,0]]", "with its margin"),
        ("tapa", "0 0 11/0 0 0", "clues or cell codes"),
        ("slitherlink", "3x2t1:3a2b0", "variant"),
        ("slitherlink", "https://puzz.link/p?slither/f/3/2/3g2h0", "variant"),
        ("nurikabe", "https://puzz.link/p?nurikabe/2/2/.i", "variant"),
        ("nurikabe", "https://puzz.link/p?nurikabe/2/2/1g", "truncated"),
        ("nurikabe", "https://puzz.link/p?mines/2/2/1i", "Minesweeper"),
        ("minesweeper", "1..\n..", "row 2 has 2 cells"),
    ] {
        let said = refusal(name, text);
        assert!(said.contains(cause), "{name}: {text}: {said}");
    }
}

#[test]
fn an_answer_may_come_with_or_without_its_margin() {
    for puzzle in stated(true).into_iter().filter(|puzzle| puzzle.area(default_size(*puzzle)) != default_size(*puzzle))
    {
        let (board, solution) = unique(puzzle, default_size(puzzle), 0);
        for (answer, expected) in [(solution.clone(), 1.0), (spoilt(puzzle, &board, &solution), 0.0)] {
            let area: Vec<u8> = board.cells_where(|code| code < 99).map(|cell| answer.cells[cell]).collect();
            let area = Grid { size: puzzle.area(board.size), cells: area };
            let text = write_answer(puzzle, &board, &answer);
            let mut symbols = text.split_whitespace();
            let mut filled_in = |line: &String| {
                let is_margin =
                    |at: usize, symbol: &str| symbol == "-" || (symbol.parse::<u8>().is_ok() && at.is_multiple_of(6));
                let has_cells = line.contains(['.', 'T']);
                let is_cell = |at, symbol: &str| match puzzle.facts().mark {
                    Some(_) => [".", "T"].contains(&symbol),
                    None => has_cells && !is_margin(at, symbol),
                };
                let words = line.split_whitespace().enumerate();
                words
                    .map(|(at, word)| if is_cell(at, word) { symbols.next().unwrap() } else { word })
                    .collect::<Vec<_>>()
                    .join(" ")
            };
            let with_margin: Vec<String> = write_grid(puzzle, &board, None).iter().map(&mut filled_in).collect();
            let draft = write_answer(puzzle, &board, &solution);
            let reply = format!("A draft:\n{draft}\nIn full:\n{}", with_margin.join("\n"));
            for reply in [json!(answer), json!(area), json!(area.cells), json!(write_codes(&area)), json!(reply)] {
                assert_eq!(reward(puzzle, &board, &reply), expected, "{}: {reply}", puzzle.facts().name);
            }
        }
    }
}

#[test]
fn the_largest_boards_with_nothing_given_are_decided() {
    for (name, blank) in [
        ("binairo", 0),
        ("takuzu", 0),
        ("minesweeper", 9),
        ("futoshiki", 0),
        ("heyawake", 0),
        ("tapa", 0),
        ("slitherlink", 5),
    ] {
        let (puzzle, side) = (puzzle(name), puzzle(name).facts().max_side);
        assert_eq!(Solver::exact(puzzle).solve(&Grid::filled(Size::square(side), blank)).proved, Some(2), "{name}");
    }
    assert_eq!(Solver::exact(puzzle("nurikabe")).solve(&Grid::filled(Size::square(50), 255)).proved, Some(0));
}
