//! Finds the rows of a column at which zero may not be optimal.
//!
//! Screening for components, growing a working set and certifying all ask this of whole columns.

use std::ops::Range;

use pulp::Simd;

use super::kernels::{self, padded};
use super::lanes::{Lanes, Real, vectorised};
use super::scope::Scope;

/// Rows that are worked on together.
const CHUNK: usize = 16;

pub struct Scanner<T> {
    /// Each member's scale over the largest, which keeps squares in range whatever the units.
    scale: Vec<T>,
    largest: f64,
    /// The square of how far each row is beyond its thresholds, the joint norm's aside.
    excess: Vec<T>,
    /// When fused, each row's pull upwards, downwards and on balance.
    pulls: [Vec<T>; 3],
    /// The rows found, ascending, each with about how far it is from optimal.
    pub hits: Vec<(usize, f64)>,
}

/// Whether every hit in gene `j`'s column is a violator, if the scan had no slack.
pub fn is_exact(scope: &Scope, j: usize) -> bool {
    let bounded = scope.penalty.fused && (scope.networks() > 3 || scope.problem.has_absent_genes);
    !bounded && scope.exceptions(j).next().is_none()
}

impl<T: Real> Scanner<T> {
    pub fn new(scope: &Scope) -> Self {
        let scales = (0..scope.members.len()).map(|i| scope.scale(i));
        let largest = scales.clone().fold(0.0, f64::max);
        let mut scale: Vec<T> = scales.map(|s| T::of(s / largest)).collect();
        scale.resize(scale.len().next_multiple_of(CHUNK), T::zero());
        let zeros = |wanted: bool| vec![T::zero(); if wanted { scale.len() } else { 0 }];
        let (excess, pulls) = (zeros(true), [scope.penalty.fused; 3].map(zeros));
        Self { excess, pulls, scale, largest, hits: Vec::new() }
    }

