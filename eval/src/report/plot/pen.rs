//! The colour and the marker that a model has in every figure.

use plotters::style::RGBColor;

/// Okabe and Ito's colours, which colour-blind readers can tell apart, with brown for their faint yellow.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
    RGBColor(140, 86, 75),
];

/// Corners, in pixels from the point. With seven of these and eight colours, 56 models differ in one or the other.
const MARKERS: [&[(i32, i32)]; 7] = [
    &[(-2, -4), (2, -4), (4, -2), (4, 2), (2, 4), (-2, 4), (-4, 2), (-4, -2)],
    &[(0, -5), (5, 4), (-5, 4)],
    &[(-4, -4), (4, -4), (4, 4), (-4, 4)],
    &[(0, 5), (5, -4), (-5, -4)],
    &[(0, -5), (5, 0), (0, 5), (-5, 0)],
    &[(-5, -5), (0, -2), (5, -5), (2, 0), (5, 5), (0, 2), (-5, 5), (-2, 0)],
    &[(5, 0), (-4, 5), (-4, -5)],
];

/// `model` is a place among the models of a report.
pub(super) fn colour(model: usize) -> RGBColor {
    COLOURS[model % COLOURS.len()]
}

pub(super) fn marker(model: usize, (x, y): (i32, i32)) -> Vec<(i32, i32)> {
    MARKERS[model % MARKERS.len()].iter().map(|(right, down)| (x + right, y + down)).collect()
}
