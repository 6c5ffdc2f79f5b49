//! One network's regression of a gene on its working set, gathered into contiguous memory.

use pulp::Simd;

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
    pub gram: Square<T>,
    /// Their sample covariance with the gene.
    pub target: Vec<T>,
    /// The off-diagonal column `t`, and θ_jj.
    pub entries: Vec<T>,
    pub diagonal: f64,
    /// `−t / θ_jj`.
    pub beta: Vec<T>,
    /// `target − gram · beta`.
    pub gap: Vec<T>,
    /// The gap at which the last step would have been exact, which is a subgradient of the penalty.
    pub settled: Vec<T>,
    /// The gene's sample variance.
    pub variance: f64,
    pub weight: f64,
    /// The largest θ_jj allowed in this sweep.
    pub ceiling: f64,
    /// A step takes the gram matrix for its diagonal times this.
    pub stiffness: f64,
    thresholds: Vec<T>,
    /// The diagonal of `gram`.
    variances: Vec<T>,
    /// The next `entries`, the change in `beta` that they make, and `gram` times that.
    proposal: Vec<T>,
    step: Vec<T>,
    image: Vec<T>,
    /// The whole of the last move in `beta`, and `gram` times that.
    momentum: [Vec<T>; 2],
    terms: Vec<(usize, T)>,
}

/// How the gram matrix G and its diagonal D act on a step δ.
#[derive(Clone, Copy, Default)]
pub struct Response {
    /// `δᵀDδ`, `δᵀGδ`, and `δᵀG D⁻¹ Gδ` over the rows that are free to move.
    pub assumed: f64,
    pub met: f64,
    pub echoed: f64,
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
        let Self {
            target,
            entries,
            thresholds,
            variances,
            beta,
            gap,
            settled,
            proposal,
            step,
            image,
            ..
        } = self;
        let (len, end) = (rows.len(), kernels::padded::<T>(column.rows.len()));
        if end != beta.len() {
            let vectors = [
                &mut *target,
                entries,
                thresholds,
                variances,
                beta,
                gap,
                settled,
                proposal,
                step,
                image,
            ];
            vectors.into_iter().for_each(|vector| vector.resize(end, T::zero()));
        }
        for vector in [&mut *target, entries, thresholds, image] {
            kernels::pad(vector, len, T::zero());
        }
        kernels::pad(variances, len, T::one());
        let (s, gram) = (dual.s.column(j), &self.gram);
        let (target, variances) = (&mut target[..len], &mut variances[..len]);
        let (entries, thresholds) = (&mut entries[..len], &mut thresholds[..len]);
        for (k, &i) in rows.iter().enumerate() {
            let (value, threshold) = column.cell(k, m);
            (target[k], variances[k], entries[k]) = (s[i], gram.entry(k, k), T::of(value));
            let absent =
                scope.problem.has_absent_genes && !(scope.holds(m, i) && scope.holds(m, j));
            thresholds[k] = T::of(if absent || threshold > BARRED { BARRED } else { threshold });
        }
        (self.variance, self.diagonal, self.stiffness) = (s[j].wide(), column.diagonal[m], 1.0);
        self.refresh(simd);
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
    pub fn len(&self) -> usize {
        self.gram.size()
    }

    /// Computes `beta` and `gap` from `entries` and `diagonal`.
    #[inline(always)]
    pub fn refresh<S: Simd>(&mut self, simd: S) {
        kernels::scale_into(simd, &mut self.beta, T::of(-1.0 / self.diagonal), &self.entries);
        self.gram.multiply(simd, &mut self.image, &self.beta, &mut self.terms);
        kernels::scale_into(simd, &mut self.gap, -T::one(), &self.image);
        kernels::add_scaled(simd, &mut self.gap, T::one(), &self.target);
    }

    /// The model of the rows in register `at` that a step minimises.
    #[inline(always)]
    pub fn term<S: Simd>(&self, simd: S, at: usize) -> Term<T, S> {
        let (value, gap) = (Lanes::load(simd, &self.entries, at), Lanes::load(simd, &self.gap, at));
        let curvature = Lanes::load(simd, &self.variances, at)
            * gap.constant(self.weight * self.stiffness / self.diagonal);
        let pull = curvature * value - gap * gap.constant(self.weight);
        Term { value, pull, curvature, threshold: Lanes::load(simd, &self.thresholds, at) }
    }

    #[inline(always)]
    pub fn propose<S: Simd>(&mut self, at: usize, entries: Lanes<T, S>) {
        entries.store(&mut self.proposal, at);
    }

