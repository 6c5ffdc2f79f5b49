//! One network's regression of a gene on its working set, gathered into contiguous memory.

mod conjugate;
mod diagonal;
mod newton;
mod spectral;

use pulp::Simd;

pub use self::spectral::Spectral;
use crate::solve::block::Dual;
use crate::solve::column::Column;
use crate::solve::kernels;
use crate::solve::lanes::{Lanes, Real};
use crate::solve::penalty::{BARRED, Term};
use crate::solve::scope::Scope;
use crate::solve::square::Square;

/// Vectors have an entry for each row of the working set. Rows that the network lacks are zeros.
#[derive(Default)]
pub struct Regression<T> {
    /// The fitted covariance among the rows that this network has.
    gram: Square<T>,
    /// Their sample covariance with the gene.
    target: Vec<T>,
    /// The off-diagonal column `t`, and θ_jj.
    entries: Vec<T>,
    diagonal: f64,
    /// `−t / θ_jj`.
    beta: Vec<T>,
    /// `target − gram · beta`.
    gap: Vec<T>,
    /// The gap at which the last step would have been exact, which is a subgradient of the penalty.
    settled: Vec<T>,
    /// The gene's sample variance.
    variance: f64,
    weight: f64,
    /// The largest θ_jj allowed in this sweep.
    pub ceiling: f64,
    /// A step takes the gram matrix for its diagonal times this.
    stiffness: f64,
    /// What turns that diagonal into the curvature in `t`.
    curvature: T,
    thresholds: Vec<T>,
    /// The diagonal of `gram`.
    variances: Vec<T>,
    /// The next `entries`, the change in `beta` that they make, and `gram` times that.
    proposal: Vec<T>,
    step: Vec<T>,
    image: Vec<T>,
    /// The whole of the last move in `beta`, and `gram` times that.
    moved: Vec<T>,
    moved_image: Vec<T>,
    terms: Vec<(usize, T)>,
}

/// How the gram matrix G and its diagonal D act on a step δ.
#[derive(Clone, Copy, Default)]
struct Response {
    /// `δᵀDδ`, `δᵀGδ`, and `δᵀG D⁻¹ Gδ` over the rows that are free to move.
    assumed: f64,
    met: f64,
    echoed: f64,
}

impl<T: Real> Regression<T> {
    pub fn new(weight: f64) -> Self {
        Self { weight, ..Self::default() }
    }

    /// Gathers network `m`'s part of gene `j`'s `column`.
    #[inline(always)]
    pub fn load<S: Simd>(
        &mut self,
        simd: S,
        scope: &Scope,
        dual: &Dual<T>,
        (j, m): (usize, usize),
        column: &Column,
    ) {
        let rows = column.rows_below(dual.w.size());
        self.gram.gather(&dual.w, rows);
        self.reshape(rows.len(), kernels::padded::<T>(column.rows.len()));
        let (s, len) = (dual.s.column(j), rows.len());
        let (target, variances) = (&mut self.target[..len], &mut self.variances[..len]);
        let (entries, thresholds) = (&mut self.entries[..len], &mut self.thresholds[..len]);
        for (k, &i) in rows.iter().enumerate() {
            let (value, threshold) = column.cell(k, m);
            (target[k], variances[k], entries[k]) = (s[i], self.gram.entry(k, k), T::of(value));
            let absent =
                scope.problem.has_absent_genes && !(scope.holds(m, i) && scope.holds(m, j));
            thresholds[k] = T::of(if absent || threshold > BARRED { BARRED } else { threshold });
        }
        (self.variance, self.diagonal, self.stiffness) = (s[j].wide(), column.diagonal[m], 1.0);
        self.refresh(simd);
    }

    /// Gives all vectors the length `end`, and fills in what lies beyond this network's `len` rows.
    #[inline(always)]
    fn reshape(&mut self, len: usize, end: usize) {
        let Self { target, entries, thresholds, proposal, image, variances, .. } = self;
        let Self { beta, gap, settled, step, .. } = self;
        for vector in [target, entries, thresholds, proposal, image] {
            vector.resize(end, T::zero());
            kernels::pad(vector, len, T::zero());
        }
        variances.resize(end, T::one());
        kernels::pad(variances, len, T::one());
        for vector in [beta, gap, settled, step] {
            vector.resize(end, T::zero());
        }
    }

    /// Writes the answer back to network `m`'s part of `column`.
    #[inline(always)]
    pub fn store(&self, m: usize, column: &mut Column) {
        column.diagonal[m] = self.diagonal;
        for (k, entry) in self.entries[..self.len()].iter().enumerate() {
            column.values_mut(k)[m] = entry.wide();
        }
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.gram.size()
    }

