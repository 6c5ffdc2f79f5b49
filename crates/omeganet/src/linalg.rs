//! The dense linear algebra that the stages share. No result depends on the thread count.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{BlockStructure, matmul as triangular_matmul};
use faer::linalg::solvers::{DenseSolveCore, Llt, Solve};
use faer::reborrow::ReborrowMut;
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};

/// Products are split down to this many columns, whatever the number of threads.
const TILE: usize = 256;

/// `scale · aᵀa`, exactly symmetric.
pub fn gram(a: MatRef<'_, f64>, scale: f64) -> Mat<f64> {
    let mut out = Mat::zeros(a.ncols(), a.ncols());
    gram_into(out.as_mut(), a, scale);
    out
}

fn gram_into(mut out: MatMut<'_, f64>, a: MatRef<'_, f64>, scale: f64) {
    use BlockStructure::{Rectangular, TriangularLower};
    // With many samples even a narrow product is worth sharing.
    if a.ncols() <= TILE && (a.ncols() < 64 || a.ncols().pow(2) * a.nrows() < 10_000_000) {
        let (lower, full) = (TriangularLower, Rectangular);
        triangular_matmul(
            out.rb_mut(),
            lower,
            Accum::Replace,
            a.transpose(),
            full,
            a,
            full,
            scale,
            Par::Seq,
        );
        return mirror_lower(out);
    }
    let half = (a.ncols() / 2).next_multiple_of(16);
    let (left, right) = a.split_at_col(half);
    let (first, upper, lower, second) = out.split_at_mut(half, half);
    rayon::join(
        || rayon::join(|| gram_into(first, left, scale), || gram_into(second, right, scale)),
        || cross_into(lower, upper, right, left, scale),
    );
}

/// Writes `scale · aᵀb` to `out` and, while it is in cache, its transpose to `mirror`.
fn cross_into(
    mut out: MatMut<'_, f64>,
    mut mirror: MatMut<'_, f64>,
    a: MatRef<'_, f64>,
    b: MatRef<'_, f64>,
    scale: f64,
) {
    if a.ncols().max(b.ncols()) <= TILE {
        matmul(out.rb_mut(), Accum::Replace, a.transpose(), b, scale, Par::Seq);
        return mirror.copy_from(out.transpose());
    }
    if a.ncols() > b.ncols() {
        return cross_into(mirror, out, b, a, scale);
    }
    let half = (b.ncols() / 2).next_multiple_of(16);
    let (b, out, mirror) =
        (b.split_at_col(half), out.split_at_col_mut(half), mirror.split_at_row_mut(half));
    rayon::join(
        || cross_into(out.0, mirror.0, a, b.0, scale),
        || cross_into(out.1, mirror.1, a, b.1, scale),
    );
}

fn mirror_lower(mut a: MatMut<'_, f64>) {
    for j in 0..a.ncols() {
        for i in 0..j {
            a[(i, j)] = a[(j, i)];
        }
    }
}

/// `a · b`.
pub fn product(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Mat<f64> {
    let mut out = Mat::zeros(a.nrows(), b.ncols());
    matmul(out.as_mut(), Accum::Replace, a, b, 1.0, Par::Seq);
    out
}

/// The Cholesky factor of a positive definite matrix.
#[derive(Debug, Clone)]
pub struct Cholesky(Llt<f64>);

impl Cholesky {
    /// Factors the lower triangle; `None` unless the matrix is positive definite.
    pub fn new(a: MatRef<'_, f64>) -> Option<Self> {
        Llt::new(a, Side::Lower).ok().map(Self)
    }

    /// The lower triangular factor.
    pub fn lower(&self) -> MatRef<'_, f64> {
        self.0.L()
    }

    /// The logarithm of the matrix's determinant.
    pub fn log_det(&self) -> f64 {
        2.0 * self.0.L().diagonal().column_vector().iter().map(|l| l.ln()).sum::<f64>()
    }

    /// The matrix's inverse times `b`.
    pub fn solve(&self, b: MatRef<'_, f64>) -> Mat<f64> {
        self.0.solve(b)
    }

    /// The matrix's inverse.
    pub fn inverse(&self) -> Mat<f64> {
        self.0.inverse()
    }
}
