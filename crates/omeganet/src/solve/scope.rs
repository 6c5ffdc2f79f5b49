//! The objective as seen from a subset of the variables, with indices local to that subset.

use pulp::Scalar;

use super::lanes::Real;
use super::penalty::{BARRED, Pair, Prox};
use super::{Penalty, Problem};

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub problem: &'a Problem,
    pub penalty: &'a Penalty,
    /// Indices in the whole problem, ascending, so that genes come before regulators.
    pub members: &'a [usize],
    /// How many members are genes.
    pub genes: usize,
}

/// Scratch space for [`Scope::residual`].
pub struct Probe {
    prox: Prox<f64, Scalar>,
    thresholds: Vec<f64>,
}

impl Probe {
    pub fn new(scope: &Scope) -> Self {
        Self {
            prox: Prox::new(Scalar, scope.networks()),
            thresholds: vec![0.0; scope.networks() + 1],
        }
    }

    /// Where the last [`Scope::step`] led, in each network.
    pub fn moved(&self) -> impl Iterator<Item = f64> {
        self.prox.terms.iter().map(|term| term.value.0)
    }
}

impl<'a> Scope<'a> {
    pub fn new(problem: &'a Problem, penalty: &'a Penalty, members: &'a [usize]) -> Self {
        Self { problem, penalty, members, genes: members.partition_point(|&i| i < problem.genes) }
    }

    #[inline]
    pub fn networks(&self) -> usize {
        self.problem.networks.len()
    }

    /// How many members network `m` has: an expression network lacks the regulators.
    #[inline]
    pub fn size(&self, m: usize) -> usize {
        if self.problem.networks[m].size() > self.problem.genes {
            self.members.len()
        } else {
            self.genes
        }
    }

    #[inline]
    pub fn weight(&self, m: usize) -> f64 {
        self.problem.networks[m].weight
    }

    #[inline]
    pub fn covariance(&self, m: usize, i: usize, j: usize) -> f64 {
        self.problem.networks[m].covariance[(self.members[i], self.members[j])]
    }

    #[inline]
    pub fn holds(&self, m: usize, i: usize) -> bool {
        self.problem.networks[m].holds(self.members[i])
    }

    #[inline]
    pub fn scale(&self, i: usize) -> f64 {
        self.problem.scale[self.members[i]]
    }

    /// The members whose entry with gene `j` does not have the common thresholds.
    #[inline]
    pub fn exceptions(&self, j: usize) -> impl Iterator<Item = usize> {
        self.penalty.exceptions(self.members[j]).filter_map(|i| self.members.binary_search(&i).ok())
    }

    /// Writes the thresholds of row `i` in gene `j`'s column, at `values`.
    #[inline]
    pub fn thresholds(&self, i: usize, j: usize, values: &[f64], out: &mut [f64]) {
        let pair = Pair { gene: self.members[j], other: self.members[i], is_link: i >= self.genes };
        self.penalty.thresholds(pair, 1.0 / (self.scale(i) * self.scale(j)), values, out);
    }

    /// How strongly gene `j`'s diagonal entries are fused.
    pub fn diagonal_fusion(&self, j: usize) -> f64 {
        if self.penalty.fused {
            self.penalty.lambdas.lambda_joint / self.scale(j).powi(2)
        } else {
            0.0
        }
    }

    /// The largest `|x − prox(x − gradient)|` over the networks, at row `i` of gene `j`.
    ///
    /// `gap(m)` is network `m`'s sample covariance there, less the covariance that its fit implies.
    pub fn residual(
        &self,
        (i, j): (usize, usize),
        values: &[f64],
        gap: impl Fn(usize) -> f64,
        probe: &mut Probe,
    ) -> f64 {
        // A link's step is on the scale of its regulator in that network.
        let variance = |m: usize| {
            if i >= self.genes && self.holds(m, i) { self.covariance(m, i, i) } else { 1.0 }
        };
        self.step(
            (i, j),
            values,
            gap,
            |m| if i < self.genes { 1.0 } else { variance(m) / 2.0 },
            probe,
        );
        let moves = values.iter().zip(probe.moved()).enumerate();
        moves.map(|(m, (x, moved))| (x - moved).abs() * variance(m).sqrt()).fold(0.0, worst)
    }

    /// Leaves in `probe` the proximal gradient step from `values` at each network's `curvature`.
    #[inline]
    pub fn step(
        &self,
        (i, j): (usize, usize),
        values: &[f64],
        gap: impl Fn(usize) -> f64,
        curvature: impl Fn(usize) -> f64,
        Probe { prox, thresholds }: &mut Probe,
    ) {
        if i == j {
            thresholds.fill(0.0);
        } else {
            self.thresholds(i, j, values, thresholds);
        }
        for (m, term) in prox.terms.iter_mut().enumerate() {
            let present = self.holds(m, i) && self.holds(m, j);
            let gradient = if present { self.weight(m) * gap(m) } else { 0.0 };
            (term.value.0, term.curvature.0) = (values[m] - gradient / curvature(m), curvature(m));
            term.pull.0 = term.curvature.0 * values[m] - gradient;
            term.threshold.0 = if present { thresholds[m].min(BARRED) } else { BARRED };
        }
        if i >= self.genes {
            prox.lasso();
        } else if i != j {
            prox.edges(self.penalty, thresholds[values.len()].min(BARRED).splat(Scalar));
        } else if self.penalty.fused {
            prox.diagonal(self.diagonal_fusion(j).splat(Scalar));
        }
    }
}

/// The larger of two errors, where NaN counts as infinite instead of being skipped.
#[inline]
pub fn worst(a: f64, b: f64) -> f64 {
    if a >= b {
        a
    } else if b > a {
        b
    } else {
        f64::INFINITY
    }
}
