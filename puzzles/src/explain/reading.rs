//! Steps in the order in which a person would read them.

use super::Step;

/// For each wave that decides a cell or has a refutation: those steps, each after the others that it needs and that have
/// not come yet. A refutation keeps its place, since later on its assumption would be plainly wrong.
pub fn by_wave(steps: &[Step]) -> Vec<(u32, Vec<&Step>)> {
    let mut waves: Vec<(u32, Vec<&Step>)> = Vec::new();
    let mut has_come = vec![false; steps.len()];
    let keeps_its_place = |step: &Step| step.decided_cell().is_some() || step.refutation.is_some();
    for (place, step) in steps.iter().enumerate().filter(|(_, step)| keeps_its_place(step)) {
        let (mut places, mut next) = (vec![place], 0);
        has_come[place] = true;
        while let Some(&place) = places.get(next) {
            places.extend(
                steps[place].because.iter().filter(|&&earlier| !std::mem::replace(&mut has_come[earlier], true)),
            );
            next += 1;
        }
        places.sort_unstable();
        if waves.last().is_none_or(|last| last.0 != step.wave) {
            waves.push((step.wave, Vec::new()));
        }
        waves.last_mut().expect("it was just added").1.extend(places.into_iter().map(|place| &steps[place]));
    }
    waves
}

/// A line for each step, with a refutation indented before its conclusion.
pub fn as_text(steps: &[Step]) -> String {
    let mut text = String::new();
    for (wave, steps) in by_wave(steps) {
        text += &format!("Wave {wave}\n");
        steps.into_iter().for_each(|step| write_step(&mut text, step, 1));
    }
    text
}

fn write_step(text: &mut String, step: &Step, depth: usize) {
    step.refutation.iter().flatten().for_each(|inner| write_step(text, inner, depth + 1));
    *text += &format!("{}{} ({})\n", "  ".repeat(depth), step.text, step.rule);
}
