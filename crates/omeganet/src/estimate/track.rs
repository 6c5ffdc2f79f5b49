//! A solver with the moments that it last saw, which EM keeps refreshing if they are incomplete.

use std::sync::Arc;

use rayon::prelude::*;

use super::em::Em;
use super::{Estimate, Halt};
use crate::Monitor;
use crate::prepare::{NetworkData, Study};
use crate::solve::{Goal, Penalty, Problem, Solver, Stop};

/// One sequence of fits, each from the last answer.
#[derive(Clone)]
pub(super) struct Track {
    pub solver: Solver,
    pub problem: Arc<Problem>,
    pub em: Option<Em>,
}

impl Track {
    pub fn new(study: &Study) -> Self {
        let (problem, em) = rayon::join(
            || Problem::new(study.networks.par_iter().map(NetworkData::moments).collect()),
            || study.incomplete().then(|| Em::new(study)),
        );
        Self { solver: Solver::default(), problem: Arc::new(problem), em }
    }

    /// Takes over the moments that `other` would expect under `estimate`.
    pub fn follow(&mut self, study: &Study, other: &Self, estimate: &Estimate) {
        (self.problem, self.em) = (other.problem.clone(), other.em.clone());
        if let Some(em) = &mut self.em {
            em.move_to(study, estimate, &mut self.problem);
        }
    }

    /// The fit to the data.
    pub fn fit(
        &mut self,
        study: &Study,
        penalty: &Penalty,
        goal: Goal,
        monitor: &dyn Monitor,
    ) -> Result<Estimate, Halt> {
        let Some(em) = &mut self.em else { return self.maximise(penalty, goal, monitor) };
        let fitted = em.fit(study, (&mut self.solver, &mut self.problem), penalty, goal, monitor);
        if matches!(fitted, Err(Halt::Solver(Stop::Diverged(_)) | Halt::Runaway(_))) {
            // The moments of a runaway fit would spoil the next one.
            *self = Self::new(study);
        }
        fitted
    }

    /// The fit to the current moments.
    fn maximise(
        &mut self,
        penalty: &Penalty,
        goal: Goal,
        monitor: &dyn Monitor,
    ) -> Result<Estimate, Halt> {
        let solution = self.solver.solve(&self.problem, penalty, goal, monitor)?;
        let calibrations = self.em.as_ref().map_or(Vec::new(), |em| em.calibrations().to_vec());
        Ok(Estimate { networks: solution.networks, calibrations, residual: solution.residual })
    }

    /// The log-likelihood of the observed data, up to a constant.
    pub fn log_likelihood(&self, study: &Study, estimate: &Estimate) -> Option<f64> {
        if let Some(em) = &self.em {
            return em.log_likelihood(study, estimate);
        }
        let term = |(m, precision): (usize, _)| {
            Some(-0.5 * study.networks[m].samples as f64 * self.problem.loss(m, precision)?)
        };
        let terms: Vec<_> = estimate.networks.par_iter().enumerate().map(term).collect();
        terms.into_iter().sum()
    }
}
