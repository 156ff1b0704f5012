//! Replies as language models write them. Each form is tried with a right and with a wrong answer.

use crate::*;
use gridsmith_puzzles::text::{write_answer, write_prompt};
use serde_json::{Value, json};

type Rows = Vec<Vec<String>>;

fn lines(rows: &Rows, line: impl Fn(usize, &[String]) -> String) -> String {
    rows.iter().zip(1..).map(|(row, number)| line(number, row)).collect::<Vec<_>>().join("\n")
}

fn spaced(rows: &Rows) -> String {
    lines(rows, |_, row| row.join(" "))
}

fn layouts(rows: &Rows) -> Vec<String> {
    let width = rows[0].len();
    let bold = |row: &[String]| row.iter().map(|cell| format!("**{cell}**")).collect::<Vec<_>>();
    let latex = |row: &[String]| row.join(" & ").replace('#', "\\#");
    let numbers: Vec<String> = (1..=width).map(|number| number.to_string()).collect();
    let rule = "|---".repeat(width + 1) + "|";
    let wide = |c: char| if c.is_ascii_graphic() { char::from_u32(c as u32 + 0xfee0).unwrap() } else { c };
    vec![
        spaced(rows),
        spaced(rows).replace('\n', "\r\n"),
        spaced(rows).replace('\n', "\n\n"),
        spaced(rows).replace('\n', "<br>"),
        spaced(rows).replace('\n', " / "),
        spaced(rows).chars().map(wide).collect(),
        format!("{}<|im_end|>", spaced(rows)),
        format!("```text\n{}\n```", spaced(rows)),
        format!("$\\boxed{{{}}}$", spaced(rows)),
        lines(rows, |_, row| format!("- {}", row.join(" "))),
        lines(rows, |_, row| format!("> `{}`", row.join(" "))),
        lines(rows, |_, row| format!("`{}`.", row.join(" "))),
        lines(rows, |at, row| format!("{at}. {}", row.join(" "))),
        lines(rows, |at, row| format!("**Row {at}:** {} (checked)", row.join(", "))),
        lines(rows, |at, row| format!("第{at}行：{}", row.join("、"))),
        lines(rows, |_, row| format!("| {} |", bold(row).join(" | "))),
        lines(rows, |_, row| format!("<tr><td>{}</td></tr>", row.join("</td>\n<td>"))),
        format!(
            "| | {} |\n{rule}\n{}",
            numbers.join(" | "),
            lines(rows, |at, row| format!("| {at} | {} |", row.join(" | ")))
        ),
        format!(
            "\\begin{{array}}{{|c|c|}}\\hline\n{}\n\\end{{array}}",
            lines(rows, |_, row| latex(row) + " \\\\ \\hline")
        ),
        format!("\\begin{{pmatrix}} {} \\end{{pmatrix}}", lines(rows, |_, row| latex(row)).replace('\n', " \\\\ ")),
        json!({ "reasoning": "Singles.", "answer": spaced(rows) }).to_string(),
        json!({ "grid": rows }).to_string(),
        format!("{:#}", json!({ "grid": rows })),
    ]
}

fn cases() -> impl Iterator<Item = (&'static dyn Puzzle, Grid, Rows, Rows)> {
    PUZZLES.iter().flat_map(|&puzzle| {
        [(6, 6), (6, 8), (12, 12)].into_iter().map(move |(rows, cols)| {
            let (board, solution) = unique(puzzle, size_for(puzzle, rows, cols), 3);
            let text = write_answer(puzzle, &board, &solution);
            let rows =
                |text: &str| text.lines().map(|line| line.split_whitespace().map(String::from).collect()).collect();
            let (right, wrong) = (rows(&text), rows(&write_answer(puzzle, &board, &spoilt(puzzle, &board, &solution))));
            (puzzle, board, right, wrong)
        })
    })
}

