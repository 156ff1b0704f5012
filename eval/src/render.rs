//! Our SVG pictures as PNG and as PDF. They bring their own font, and so look the same on every machine.

use pdf_writer::{Content, Finish, Name, Pdf, Rect, Ref, TextStr};
use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::{Options, Tree};
use std::collections::HashMap;
use std::sync::LazyLock;

/// Stands near the start of each PDF of ours, and tells it from a user's file.
pub(crate) const PDF_MARK: &str = "made by gridsmith";
/// A board's cell is 30 units wide in its SVG, and so gets 40 pixels.
const PIXELS_A_UNIT: f32 = 4.0 / 3.0;
const POINTS_A_UNIT: f32 = 0.75;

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

/// One page of the picture's size. It is put together here, since `svg2pdf::to_pdf` has no place for our mark.
pub fn pdf(svg: &str) -> Result<Vec<u8>, String> {
    const PICTURE: Name = Name(b"picture");
    let tree = parse(svg)?;
    let (chunk, picture) = svg2pdf::to_chunk(&tree, Default::default()).map_err(|error| error.to_string())?;
    let mut next = Ref::new(1);
    let [info, catalog, pages, page, contents] = std::array::from_fn(|_| next.bump());
    let mut renumbered = HashMap::new();
    let chunk = chunk.renumber(|old| *renumbered.entry(old).or_insert_with(|| next.bump()));

    let [width, height] = [tree.size().width(), tree.size().height()].map(|side| side * POINTS_A_UNIT);
    let mut pdf = Pdf::new();
    pdf.document_info(info).subject(TextStr(PDF_MARK));
    pdf.catalog(catalog).pages(pages);
    pdf.pages(pages).kids([page]).count(1);
    let mut sheet = pdf.page(page);
    sheet.parent(pages).media_box(Rect::new(0.0, 0.0, width, height)).contents(contents);
    sheet.resources().x_objects().pair(PICTURE, renumbered[&picture]);
    sheet.finish();
    let mut drawing = Content::new();
    drawing.transform([width, 0.0, 0.0, height, 0.0, 0.0]).x_object(PICTURE);
    pdf.stream(contents, &drawing.finish());
    pdf.extend(&chunk);
    Ok(pdf.finish())
}
