//! Steps as JSON. A trace has hundreds of small steps, over which serde takes as long as the proof does. A test holds
//! this to serde's bytes.

use super::Step;

/// Adds a list of steps to `out`.
pub fn write_json(steps: &[Step], out: &mut Vec<u8>) {
    write_list(steps, out, |step, out| {
        out.extend_from_slice(b"{\"cell\":");
        write_optional(step.cell.as_ref(), out, write_cell);
        out.extend_from_slice(b",\"value\":");
        write_optional(step.value.map(usize::from), out, write_number);
        out.extend_from_slice(if step.holds { b",\"holds\":true,\"rule\":" } else { b",\"holds\":false,\"rule\":" });
        write_text(step.rule, out);
        out.extend_from_slice(b",\"wave\":");
        write_number(step.wave as usize, out);
        out.extend_from_slice(b",\"clues\":");
        write_list(&step.clues, out, write_cell);
        out.extend_from_slice(b",\"because\":");
        write_list(&step.because, out, |&place, out| write_number(place, out));
        out.extend_from_slice(b",\"refutation\":");
        write_optional(step.refutation.as_deref(), out, write_json);
        out.extend_from_slice(b",\"text\":");
        write_text(&step.text, out);
        out.push(b'}');
    });
}

fn write_list<T>(items: &[T], out: &mut Vec<u8>, write: impl Fn(&T, &mut Vec<u8>)) {
    out.push(b'[');
    for (at, item) in items.iter().enumerate() {
        if at > 0 {
            out.push(b',');
        }
        write(item, out);
    }
    out.push(b']');
}

fn write_optional<T>(value: Option<T>, out: &mut Vec<u8>, write: impl Fn(T, &mut Vec<u8>)) {
    match value {
        Some(value) => write(value, out),
        None => out.extend_from_slice(b"null"),
    }
}

fn write_cell(cell: &[usize; 2], out: &mut Vec<u8>) {
    write_list(cell, out, |&number, out| write_number(number, out));
}

fn write_number(number: usize, out: &mut Vec<u8>) {
    if number >= 10 {
        write_number(number / 10, out);
    }
    out.push(b'0' + (number % 10) as u8);
}

fn write_text(text: &str, out: &mut Vec<u8>) {
    // Unlike `any`, a fold looks at many bytes at once.
    let needs_escapes =
        text.bytes().fold(false, |needs, byte| needs | (byte < b' ') | (byte == b'"') | (byte == b'\\'));
    if needs_escapes {
        return serde_json::to_writer(out, text).expect("writing to memory cannot fail");
    }
    out.push(b'"');
    out.extend_from_slice(text.as_bytes());
    out.push(b'"');
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::explain::Detail;
    use crate::{PUZZLES, Size, Stream, Style, seeded};

    #[test]
    fn the_bytes_are_serdes() {
        let mut refutations = 0;
        for &puzzle in PUZZLES {
            let size = puzzle.with_margin(Size::square(puzzle.facts().default_side));
            let generate = puzzle.generator(&Style::default().resolved(puzzle).unwrap(), size);
            let made = (0..).find_map(|index| generate(None, &mut seeded(0, Stream::Sample, index))).unwrap();
            let (mut steps, _) = crate::explain::solve(puzzle, &made.board, Detail::Words).unwrap();
            steps[0].text += "\"\\\n";
            refutations += steps.iter().filter(|step| step.refutation.is_some()).count();
            let mut written = Vec::new();
            write_json(&steps, &mut written);
            assert_eq!(String::from_utf8(written).unwrap(), serde_json::to_string(&steps).unwrap());
        }
        assert!(refutations > 0);
    }
}
