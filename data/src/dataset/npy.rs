//! `.npy` files, through npyz. A shard's are mapped, and a user's are streamed, once their header is checked.

use crate::{Error, InFile, Result};
use gridsmith_puzzles::text::Row;
use memmap2::{Mmap, UncheckedAdvice};
use ndarray::{ArrayD, ShapeBuilder};
use npyz::{AutoSerialize, DType, Endianness, NpyFile, NpyHeader, Order, TypeChar, TypeStr, WriterBuilder};
use serde_json::Value;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";
/// The magic, the version and the header's length.
const LONGEST_PREFIX: usize = 12;
/// Of the largest board of any puzzle.
const MOST_CELLS: usize = 128 * 128;
/// npyz allocates whatever length a header claims, and its parser recurses on brackets.
const MAX_HEADER_BYTES: usize = 1024;
const MAX_HEADER_BRACKETS: usize = 4;

pub(crate) fn write<T: AutoSerialize>(
    out: impl Write,
    shape: &[u64],
    values: impl IntoIterator<Item = T>,
) -> io::Result<()> {
    let mut writer = npyz::WriteOptions::new().default_dtype().shape(shape).writer(out).begin_nd()?;
    writer.extend(values)?;
    writer.finish()
}

/// A file up to this size is read whole, which spares one of the system's limited number of maps.
const SMALL_BYTES: u64 = 16 << 10;

enum Bytes {
    Mapped(Mmap),
    Held(Vec<u8>),
}

impl std::ops::Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Bytes::Mapped(map) => map,
            Bytes::Held(bytes) => bytes,
        }
    }
}

/// An array whose length agrees with its header.
pub struct Array {
    map: Bytes,
    start: usize,
    shape: Vec<u64>,
    order: Order,
    kind: TypeStr,
}

impl Array {
    pub fn open(path: &Path) -> Result<Array> {
        let metadata = fs::metadata(path).in_file(path)?;
        if !metadata.is_file() {
            return Err(Error::new(path, "this is not a plain file"));
        }
        let map = if metadata.len() <= SMALL_BYTES {
            Bytes::Held(fs::read(path).in_file(path)?)
        } else {
            // SAFETY: the map is only read. gridsmith replaces files by renaming and never changes one in place, so
            // the bytes stay fixed unless another program edits the file, which no memory map can rule out.
            Bytes::Mapped(unsafe { Mmap::map(&File::open(path).in_file(path)?) }.in_file(path)?)
        };
        let (start, header) = read_header(&mut &map[..]).in_file(path)?;
        let DType::Plain(kind) = header.dtype() else {
            return Err(Error::new(path, "this is not an array of numbers"));
        };
        let shape = header.shape().to_vec();
        let wanted = shape.iter().try_fold(kind.size_field(), |bytes, &length| bytes.checked_mul(length));
        if wanted != Some((map.len() - start) as u64) {
            let cause = format!(
                "it is truncated or altered: {} bytes of data do not fit the shape {shape:?}",
                map.len() - start
            );
            return Err(Error::new(path, cause));
        }
        Ok(Array { map, start, shape, order: header.order(), kind })
    }

    pub(crate) fn is_mapped(&self) -> bool {
        matches!(self.map, Bytes::Mapped(_))
    }

