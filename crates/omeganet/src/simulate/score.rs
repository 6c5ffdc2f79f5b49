//! How close a fit comes to the truth.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{TrueNetwork, Truth};
use crate::data::name_some;
use crate::result::{Network, NetworkKind};
use crate::settings::Margins;
use crate::solve::{Entry, Precision};
use crate::{Error, Fit, Result};

/// Counts of the entries that a fit has against those that the truth has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Recovery {
    /// In both.
    pub right: usize,
    /// In the fit alone.
    pub wrong: usize,
    /// In the truth alone.
    pub missed: usize,
    /// All the entries that there could be.
    pub possible: usize,
}

fn share(part: usize, whole: usize, of_nothing: f64) -> f64 {
    if whole == 0 { of_nothing } else { part as f64 / whole as f64 }
}

impl Recovery {
    /// Compares two lists of entries, of `possible` in all.
    pub fn new<'a>(truth: impl Iterator<Item = &'a Entry>, fit: &[Entry], possible: usize) -> Self {
        let truth: BTreeSet<_> = truth.map(|e| (e.gene, e.other)).collect();
        let right = fit.iter().filter(|e| truth.contains(&(e.gene, e.other))).count();
        Self { right, wrong: fit.len() - right, missed: truth.len() - right, possible }
    }

    /// The share of the fit's entries that are true; 1 if it has none.
    pub fn precision(&self) -> f64 {
        share(self.right, self.right + self.wrong, 1.0)
    }

    /// The share of the true entries that the fit has; 1 if there are none.
    pub fn recall(&self) -> f64 {
        share(self.right, self.right + self.missed, 1.0)
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(&self) -> f64 {
        share(2 * self.right, 2 * self.right + self.wrong + self.missed, 1.0)
    }

    /// The share of the true zeros that the fit has as entries.
    pub fn false_positive_rate(&self) -> f64 {
        share(self.wrong, self.possible - self.right - self.missed, 0.0)
    }
}

/// One estimate against one true network.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Accuracy {
    /// Gene pairs.
    pub edges: Recovery,
    /// All entries of Θ: each pair twice, and the diagonal, which every fit gets right.
    pub with_diagonal: Recovery,
    /// The Frobenius norm of the error in Θ, not squared.
    pub frobenius: Option<f64>,
    /// tr(ΣΘ̂) − log det(ΣΘ̂) − p, with Σ the inverse of the true Θ.
    pub kullback_leibler: Option<f64>,
}

/// One network of a fit. Errors are `None` under rank margins, whose scale is not the truth's,
/// and the Kullback-Leibler loss also where a gene was left out.
#[derive(Debug, Clone, PartialEq)]
pub struct NetworkScore {
    /// The group's name.
    pub group: String,
    /// Whether it conditions on the regulators.
    pub kind: NetworkKind,
    /// The fit.
    pub fit: Accuracy,
    /// The baseline: no edges, and each gene's true variance.
    pub empty: Accuracy,
    /// Gene-regulator links, in an adjusted network.
    pub links: Option<Recovery>,
    /// Adjusted edges that the fit's expression network lacks, where it has both.
    pub hierarchy_violations: Option<usize>,
}

/// The score of each network of a fit, in the fit's order.
pub type Score = Vec<NetworkScore>;

/// Scores every network of a fit. Genes, regulators and groups are matched by name.
pub fn score(truth: &Truth, fit: &Fit) -> Result<Score> {
    let genes = places("genes", &fit.genes, &truth.genes)?;
    let groups = places("groups", &fit.groups, &truth.groups)?;
    let score = |network: &Network| {
        let (group, kind) = (&fit.groups[network.group], network.kind);
        let true_network = (truth.networks.iter())
            .find(|n| n.group == groups[network.group] && n.kind == kind)
            .ok_or_else(|| Error::Data(format!("the truth has no {kind} network for {group}")))?;
        let estimate = theta(network, &genes, truth.genes.len());
        let (mut accuracy, empty) = true_network.compare(&estimate)?;
        if fit.model.margins == Margins::Rank {
            (accuracy.frobenius, accuracy.kullback_leibler) = (None, None);
        }
        let adjusted = kind == NetworkKind::Adjusted;
        let expression = (fit.networks.iter())
            .find(|n| adjusted && n.group == network.group && n.kind == NetworkKind::Expression);
        Ok(NetworkScore {
            group: group.clone(),
            kind,
            fit: accuracy,
            empty,
            links: adjusted.then(|| links(truth, true_network, fit, network, &genes)),
            hierarchy_violations: expression.map(|other| network.edges_not_in(other).count()),
        })
    };
    fit.networks.iter().map(score).collect()
}

