//! The data side of the objective.

use std::sync::atomic::{AtomicU64, Ordering};

use faer::Mat;

use super::Precision;

/// What one network is fitted to, in the units that are penalised.
#[derive(Debug, Clone)]
pub struct Moments {
    /// The covariance of the genes, followed in an adjusted network by the regulators.
    /// An absent gene or regulator has a unit diagonal entry and zeros elsewhere.
    pub covariance: Mat<f64>,
    /// The weight of this network's loss.
    pub weight: f64,
    /// Which genes are present in this network's group.
    pub present: Vec<bool>,
}

/// The moments of all networks, rescaled to an average variance of one.
///
/// On that scale tolerances mean the same in any units; the penalty carries the units instead.
#[derive(Debug, Clone)]
pub struct Problem {
    pub(super) networks: Vec<Moments>,
    pub(super) genes: usize,
    /// What each gene, then each regulator, was divided by.
    pub(super) scale: Vec<f64>,
    pub(super) has_absent_genes: bool,
    /// Tells a warm solver whether its copy of the moments is still good.
    pub(super) id: u64,
}

impl Problem {
    /// Takes the networks group after group, an expression network before its adjusted one.
    pub fn new(mut networks: Vec<Moments>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let genes = networks[0].present.len();
        let size = networks.iter().map(Moments::size).max().unwrap_or(genes);
        let scale: Vec<f64> = (0..size)
            .map(|i| {
                let holders = networks.iter().filter(|n| n.holds(i));
                let variance = holders.clone().map(|n| n.covariance[(i, i)]).sum::<f64>()
                    / holders.count() as f64;
                if variance > 0.0 && (variance - 1.0).abs() > 1e-13 { variance.sqrt() } else { 1.0 }
            })
            .collect();
        if scale.iter().any(|&s| s != 1.0) {
            for network in &mut networks {
                for j in 0..network.size() {
                    if network.holds(j) {
                        let column = network.covariance.col_as_slice_mut(j);
                        column.iter_mut().zip(&scale).for_each(|(s, by)| *s /= by * scale[j]);
                    }
                }
            }
        }
        let has_absent_genes = networks.iter().any(|network| network.present.contains(&false));
        Self {
            networks,
            genes,
            scale,
            has_absent_genes,
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
        }
    }

    /// The covariance of two variables of one network, in the units that are penalised.
    pub fn covariance(&self, network: usize, i: usize, j: usize) -> f64 {
        self.networks[network].covariance[(i, j)] * self.scale[i] * self.scale[j]
    }

    /// The largest weighted covariance of two genes, and of a gene and a regulator.
    ///
    /// No edge survives a lambda above the first, and no link one above twice the second.
    pub fn largest_covariances(&self) -> (f64, f64) {
        let largest = |s: &[f64], scale: &[f64]| {
            s.iter().zip(scale).fold(0.0, |most: f64, (s, by)| most.max(s.abs() * by))
        };
        let (mut edge, mut link) = (0.0_f64, 0.0_f64);
        for network in &self.networks {
            for j in 0..self.genes {
                let (s, by) = (network.covariance.col_as_slice(j), network.weight * self.scale[j]);
                edge = edge.max(by * largest(&s[..j], &self.scale));
                link = link.max(by * largest(&s[self.genes..], &self.scale[self.genes..]));
            }
        }
        (edge, link)
    }

    /// One network's unweighted loss `L` at `estimate`; `None` unless that is positive definite.
    pub fn loss(&self, network: usize, estimate: &Precision) -> Option<f64> {
        let factor = estimate.factor()?;
        Some(estimate.loss(&factor, |i, j| self.covariance(network, i, j)))
    }
}

impl Moments {
    /// Genes plus regulators.
    #[inline]
    pub(super) fn size(&self) -> usize {
        self.covariance.nrows()
    }

    #[inline]
    pub(super) fn holds(&self, variable: usize) -> bool {
        self.present.get(variable).copied().unwrap_or(variable < self.size())
    }
}
