//! Products of matrices that are the same to the bit on every processor, as libtorch's are not. Each side of a matrix
//! is a multiple of 16.

use super::backward::transposed_product;
pub use super::transpose;
use super::{Lines, lines_of, product, zeroed};
use bytemuck::cast_slice;
use fearless_simd::{Level, dispatch};

/// `a · b`, where `b` has so many columns.
pub fn multiply(a: &[f32], b: &[f32], columns: usize) -> Vec<f32> {
    let (rows, mut out) = (a.len() / (b.len() / columns), Lines::new());
    zeroed(&mut out, rows * columns / 16);
    dispatch!(Level::new(), simd => product(simd, &mut out, &lines_of(a), &lines_of(b), columns, false));
    cast_slice(&out).to_vec()
}

/// `transpose(a) · a`, where `a` has so many columns.
pub fn gram(a: &[f32], columns: usize) -> Vec<f32> {
    let (a, mut out) = (lines_of(a), Lines::new());
    zeroed(&mut out, columns * columns / 16);
    dispatch!(Level::new(), simd => transposed_product(simd, &mut out, &a, &a, columns));
    cast_slice(&out).to_vec()
}
