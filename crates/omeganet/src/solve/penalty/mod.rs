//! The penalty side of the objective.
//!
//! The solver sees a penalty as *thresholds*: for each gene pair, one number for each network and
//! one for the term that ties the groups. A concave shape only changes those numbers, to the slopes
//! of its tangent. When assisted, an expression network's threshold applies to the pair of entries.

mod fusion;
mod prox;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(super) use prox::{BARRED, Prox, Term};

use super::Precision;
use crate::data::PriorEdge;
use crate::result::{Lambdas, Model};
use crate::settings::{Joint, Shape};
use crate::vector::norm;

/// For each gene, the partners whose lambdas are multiplied, with a factor for each network.
type Exceptions = BTreeMap<usize, BTreeMap<usize, Vec<f64>>>;

/// All penalty terms of one fit.
#[derive(Debug, Clone)]
pub struct Penalty {
    /// The strength of each term.
    pub lambdas: Lambdas,
    shape: Shape,
    gamma: f64,
    pub(super) assisted: bool,
    pub(super) fused: bool,
    /// Entries without an exception are forbidden.
    pub(super) closed: bool,
    exceptions: Arc<Exceptions>,
    /// On a given graph, the threshold of the allowed entries at unit variance.
    trace: f64,
}

impl Penalty {
    /// The penalty of `model`, with prior weights on some edges.
    pub fn new(model: &Model, lambdas: Lambdas, prior: &[PriorEdge]) -> Self {
        let mut exceptions = Exceptions::new();
        for &PriorEdge { genes: (a, b), weight } in prior {
            exceptions.entry(a).or_default().insert(b, vec![weight]);
            exceptions.entry(b).or_default().insert(a, vec![weight]);
        }
        Self {
            lambdas,
            shape: model.shape,
            gamma: model.gamma.unwrap_or(f64::INFINITY),
            assisted: model.expression && model.adjusted,
            fused: model.joint == Some(Joint::Fused),
            closed: false,
            trace: 0.0,
            exceptions: Arc::new(exceptions),
        }
    }

    /// No penalty on the non-zero entries of `networks`, and every other entry forbidden.
    pub fn on_graph(networks: &[Precision]) -> Self {
        let mut exceptions = Exceptions::new();
        for (m, network) in networks.iter().enumerate() {
            let mut allow = |j: usize, i: usize| {
                let forbidden = || vec![f64::INFINITY; networks.len()];
                exceptions.entry(j).or_default().entry(i).or_insert_with(forbidden)[m] = 0.0;
            };
            for edge in &network.edges {
                allow(edge.gene, edge.other);
                allow(edge.other, edge.gene);
            }
            network.links.iter().for_each(|l| allow(l.gene, network.diagonal.len() + l.other));
        }
        Self {
            lambdas: Lambdas::default(),
            shape: Shape::Lasso,
            gamma: f64::INFINITY,
            assisted: false,
            fused: false,
            closed: true,
            trace: 0.0,
            exceptions: Arc::new(exceptions),
        }
    }

    /// Like [`Penalty::on_graph`], but entries stay fused as strongly, and a trace of lasso remains.
    ///
    /// The trace is a tenth of a correlation's standard error in `samples`. That hardly lowers the
    /// likelihood, yet gives a minimum even where genes are identical.
    pub fn relaxed(&self, networks: &[Precision], samples: usize) -> Self {
        let lambda_joint = if self.fused { self.lambdas.lambda_joint } else { 0.0 };
        let lambdas = Lambdas { lambda_joint, ..Lambdas::default() };
        Self {
            lambdas,
            fused: self.fused,
            trace: 0.1 / (samples as f64).sqrt(),
            ..Self::on_graph(networks)
        }
    }

    /// Whether this penalty confines the fit to a given graph.
    pub fn is_on_graph(&self) -> bool {
        self.closed
    }

    /// The same penalty at other lambdas.
    pub fn at(&self, lambdas: Lambdas) -> Self {
        Self { lambdas, ..self.clone() }
    }

    /// The lasso at the same lambdas, from whose fit a concave shape starts.
    pub fn convex(&self) -> Self {
        Self { shape: Shape::Lasso, ..self.clone() }
    }

    /// Whether the shape is MCP or SCAD.
    #[inline]
    pub fn is_concave(&self) -> bool {
        self.shape != Shape::Lasso
    }

    /// Whether each network can be solved without looking at the others.
    #[inline]
    pub(super) fn is_separable(&self) -> bool {
        !self.assisted && self.lambdas.lambda_joint == 0.0
    }

    /// The standardised diagonal entry beyond which a fit has diverged.
    pub(super) fn ceiling(&self) -> f64 {
        match (self.is_concave(), self.closed) {
            (true, _) => 1e3,
            (false, true) => 1e6,
            (false, false) => 1e10,
        }
    }

    /// The variables whose entry with `gene` does not have the common thresholds.
    #[inline]
    pub(super) fn exceptions(&self, gene: usize) -> impl Iterator<Item = usize> {
        self.exceptions.get(&gene).into_iter().flat_map(|partners| partners.keys().copied())
    }

    /// Writes the thresholds of the entry between `gene` and `other` at `values`.
    ///
    /// `unit` turns the solver's values into penalised ones, and penalised slopes into the solver's.
    pub(super) fn thresholds(&self, pair: Pair, unit: f64, values: &[f64], out: &mut [f64]) {
        let factors =
            self.exceptions.get(&pair.gene).and_then(|partners| partners.get(&pair.other));
        if self.closed {
            for m in 0..values.len() {
                out[m] = factors.map_or(f64::INFINITY, |factors| factors[m] + self.trace);
            }
            out[values.len()] = unit * self.lambdas.lambda_joint;
            return;
        }
        let factor = factors.map_or(1.0, |factors| factors[0]);
        let slope = |lambda: f64, entries: &[f64]| {
            if factor.is_infinite() {
                factor
            } else {
                unit * self.slope(factor * lambda, unit, entries)
            }
        };
        let Lambdas { lambda, lambda_joint, lambda_adjusted, lambda_regulators } = self.lambdas;
        for m in 0..values.len() {
            out[m] = match (pair.is_link, self.assisted, m % 2) {
                // An edge is counted in both triangles, but a link only once.
                (true, ..) => slope(lambda_regulators, &values[m..=m]) / 2.0,
                (_, true, 0) => slope(lambda, &values[m..m + 2]),
                (_, true, _) => slope(lambda_adjusted, &values[m..=m]),
                _ => slope(lambda, &values[m..=m]),
            };
        }
        let joint = slope(lambda_joint, values);
        out[values.len()] = if joint.is_finite() { joint } else { 0.0 };
    }

    /// The derivative of the shape at the Euclidean norm of `entries`.
    #[inline]
    fn slope(&self, lambda: f64, unit: f64, entries: &[f64]) -> f64 {
        let size = || unit * norm(entries);
        match self.shape {
            Shape::Lasso => lambda,
            Shape::Mcp => (lambda - size() / self.gamma).max(0.0),
            Shape::Scad => ((self.gamma * lambda - size()) / (self.gamma - 1.0)).clamp(0.0, lambda),
        }
    }
}

/// An off-diagonal entry, by its indices in the whole problem.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub gene: usize,
    pub other: usize,
    pub is_link: bool,
}
