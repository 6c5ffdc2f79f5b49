//! A rigorous bound on the residual that costs about one sweep instead of a dense inverse.
//!
//! The solver's covariance `W` is nearly `Σ = Θ⁻¹`. With `R = I − ΘW`, exactly
//!
//! ```text
//! Σ = W + W R + Rᵀ Σ R,    and    ‖Σ‖ ≤ ‖W‖ / (1 − ‖R‖).
//! ```
//!
//! The second term is computed where an entry is non-zero or near its threshold, and bounded by
//! Cauchy-Schwarz elsewhere. The third is of second order, and is bounded everywhere. `‖R‖ < 1` also
//! shows that Θ is positive definite, because `W` is.

use rayon::prelude::*;

use crate::solve::block::Dual;
use crate::solve::column::Column;
use crate::solve::kernels::{self, dot};
use crate::solve::lanes::{Real, vectorised};
use crate::solve::scan::Scanner;
use crate::solve::scope::{Probe, Scope, worst};
use crate::solve::square::Square;

/// Columns of `R` that are formed together, one in each vector lane.
const PANEL: usize = 16;

/// What a set of columns contributes.
#[derive(Clone, Copy, Default)]
struct Part {
    /// The residual with `W + W R` for `Σ`.
    residual: f64,
    /// The largest squared norm of a column of `R`, and the sum of them all.
    longest: f64,
    total: f64,
}

impl Part {
    fn merge(self, other: Self) -> Self {
        Self {
            residual: worst(self.residual, other.residual),
            longest: worst(self.longest, other.longest),
            total: self.total + other.total,
        }
    }
}

struct Check<'a, T: Real> {
    scope: &'a Scope<'a>,
    duals: &'a [Dual<T>],
    estimate: &'a [Column],
    /// Each network's Θ by columns, diagonal included.
    thetas: Vec<Vec<Vec<(usize, f64)>>>,
    /// Bounds on the norm of any column of any `W`, and on the spectral norm of any `W`.
    column_norm: f64,
    norm: f64,
    tol: f64,
}

pub fn bound<T: Real>(scope: &Scope, duals: &[Dual<T>], estimate: &[Column], tol: f64) -> f64 {
    let theta = |m: usize| {
        let entries = |(j, column): (usize, &Column)| {
            let edges = column.rows.iter().enumerate().map(|(k, &i)| (i, column.values(k)[m]));
            edges.filter(|edge| edge.1 != 0.0).chain([(j, column.diagonal[m])]).collect()
        };
        estimate.iter().enumerate().map(entries).collect()
    };
    let (column_norm, norm) = duals
        .iter()
        .map(|dual| norms(&dual.w))
        .fold((0.0, 0.0), |a, b| (worst(a.0, b.0), worst(a.1, b.1)));
    let check = Check {
        scope,
        duals,
        estimate,
        thetas: (0..duals.len()).map(theta).collect(),
        column_norm,
        norm,
        tol,
    };

    // A sample of the columns comes first, so that a check that fails is usually over early.
    let (sample, rest): (Vec<usize>, Vec<usize>) =
        (0..scope.genes).step_by(PANEL).partition(|first| first.is_multiple_of(8 * PANEL));
    let mut part = check.panels(&sample);
    if check.total(part) <= tol {
        part = part.merge(check.panels(&rest));
    }
    check.total(part)
}

/// Bounds on the longest column's norm and on the spectral norm of a symmetric matrix.
fn norms<T: Real>(w: &Square<T>) -> (f64, f64) {
    let of_column = |j: usize| {
        let column = w.column(j);
        vectorised!(|simd| (
            dot(simd, column, column).wide(),
            kernels::sum_of_sizes(simd, column).wide()
        ))
    };
    let columns: Vec<(f64, f64)> =
        (0..w.size()).into_par_iter().with_min_len(256).map(of_column).collect();
    let squares = || columns.iter().map(|column| column.0);
    let widest = columns.iter().map(|column| column.1).fold(0.0, worst);
    let margin = 1.0 + rounding::<T>(w.size());
    (margin * squares().fold(0.0, worst).sqrt(), margin * widest.min(squares().sum::<f64>().sqrt()))
}

/// The relative error of [`dot`] on vectors of this length, rounding of one factor included.
fn rounding<T: Real>(len: usize) -> f64 {
    (len / 4 + 16) as f64 * T::epsilon().wide()
}