impl TrueNetwork {
    /// The accuracy of an estimate on the truth's scale, and that of the empty graph.
    pub fn compare(&self, estimate: &Precision) -> Result<(Accuracy, Accuracy)> {
        let truth = self.precision.factor().ok_or_else(|| {
            Error::Data(format!("the true {} network is not positive definite", self.kind))
        })?;
        let (mut empty, mut trace) = (Precision::default(), 0.0);
        let mut edges = estimate.edges.iter().peekable();
        truth.covariance_columns(|j, covariance| {
            empty.diagonal.push(1.0 / covariance[j]);
            trace += estimate.diagonal[j] * covariance[j];
            while let Some(edge) = edges.next_if(|edge| edge.gene == j) {
                trace += 2.0 * edge.value * covariance[edge.other];
            }
        });
        let p = self.precision.diagonal.len();
        let accuracy = |estimate: &Precision, trace: f64| {
            let edges = Recovery::new(self.edges(), &estimate.edges, p * (p - 1) / 2);
            let (right, wrong, missed) = (2 * edges.right + p, 2 * edges.wrong, 2 * edges.missed);
            Accuracy {
                edges,
                with_diagonal: Recovery { right, wrong, missed, possible: p * p },
                frobenius: Some(distance(&self.precision, estimate)),
                kullback_leibler: estimate
                    .factor()
                    .map(|estimate| trace - estimate.log_det() + truth.log_det() - p as f64),
            }
        };
        Ok((accuracy(estimate, trace), accuracy(&empty, p as f64)))
    }
}

fn distance(a: &Precision, b: &Precision) -> f64 {
    let mut differences: BTreeMap<_, _> =
        a.edges.iter().map(|e| ((e.gene, e.other), e.value)).collect();
    b.edges.iter().for_each(|e| *differences.entry((e.gene, e.other)).or_default() -= e.value);
    let diagonal: f64 = a.diagonal.iter().zip(&b.diagonal).map(|(a, b)| (a - b).powi(2)).sum();
    (diagonal + 2.0 * differences.values().map(|d| d * d).sum::<f64>()).sqrt()
}

fn index(names: &[String]) -> HashMap<&String, usize> {
    names.iter().zip(0..).collect()
}

/// Where each of the fit's names stands in the truth.
fn places(what: &str, names: &[String], truth: &[String]) -> Result<Vec<usize>> {
    let index = index(truth);
    names.iter().map(|name| index.get(name).copied()).collect::<Option<_>>().ok_or_else(|| {
        Error::Data(format!(
            "the fit has {what} that the truth lacks: {}. The truth has {}. \
             Fit the simulated files with the command that `simulate` printed",
            name_some(names.iter().filter(|name| !index.contains_key(name))),
            name_some(truth),
        ))
    })
}

/// A network's Θ in the truth's order of genes. A gene that it lacks has a row of zeros.
fn theta(network: &Network, genes: &[usize], size: usize) -> Precision {
    let mut theta = Precision { diagonal: vec![0.0; size], ..Default::default() };
    network.nodes.iter().for_each(|node| theta.diagonal[genes[node.gene]] = node.precision);
    theta.edges.extend(network.edges.iter().map(|edge| {
        let (a, b) = (genes[edge.gene_a], genes[edge.gene_b]);
        Entry { gene: a.min(b), other: a.max(b), value: edge.precision }
    }));
    theta.edges.sort_unstable_by_key(|e| (e.gene, e.other));
    theta
}

/// A regulator that the truth does not name acts on no gene.
fn links(
    truth: &Truth,
    true_network: &TrueNetwork,
    fit: &Fit,
    network: &Network,
    genes: &[usize],
) -> Recovery {
    let mut index = index(&truth.regulators);
    for name in &fit.regulators {
        let next = index.len();
        index.entry(name).or_insert(next);
    }
    let found: Vec<Entry> = (network.links.iter())
        .map(|link| Entry {
            gene: genes[link.gene],
            other: index[&fit.regulators[link.regulator]],
            value: link.precision,
        })
        .collect();
    Recovery::new(true_network.precision.links.iter(), &found, truth.genes.len() * index.len())
}
