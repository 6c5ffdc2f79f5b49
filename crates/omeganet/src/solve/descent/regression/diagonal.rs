//! The step on θ_jj of networks that a penalty ties together.

use pulp::{Scalar, Simd};

use super::Regression;
use crate::solve::kernels;
use crate::solve::lanes::Real;
use crate::solve::penalty::{BARRED, Prox};
use crate::solve::scope::Scope;

pub struct Diagonal {
    prox: Prox<f64, Scalar>,
    /// Each network's loss, less its logarithm, and its share of the penalty.
    costs: Vec<(f64, f64)>,
}

impl Diagonal {
    pub fn new(scope: &Scope) -> Self {
        Self {
            prox: Prox::new(Scalar, scope.networks()),
            costs: vec![(0.0, 0.0); scope.networks()],
        }
    }

    /// Updates gene `j`'s diagonal, and returns how far that unsettles any covariance. `norms` is
    /// the largest threshold on a norm over networks.
    ///
    /// Alternating `t` and `d` crawls when a gene is well predicted, because they need to grow
    /// together. So this step scales both, which leaves the regression as it is.
    #[inline(always)]
    pub fn step<T: Real, S: Simd>(
        &mut self,
        simd: S,
        scope: &Scope,
        j: usize,
        regressions: &mut [Regression<T>],
        norms: f64,
    ) -> f64 {
        for (regression, cost) in regressions.iter().zip(&mut self.costs) {
            let along = kernels::dot(simd, &regression.beta, &regression.settled).wide();
            cost.1 = regression.weight * regression.diagonal * along;
        }
        let fusion = scope.diagonal_fusion(j);
        let mut moved =
            if fusion > 0.0 { self.fuse(simd, scope, j, fusion, regressions) } else { 0.0 };

        // Along that ray a network's objective is `(loss + 2 · penalty) · c − weight · log c`.
        let count = regressions.len();
        let present =
            || (0..count).filter(|&m| !scope.problem.has_absent_genes || scope.holds(m, j));
        let (mut cost, mut weight, mut room) = (0.0, 0.0, f64::INFINITY);
        for m in present() {
            let (regression, d) = (&regressions[m], regressions[m].diagonal);
            let (explained, along_gap) = regression.products(simd);
            self.costs[m].0 =
                regression.weight * d * (regression.variance - explained - 2.0 * along_gap);
            cost += self.costs[m].0 + 2.0 * self.costs[m].1;
            if fusion > 0.0 {
                cost +=
                    fusion * present().map(|l| (d - regressions[l].diagonal).max(0.0)).sum::<f64>();
            }
            weight += regression.weight;
            room = room.min(regression.ceiling / d);
        }
        let common = (weight / cost.max(0.0)).min(room);
        for m in present() {
            // Fused entries stay equal only under the common factor. A norm over networks is not
            // linear in a further factor `c` of their own, but `(c² + 1) / 2` bounds it.
            let regression = &mut regressions[m];
            let (loss, penalty) = (common * self.costs[m].0, common * self.costs[m].1.max(0.0));
            let mut factor = common;
            if fusion == 0.0 {
                let own = 2.0 * regression.weight
                    / (loss + (loss * loss + 8.0 * penalty * regression.weight).sqrt());
                factor = (common * own).min(regression.ceiling / regression.diagonal);
                // That turns the norms' subgradients.
                moved = moved.max(norms / regression.weight * (factor / common - 1.0).abs());
            }
            moved = moved.max((1.0 / factor - 1.0).abs() / regression.diagonal);
            regression.rescale(simd, factor);
        }
        moved
    }

    /// A proximal Newton step on the fused diagonal, with `t` fixed.
    #[inline(always)]
    fn fuse<T: Real, S: Simd>(
        &mut self,
        simd: S,
        scope: &Scope,
        j: usize,
        fusion: f64,
        regressions: &mut [Regression<T>],
    ) -> f64 {
        for (m, (regression, term)) in regressions.iter().zip(&mut self.prox.terms).enumerate() {
            let (explained, per_d) =
                (regression.products(simd).0.max(0.0), 1.0 / regression.diagonal);
            let slope = regression.variance - explained - per_d;
            // The last term keeps a step short of zero, towards which the curvature rises.
            let curvature =
                regression.weight * per_d * (2.0 * explained + per_d + 2.0 * slope.max(0.0));
            (term.value.0, term.curvature.0) = (regression.diagonal, curvature);
            term.pull.0 = curvature * regression.diagonal - regression.weight * slope;
            term.threshold.0 = if scope.holds(m, j) { 0.0 } else { BARRED };
        }
        self.prox.diagonal(fusion.splat(Scalar));
        let mut moved = 0.0_f64;
        for (regression, term) in regressions.iter_mut().zip(&self.prox.terms) {
            let d = term.value.0.min(regression.ceiling);
            moved = moved.max((1.0 / d - 1.0 / regression.diagonal).abs());
            moved = moved.max(regression.set_diagonal(simd, d));
        }
        moved
    }
}
