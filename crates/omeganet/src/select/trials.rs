//! Fits and scores candidates on demand, and remembers them.

use super::axes::{Axes, Point};
use super::splits::Splits;
use super::{Search, information};
use crate::estimate::{Estimate, Estimator};
use crate::result::Candidate;
use crate::settings::{Criterion, Joint};
use crate::solve::{Entry, Goal, Precision};
use crate::{Error, Monitor, Result};

/// Candidates need only be ranked. The chosen one is certified afterwards.
const ROUGH: Goal = Goal::Rough(2e-3);

pub struct Trials<'a> {
    pub search: &'a Search<'a>,
    pub axes: &'a Axes,
    estimator: &'a mut Estimator,
    monitor: &'a dyn Monitor,
    /// The folds or the subsamples; a search uses one or the other.
    splits: Option<Splits>,
    pub tried: Vec<Trial>,
    /// Why the last candidate that diverged did.
    pub divergence: Option<Error>,
}

pub struct Trial {
    pub point: Point,
    pub candidate: Candidate,
    estimate: Estimate,
    graph: Option<information::Graph>,
}

impl<'a> Trials<'a> {
    pub fn new(
        search: &'a Search<'a>,
        axes: &'a Axes,
        estimator: &'a mut Estimator,
        monitor: &'a dyn Monitor,
    ) -> Self {
        Self { search, axes, estimator, monitor, splits: None, tried: Vec::new(), divergence: None }
    }

    /// The index of the candidate at `point`; `None` if it is out of bounds or diverges.
    pub fn fit(&mut self, point: Point) -> Result<Option<usize>> {
        self.fit_beside(point, || ()).map(|fitted| fitted.0)
    }

    /// [`Self::fit`], while another thread may do `work`. That is left out for a known candidate.
    fn fit_beside<T: Send>(
        &mut self,
        point: Point,
        work: impl FnOnce() -> T + Send,
    ) -> Result<(Option<usize>, Option<T>)> {
        let lambdas = self.axes.lambdas(point);
        let known = self.tried.iter().position(|trial| trial.candidate.lambdas == lambdas);
        if known.is_some() || !self.axes.contains(point) {
            return Ok((known, None));
        }
        self.monitor.progress("Choosing lambdas", self.tried.len(), None);
        // An edge count must still hold in the certified fit.
        let (settings, penalty) = (self.search.settings, self.search.penalty.at(lambdas));
        let goal = if settings.edges.is_some() { Goal::Certified(settings.tol) } else { ROUGH };
        let (fitted, done) = rayon::join(|| self.estimator.fit(&penalty, goal, self.monitor), work);
        let Some(estimate) = self.unless_diverged(fitted)? else { return Ok((None, None)) };
        let count =
            |entries: fn(&Precision) -> usize| estimate.networks.iter().map(entries).sum::<usize>();
        let (links, edges) =
            (count(|n| n.links.len()), information::union(&estimate.networks, |n| &n.edges).len());
        let candidate = Candidate {
            lambdas,
            edges,
            links,
            parameters: links + count(|n| n.edges.len()),
            ..Candidate::default()
        };
        self.tried.push(Trial { point, candidate, estimate, graph: None });
        Ok((Some(self.tried.len() - 1), Some(done)))
    }

    /// The candidate at `point` with its value of `criterion`; `None` if it has none.
    pub fn score(&mut self, point: Point, criterion: Criterion) -> Result<Option<(usize, f64)>> {
        let index = match criterion {
            Criterion::Cv | Criterion::Stars => self.split(point, criterion)?,
            Criterion::Ebic | Criterion::Bic | Criterion::Aic => {
                let index = self.fit(point)?;
                if let Some(index) =
                    index.filter(|&k| self.tried[k].candidate.value(criterion).is_none())
                {
                    let measured = self.inform(index);
                    self.unless_diverged(measured)?;
                }
                index
            }
        };
        Ok(index.and_then(|index| Some((index, self.tried[index].candidate.value(criterion)?))))
    }