    /// Computes `beta` and `gap` from `entries` and `diagonal`.
    #[inline(always)]
    fn refresh<S: Simd>(&mut self, simd: S) {
        kernels::scale_into(simd, &mut self.beta, T::of(-1.0 / self.diagonal), &self.entries);
        self.gram.multiply(simd, &mut self.image, &self.beta, &mut self.terms);
        kernels::scale_into(simd, &mut self.gap, -T::one(), &self.image);
        kernels::add_scaled(simd, &mut self.gap, T::one(), &self.target);
    }

    /// Fixes the model for the next step.
    #[inline(always)]
    fn aim(&mut self) {
        self.curvature = T::of(self.weight * self.stiffness / self.diagonal);
    }

    /// The model of the rows in register `at` that a step minimises.
    #[inline(always)]
    fn term<S: Simd>(&self, simd: S, at: usize) -> Term<T, S> {
        let (value, gap) = (Lanes::load(simd, &self.entries, at), Lanes::load(simd, &self.gap, at));
        let curvature = Lanes::load(simd, &self.variances, at) * self.curvature.splat(simd);
        let pull = curvature * value - gap * gap.constant(self.weight);
        Term { value, pull, curvature, threshold: Lanes::load(simd, &self.thresholds, at) }
    }

    #[inline(always)]
    fn propose<S: Simd>(&mut self, at: usize, entries: Lanes<T, S>) {
        entries.store(&mut self.proposal, at);
    }

    /// Works out what the proposal would do.
    #[inline(always)]
    fn respond<S: Simd>(&mut self, simd: S) -> Response {
        let zero = T::zero().splat(simd);
        kernels::scale_into(simd, &mut self.step, T::of(-1.0 / self.diagonal), &self.proposal);
        kernels::add_scaled(simd, &mut self.step, -T::one(), &self.beta);
        self.gram.multiply(simd, &mut self.image, &self.step, &mut self.terms);
        let (mut assumed, mut met, mut echoed) = (zero, zero, zero);
        kernels::each(
            simd,
            [&self.step, &self.image, &self.variances],
            #[inline(always)]
            |[step, image, variance]| {
                (assumed, met) =
                    ((step * variance).mul_add(step, assumed), step.mul_add(image, met));
                echoed = step.abs().if_above(zero, image / variance, zero).mul_add(image, echoed);
            },
        );
        Response {
            assumed: T::sum(assumed).wide(),
            met: T::sum(met).wide(),
            echoed: T::sum(echoed).wide(),
        }
    }

    /// Takes the proposal, and returns the most that a row is then from optimal.
    #[inline(always)]
    fn accept<S: Simd>(&mut self, simd: S) -> f64 {
        std::mem::swap(&mut self.entries, &mut self.proposal);
        let (mut unrest, stiffness) = (T::zero().splat(simd), T::of(self.stiffness).splat(simd));
        for at in 0..self.step.len() / Lanes::<T, S>::COUNT {
            let (step, image) =
                (Lanes::load(simd, &self.step, at), Lanes::load(simd, &self.image, at));
            let (gap, assumed) = (
                Lanes::load(simd, &self.gap, at),
                stiffness * Lanes::load(simd, &self.variances, at) * step,
            );
            (Lanes::load(simd, &self.beta, at) + step).store(&mut self.beta, at);
            (gap - assumed).store(&mut self.settled, at);
            (gap - image).store(&mut self.gap, at);
            unrest = unrest.max((image - assumed).abs());
        }
        T::largest(unrest).wide()
    }

    /// Multiplies `entries` and `diagonal` alike, which leaves the regression as it is.
    #[inline(always)]
    fn rescale<S: Simd>(&mut self, simd: S, factor: f64) {
        self.diagonal *= factor;
        kernels::scale_into(simd, &mut self.proposal, T::of(factor), &self.entries);
        std::mem::swap(&mut self.entries, &mut self.proposal);
    }

    /// Changes `diagonal` alone, and returns the most that this moves a gap.
    #[inline(always)]
    fn set_diagonal<S: Simd>(&mut self, simd: S, diagonal: f64) -> f64 {
        let growth = T::of(self.diagonal / diagonal - 1.0);
        let moved = growth.abs() * kernels::distance(simd, &self.gap, &self.target);
        kernels::extrapolate(simd, &mut self.gap, growth, &self.target);
        kernels::scale_into(simd, &mut self.beta, T::of(-1.0 / diagonal), &self.entries);
        self.diagonal = diagonal;
        moved.wide()
    }

    /// `βᵀ gram β` and `βᵀ gap`.
    #[inline(always)]
    fn products<S: Simd>(&self, simd: S) -> (f64, f64) {
        let along_gap = kernels::dot(simd, &self.beta, &self.gap).wide();
        (kernels::dot(simd, &self.beta, &self.target).wide() - along_gap, along_gap)
    }
}
