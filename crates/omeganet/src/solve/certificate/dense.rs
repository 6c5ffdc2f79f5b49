//! The exact residual, through a dense inverse.

use faer::Mat;
use rayon::prelude::*;

use crate::linalg::{Cholesky, product};
use crate::solve::column::Column;
use crate::solve::kernels::padded;
use crate::solve::scan::Scanner;
use crate::solve::scope::{Probe, Scope, worst};

pub fn exact(scope: &Scope, estimate: &[Column]) -> f64 {
    Implied::new(scope, estimate).map_or(f64::INFINITY, |implied| implied.residual(scope, estimate))
}

/// For each network, the covariance of all members with the genes that an estimate implies.
pub struct Implied(Vec<Mat<f64>>);

impl Implied {
    /// `None` unless every network is positive definite.
    pub fn new(scope: &Scope, estimate: &[Column]) -> Option<Self> {
        let networks = (0..scope.networks()).into_par_iter();
        networks.map(|m| implied(scope, m, estimate)).collect::<Option<_>>().map(Self)
    }

    pub fn covariance(&self, m: usize, member: usize, gene: usize) -> f64 {
        self.0[m][(member, gene)]
    }

    pub fn residual(&self, scope: &Scope, estimate: &[Column]) -> f64 {
        let (mut scanner, mut probe) = (Scanner::<f64>::new(scope), Probe::new(scope));
        let mut columns =
            vec![[(); 2].map(|()| vec![0.0; padded::<f64>(scope.members.len())]); scope.networks()];
        let mut residual = 0.0;
        for (j, column) in estimate.iter().enumerate() {
            for (m, [s, w]) in columns.iter_mut().enumerate() {
                let whole = scope.problem.networks[m].covariance.col_as_slice(scope.members[j]);
                s.iter_mut().zip(&scope.members[..scope.size(m)]).for_each(|(s, &i)| *s = whole[i]);
                w[..scope.size(m)].copy_from_slice(self.0[m].col_as_slice(j));
            }
            scanner.scan(scope, (j, &column.rows), j, 0.0, |m| (&columns[m][0], &columns[m][1]));
            let found = super::of_column(
                scope,
                j,
                column,
                &scanner.hits,
                |m, i| self.covariance(m, i, j),
                &mut probe,
            );
            residual = worst(residual, found);
        }
        residual
    }
}

fn implied(scope: &Scope, m: usize, estimate: &[Column]) -> Option<Mat<f64>> {
    let (genes, regulators) = (scope.genes, scope.size(m) - scope.genes);
    let mut theta = Mat::zeros(genes, genes);
    let mut links = Vec::new();
    for (j, column) in estimate.iter().enumerate() {
        theta[(j, j)] = column.diagonal[m];
        for (k, &i) in column.rows.iter().enumerate() {
            match column.values(k)[m] {
                0.0 => {}
                value if i < genes => theta[(i, j)] = value,
                value => links.push((j, i - genes, value)),
            }
        }
    }
    let sigma = Cholesky::new(theta.as_ref())?.inverse();
    drop(theta);
    if regulators == 0 {
        return Some(sigma);
    }
    // With the effects B = −Σ Ψ, the covariances are Σ + B S_XX Bᵀ and S_XX Bᵀ.
    let mut effects = Mat::<f64>::zeros(genes, regulators);
    for &(j, r, value) in &links {
        let pairs = effects.col_as_slice_mut(r).iter_mut().zip(sigma.col_as_slice(j));
        pairs.for_each(|(effect, sigma)| *effect -= value * sigma);
    }
    let among =
        Mat::from_fn(regulators, regulators, |r, s| scope.covariance(m, genes + r, genes + s));
    let across = product(among.as_ref(), effects.transpose());
    let through = product(effects.as_ref(), across.as_ref());
    let entry = |i: usize, j: usize| {
        if i < genes { sigma[(i, j)] + through[(i, j)] } else { across[(i - genes, j)] }
    };
    Some(Mat::from_fn(genes + regulators, genes, entry))
}
