//! `.npy` files: mapped for reading once their header is checked, and written through npyz.

use crate::{Context, Error, Result};
use gridsmith_puzzles::{Grid, Size};
use memmap2::Mmap;
use npyz::{AutoSerialize, DType, Endianness, NpyHeader, Order, TypeChar, TypeStr, WriterBuilder};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

const MAGIC: &[u8] = b"\x93NUMPY";
/// npyz allocates whatever length a header claims, and its parser recurses on brackets.
const MAX_HEADER_BYTES: usize = 1024;
const MAX_HEADER_BRACKETS: usize = 4;

pub fn is_npy(path: &Path) -> bool {
    let mut start = [0; 6];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == MAGIC
}

pub(crate) fn write<T: AutoSerialize>(
    out: impl Write,
    shape: &[u64],
    values: impl IntoIterator<Item = T>,
) -> io::Result<()> {
    let mut writer = npyz::WriteOptions::new().default_dtype().shape(shape).writer(out).begin_nd()?;
    writer.extend(values)?;
    writer.finish()
}

/// A mapped array whose length agrees with its header.
pub struct Array {
    map: Mmap,
    start: usize,
    shape: Vec<u64>,
    order: Order,
    kind: TypeStr,
}

impl Array {
    pub fn open(path: &Path) -> Result<Array> {
        if !fs::metadata(path).at(path)?.is_file() {
            return Err(Error::file(path, "this is not a plain file"));
        }
        // SAFETY: the map is only read. gridsmith replaces files by renaming and never changes one in place, so the
        // bytes stay fixed unless another program edits the file, which no memory map can rule out.
        let map = unsafe { Mmap::map(&File::open(path).at(path)?) }.at(path)?;
        let (start, header) = read_header(&map).at(path)?;
        let DType::Plain(kind) = header.dtype() else {
            return Err(Error::file(path, "this is not an array of numbers"));
        };
        let shape = header.shape().to_vec();
        let wanted = shape.iter().try_fold(kind.size_field(), |bytes, &length| bytes.checked_mul(length));
        if wanted != Some((map.len() - start) as u64) {
            let cause = format!(
                "it is truncated or altered: {} bytes of data do not fit the shape {shape:?}",
                map.len() - start
            );
            return Err(Error::file(path, cause));
        }
        Ok(Array { map, start, shape, order: header.order(), kind })
    }

    pub(crate) fn file_bytes(&self) -> &[u8] {
        &self.map
    }

    pub(crate) fn data(&self) -> &[u8] {
        &self.map[self.start..]
    }

    /// Requires unsigned little-endian numbers of `bytes` bytes, in C order.
    pub(crate) fn check(&self, bytes: u64, shape: &[u64]) -> Result<(), String> {
        let unsigned = self.kind.type_char() == TypeChar::Uint && self.kind.endianness() != Endianness::Big;
        match unsigned && self.kind.size_field() == bytes && self.shape == shape && self.order == Order::C {
            true => Ok(()),
            false => Err(format!(
                "it holds {} {:?}, but the manifest calls for uint{} {shape:?}",
                self.kind,
                self.shape,
                8 * bytes
            )),
        }
    }

    /// Element `at` of the data as a cell code, whatever its type and byte order.
    fn code(&self, at: usize) -> Result<u8, String> {
        let width = self.kind.size_field() as usize;
        let bytes = self.data()[at * width..][..width].iter();
        let join = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = if self.kind.endianness() == Endianness::Big { bytes.fold(0, join) } else { bytes.rfold(0, join) };
        let number = match (self.kind.type_char(), width) {
            (TypeChar::Float, 4) => f32::from_bits(bits as u32).into(),
            (TypeChar::Float, _) => f64::from_bits(bits),
            (TypeChar::Int, _) => ((bits << (64 - 8 * width)) as i64 >> (64 - 8 * width)) as f64,
            _ => bits as f64,
        };
        let is_code = number.fract() == 0.0 && (0.0..=255.0).contains(&number);
        if is_code { Ok(number as u8) } else { Err(format!("{number} is not a cell code")) }
    }

    /// The array as grids: `[count, rows, cols]` or one `[rows, cols]`. If `flat` gives a size for the length of a
    /// row, `[count, cells]` too.
    pub fn into_grids(
        self,
        flat: impl Fn([usize; 2]) -> Option<Size>,
    ) -> Result<impl ExactSizeIterator<Item = Result<Grid, String>>, String> {
        let readable = match self.kind.type_char() {
            TypeChar::Bool | TypeChar::Int | TypeChar::Uint => (1..=8).contains(&self.kind.size_field()),
            TypeChar::Float => [4, 8].contains(&self.kind.size_field()),
            _ => false,
        };
        if !readable {
            return Err(format!("it holds {}, where integers are wanted", self.kind));
        }
        let fortran = self.order == Order::Fortran;
        // The steps through the data from one grid, row and column to the next.
        let (count, size, steps) = match self.shape.iter().map(|&length| length as usize).collect::<Vec<_>>()[..] {
            [count, rows, cols] if fortran => (count, Size { rows, cols }, [1, count, count * rows]),
            [count, rows, cols] => (count, Size { rows, cols }, [rows.saturating_mul(cols), cols, 1]),
            [rows, cols] => match flat([rows, cols]) {
                Some(size) if fortran => (rows, size, [1, rows * size.cols, rows]),
                Some(size) => (rows, size, [cols, size.cols, 1]),
                None => (1, Size { rows, cols }, if fortran { [0, 1, rows] } else { [0, cols, 1] }),
            },
            _ => return Err(format!("its shape is {:?}, where [count, rows, columns] is wanted", self.shape)),
        };
        let largest = gridsmith_puzzles::PUZZLES.iter().map(|puzzle| puzzle.facts().max_side).max().unwrap_or(0);
        if ![size.rows, size.cols].iter().all(|side| (1..=largest).contains(side)) {
            return Err(format!("its grids are {size}, where a side has 1 to {largest} cells"));
        }
        Ok((0..count).map(move |grid| {
            let cells = size.places().map(|(row, col)| self.code(grid * steps[0] + row * steps[1] + col * steps[2]));
            Ok(Grid { size, cells: cells.collect::<Result<_, _>>()? })
        }))
    }
}

/// The header, and where the data starts.
fn read_header(file: &[u8]) -> Result<(usize, NpyHeader), String> {
    let start = match file.strip_prefix(MAGIC).unwrap_or_default() {
        [1, _, a, b, ..] => 10 + usize::from(u16::from_le_bytes([*a, *b])),
        [2 | 3, _, a, b, c, d, ..] => 12 + u32::from_le_bytes([*a, *b, *c, *d]) as usize,
        _ => return Err("it is truncated, or not a .npy file".into()),
    };
    let header =
        file.get(..start).filter(|_| start <= MAX_HEADER_BYTES).ok_or("its header is truncated or too long")?;
    let text = String::from_utf8_lossy(&header[10..]);
    // npyz multiplies the shape out without a check for overflow.
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let product: f64 = numbers.map(|digits| digits.parse::<f64>().unwrap_or(f64::MAX).max(1.0)).product();
    if text.matches(['(', '[', '{']).count() > MAX_HEADER_BRACKETS || product > 1e17 {
        return Err("its header does not describe a plain array of a sane size".into());
    }
    Ok((start, NpyHeader::from_reader(header).map_err(|error| format!("its header is damaged: {error}"))?))
}