    /// Works out what the proposal would do.
    #[inline(always)]
    pub fn respond<S: Simd>(&mut self, simd: S) -> Response {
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
    pub fn accept<S: Simd>(&mut self, simd: S) -> f64 {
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

    /// Goes on from an accepted step to the best point in the plane of that step and the last
    /// move, unless it is the `first`. While a lasso's signs hold, this is conjugate gradients.
    ///
    /// A change of sign can raise the objective, at most by `credit`. Returns what it gained.
    #[inline(always)]
    pub fn go_on<S: Simd>(&mut self, simd: S, response: Response, first: bool, credit: f64) -> f64 {
        let (zero, [moved, moved_image]) = (T::zero().splat(simd), &mut self.momentum);
        if first {
            return self.go_on_from_step();
        }
        let rows = [
            &self.beta,
            &self.gap,
            &self.settled,
            &self.step,
            &self.image,
            &*moved,
            &*moved_image,
            &self.thresholds,
        ];
        let mut sums = [zero; 4];
        kernels::each(
            simd,
            rows,
            #[inline(always)]
            |[beta, gap, settled, step, _, moved, moved_image, _]| {
                let slope = beta.abs().if_above(zero, settled - gap, zero);
                let terms = [step * moved_image, moved * moved_image, slope * step, slope * moved];
                for k in 0..4 {
                    sums[k] = sums[k] + terms[k];
                }
            },
        );
        let (across, own) = (T::sum(sums[0]).wide(), T::sum(sums[1]).wide() * 1.0001);
        let (slope, slope_moved) = (T::sum(sums[2]).wide(), T::sum(sums[3]).wide());
        let determinant = response.met * own - across * across;
        let x = zero.constant((across * slope_moved - own * slope) / determinant);
        let y = zero.constant((across * slope - response.met * slope_moved) / determinant);

        let (mut rise, half, per_weight) =
            (zero, zero.constant(0.5), zero.constant(1.0 / self.weight));
        kernels::each(
            simd,
            rows,
            #[inline(always)]
            |[beta, gap, settled, step, image, moved, moved_image, threshold]| {
                let (more, more_image) = (x * step + y * moved, x * image + y * moved_image);
                let kink = threshold * per_weight * (beta + more).abs() - settled * (beta + more);
                rise = rise
                    + more * (settled - gap + half * more_image)
                    + (beta * (beta + more)).if_above(zero, zero, kink);
            },
        );
        let gain = -T::sum(rise).wide() * self.weight * self.diagonal;
        if !(determinant > 0.0 && gain + credit >= 0.0) {
            return self.go_on_from_step();
        }
        for (more, step, (total, sign)) in [
            (moved, &self.step, (&mut self.beta, T::one())),
            (moved_image, &self.image, (&mut self.gap, -T::one())),
        ] {
            let sign = sign.splat(simd);
            for at in 0..step.len() / Lanes::<T, S>::COUNT {
                let step = Lanes::load(simd, step, at);
                let further = x * step + y * Lanes::load(simd, more, at);
                (step + further).store(more, at);
                sign.mul_add(further, Lanes::load(simd, total, at)).store(total, at);
            }
        }
        kernels::scale_into(simd, &mut self.entries, T::of(-self.diagonal), &self.beta);
        gain
    }

    /// Makes the accepted step the whole of the last move.
    pub fn go_on_from_step(&mut self) -> f64 {
        self.momentum[0].clone_from(&self.step);
        self.momentum[1].clone_from(&self.image);
        0.0
    }

    /// Multiplies `entries` and `diagonal` alike, which leaves the regression as it is.
    #[inline(always)]
    pub fn rescale<S: Simd>(&mut self, simd: S, factor: f64) {
        self.diagonal *= factor;
        kernels::scale_into(simd, &mut self.proposal, T::of(factor), &self.entries);
        std::mem::swap(&mut self.entries, &mut self.proposal);
    }

    /// Changes `diagonal` alone, and returns the most that this moves a gap.
    #[inline(always)]
    pub fn set_diagonal<S: Simd>(&mut self, simd: S, diagonal: f64) -> f64 {
        let growth = T::of(self.diagonal / diagonal - 1.0);
        let moved = growth.abs() * kernels::distance(simd, &self.gap, T::one(), &self.target);
        kernels::extrapolate(simd, &mut self.gap, growth, &self.target);
        kernels::scale_into(simd, &mut self.beta, T::of(-1.0 / diagonal), &self.entries);
        self.diagonal = diagonal;
        moved.wide()
    }

    /// `βᵀ gram β` and `βᵀ gap`.
    #[inline(always)]
    pub fn products<S: Simd>(&self, simd: S) -> (f64, f64) {
        let along_gap = kernels::dot(simd, &self.beta, &self.gap).wide();
        (kernels::dot(simd, &self.beta, &self.target).wide() - along_gap, along_gap)
    }
}
