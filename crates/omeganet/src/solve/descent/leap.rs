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
use crate::vector::range;

/// Sweeps between two leaps.
const PERIOD: usize = 3;
/// No leap changes a covariance by more than this.
const MOST_REACH: f64 = 0.2;

#[derive(Default)]
pub struct Leaps {
    sweeps: usize,
    /// The limit on a leap once one has failed. It doubles with each that does not.
    reach: Option<f64>,
    anderson: Anderson,
    /// The covariances as the last call left them.
    from: Vec<f64>,
    last: Option<Leap>,
}

struct Leap {
    /// The covariances before it, and their dual objective.
    retreat: Vec<f64>,
    objective: f64,
    size: f64,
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
        match self.last.take() {
            Some(leap) if reached < leap.objective - noise => {
                (now, self.reach) = (leap.retreat, Some(leap.size / 8.0));
                self.anderson = Anderson::default();
            }
            last if !self.from.is_empty() => {
                self.reach = self
                    .reach
                    .map(|reach| (reach * if last.is_some() { 2.0 } else { 1.0 }).min(MOST_REACH));
                self.anderson.record(&self.from, now.clone());
            }
            _ => {}
        }
        if let Some(leap) = self.anderson.leap(self.reach.unwrap_or(MOST_REACH)) {
            let after = |share: f64| {
                now.iter().zip(&leap).map(|(x, by)| x + share * by).collect::<Vec<_>>()
            };
            // Twice the leap must be possible, so that the matrices stay well inside.
            let possible = |share: &f64| objective(scope, duals, &after(2.0 * share)).is_finite();
            if let Some(share) = [1.0, 0.5, 0.25, 0.1, 0.03].into_iter().find(possible) {
                let leapt = after(share);
                let (low, high) = range(&leap);
                let (retreat, size) = (std::mem::replace(&mut now, leapt), share * high.max(-low));
                self.last = Some(Leap { retreat, objective: reached, size });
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
