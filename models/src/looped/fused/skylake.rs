//! The products of `matrix` on Skylake and Cascade Lake Xeons, where they take about half the time. These have
//! AVX-512, but not the later parts of it that `fearless_simd` asks for. Each sum is taken in the same order, so the
//! results are the same to the bit.

use super::Line;
use crate::looped::matrix::ROWS;
use fearless_simd::prelude::*;
use std::arch::x86_64::*;

/// Proof that the processor has AVX-512F.
#[derive(Clone, Copy)]
pub(super) struct Skylake(());

/// Picks the tile: as many lines across as the registers hold.
macro_rules! tiled {
    ($function:ident, $lines:expr, $($argument:expr),*) => {
        // SAFETY: there is a `Skylake`, so the processor has these instructions.
        unsafe {
            match $lines {
                lines if lines % 3 == 0 => $function::<3>(lines, $($argument),*),
                lines if lines % 2 == 0 => $function::<2>(lines, $($argument),*),
                lines => $function::<1>(lines, $($argument),*),
            }
        }
    };
}

impl Skylake {
    fn detect() -> Option<Skylake> {
        is_x86_feature_detected!("avx512f").then_some(Skylake(()))
    }

    /// If these vectors are AVX2's, and the processor has longer ones.
    #[inline(always)]
    pub fn instead_of<S: Simd>(_: S) -> Option<Skylake> {
        if S::f32s::LEN == 8 { Skylake::detect() } else { None }
    }

    pub fn add_product(self, out: &mut [Line], a: &[Line], b: &[Line], columns: usize, relu: bool) {
        tiled!(product_tiles, columns / 16, out, a, b, if relu { 0.0 } else { f32::NEG_INFINITY })
    }

    #[cfg(feature = "torch")]
    pub fn add_transposed_product(self, out: &mut [Line], a: &[Line], b: &[Line], columns: usize) {
        tiled!(transposed_tiles, columns / 16, out, a, b)
    }
}

/// A row of `out` and of `b` has `n` lines.
#[target_feature(enable = "avx512f")]
fn product_tiles<const V: usize>(n: usize, out: &mut [Line], a: &[Line], b: &[Line], floor: f32) {
    let k = b.len() / n / 16;
    let mut panel: Vec<[Line; V]> = Vec::with_capacity(16 * k);
    for col in (0..n).step_by(V) {
        // The columns in hand are copied together, so that the innermost loop needs no bounds checks.
        panel.clear();
        for row in b.chunks_exact(n) {
            panel.push(*row[col..].first_chunk().expect("a row has whole tiles"));
        }
        for (out, a) in out.chunks_exact_mut(ROWS * n).zip(a.chunks_exact(ROWS * k)) {
            let mut tile = [[_mm512_setzero_ps(); V]; ROWS];
            for (line, b) in panel.as_chunks::<16>().0.iter().enumerate() {
                let mut rows = [&a[0]; ROWS];
                for (row, lines) in rows.iter_mut().enumerate() {
                    *lines = &a[row * k + line];
                }
                for (at, b) in b.iter().enumerate() {
                    for (sums, row) in tile.iter_mut().zip(&rows) {
                        add_multiple(sums, row.0[at], b);
                    }
                }
            }
            add_to(tile, &mut out[col..], n, floor);
        }
    }
}

#[cfg(feature = "torch")]
#[target_feature(enable = "avx512f")]
fn transposed_tiles<const V: usize>(n: usize, out: &mut [Line], a: &[Line], b: &[Line]) {
    use crate::looped::matrix::BLOCK;
    let (k, a): (usize, &[f32]) = (out.len() / n, bytemuck::cast_slice(a));
    for (a, b) in a.chunks(BLOCK * k).zip(b.chunks(BLOCK * n)) {
        for (first, out) in (0..k).step_by(ROWS).zip(out.chunks_exact_mut(ROWS * n)) {
            for col in (0..n).step_by(V) {
                let mut tile = [[_mm512_setzero_ps(); V]; ROWS];
                for (a, b) in a.chunks_exact(k).zip(b.chunks_exact(n)) {
                    let column: &[f32; ROWS] = a[first..].first_chunk().expect("a row has whole tiles");
                    let b = b[col..].first_chunk().expect("a row has whole tiles");
                    for (sums, &factor) in tile.iter_mut().zip(column) {
                        add_multiple(sums, factor, b);
                    }
                }
                add_to(tile, &mut out[col..], n, f32::NEG_INFINITY);
            }
        }
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn add_multiple<const V: usize>(sums: &mut [__m512; V], factor: f32, row: &[Line; V]) {
    for (sum, line) in sums.iter_mut().zip(row) {
        *sum = _mm512_fmadd_ps(vector(line), _mm512_set1_ps(factor), *sum);
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn add_to<const V: usize>(tile: [[__m512; V]; ROWS], out: &mut [Line], stride: usize, floor: f32) {
    for (row, sums) in tile.iter().enumerate() {
        for (&sum, out) in sums.iter().zip(&mut out[row * stride..][..V]) {
            // In this order, a sum that is not a number stays so.
            let sum = _mm512_max_ps(_mm512_set1_ps(floor), _mm512_add_ps(sum, vector(out)));
            // SAFETY: a line is 16 numbers, as a vector is.
            unsafe { _mm512_storeu_ps(out.0.as_mut_ptr(), sum) };
        }
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn vector(line: &Line) -> __m512 {
    // SAFETY: a line is 16 numbers, as a vector is.
    unsafe { _mm512_loadu_ps(line.0.as_ptr()) }
}

#[cfg(all(test, feature = "torch"))]
mod tests {
    use super::*;
    use crate::looped::fused::lines_of;
    use crate::looped::matrix::{add_product, add_transposed_product};
    use bytemuck::{cast_slice, cast_slice_mut};
    use fearless_simd::{Level, dispatch};

    /// Any processor with AVX-512 can run it.
    #[test]
    fn the_products_are_those_of_the_portable_path_to_the_bit() {
        let Some(skylake) = Skylake::detect() else { return };
        let numbers = |count: usize| lines_of(&(0..count).map(|at| ((at * count) as f32).sin()).collect::<Vec<_>>());
        for (m, k, n) in [(8, 16, 16), (72, 48, 64), (24, 32, 80), (136, 32, 96)] {
            let (a, b, tall) = (numbers(m * k), numbers(k * n), numbers(m * n));
            let [mut found, mut expected] = [(); 2].map(|()| (tall.clone(), b.clone()));
            skylake.add_product(&mut found.0, &a, &b, n, true);
            skylake.add_transposed_product(&mut found.1, &a, &tall, n);
            dispatch!(Level::new(), simd => {
                add_product(simd, cast_slice_mut(&mut expected.0), cast_slice(&a), cast_slice(&b), n, true);
                add_transposed_product(simd, cast_slice_mut(&mut expected.1), cast_slice(&a), cast_slice(&tall), n);
            });
            assert_eq!(cast_slice::<_, f32>(&found.0), cast_slice::<_, f32>(&expected.0));
            assert_eq!(cast_slice::<_, f32>(&found.1), cast_slice::<_, f32>(&expected.1));
        }
    }
}
