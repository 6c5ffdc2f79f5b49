//! A Newton step for a column on which gradient steps crawl.
//!
//! With zeros kept at zero and fused entries kept equal, the column's objective is smooth in
//! `(t, d)`. Conjugate gradients minimise its quadratic model. An entry that reaches zero on the
//! way stays there, and two that meet go on together.

mod blocks;

use std::ops::Range;

use pulp::Simd;

use self::blocks::Block;
use super::Regression;
use crate::solve::column::Column;
use crate::solve::kernels::{self};
use crate::solve::lanes::{Real, enable};
use crate::solve::scope::Scope;
use crate::vector::{dot, norm};

/// The pool of an entry that does not move.
const FIXED: usize = usize::MAX;

/// Vectors hold row after row, each with all networks, and the diagonal as the last row.
#[derive(Default)]
pub struct Newton<T> {
    count: usize,
    /// Whether the last step needed the blocks. The caller clears it for a new column.
    pub is_stiff: bool,
    start: Vec<f64>,
    point: Vec<f64>,
    /// The first entry of those that this one moves with.
    pool: Vec<usize>,
    /// The penalty as weighted norms of runs of entries, and weighted gaps between two.
    norms: Vec<(Range<usize>, f64)>,
    gaps: Vec<(usize, usize, f64)>,
    /// The model's gradient at `point`, and the diagonal of its Hessian.
    gradient: Vec<f64>,
    curvature: Vec<f64>,
    /// Each pool's downhill slope, and the step that the preconditioner makes of it.
    slopes: Vec<f64>,
    descent: Vec<f64>,
    /// For each network once the diagonal has proved too weak a preconditioner.
    blocks: Vec<Option<Block>>,
    direction: Vec<f64>,
    image: Vec<f64>,
    terms: Vec<(usize, T)>,
    product: Vec<T>,
}

/// A bound on the objective's rounding error.
fn rounding<T: Real>(regressions: &[Regression<T>]) -> f64 {
    let size = |r: &Regression<T>| {
        r.weight * r.diagonal * (1.0 + r.beta.iter().map(|b| b.wide().abs()).sum::<f64>()).powi(2)
    };
    8.0 * T::epsilon().wide() * regressions.iter().map(size).sum::<f64>()
}

impl<T: Real> Newton<T> {
    /// Moves `regressions` to a point that is no worse.
    pub fn step<S: Simd>(
        &mut self,
        simd: S,
        scope: &Scope,
        j: usize,
        regressions: &mut [Regression<T>],
        column: &Column,
        tolerance: f64,
    ) {
        self.describe(scope, j, regressions, column);
        let before = self.objective(simd, regressions) + 2.0 * rounding(regressions);
        self.differentiate(simd, regressions);
        self.minimise_model(simd, regressions, tolerance);
        for _ in 0..10 {
            // A step near the optimum may gain less than rounding hides, while far out along nearly
            // identical rows rounding can fake any gain.
            if self.objective(simd, regressions) + rounding(regressions) <= before {
                return;
            }
            self.point
                .iter_mut()
                .zip(&self.start)
                .for_each(|(x, start)| *x = start + (*x - start) / 3.0);
        }
        self.point.clone_from(&self.start);
        self.objective(simd, regressions);
    }

    /// Lists the entries, the penalty's terms and the pools.
    fn describe(
        &mut self,
        scope: &Scope,
        j: usize,
        regressions: &[Regression<T>],
        column: &Column,
    ) {
        let (count, rows) = (regressions.len(), column.rows.len());
        self.count = count;
        self.start.clear();
        self.start
            .extend((0..rows).flat_map(|k| regressions.iter().map(move |r| r.entries[k].wide())));
        self.start.extend(regressions.iter().map(|r| r.diagonal));
        self.point.clone_from(&self.start);
        self.norms.clear();
        self.gaps.clear();
        let mut fuse = |k: usize, by: f64, joins: &dyn Fn(usize) -> bool| {
            for (m, l) in (0..count).flat_map(|m| (0..m).map(move |l| (m, l))) {
                if scope.penalty.fused && by > 0.0 && joins(m) && joins(l) {
                    self.gaps.push((k * count + l, k * count + m, by));
                }
            }
        };
        // The column's objective counts an edge twice but the diagonal once.
        fuse(rows, scope.diagonal_fusion(j) / 2.0, &|m| scope.holds(m, j));
        for (k, &i) in column.rows.iter().enumerate() {
            let (thresholds, is_edge, first) = (column.thresholds(k), i < scope.genes, k * count);
            for (m, &by) in thresholds[..count].iter().enumerate().filter(|(_, by)| by.is_finite())
            {
                let is_pair = is_edge && scope.penalty.assisted && m % 2 == 0;
                self.norms.push((first + m..first + m + 1 + usize::from(is_pair), by));
            }
            if is_edge && !scope.penalty.fused {
                self.norms.push((first..first + count, thresholds[count]));
            } else if is_edge {
                fuse(k, thresholds[count], &|m| {
                    scope.holds(m, i) && scope.holds(m, j) && thresholds[m].is_finite()
                });
            }
        }
        self.norms.retain(|(run, by)| *by > 0.0 && norm(&self.start[run.clone()]) > 0.0);
        self.pool.clear();
        self.pool.extend(
            self.start.iter().enumerate().map(|(at, &x)| if x.abs() > 0.0 { at } else { FIXED }),
        );
        for &(a, b, _) in self.gaps.iter().filter(|gap| self.start[gap.0] == self.start[gap.1]) {
            self.pool[b] = self.pool[a];
        }
    }

