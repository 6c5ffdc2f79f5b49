//! The optimality residual of an estimate, from its matrices and the double-precision moments.

mod bound;
mod dense;
mod polish;

pub(super) use dense::exact;
pub(super) use polish::polish;

use super::block::{Duals, with_duals};
use super::column::{self, Column};
use super::scope::{Probe, Scope, worst};
use super::{Penalty, Precision, Problem};

/// The largest entry of `|x − prox(x − gradient)|` on the standardised scale.
///
/// It is infinite unless every network is positive definite.
pub fn residual(problem: &Problem, penalty: &Penalty, networks: &[Precision]) -> f64 {
    let all: Vec<usize> = (0..problem.scale.len()).collect();
    let scope = Scope::new(problem, penalty, &all);
    exact(&scope, &column::import(&scope, networks))
}

/// An upper bound on a component's residual if that bound is within `tol`; otherwise an estimate
/// above `tol`.
pub(super) fn of_block(scope: &Scope, duals: &Duals, estimate: &[Column], tol: f64) -> f64 {
    let entries: usize = estimate.iter().map(|column| column.rows.len()).sum();
    let inverse_is_cheap = scope.genes < 128 || entries > scope.genes * scope.genes / 5;
    if inverse_is_cheap || scope.genes < scope.members.len() {
        exact(scope, estimate)
    } else {
        with_duals!(duals, duals => bound::bound(scope, duals, estimate, tol))
    }
}

/// The residual of gene `j`'s `column` at its diagonal, its links, its edges to earlier genes and
/// the zero entries among `suspects`. `fitted(m, i)` is the covariance that the estimate implies.
fn of_column(
    scope: &Scope,
    j: usize,
    column: &Column,
    suspects: &[(usize, f64)],
    fitted: impl Fn(usize, usize) -> f64,
    probe: &mut Probe,
) -> f64 {
    let mut at = |i: usize, values: &[f64]| {
        scope.residual((i, j), values, |m| scope.covariance(m, i, j) - fitted(m, i), probe)
    };
    let mut residual = at(j, &column.diagonal);
    for (k, &i) in column.rows.iter().enumerate().filter(|&(_, &i)| i < j || i >= scope.genes) {
        residual = worst(residual, at(i, column.values(k)));
    }
    let zeros = vec![0.0; scope.networks()];
    for (i, _) in suspects {
        residual = worst(residual, at(*i, &zeros));
    }
    residual
}
