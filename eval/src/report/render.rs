//! Our SVG pictures as PNG and as PDF. They bring their own font, and so look the same on every machine.

use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::{Options, Tree};
use std::sync::LazyLock;

/// Stands at the end of each PDF of ours, and tells it from a user's file.
pub(crate) const PDF_MARK: &str = "made by gridsmith";
/// A board's cell is 30 units wide in its SVG, and so gets 40 pixels.
const PIXELS_A_UNIT: f32 = 4.0 / 3.0;
const UNITS_AN_INCH: f32 = 96.0;

static OPTIONS: LazyLock<Options> = LazyLock::new(|| {
    let mut options = Options::default();
    options.fontdb_mut().load_font_data(dejavu::sans::regular().to_vec());
    options.fontdb_mut().set_sans_serif_family("DejaVu Sans");
    options
});

fn parse(svg: &str) -> Result<Tree, String> {
    Tree::from_str(svg, &OPTIONS).map_err(|error| format!("the picture cannot be read: {error}"))
}

pub fn png(svg: &str) -> Result<Vec<u8>, String> {
    let tree = parse(svg)?;
    let [width, height] = [tree.size().width(), tree.size().height()].map(|side| (side * PIXELS_A_UNIT).round() as u32);
    let mut pixels = Pixmap::new(width, height).ok_or("the picture is empty or too large")?;
    pixels.fill(Color::WHITE);
    resvg::render(&tree, Transform::from_scale(PIXELS_A_UNIT, PIXELS_A_UNIT), &mut pixels.as_mut());
    pixels.encode_png().map_err(|error| error.to_string())
}

/// One page of the picture's size.
pub(crate) fn pdf(svg: &str) -> Result<Vec<u8>, String> {
    let page = svg2pdf::PageOptions { dpi: UNITS_AN_INCH };
    let pdf = svg2pdf::to_pdf(&parse(svg)?, Default::default(), page).map_err(|error| error.to_string())?;
    Ok([pdf, format!("\n% {PDF_MARK}\n").into()].concat())
}