impl<T: Real> Check<'_, T> {
    /// The bound on the residual, were `part` to cover all columns.
    fn total(&self, part: Part) -> f64 {
        if part.total >= 0.25 || part.total.is_nan() {
            return f64::INFINITY;
        }
        let second_order = part.longest * self.norm / (1.0 - part.total.sqrt());
        let error =
            second_order + rounding::<T>(self.scope.genes) * self.column_norm * part.longest.sqrt();
        // A prox moves no two points further apart.
        let weights: f64 = (0..self.duals.len()).map(|m| self.scope.weight(m).powi(2)).sum();
        (part.residual + weights.sqrt() * error).max(error)
    }

    fn panels(&self, firsts: &[usize]) -> Part {
        let scratch = || Scratch::new(self.scope);
        let parts: Vec<Part> = firsts
            .par_iter()
            .with_min_len(4)
            .map_init(scratch, |scratch, &first| self.panel(first, scratch))
            .collect();
        parts.into_iter().fold(Part::default(), Part::merge)
    }

    fn panel(&self, first: usize, scratch: &mut Scratch<T>) -> Part {
        let (mut part, mut longest) = (Part::default(), [0.0_f64; PANEL]);
        for (m, dual) in self.duals.iter().enumerate() {
            let squares = vectorised!(|_simd| remainders(
                &dual.w,
                &self.thetas[m],
                first,
                &mut scratch.panel,
                &mut scratch.remainders[m]
            ));
            for (longest, square) in longest.iter_mut().zip(squares) {
                *longest = longest.max(square);
                part = part.merge(Part { residual: 0.0, longest: square, total: square });
            }
        }
        if self.total(part) > 4.0 * self.tol {
            return part;
        }
        for j in first..self.scope.genes.min(first + PANEL) {
            // A check that passes has its second-order term within `tol`.
            let slack =
                self.column_norm * longest[j - first].sqrt() + self.tol + 1e3 * T::epsilon().wide();
            let duals = self.duals;
            scratch.scanner.scan(self.scope, (j, &self.estimate[j].rows), j, slack, |m| {
                (duals[m].s.column(j), duals[m].w.column(j))
            });
            let fitted = |m: usize, i: usize| {
                let (w, remainder) = (duals[m].w.column(i), &scratch.remainders[m][j - first]);
                let correction = vectorised!(|simd| dot(simd, w, remainder));
                w[j].wide() + correction.wide()
            };
            let found = super::of_column(
                self.scope,
                j,
                &self.estimate[j],
                &scratch.scanner.hits,
                fitted,
                &mut scratch.probe,
            );
            part.residual = worst(part.residual, found);
        }
        part
    }
}

struct Scratch<T> {
    panel: Vec<[f64; PANEL]>,
    remainders: Vec<[Vec<T>; PANEL]>,
    scanner: Scanner<T>,
    probe: Probe,
}

impl<T: Real> Scratch<T> {
    fn new(scope: &Scope) -> Self {
        let columns = std::array::from_fn(|_| vec![T::zero(); kernels::padded::<T>(scope.genes)]);
        Self {
            panel: vec![[0.0; PANEL]; scope.genes],
            remainders: vec![columns; scope.networks()],
            scanner: Scanner::new(scope),
            probe: Probe::new(scope),
        }
    }
}

/// Writes the columns of `R` from `first` on to `out`, and returns their squared norms.
#[inline(always)]
fn remainders<T: Real>(
    w: &Square<T>,
    theta: &[Vec<(usize, f64)>],
    first: usize,
    panel: &mut [[f64; PANEL]],
    out: &mut [Vec<T>; PANEL],
) -> [f64; PANEL] {
    let count = PANEL.min(w.size() - first);
    for (i, row) in panel.iter_mut().enumerate() {
        let entries = &w.column(i)[first..];
        if let Some(whole) = entries.first_chunk::<PANEL>() {
            row.iter_mut().zip(whole).for_each(|(to, from)| *to = from.wide());
        } else {
            *row = [0.0; PANEL];
            row.iter_mut().zip(entries).for_each(|(to, from)| *to = from.wide());
        }
    }
    let (mut squares, out) =
        ([0.0; PANEL], out.each_mut().map(|column| &mut column[..theta.len()]));
    for (i, entries) in theta.iter().enumerate() {
        let mut row = [0.0; PANEL];
        for &(k, value) in entries {
            let factors = panel[k];
            for l in 0..PANEL {
                row[l] -= value * factors[l];
            }
        }
        if (first..first + count).contains(&i) {
            row[i - first] += 1.0;
        }
        for l in 0..PANEL {
            squares[l] += row[l] * row[l];
            out[l][i] = T::of(row[l]);
        }
    }
    squares
}
