//! The censored-normal regression of one gene on the covariates.

use faer::Mat;

use super::Design;
use crate::data::{Cell, mean_and_variance};
use crate::linalg::Cholesky;
use crate::moments::normal::{TRUNCATED, log_tail};
use crate::vector::{add_scaled, dot};

/// Keeps a slope finite when a gene is never detected at one level of a covariate.
const RIDGE: f64 = 1e-2;
const MAX_STEPS: usize = 100;

/// The coefficients on the design's terms and the standard deviation, by maximum likelihood.
/// `None` if the covariates fit the detected values exactly.
pub(super) fn fit(values: &[f64], cells: &[Cell], design: &Design) -> Option<(Vec<f64>, f64)> {
    let known = || (0..values.len()).filter(|&i| cells[i] != Cell::Missing);
    let (centre, variance) = mean_and_variance(known().map(|i| values[i]));
    let unit = variance.sqrt();
    let terms = design.terms();
    let mut likelihood = Likelihood { width: terms + 1, rows: Vec::new(), sides: Vec::new() };
    for i in known() {
        likelihood.rows.extend(design.basis.row(i).iter().map(|term| -term));
        likelihood.rows.push((values[i] - centre) / unit);
        likelihood.sides.push(cells[i].side());
    }
    let found = likelihood.maximum()?;
    let sd = unit / found[terms];
    let mut coefficients: Vec<f64> = found[..terms].iter().map(|c| c * sd).collect();
    coefficients[0] += centre;
    Some((coefficients, sd))
}

/// Concave in Olsen's parameters, which are the coefficients over σ and then 1/σ.
/// A row times the parameters is that cell's standardised value or limit.
struct Likelihood {
    width: usize,
    rows: Vec<f64>,
    sides: Vec<f64>,
}

impl Likelihood {
    fn maximum(&self) -> Option<Vec<f64>> {
        let last = self.width - 1;
        let mut at = vec![0.0; self.width];
        at[last] = 1.0;
        for _ in 0..MAX_STEPS {
            let (gradient, curvature) = self.derivatives(&at);
            let step = Cholesky::new(curvature.as_ref())?.solve(gradient.as_ref());
            let step = step.col_as_slice(0);
            let gain = dot(step, gradient.col_as_slice(0));
            let moved = |length: f64| at.iter().zip(step).map(|(a, s)| a + length * s).collect();
            let mut length = 1.0;
            if gain > 0.5 {
                let here = self.value(&at);
                let better = |to: Vec<f64>| to[last] > 0.0 && self.value(&to) > here;
                length = (0..40).map(|k| 0.5f64.powi(k)).find(|&l| better(moved(l)))?;
            }
            at = moved(length);
            if gain < 1e-14 {
                return Some(at);
            }
        }
        None
    }

    fn cells(&self) -> impl Iterator<Item = (&[f64], f64)> {
        self.rows.chunks_exact(self.width).zip(self.sides.iter().copied())
    }

    fn value(&self, at: &[f64]) -> f64 {
        let (slopes, log_scale) = (&at[1..self.width - 1], at[self.width - 1].ln());
        let term = |(row, side): (&[f64], f64)| {
            let z = dot(row, at);
            if side == 0.0 { log_scale - 0.5 * z * z } else { log_tail(side * z) }
        };
        self.cells().map(term).sum::<f64>() - 0.5 * RIDGE * dot(slopes, slopes)
    }

    /// The gradient, and the lower triangle of minus the Hessian.
    fn derivatives(&self, at: &[f64]) -> (Mat<f64>, Mat<f64>) {
        let (width, last, truncated) = (self.width, self.width - 1, &*TRUNCATED);
        let (mut gradient, mut curvature) = (vec![0.0; width], vec![0.0; width * width]);
        let mut observed = 0.0;
        for (row, side) in self.cells() {
            let z = dot(row, at);
            let (mean, variance) = if side == 0.0 {
                observed += 1.0;
                (z, 0.0)
            } else {
                let (mean, variance) = truncated.above(side * z);
                (side * mean, variance)
            };
            add_scaled(&mut gradient, -mean, row);
            for (column, entry) in curvature.chunks_exact_mut(width).zip(row) {
                add_scaled(column, (1.0 - variance) * entry, row);
            }
        }
        gradient[last] += observed / at[last];
        curvature[last * width + last] += observed / (at[last] * at[last]);
        for slope in 1..last {
            gradient[slope] -= RIDGE * at[slope];
            curvature[slope * width + slope] += RIDGE;
        }
        (
            Mat::from_fn(width, 1, |i, _| gradient[i]),
            Mat::from_fn(width, width, |i, j| curvature[j * width + i]),
        )
    }
}