    /// Fits the candidate at `point` to all samples and, at the same time, to the criterion's parts.
    fn split(&mut self, point: Point, criterion: Criterion) -> Result<Option<usize>> {
        let (search, monitor) = (self.search, self.monitor);
        let mut splits = self.splits.take().map_or_else(|| Splits::new(search, criterion), Ok)?;
        let penalty = search.penalty.at(self.axes.lambdas(point));
        let mut measure = || match criterion {
            Criterion::Cv => splits.loss(&penalty, ROUGH, search.dataset.samples.len(), monitor),
            _ => splits.instability(&penalty, ROUGH, monitor).map(Some),
        };
        let (index, measured) = self.fit_beside(point, &mut measure)?;
        if let Some(index) = index.filter(|&k| self.tried[k].candidate.value(criterion).is_none()) {
            let value = self.unless_diverged(measured.unwrap_or_else(measure))?.flatten();
            let candidate = &mut self.tried[index].candidate;
            *if criterion == Criterion::Cv {
                &mut candidate.cv
            } else {
                &mut candidate.instability
            } = value;
        }
        self.splits = Some(splits);
        Ok(index)
    }

    /// The candidate with the lowest value of `criterion` so far; the earliest among equals.
    pub fn best(&self, criterion: Criterion) -> Option<usize> {
        let scored = self
            .tried
            .iter()
            .enumerate()
            .filter_map(|(k, trial)| Some((k, trial.candidate.value(criterion)?)));
        scored
            .reduce(|best, next| if improves(next.1, best.1) { next } else { best })
            .map(|best| best.0)
    }

    pub fn into_path(self) -> Vec<Candidate> {
        self.tried.into_iter().map(|trial| trial.candidate).collect()
    }

    /// This candidate's graph, if another with the same refit has been measured.
    fn known_graph(&self, index: usize) -> Option<information::Graph> {
        let places = |entry: &Entry| (entry.gene, entry.other);
        let alike = |(a, b): (&Precision, &Precision)| {
            a.edges.iter().map(places).eq(b.edges.iter().map(places))
                && a.links.iter().map(places).eq(b.links.iter().map(places))
        };
        let (own, fused) = (&self.tried[index], self.search.model.joint == Some(Joint::Fused));
        let twin = self.tried.iter().find(|other| {
            other.graph.is_some()
                && (!fused
                    || other.candidate.lambdas.lambda_joint == own.candidate.lambdas.lambda_joint)
                && other.estimate.networks.iter().zip(&own.estimate.networks).all(alike)
        })?;
        twin.graph
    }

    /// Fills in a candidate's information criteria.
    fn inform(&mut self, index: usize) -> Result<()> {
        let known = self.known_graph(index);
        let (Trial { candidate, estimate, graph, .. }, search) =
            (&mut self.tried[index], self.search);
        let penalty = search.penalty.at(candidate.lambdas);
        let mut penalised = if known.is_some() {
            *graph = known;
            self.estimator.log_likelihood(estimate)
        } else {
            let ((refit, likelihood), own) =
                self.estimator.relax(estimate, &penalty, self.monitor)?;
            *graph = likelihood.map(|l| information::measure(search.study, &refit.networks, l));
            own
        };
        if penalised.is_none() {
            // A rough fit need not be positive definite.
            let exact = self.estimator.fit(&penalty, Goal::Certified(1e-3), self.monitor)?;
            penalised = self.estimator.log_likelihood(&exact);
        }
        if let Some((graph, penalised)) = graph.zip(penalised) {
            information::score(candidate, search.study, graph, penalised);
        }
        Ok(())
    }

    fn unless_diverged<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error @ Error::Diverged(_)) => {
                self.divergence = Some(error);
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }
}

/// Whether `value` beats `best` by more than rough fits of one graph differ.
pub fn improves(value: f64, best: f64) -> bool {
    value < best - 1e-6 * best.abs()
}
