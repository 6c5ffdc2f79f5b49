//! The column problem: minimises `Σ w [tᵀ G t / d + 2 sᵀ t + s_jj d − log d] + 2 P(t)`.
//!
//! Proximal gradient steps move all of `t` at once, with step lengths after Barzilai and Borwein.
//! They are about as many as coordinate descent would need passes, but are pure vector work.

use pulp::Simd;

use super::diagonal::Diagonal;
use super::newton::Newton;
use super::{Regression, Response};
use crate::solve::column::Column;
use crate::solve::kernels;
use crate::solve::lanes::{Lanes, Real, enable};
use crate::solve::penalty::{BARRED, Prox};
use crate::solve::scope::{Scope, worst};

/// Gradient steps before a lasso's become conjugate, which only pays where many are needed.
const PLAIN_STEPS: usize = 5;
/// Gradient steps before the first Newton step in a small column, between two, and after the first.
const FIRST_STEPS: usize = 24;
const STEPS: usize = 8;
const MOST_STEPS: usize = 200;

pub struct Spectral<T: Real, S: Simd> {
    simd: S,
    prox: Prox<T, S>,
    diagonal: Diagonal,
    newton: Newton<T>,
    /// Each row's threshold on the term that ties the groups.
    joint: Vec<T>,
    responses: Vec<Response>,
}

impl<T: Real, S: Simd> Spectral<T, S> {
    pub fn new(simd: S, scope: &Scope) -> Self {
        Self {
            simd,
            prox: Prox::new(simd, scope.networks()),
            diagonal: Diagonal::new(scope),
            newton: Newton::default(),
            joint: Vec::new(),
            responses: vec![Response::default(); scope.networks()],
        }
    }

    /// Solves gene `j`'s `regressions`, and returns how far from optimal it leaves them.
    #[inline(always)]
    pub fn solve(
        &mut self,
        scope: &Scope,
        j: usize,
        regressions: &mut [Regression<T>],
        column: &Column,
        tolerance: f64,
    ) -> f64 {
        let (simd, tolerance) = (self.simd, tolerance.max(T::epsilon().wide()));
        let (edges, separable) =
            (column.rows_below(scope.genes).len(), scope.penalty.is_separable());
        let norms = if separable { 0.0 } else { self.load_joint(scope, column, edges) };
        let (mut least, mut least_at) = (f64::INFINITY, 0);
        // A Newton step has to pay for its factors.
        let first_steps = FIRST_STEPS + column.rows.len();
        self.newton.is_stiff = false;
        let (mut credit, mut unrest, mut moving) = (None, f64::INFINITY, false);
        for step in 0..first_steps + MOST_STEPS {
            // Gradient steps in between free the entries that Newton's has fixed at zero.
            if step >= first_steps && step.is_multiple_of(STEPS) {
                self.newton.step(simd, scope, j, regressions, column, tolerance);
                regressions.iter_mut().for_each(|regression| regression.stiffness = 1.0);
                credit = Some(0.0);
            }
            self.propose(scope, regressions, (edges, column.rows.len()));
            if !self.is_safe(regressions, &mut credit) {
                continue;
            }
            unrest = 0.0;
            for regression in regressions.iter_mut() {
                unrest = worst(unrest, regression.accept(simd));
            }
            if !separable {
                let moved = enable(
                    simd,
                    #[inline(always)]
                    || self.diagonal.step(simd, scope, j, regressions, norms),
                );
                unrest = worst(unrest, moved);
            }
            if unrest < 0.7 * least {
                (least, least_at) = (unrest, step.max(least_at));
            }
            // Where Newton steps gain nothing, rounding has the last word.
            let rounding =
                unrest < 1e3 * T::epsilon().wide() && step >= least_at.max(first_steps) + 2 * STEPS;
            if unrest <= tolerance || rounding {
                break;
            }
            let conjugate = separable && (PLAIN_STEPS..first_steps - 1).contains(&step);
            for (regression, &response) in regressions.iter_mut().zip(&self.responses) {
                let mut stiffness = response.echoed / response.met;
                if let Some(credit) = credit.as_mut().filter(|_| conjugate && moving) {
                    *credit += enable(
                        simd,
                        #[inline(always)]
                        || regression.go_on(simd, response, *credit),
                    );
                    stiffness = response.met / response.assumed;
                } else if conjugate {
                    regression.start_moving();
                }
                if response.met > 0.0 {
                    regression.stiffness = stiffness.clamp(T::epsilon().sqrt().wide(), 1e5);
                }
            }
            moving = conjugate;
        }
        if separable {
            for regression in regressions {
                let unexplained = regression.variance - regression.products(simd).0;
                regression.rescale(
                    simd,
                    1.0 / (unexplained.max(1.0 / regression.ceiling) * regression.diagonal),
                );
            }
        }
        unrest
    }

    /// Gathers the joint thresholds, and returns the largest threshold on a norm over networks.
    #[inline(always)]
    fn load_joint(&mut self, scope: &Scope, column: &Column, edges: usize) -> f64 {
        self.joint.resize(kernels::padded::<T>(edges), T::zero());
        kernels::pad(&mut self.joint, edges, T::zero());
        let mut largest = 0.0;
        for (k, joint) in self.joint[..edges].iter_mut().enumerate() {
            let thresholds = column.thresholds(k);
            *joint = T::of(thresholds[thresholds.len() - 1].min(BARRED));
            largest = joint.wide().larger(largest);
        }
        let pairs = if scope.penalty.assisted { scope.penalty.lambdas.lambda } else { 0.0 };
        largest + pairs
    }

    /// Proposes the minimiser of each network's diagonal model plus the penalty.
    #[inline(always)]
    fn propose(
        &mut self,
        scope: &Scope,
        regressions: &mut [Regression<T>],
        (edges, rows): (usize, usize),
    ) {
        regressions.iter_mut().for_each(Regression::aim);
        let (simd, lanes) = (self.simd, Lanes::<T, S>::COUNT);
        let edges = if scope.penalty.is_separable() { 0 } else { edges };
        for at in 0..rows.div_ceil(lanes) {
            for (term, regression) in self.prox.terms.iter_mut().zip(&*regressions) {
                *term = regression.term(simd, at);
            }
            if at * lanes < edges {
                self.prox.edges(scope.penalty, Lanes::load(simd, &self.joint, at));
            } else {
                self.prox.lasso();
            }
            for (term, regression) in self.prox.terms.iter().zip(&mut *regressions) {
                regression.propose(at, term.value);
            }
        }
    }

    /// Whether the proposal may be taken; if not, the next one is shorter.
    ///
    /// Long steps are what makes the method fast, so one may lose what the last few have gained.
    #[inline(always)]
    fn is_safe(&mut self, regressions: &mut [Regression<T>], credit: &mut Option<f64>) -> bool {
        let (mut hoped, mut spent) = (0.0, 0.0);
        for (regression, response) in regressions.iter_mut().zip(&mut self.responses) {
            *response = regression.respond(self.simd);
            let weight = regression.weight * regression.diagonal;
            hoped += weight * regression.stiffness * response.assumed;
            spent += weight * response.met / 2.0;
        }
        let left = *credit.get_or_insert(10.0 * hoped) + hoped - spent;
        if left < 0.0 {
            for (regression, response) in regressions.iter_mut().zip(&self.responses) {
                regression.stiffness = regression.stiffness.max(response.met / response.assumed);
            }
            return false;
        }
        *credit = Some(0.7 * left);
        true
    }
}