    /// Makes `point` the regressions', and returns half the objective there.
    fn objective<S: Simd>(&self, simd: S, regressions: &mut [Regression<T>]) -> f64 {
        let x = &self.point;
        let mut total = self.norms.iter().map(|(run, by)| by * norm(&x[run.clone()])).sum::<f64>()
            + self.gaps.iter().map(|&(a, b, by)| by * (x[a] - x[b]).abs()).sum::<f64>();
        for (m, regression) in regressions.iter_mut().enumerate() {
            let d = x[x.len() - self.count + m];
            regression.diagonal = d;
            for k in 0..regression.len() {
                regression.entries[k] = T::of(x[k * self.count + m]);
            }
            let (explained, along_gap) = enable(
                simd,
                #[inline(always)]
                || {
                    regression.refresh(simd);
                    regression.products(simd)
                },
            );
            total += regression.weight / 2.0
                * (d * (regression.variance - explained - 2.0 * along_gap) - d.ln());
        }
        total
    }

    fn differentiate<S: Simd>(&mut self, simd: S, regressions: &[Regression<T>]) {
        let (x, last) = (&self.start, self.start.len() - self.count);
        for vector in [
            &mut self.gradient,
            &mut self.curvature,
            &mut self.slopes,
            &mut self.descent,
            &mut self.direction,
            &mut self.image,
        ] {
            vector.clear();
            vector.resize(x.len(), 0.0);
        }
        for (m, regression) in regressions.iter().enumerate() {
            let (weight, d, explained) = (
                regression.weight,
                x[last + m],
                enable(
                    simd,
                    #[inline(always)]
                    || regression.products(simd),
                )
                .0,
            );
            for k in 0..regression.len() {
                self.gradient[k * self.count + m] = weight * regression.gap[k].wide();
                self.curvature[k * self.count + m] =
                    weight / d * regression.gram.column(k)[k].wide();
            }
            self.gradient[last + m] = weight / 2.0 * (regression.variance - explained - 1.0 / d);
            self.curvature[last + m] = weight / d * (explained.max(0.0) + 0.5 / d);
        }
        for (run, by) in &self.norms {
            let size = norm(&x[run.clone()]);
            for at in run.clone() {
                self.gradient[at] += by * x[at] / size;
                self.curvature[at] += by / size * (1.0 - (x[at] / size).powi(2)).max(0.0);
            }
        }
        for &(a, b, by) in self.gaps.iter().filter(|gap| x[gap.0] != x[gap.1]) {
            self.gradient[a] += by.copysign(x[a] - x[b]);
            self.gradient[b] -= by.copysign(x[a] - x[b]);
        }
    }

    fn minimise_model<S: Simd>(&mut self, simd: S, regressions: &[Regression<T>], tolerance: f64) {
        let (mut last_square, mut target) = (f64::INFINITY, None);
        let rows = self.point.len() / self.count;
        // Factoring waits until as much has been spent without it as it costs.
        let (cheap, most) =
            (if self.is_stiff { 0 } else { 8 + rows / 4 }, self.point.len() + 2 * rows + 50);
        self.blocks.clear();
        for iteration in 0..most {
            if iteration == cheap {
                let block = |m| Block::new(m, regressions, &self.pool, &self.curvature);
                (self.blocks, self.is_stiff, last_square) =
                    ((0..self.count).map(block).collect(), true, f64::INFINITY);
            }
            let largest = self.precondition();
            // The model is not worth solving much further than it is right.
            if largest <= *target.get_or_insert((1e-3 * largest).max(tolerance / 2.0)) {
                return;
            }
            let square = -dot(&self.descent, &self.gradient);
            self.direction
                .iter_mut()
                .zip(&self.descent)
                .for_each(|(p, z)| *p = z + square / last_square * *p);
            self.apply_hessian(simd, regressions);
            let full = square / dot(&self.direction, &self.image).max(square * T::epsilon().wide());
            let (step, kink) = self.first_kink(regressions, full);
            self.point.iter_mut().zip(&self.direction).for_each(|(x, p)| *x += step * p);
            self.gradient.iter_mut().zip(&self.image).for_each(|(g, q)| *g += step * q);
            last_square = square;
            if let Some((at, pool, value)) = kink {
                let (row, old) = (at - at % self.count, self.pool[at]);
                for at in
                    (row..row + self.count).filter(|&at| self.pool[at] == old).collect::<Vec<_>>()
                {
                    (self.pool[at], self.point[at]) =
                        (pool, value.unwrap_or_else(|| self.point[pool]));
                }
                for changed in [old, pool].into_iter().filter(|&pool| pool != FIXED) {
                    if let Some(block) = self.blocks.get_mut(changed % self.count) {
                        *block = Block::new(
                            changed % self.count,
                            regressions,
                            &self.pool,
                            &self.curvature,
                        );
                    }
                }
                last_square = f64::INFINITY;
            }
        }
    }