    /// Looks at the first `genes` genes and all regulators in gene `j`'s column, but for the
    /// ascending rows that are `known`.
    ///
    /// `columns(m)` gives network `m`'s padded sample and fitted covariances, whose gap counts as `slack`
    /// wider than it is. No violator is missed.
    pub fn scan<'c>(
        &mut self,
        scope: &Scope,
        (j, known): (usize, &[usize]),
        genes: usize,
        slack: f64,
        columns: impl Fn(usize) -> (&'c [T], &'c [T]),
    ) {
        self.hits.clear();
        if !scope.penalty.closed {
            let (unit, slack) = (1.0 / (self.largest * scope.scale(j)), T::of(slack));
            vectorised!(|simd| {
                let slack = slack.splat(simd);
                let joint = self.measure_edges(scope, padded::<T>(genes), (unit, slack), &columns);
                self.collect(simd, 0..genes, (j, known), joint);
                if scope.genes < scope.members.len() {
                    self.measure_links(scope, (unit, slack), &columns);
                    self.collect(simd, scope.genes..scope.members.len(), (j, known), T::zero());
                }
            });
        }
        let common = self.hits.len();
        let wanted =
            |&i: &usize| (i < genes || i >= scope.genes) && known.binary_search(&i).is_err();
        scope.exceptions(j).filter(wanted).for_each(|i| self.hits.push((i, 0.0)));
        if self.hits.len() > common {
            self.hits.sort_by_key(|hit| hit.0);
            self.hits.dedup_by_key(|hit| hit.0);
        }
    }

    /// Writes the excess of the first `rows`, and returns the threshold on its root.
    #[inline(always)]
    fn measure_edges<'c, S: Simd>(
        &mut self,
        scope: &Scope,
        rows: usize,
        (unit, slack): (f64, Lanes<T, S>),
        columns: &impl Fn(usize) -> (&'c [T], &'c [T]),
    ) -> T {
        let (penalty, lambdas) = (scope.penalty, scope.penalty.lambdas);
        let (lambda, adjusted) =
            (slack.constant(lambdas.lambda * unit), slack.constant(lambdas.lambda_adjusted * unit));
        let (simd, scale, excess) = (slack.1, &self.scale[..rows], &mut self.excess[..rows]);
        for m in 0..scope.networks() {
            let ((s, w), weight) = (columns(m), slack.constant(scope.weight(m)));
            if penalty.fused {
                let [up, down, net] = &mut self.pulls;
                for (pull, sign) in [(up, slack.constant(1.0)), (down, slack.constant(-1.0))] {
                    add(
                        simd,
                        &mut pull[..rows],
                        m > 0,
                        [s, w, scale],
                        #[inline(always)]
                        |[s, w, scale]| {
                            beyond(sign.mul_add(s - w, slack) * (scale * weight), lambda)
                        },
                    );
                }
                add(
                    simd,
                    &mut net[..rows],
                    m > 0,
                    [s, w],
                    #[inline(always)]
                    |[s, w]| weight * (s - w),
                );
            } else if !penalty.assisted {
                add(
                    simd,
                    excess,
                    m > 0,
                    [s, w, scale],
                    #[inline(always)]
                    |[s, w, scale]| {
                        square(beyond(((s - w).abs() + slack) * (scale * weight), lambda))
                    },
                );
            } else if m % 2 == 0 {
                // The two networks of a group have the same weight.
                let (s_adjusted, w_adjusted) = columns(m + 1);
                add(
                    simd,
                    excess,
                    m > 0,
                    [s, w, s_adjusted, w_adjusted, scale],
                    #[inline(always)]
                    |[s, w, sa, wa, scale]| {
                        let own = beyond(((sa - wa).abs() + slack) * (scale * weight), adjusted);
                        let pair = square(((s - w).abs() + slack) * (scale * weight)) + square(own);
                        square(beyond(pair.sqrt(), lambda))
                    },
                );
            }
        }
        if !penalty.fused {
            return T::of(lambdas.lambda_joint * unit);
        }
        // Either all groups leave zero together, or some pull away from at least one other.
        let count = scope.networks() as f64;
        let others = if scope.problem.has_absent_genes { 0.0 } else { count - 1.0 };
        let (hold, all) =
            (slack.constant(lambdas.lambda_joint * unit * others), lambda * slack.constant(count));
        let slack = slack * slack.constant((0..scope.networks()).map(|m| scope.weight(m)).sum());
        let [up, down, net] = &self.pulls;
        add(
            simd,
            excess,
            false,
            [up, down, net, scale],
            #[inline(always)]
            |[up, down, net, scale]| {
                square(beyond(up.max(down), hold).max(beyond((net.abs() + slack) * scale, all)))
            },
        );
        T::zero()
    }

    #[inline(always)]
    fn measure_links<'c, S: Simd>(
        &mut self,
        scope: &Scope,
        (unit, slack): (f64, Lanes<T, S>),
        columns: &impl Fn(usize) -> (&'c [T], &'c [T]),
    ) {
        let (first, end) = (scope.genes - scope.genes % T::LINE, padded::<T>(scope.members.len()));
        let threshold = slack.constant(scope.penalty.lambdas.lambda_regulators / 2.0 * unit);
        let (scale, excess) = (&self.scale[first..], &mut self.excess[first..end]);
        let mut carried = false;
        for m in (0..scope.networks()).filter(|&m| scope.size(m) > scope.genes) {
            let ((s, w), weight) = (columns(m), slack.constant(scope.weight(m)));
            add(
                slack.1,
                excess,
                carried,
                [&s[first..], &w[first..], scale],
                #[inline(always)]
                |[s, w, scale]| {
                    square(beyond(((s - w).abs() + slack) * (scale * weight), threshold))
                },
            );
            carried = true;
        }
    }

    /// Records the `rows` whose excess has a root above `bar`.
    #[inline(always)]
    fn collect<S: Simd>(
        &mut self,
        simd: S,
        rows: Range<usize>,
        (j, known): (usize, &[usize]),
        bar: T,
    ) {
        let (first, end) = (rows.start - rows.start % CHUNK, rows.end.next_multiple_of(CHUNK));
        known.iter().chain([&j]).for_each(|&i| self.excess[i] = T::zero());
        let (excess, square) = (&self.excess[first..end], bar * bar);
        if kernels::largest(simd, excess) <= square {
            return;
        }
        for (c, chunk) in excess.as_chunks::<CHUNK>().0.iter().enumerate() {
            let mut over = 0_u32;
            for (k, &excess) in chunk.iter().enumerate() {
                over |= u32::from(excess > square) << k;
            }
            while over != 0 {
                let i = first + c * CHUNK + over.trailing_zeros() as usize;
                if rows.contains(&i) {
                    self.hits.push((i, ((self.excess[i].sqrt() - bar) / self.scale[i]).wide()));
                }
                over &= over - 1;
            }
        }
    }
}

#[inline(always)]
fn beyond<T: Real, S: Simd>(size: Lanes<T, S>, threshold: Lanes<T, S>) -> Lanes<T, S> {
    (size - threshold).max(size.constant(0.0))
}

#[inline(always)]
fn square<T: Real, S: Simd>(x: Lanes<T, S>) -> Lanes<T, S> {
    x * x
}

/// Adds to each of `sums`, or to zero unless `carried`, the `term` of that row of the `inputs`.
#[inline(always)]
fn add<T: Real, S: Simd, const N: usize>(
    simd: S,
    sums: &mut [T],
    carried: bool,
    inputs: [&[T]; N],
    term: impl Fn([Lanes<T, S>; N]) -> Lanes<T, S>,
) {
    let (sums, mut registers) = (T::registers_mut::<S>(sums), [&[][..]; N]);
    for n in 0..N {
        registers[n] = &T::registers::<S>(inputs[n])[..sums.len()];
    }
    for (at, sum) in sums.iter_mut().enumerate() {
        let mut row = [Lanes(*sum, simd); N];
        for n in 0..N {
            row[n].0 = registers[n][at];
        }
        *sum = if carried { (Lanes(*sum, simd) + term(row)).0 } else { term(row).0 };
    }
}
