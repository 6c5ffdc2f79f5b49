//! Gradient steps on the estimate itself, for a component that is nearly singular.
//!
//! The sweeps are slowest along the data's main factors, and inverting Θ magnifies an error there
//! the most. Those are the steepest directions of the objective, so a few short steps remove it.

use super::dense::Implied;
use crate::solve::column::Column;
use crate::solve::scope::{Probe, Scope};

/// The steps end once so many in a row have not cut the residual by a quarter.
const PATIENCE: usize = 25;

/// The best estimate that steps from the symmetric `estimate` pass, and its residual.
pub fn polish(scope: &Scope, mut estimate: Vec<Column>, tol: f64) -> (Vec<Column>, f64) {
    let mut best = (estimate.clone(), f64::INFINITY);
    let (mut last, mut probe) = (Vec::new(), Probe::new(scope));
    // The Hessian's largest eigenvalue is the square of the covariance's, which its trace bounds.
    let mut curvature = (scope.members.len() as f64).powi(2);
    let (mut mark, mut idle) = (f64::INFINITY, 0);
    while idle < PATIENCE {
        let Some(implied) = Implied::new(scope, &estimate) else { break };
        let residual = implied.residual(scope, &estimate);
        (mark, idle) = if residual < 0.75 * mark { (residual, 0) } else { (mark, idle + 1) };
        if residual < best.1 {
            best = (estimate.clone(), residual);
        }
        if residual <= tol {
            break;
        }
        // Both columns of an edge must get the very same number.
        let gap = |m: usize, i: usize, j: usize| {
            let (i, j) = (i.max(j), i.min(j));
            if i < scope.size(m) {
                scope.covariance(m, i, j) - implied.covariance(m, i, j)
            } else {
                0.0
            }
        };

        // Each entry with its gradient, scaled so that a link counts as much as both of an edge.
        let mut now = Vec::with_capacity(last.len());
        each_row(&mut estimate, |(i, j), values| {
            let unit = if i < scope.genes { 1.0 } else { 2.0_f64.sqrt() };
            now.extend(
                values
                    .iter()
                    .enumerate()
                    .map(|(m, x)| (unit * x, unit * scope.weight(m) * gap(m, i, j))),
            );
        });
        let changes = now
            .iter()
            .zip(&last)
            .map(|(now, last): (_, &(f64, f64))| (now.0 - last.0, now.1 - last.1));
        let (met, echoed) = changes
            .fold((0.0, 0.0), |sums, (step, turn)| (sums.0 + step * turn, sums.1 + turn * turn));
        if met > 0.0 {
            curvature = echoed / met;
        }
        last = now;
        each_row(&mut estimate, |(i, j), values| {
            scope.step((i, j), values, |m| gap(m, i, j), |_| curvature, &mut probe);
            values.iter_mut().zip(probe.moved()).for_each(|(value, moved)| *value = moved);
        });
    }
    best
}

/// Calls `each((row, gene), values)` on the diagonal and the other rows of every column.
fn each_row(estimate: &mut [Column], mut each: impl FnMut((usize, usize), &mut [f64])) {
    for (j, column) in estimate.iter_mut().enumerate() {
        each((j, j), &mut column.diagonal);
        for k in 0..column.rows.len() {
            each((column.rows[k], j), column.values_mut(k));
        }
    }
}