    /// Makes `descent` of the gradient, and returns the largest move of a coefficient that a pool
    /// would make on its own.
    fn precondition(&mut self) -> f64 {
        self.slopes.fill(0.0);
        self.descent.fill(0.0);
        self.image.fill(0.0);
        let moving = || self.pool.iter().copied().enumerate().filter(|entry| entry.1 != FIXED);
        for (at, pool) in moving() {
            self.slopes[pool] -= self.gradient[at];
            self.image[pool] += self.curvature[at];
        }
        moving()
            .filter(|(at, pool)| at == pool)
            .for_each(|(at, _)| self.descent[at] = self.slopes[at] / self.image[at]);
        let diagonal = &self.start[self.start.len() - self.count..];
        let moves = self.descent.chunks_exact(self.count).flat_map(|row| row.iter().zip(diagonal));
        let largest = moves.map(|(step, d)| step.abs() / d).fold(0.0, f64::max);
        self.blocks.iter().flatten().for_each(|block| block.solve(&self.slopes, &mut self.descent));
        moving().for_each(|(at, pool)| self.descent[at] = self.descent[pool]);
        largest
    }

    /// The Hessian times `direction`, as `image`.
    fn apply_hessian<S: Simd>(&mut self, simd: S, regressions: &[Regression<T>]) {
        let (x, p, last) = (&self.start, &self.direction, self.start.len() - self.count);
        self.image.fill(0.0);
        for (m, regression) in regressions.iter().enumerate() {
            let (d, at) = (x[last + m], |k: usize| k * self.count + m);
            self.terms.clear();
            let moves =
                (0..regression.len()).map(|k| (k, T::of(p[at(k)] - x[at(k)] / d * p[last + m])));
            self.terms.extend(moves.filter(|term| term.1 != T::zero()));
            self.product.resize(kernels::padded::<T>(regression.len()), T::zero());
            enable(
                simd,
                #[inline(always)]
                || regression.gram.combine(simd, &mut self.product, &self.terms),
            );
            self.image[last + m] = regression.weight * p[last + m] / (2.0 * d * d);
            for k in 0..regression.len() {
                self.image[at(k)] = regression.weight / d * self.product[k].wide();
                self.image[last + m] -= x[at(k)] / d * self.image[at(k)];
            }
        }
        for (run, by) in self.norms.iter().filter(|term| term.0.len() > 1) {
            let (x, p) = (&x[run.clone()], &p[run.clone()]);
            let (size, along) = (norm(x), dot(x, p) / dot(x, x));
            for ((q, x), p) in self.image[run.clone()].iter_mut().zip(x).zip(p) {
                *q += by / size * (p - along * x);
            }
        }
    }

    /// How far to go along `direction`, and the entry that then joins a pool, at a given value or
    /// at that pool's.
    fn first_kink(
        &self,
        regressions: &[Regression<T>],
        mut step: f64,
    ) -> (f64, Option<(usize, usize, Option<f64>)>) {
        let (x, p, last, mut kink) =
            (&self.point, &self.direction, self.point.len() - self.count, None);
        let mut limit = |room: f64, speed: f64, found| {
            if speed > 0.0 && room < step * speed {
                (step, kink) = (room.max(0.0) / speed, Some(found));
            }
        };
        for (m, regression) in regressions.iter().enumerate() {
            let (at, d) = (last + m, self.start[last + m]);
            let bound = if p[at] > 0.0 { regression.ceiling.min(2.0 * d) } else { d / 2.0 };
            limit((bound - x[at]) * p[at].signum(), p[at].abs(), (at, FIXED, Some(bound)));
        }
        for at in 0..last {
            limit(x[at].abs(), -p[at] * self.start[at].signum(), (at, FIXED, Some(0.0)));
        }
        for &(a, b, _) in &self.gaps {
            // The pool with the later leader joins the other, so that a leader comes first.
            let joins =
                self.pool[a] == FIXED || (self.pool[b] != FIXED && self.pool[b] > self.pool[a]);
            let (at, other) = if joins { (b, a) } else { (a, b) };
            let closing = (p[b] - p[a]) * (self.start[a] - self.start[b]).signum();
            limit(
                (x[a] - x[b]).abs(),
                closing,
                (at, self.pool[other], (self.pool[other] == FIXED).then_some(x[other])),
            );
        }
        (step, kink)
    }
}