#[test]
fn the_last_word_counts_in_any_layout() {
    for (puzzle, board, right, wrong) in cases() {
        let prompt = write_prompt(puzzle, &board);
        for (last, draft, expected) in [(&right, &wrong, 1.0), (&wrong, &right, 0.0)] {
            let column = |col: usize| last.iter().map(|row| row[col].clone()).collect();
            let columns: Rows = (0..last[0].len()).map(column).collect();
            let check = lines(&columns, |at, column| format!("Spalte {at}: {}", column.join(", ")));
            let draft = spaced(draft);
            for last in layouts(last) {
                for reply in [
                    format!("A try:\n```\n{draft}\n```\nNo. My answer:\n{last}"),
                    format!("<think>\n<answer>{draft}</answer></think>{last}"),
                    format!("A try:\n{draft}\n<answer>\n{last}"),
                    format!("I will use <answer> tags.\n{draft}\nOr rather\n{last}"),
                    format!("<answer>{last}</answer>\nYou asked: {prompt}"),
                    format!("Here:\n{last}\nYou asked: {prompt}"),
                    format!("Here:\n{last}\nNow the columns\n{check}"),
                ] {
                    assert_eq!(reward(puzzle, &board, &json!(reply)), expected, "{reply}");
                }
            }
        }
    }
}

#[test]
fn a_draft_earns_nothing() {
    for (puzzle, board, right, _) in cases() {
        let (short, right) = (spaced(&right[1..].to_vec()), spaced(&right));
        for reply in [
            format!("<think>\n{right}"),
            format!("<think><answer>{right}</answer>"),
            format!("<think>{right}</think> I give up."),
            format!("{right}\n</think>"),
            format!("{right}\nNo: <answer>{short}</answer>"),
        ] {
            assert_eq!(reward(puzzle, &board, &json!(reply)), 0.0, "{reply}");
        }
    }
}

#[test]
fn an_answer_is_found_however_much_follows_it() {
    let (puzzle, board, right, _) = cases().next().unwrap();
    let reply = format!("{}\n{}", spaced(&right), "Проверка 1 2 прошла. <b> \\[ [ |\n".repeat(50_000));
    assert_eq!(reward(puzzle, &board, &json!(reply)), 1.0);
}

#[test]
fn a_reply_may_be_messages_blocks_or_samples() {
    for (puzzle, board, right_rows, wrong) in cases() {
        let (right, wrong) = (spaced(&right_rows), spaced(&wrong));
        let message = |role: &str, content: Value| json!({ "role": role, "content": content });
        let blocks = |thinking: &str, text: &str| json!([{ "type": "thinking", "thinking": thinking }, { "type": "text", "text": text }]);
        for (reply, expected) in [
            (
                json!([
                    message("assistant", json!(wrong)),
                    message("assistant", json!(right)),
                    message("tool", json!(wrong))
                ]),
                1.0,
            ),
            (json!([message("user", json!(right))]), 0.0),
            (blocks(&wrong, &right), 1.0),
            (blocks(&right, "No idea."), 0.0),
            (
                json!({ "body": { "choices": [{ "message": message("assistant", blocks("", &right)) }, { "text": wrong }] } }),
                0.5,
            ),
            (json!([right, wrong, "no idea", null]), 0.25),
            (json!([right_rows, right_rows]), 1.0),
            (json!(right.lines().collect::<Vec<_>>()), 1.0),
            (json!([]), 0.0),
        ] {
            assert_eq!(reward(puzzle, &board, &reply), expected, "{reply}");
        }
    }
}

#[test]
fn a_hitori_answer_may_be_in_the_boards_own_numbers() {
    let earns = |board: &str, reply: Value| reward(puzzle("hitori"), &boards(puzzle("hitori"), board)[0], &reply);
    assert_eq!(earns("221/212/232", json!([[0, 2, 1], [2, 1, 0], [0, 3, 2]])), 1.0);
    assert_eq!(earns("221/212/232", json!("0 2 1\n2 1 0\n0 1 2")), 0.0);
    assert_eq!(earns("123/231/312", json!("It needs no shading:\n1 2 3\n2 3 1\n3 1 2")), 1.0);
}
