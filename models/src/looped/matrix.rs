//! Products of small row-major matrices, in tiles that stay in the processor's registers.
//! Row counts are multiples of [`ROWS`], and row lengths multiples of 16.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

pub(super) const ROWS: usize = 8;
/// Each tile of a transposed product reads all the rows, so they are taken in blocks that stay in the first cache.
#[cfg(feature = "torch")]
pub(super) const BLOCK: usize = 64;

/// Picks the tile: as many rows, and vectors across, as the registers hold.
macro_rules! tiled {
    ($function:ident, $simd:expr, $length:expr, $($argument:expr),*) => {
        match (S::f32s::LEN, $length / S::f32s::LEN) {
            (16, vectors) if vectors % 3 == 0 => $function::<S, 8, 3>($simd, $length, $($argument),*),
            (16, vectors) if vectors % 2 == 0 => $function::<S, 8, 2>($simd, $length, $($argument),*),
            (16, vectors) if vectors % 5 == 0 => $function::<S, 4, 5>($simd, $length, $($argument),*),
            (16, _) => $function::<S, 8, 1>($simd, $length, $($argument),*),
            (_, vectors) if vectors % 3 == 0 => $function::<S, 4, 3>($simd, $length, $($argument),*),
            _ => $function::<S, 4, 2>($simd, $length, $($argument),*),
        }
    };
}

/// `out[m, n] += a[m, k] · b[k, n]`, followed by a ReLU if asked.
#[simd]
pub(super) fn add_product<S: Simd>(simd: S, out: &mut [f32], a: &[f32], b: &[f32], n: usize, relu: bool) {
    tiled!(product_tiles, simd, n, out, a, b, if relu { 0.0 } else { f32::NEG_INFINITY })
}

/// `out[k, n] += transpose(a[m, k]) · b[m, n]`
#[cfg(feature = "torch")]
#[simd]
pub(super) fn add_transposed_product<S: Simd>(simd: S, out: &mut [f32], a: &[f32], b: &[f32], n: usize) {
    tiled!(transposed_tiles, simd, n, out, a, b)
}

#[inline(always)]
fn product_tiles<S: Simd, const R: usize, const V: usize>(
    simd: S,
    n: usize,
    out: &mut [f32],
    a: &[f32],
    b: &[f32],
    floor: f32,
) {
    let k = b.len() / n;
    for (out, a) in out.chunks_exact_mut(R * n).zip(a.chunks_exact(R * k)) {
        // Sixteen numbers at a time, so that the innermost loop needs no bounds checks.
        let (lines, _) = a.as_chunks::<16>();
        for col in (0..n).step_by(V * S::f32s::LEN) {
            let mut tile = Tile::<S, R, V>::zero(simd);
            for (line, b) in b.chunks_exact(16 * n).enumerate() {
                let rows: [&[f32; 16]; R] = std::array::from_fn(|row| &lines[row * (k / 16) + line]);
                for (at, b) in (0..16).zip(b.chunks_exact(n)) {
                    tile.add(simd, std::array::from_fn(|row| rows[row][at]), &b[col..]);
                }
            }
            tile.add_to(simd, &mut out[col..], n, floor);
        }
    }
}

#[cfg(feature = "torch")]
#[inline(always)]
fn transposed_tiles<S: Simd, const R: usize, const V: usize>(simd: S, n: usize, out: &mut [f32], a: &[f32], b: &[f32]) {
    let k = out.len() / n;
    for (a, b) in a.chunks(BLOCK * k).zip(b.chunks(BLOCK * n)) {
        for (first, out) in (0..k).step_by(R).zip(out.chunks_exact_mut(R * n)) {
            for col in (0..n).step_by(V * S::f32s::LEN) {
                let mut tile = Tile::<S, R, V>::zero(simd);
                for (a, b) in a.chunks_exact(k).zip(b.chunks_exact(n)) {
                    tile.add(simd, *a[first..].first_chunk().expect("a row has whole tiles"), &b[col..]);
                }
                tile.add_to(simd, &mut out[col..], n, f32::NEG_INFINITY);
            }
        }
    }
}

/// Sums for `R` rows of `V` vectors.
struct Tile<S: Simd, const R: usize, const V: usize>([[S::f32s; V]; R]);

impl<S: Simd, const R: usize, const V: usize> Tile<S, R, V> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        Tile([[S::f32s::splat(simd, 0.0); V]; R])
    }

    /// Adds the outer product of `column` and the start of `row`.
    #[inline(always)]
    fn add(&mut self, simd: S, column: [f32; R], row: &[f32]) {
        let row = &row[..V * S::f32s::LEN];
        for (sums, factor) in self.0.iter_mut().zip(column) {
            for (at, sum) in sums.iter_mut().enumerate() {
                *sum = S::f32s::from_slice(simd, &row[at * S::f32s::LEN..][..S::f32s::LEN]).mul_add(factor, *sum);
            }
        }
    }

    #[inline(always)]
    fn add_to(self, simd: S, out: &mut [f32], stride: usize, floor: f32) {
        for (row, sums) in self.0.into_iter().enumerate() {
            let out = &mut out[row * stride..][..V * S::f32s::LEN];
            for (sum, out) in sums.into_iter().zip(out.chunks_exact_mut(S::f32s::LEN)) {
                // In this order, a sum that is not a number stays so.
                S::f32s::splat(simd, floor).max(sum + S::f32s::from_slice(simd, out)).store_slice(out);
            }
        }
    }
}
