//! Fits a study at one setting of the lambdas after another, each from the last answer.

mod em;
mod point;
mod track;

use std::sync::Arc;

use self::track::Track;
use crate::data::name_some;
use crate::prepare::{Calibration, NetworkData, Study};
use crate::result::Network;
use crate::settings::Margins;
use crate::solve::{Goal, Penalty, Precision, Stop};
use crate::{Error, Monitor, Result};

/// How far the lasso is solved before a concave shape takes over.
const LASSO_START: Goal = Goal::Rough(1e-3);

/// The networks at one setting of the lambdas.
#[derive(Debug, Clone)]
pub struct Estimate {
    /// One for each network of the study, in the units that are penalised.
    pub networks: Vec<Precision>,
    /// How EM moved the margins of each network; none for complete data.
    pub calibrations: Vec<Calibration>,
    /// An upper bound on the optimality residual; infinite after a rough fit.
    pub residual: f64,
}

/// An estimate with its log-likelihood up to a constant, unless it is not positive definite.
pub type Scored = (Estimate, Option<f64>);

/// Why a fit ended without estimates.
enum Halt {
    Solver(Stop),
    /// EM kept moving the standard deviation of these genes.
    Runaway(Vec<usize>),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Solver(stop)
    }
}

/// A study with the warm state of its solvers.
#[derive(Clone)]
pub struct Estimator {
    study: Arc<Study>,
    lasso: Track,
    refits: Track,
}

impl Estimator {
    /// Computes the study's moments.
    pub fn new(study: Arc<Study>) -> Self {
        let lasso = Track::new(&study);
        Self { study, refits: lasso.clone(), lasso }
    }

    /// See [`Problem::largest_covariances`](crate::solve::Problem::largest_covariances).
    pub fn largest_covariances(&self) -> (f64, f64) {
        self.lasso.problem.largest_covariances()
    }

    /// The penalised fit. A concave one is what reweighting reaches from the lasso fit.
    pub fn fit(
        &mut self,
        penalty: &Penalty,
        goal: Goal,
        monitor: &dyn Monitor,
    ) -> Result<Estimate> {
        let study = &*self.study;
        let fitted = if penalty.is_concave() {
            let start = self.lasso.fit(study, &penalty.convex(), LASSO_START, monitor);
            start.and_then(|_| self.lasso.clone().fit(study, penalty, goal, monitor))
        } else {
            self.lasso.fit(study, penalty, goal, monitor)
        };
        fitted.map_err(|stop| self.explain(stop, penalty))
    }

    /// The unpenalised fit on the graph of `estimate`.
    pub fn refit(
        &mut self,
        estimate: &Estimate,
        goal: Goal,
        monitor: &dyn Monitor,
    ) -> Result<Estimate> {
        let penalty = Penalty::on_graph(&estimate.networks);
        self.refits.follow(&self.study, &self.lasso, estimate);
        let fitted = self.refits.fit(&self.study, &penalty, goal, monitor);
        fitted.map_err(|stop| self.explain(stop, &penalty))
    }

    /// The fit that information criteria score with its log-likelihood, and beside them, on another
    /// thread, that of `estimate` itself.
    ///
    /// It is [`Penalty::relaxed`] on the graph of `estimate`, which `penalty` gave. With incomplete
    /// data it takes a few rounds of EM, and is scored by the likelihood of what was observed.
    pub fn relax(
        &mut self,
        estimate: &Estimate,
        penalty: &Penalty,
        monitor: &dyn Monitor,
    ) -> Result<(Scored, Option<f64>)> {
        let samples = self.study.networks.iter().map(|network| network.samples).max().unwrap_or(1);
        let relaxed = penalty.relaxed(&estimate.networks, samples);
        self.refits.follow(&self.study, &self.lasso, estimate);
        // An error of ε in the fit costs about samples · ε² of likelihood.
        let loosest: f64 = if self.study.incomplete() { 1e-2 } else { 2e-3 };
        let rough = Goal::Rough(loosest.min(0.1 / (samples as f64).sqrt()));
        let Self { study, lasso, refits } = self;
        let mut score = |goal| {
            let fit = refits.fit(study, &relaxed, goal, monitor)?;
            let likelihood = refits.log_likelihood(study, &fit);
            Ok((fit, likelihood))
        };
        let refit = || match score(rough) {
            Ok((_, None)) => score(Goal::Certified(1e-3)),
            scored => scored,
        };
        let (scored, own) = rayon::join(refit, || lasso.log_likelihood(study, estimate));
        Ok((scored.map_err(|halt| self.explain(halt, &relaxed))?, own))
    }

    /// The log-likelihood of the observed data up to a constant; `None` unless positive definite.
    pub fn log_likelihood(&self, estimate: &Estimate) -> Option<f64> {
        self.lasso.log_likelihood(&self.study, estimate)
    }

    /// Each network's mean loss `L` on its `held_out` samples, from [`Study::held_out`].
    /// It is `None` where there are none, or the estimate is not positive definite.
    pub fn held_out_loss(&self, estimate: &Estimate, held_out: &[NetworkData]) -> Vec<Option<f64>> {
        let loss = |(m, test): (usize, &NetworkData)| {
            test.loss(&estimate.networks[m], estimate.calibrations.get(m))
        };
        held_out.iter().enumerate().map(loss).collect()
    }

    /// The estimate on the input's scale.
    pub fn networks(&self, estimate: &Estimate) -> Vec<Network> {
        let network = |(m, data): (usize, &NetworkData)| {
            data.network(&estimate.networks[m], estimate.calibrations.get(m))
        };
        self.study.networks.iter().enumerate().map(network).collect()
    }

    fn explain(&self, halt: Halt, penalty: &Penalty) -> Error {
        let (Halt::Solver(Stop::Diverged(genes)) | Halt::Runaway(genes)) = &halt else {
            return Error::Cancelled;
        };
        let names = name_some(genes.iter().map(|&gene| &self.study.genes[gene]));
        if matches!(halt, Halt::Runaway(_)) {
            let joint = self.study.margins == Margins::Joint;
            let remedy =
                if joint { "Use --margins normal or rank" } else { "Leave out those genes" };
            return Error::Diverged(format!(
                "the fit diverges: too little is observed of {names} to hold the variance in place. {remedy}"
            ));
        }
        let remedy = if penalty.is_concave() {
            "a concave penalty no longer holds their edges back. Remove near-identical genes, raise --lambda or use --penalty lasso"
        } else if penalty.is_on_graph() {
            "an unpenalised fit on this graph does not exist. Remove near-identical genes, raise --lambda or leave out --refit"
        } else {
            "nothing penalises their edges. Remove near-identical genes, raise --lambda or force fewer edges"
        };
        Error::Diverged(format!(
            "the fit diverges: {names} can be predicted almost exactly from other genes or regulators, and {remedy}"
        ))
    }
}