    /// Stops the pages that were read from counting as this process's memory. The map stays open.
    pub(crate) fn release_pages(&self) {
        if let Bytes::Mapped(map) = &self.map {
            // SAFETY: the map is a read-only view of a file, so the same bytes come back when they are next read.
            // If the advice fails, the pages merely stay.
            let _ = unsafe { map.unchecked_advise(UncheckedAdvice::DontNeed) };
        }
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
}

/// The header of a file, and its length.
fn read_header(file: &mut impl Read) -> Result<(usize, NpyHeader), String> {
    let mut header = Vec::new();
    let mut read_up_to = |length: usize, header: &mut Vec<u8>| {
        let more = length.saturating_sub(header.len()) as u64;
        file.by_ref().take(more).read_to_end(header).map_err(|error| error.to_string())
    };
    read_up_to(LONGEST_PREFIX, &mut header)?;
    let length = match header.strip_prefix(MAGIC).unwrap_or_default() {
        [1, _, a, b, ..] => 10 + usize::from(u16::from_le_bytes([*a, *b])),
        [2 | 3, _, a, b, c, d] => LONGEST_PREFIX + u32::from_le_bytes([*a, *b, *c, *d]) as usize,
        _ => return Err("it is truncated, or not a .npy file".into()),
    };
    read_up_to(length.min(MAX_HEADER_BYTES), &mut header)?;
    if header.len() != length {
        return Err("its header is truncated or too long".into());
    }
    let text = String::from_utf8_lossy(&header[10..]);
    // npyz multiplies the shape out without a check for overflow.
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let product: f64 = numbers.map(|digits| digits.parse::<f64>().unwrap_or(f64::MAX).max(1.0)).product();
    if text.matches(['(', '[', '{']).count() > MAX_HEADER_BRACKETS || product > 1e17 {
        return Err("its header does not describe a plain array of a sane size".into());
    }
    let header = NpyHeader::from_reader(&header[..]).map_err(|error| format!("its header is damaged: {error}"))?;
    Ok((length, header))
}

type Stream = Box<dyn Iterator<Item = io::Result<f64>>>;

/// The numbers of a user's array, of any type, as a stream in C order.
pub(crate) struct Numbers {
    shape: Vec<usize>,
    stream: Stream,
}

impl Numbers {
    pub fn read(bytes: Box<dyn Read>) -> Result<Numbers, String> {
        let mut bytes = BufReader::new(bytes);
        let (_, header) = read_header(&mut bytes)?;
        let shape: Vec<usize> = header.shape().iter().map(|&length| length as usize).collect();
        let is_fortran = header.order() == Order::Fortran;
        let file = NpyFile::with_header(header, bytes);
        macro_rules! stream {
            ($($number:ty),*) => {'found: {
                $(let file = match file.try_data::<$number>() {
                    Ok(values) => break 'found Box::new(values.map(|value| Ok(value? as f64))) as Stream,
                    Err(file) => file,
                };)*
                let kind = file.dtype().descr();
                let values = file.data::<bool>().map_err(|_| format!("it holds {kind}, where integers are wanted"))?;
                Box::new(values.map(|value| value.map(f64::from)))
            }};
        }
        let mut stream = stream!(u8, i8, u16, i16, u32, i32, u64, i64, f32, f64);
        // A grid of such an array is spread over the whole file, which therefore has to be held.
        if is_fortran {
            let values = stream.collect::<io::Result<Vec<f64>>>().map_err(|error| error.to_string())?;
            let array = ArrayD::from_shape_vec(shape.clone().f(), values).map_err(|error| error.to_string())?;
            stream = Box::new(array.into_iter().map(Ok));
        }
        Ok(Numbers { shape, stream })
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The first few rows of an array of two dimensions, which stay in the stream.
    pub fn first_rows(&mut self) -> Vec<Value> {
        const ROWS: usize = 32;
        let [_, cols @ 1..=MOST_CELLS] = self.shape[..] else { return Vec::new() };
        let first: Vec<io::Result<f64>> = self.stream.by_ref().take(ROWS * cols).collect();
        let rows = first.chunks(cols).map(|row| row.iter().flatten().copied().map(json_number).collect()).collect();
        let rest = std::mem::replace(&mut self.stream, Box::new(std::iter::empty()));
        self.stream = Box::new(first.into_iter().chain(rest));
        rows
    }

    /// A row for each grid of `[count, rows, cols]`. Two dimensions are `[count, cells]` if `is_flat`, or else one grid.
    pub fn into_rows(mut self, is_flat: bool) -> Result<impl Iterator<Item = Row>, String> {
        let (count, rows, cols) = match self.shape[..] {
            [count, rows, cols] | [count, 1, rows, cols] => (count, Some(rows), cols),
            [count, cells] if is_flat => (count, None, cells),
            [rows, cols] => (1, Some(rows), cols),
            [cells] => (1, None, cells),
            _ => return Err(format!("its shape is {:?}, where [count, rows, columns] is wanted", self.shape)),
        };
        let cells = rows.unwrap_or(1) * cols;
        if !(1..=MOST_CELLS).contains(&cells) {
            let advice =
                if self.shape.len() == 2 { ". If each row is a flattened board, use --format line" } else { "" };
            return Err(format!("its shape is {:?}, and no grid has {cells} cells{advice}", self.shape));
        }
        let mut is_broken = false;
        Ok((1..=count).map_while(move |number| {
            if is_broken {
                return None;
            }
            let values = self.stream.by_ref().take(cells).collect::<io::Result<Vec<f64>>>();
            is_broken = values.is_err();
            let list = |values: &[f64]| values.iter().copied().map(json_number).collect::<Value>();
            Some(match values {
                Ok(values) if rows.is_some() => Row::new(number, values.chunks(cols).map(list).collect()),
                Ok(values) => Row::new(number, list(&values)),
                Err(error) => Row::faulty(number, format!("the array is cut short or damaged: {error}")),
            })
        }))
    }
}

/// JSON has no infinity, and its null would be read as an empty cell.
fn json_number(number: f64) -> Value {
    if number.is_finite() { number.into() } else { number.to_string().into() }
}
