//! Extrapolates the covariances of a small component whose sweeps crawl.
//!
//! Where a common factor explains nearly everything, the covariance has to move along that factor
//! as a whole, which no single column can do. Such directions are few, so past sweeps reveal them.

use faer::Mat;

use super::pace::{Effort, Progress};
use crate::anderson::Anderson;
use crate::linalg::Cholesky;
use crate::solve::block::{Block, Dual, Duals};
use crate::solve::scope::Scope;

/// Sweeps between two leaps.
const PERIOD: usize = 3;
/// No leap changes a covariance by more than this.
const REACH: f64 = 0.2;

#[derive(Default)]
pub struct Leaps {
    sweeps: usize,
    anderson: Anderson,
    /// The covariances as the last call left them.
    from: Vec<f64>,
    /// The covariances as it found them, and their dual objective.
    retreat: Option<(Vec<f64>, f64)>,
}

impl Leaps {
    /// Leaps if it is time to, and returns the effort for the sweep after `last`.
    pub fn prepare(
        &mut self,
        scope: &Scope,
        block: &mut Block,
        effort: Effort,
        last: Progress,
    ) -> Effort {
        block.widen(scope);
        self.sweeps += 1;
        if let (Duals::Double(duals), 0) = (&mut block.duals, self.sweeps % PERIOD) {
            let precisions: f64 = block.columns.iter().flat_map(|column| &column.diagonal).sum();
            self.leap(scope, duals, 3.0 * precisions * last.unrest);
        }
        // Extrapolation needs the same iteration throughout, and little noise.
        Effort { overshoot: 0.0, tolerance: 0.1 * effort.tolerance, ..effort }
    }

    /// Takes the sweeps since the last call for one step of an iteration, and goes where it leads.
    ///
    /// Sweeps without overshoot only ever raise the dual objective. A leap that has lowered it by
    /// more than the `noise` of their inexactness is taken back.
    fn leap(&mut self, scope: &Scope, duals: &mut [Dual<f64>], noise: f64) {
        let mut now: Vec<f64> =
            duals.iter_mut().flat_map(|dual| &*dual.w.entries_mut()).copied().collect();
        let reached = objective(scope, duals, &now);
        if let Some((retreat, _)) = self.retreat.take().filter(|before| reached < before.1 - noise)
        {
            (now, self.anderson) = (retreat, Anderson::default());
        } else if !self.from.is_empty() {
            self.anderson.record(&self.from, now.clone());
        }
        if let Some(leap) = self.anderson.leap(REACH) {
            let after = |share: f64| {
                now.iter().zip(&leap).map(|(x, by)| x + share * by).collect::<Vec<_>>()
            };
            // Twice the leap must be possible, so that the matrices stay well inside.
            let possible = |share: &f64| objective(scope, duals, &after(2.0 * share)).is_finite();
            if let Some(share) = [1.0, 0.5, 0.25, 0.1, 0.03].into_iter().find(possible) {
                let leapt = after(share);
                self.retreat = Some((std::mem::replace(&mut now, leapt), reached));
            }
        }
        let entries = duals.iter_mut().flat_map(|dual| dual.w.entries_mut());
        entries.zip(&now).for_each(|(entry, &new)| *entry = new);
        self.from = now;
    }
}

/// The weighted log-determinants of `entries`, which are laid out like the fitted covariances.
fn objective(scope: &Scope, duals: &[Dual<f64>], mut entries: &[f64]) -> f64 {
    let term = |(m, Dual { w, .. }): (usize, &Dual<f64>)| {
        let own = entries.split_off(..w.size() * w.stride()).expect("all matrices are there");
        // The regulators' own covariance may be singular.
        let ridge = |i: usize, j: usize| if i == j && i >= scope.genes { 1e-10 } else { 0.0 };
        // With the regulators first, their part of the determinant is always the same.
        let turned = |i: usize| (i + scope.genes) % w.size();
        let matrix = Mat::from_fn(w.size(), w.size(), |i, j| {
            own[turned(j) * w.stride() + turned(i)] + ridge(turned(i), turned(j))
        });
        Cholesky::new(matrix.as_ref())
            .map_or(f64::NEG_INFINITY, |factor| scope.weight(m) * factor.log_det())
    };
    duals.iter().enumerate().map(term).sum()
}
