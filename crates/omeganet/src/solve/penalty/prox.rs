//! Minimises `Σ (curvature · t² / 2 − pull · t)` plus the penalty of one gene pair, across networks.
//!
//! At unit curvature that is the proximal map. Each network has its own curvature here because a
//! small group's can be a thousand times below a large one's, and a shared step would stall it.
//! Each vector lane holds another gene pair, so nothing may branch on a single one.

use pulp::Simd;

use super::Penalty;
use super::fusion::Fusion;
use crate::solve::lanes::{Lanes, Real};

/// The threshold of an entry that is forbidden or absent. Its square is finite in any precision.
pub const BARRED: f64 = 1e15;

/// One network's part of the problem.
#[derive(Clone, Copy)]
pub struct Term<T: Real, S: Simd> {
    /// A guess at the minimiser, and then the minimiser.
    pub value: Lanes<T, S>,
    /// Solving uses it up.
    pub pull: Lanes<T, S>,
    pub curvature: Lanes<T, S>,
    pub threshold: Lanes<T, S>,
}

pub struct Prox<T: Real, S: Simd> {
    pub terms: Vec<Term<T, S>>,
    /// The terms as the joint norm sees them, once the pairs have taken their share.
    passed_on: Vec<Term<T, S>>,
    fusion: Fusion<T, S>,
}

impl<T: Real, S: Simd> Prox<T, S> {
    #[inline(always)]
    pub fn new(simd: S, networks: usize) -> Self {
        let (zero, one) = (T::zero().splat(simd), T::one().splat(simd));
        let terms =
            vec![Term { value: zero, pull: zero, curvature: one, threshold: zero }; networks];
        Self { terms, passed_on: Vec::new(), fusion: Fusion::new() }
    }

    /// Solves for entries that only have a lasso of their own.
    #[inline(always)]
    pub fn lasso(&mut self) {
        for term in &mut self.terms {
            term.value = term.pull.soft(term.threshold) / term.curvature;
        }
    }

    /// Solves for edges. It is exact at equal curvatures, and where the guess is right already.
    #[inline(always)]
    pub fn edges(&mut self, penalty: &Penalty, joint: Lanes<T, S>) {
        if penalty.is_separable() {
            return self.lasso();
        }
        if penalty.fused {
            return self.fusion.minimise(&mut self.terms, joint);
        }
        for (m, term) in self.terms.iter_mut().enumerate() {
            if !penalty.assisted || m % 2 == 1 {
                term.pull = term.pull.soft(term.threshold);
            }
        }
        if !penalty.assisted {
            shrink(&mut self.terms, joint);
        } else if penalty.lambdas.lambda_joint > 0.0 {
            self.pairs_in_groups(joint);
        } else {
            for pair in self.terms.as_chunks_mut::<2>().0 {
                let by = pair[0].threshold;
                shrink(pair, by);
            }
        }
    }

    /// Solves for diagonal entries, which only fusion penalises. Those that are barred stay.
    #[inline(always)]
    pub fn diagonal(&mut self, fusion: Lanes<T, S>) {
        self.fusion.minimise_unpenalised(&mut self.terms, fusion);
    }

    /// Alternates between the pairs, to which the joint norm is extra curvature, and the whole.
    #[inline(always)]
    fn pairs_in_groups(&mut self, joint: Lanes<T, S>) {
        let (zero, one, tiny) = (joint.constant(0.0), joint.constant(1.0), tiny(joint));
        let Self { terms, passed_on, .. } = self;
        passed_on.clone_from(terms);
        // Whether all entries vanish does not depend on the curvatures.
        for pair in passed_on.as_chunks_mut::<2>().0 {
            let left = (one - pair[0].threshold / (norms(pair).1 + tiny)).max(zero);
            (pair[0].pull, pair[1].pull) = (left * pair[0].pull, left * pair[1].pull);
        }
        let (guess, pull) = norms(passed_on);
        let alive = pull.above(joint);
        let mut size = guess.if_above(zero, guess, shrink(passed_on, joint));
        for (passed, term) in passed_on.iter_mut().zip(&*terms) {
            passed.value = guess.if_above(zero, term.value, passed.value);
        }
        for _ in 0..12 {
            let extra = joint / (size + tiny + (one - alive));
            for (pair, passed) in
                terms.as_chunks::<2>().0.iter().zip(passed_on.as_chunks_mut::<2>().0)
            {
                let mut raised = *pair;
                for (term, passed) in raised.iter_mut().zip(&*passed) {
                    (term.value, term.curvature) = (passed.value, term.curvature + extra);
                }
                shrink(&mut raised, pair[0].threshold);
                for (term, passed) in raised.iter().zip(passed) {
                    passed.pull = alive * term.curvature * term.value;
                }
            }
            let before = std::mem::replace(&mut size, shrink(passed_on, joint));
            if is_within((size - before) * alive, size, 1e-3) {
                break;
            }
        }
        terms.iter_mut().zip(passed_on).for_each(|(term, passed)| term.value = passed.value);
    }
}

/// Keeps a division finite, and is lost in the rounding of any number that matters.
#[inline(always)]
fn tiny<T: Real, S: Simd>(like: Lanes<T, S>) -> Lanes<T, S> {
    (T::epsilon() * T::epsilon()).splat(like.1)
}

/// Whether no lane's `change` exceeds this `share` of its `size`.
#[inline(always)]
fn is_within<T: Real, S: Simd>(change: Lanes<T, S>, size: Lanes<T, S>, share: f64) -> bool {
    T::largest(change.abs() - size * size.constant(share)) <= T::epsilon() * T::epsilon()
}

/// The Euclidean norms of the values and of the pulls.
#[inline(always)]
fn norms<T: Real, S: Simd>(terms: &[Term<T, S>]) -> (Lanes<T, S>, Lanes<T, S>) {
    let [mut values, mut pulls] = [terms[0].value.constant(0.0); 2];
    for term in terms {
        (values, pulls) =
            (term.value.mul_add(term.value, values), term.pull.mul_add(term.pull, pulls));
    }
    (values.sqrt(), pulls.sqrt())
}

/// Solves under `by` times the Euclidean norm: `t = r · pull / (curvature · r + by)`. It returns
/// the norm `r`, which comes from Newton's method, started at the guess.
#[inline(always)]
fn shrink<T: Real, S: Simd>(terms: &mut [Term<T, S>], by: Lanes<T, S>) -> Lanes<T, S> {
    let (zero, one, tiny) = (by.constant(0.0), by.constant(1.0), tiny(by));
    let (guess, pull) = norms(terms);
    let mut steepest = zero;
    for term in &*terms {
        steepest = steepest.max(term.curvature);
    }
    let (least, by) = ((pull - by).max(zero) / steepest, by + tiny);
    let mut r = least.if_above(zero, guess.max(least), zero);
    for _ in 0..30 {
        let (mut length, mut slope) = (zero, tiny);
        for term in &*terms {
            let inverse = one / term.curvature.mul_add(r, by);
            let square = (term.pull * inverse) * (term.pull * inverse);
            (length, slope) = (length + square, square.mul_add(term.curvature * inverse, slope));
        }
        // `1 / √length` is concave in `r`, and linear at equal curvatures.
        let next = (r + length * (length.sqrt() - one) / slope).max(least);
        let before = std::mem::replace(&mut r, least.if_above(zero, next, zero));
        if is_within(r - before, r, 0.03) {
            break;
        }
    }
    for term in terms {
        term.value = r * term.pull / term.curvature.mul_add(r, by);
    }
    r
}

#[cfg(test)]
mod tests {
    use pulp::Scalar;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::result::Lambdas;
    use crate::vector::norm;

    /// Moving subsets together finds any descent of the fused penalty; random moves do for norms.
    #[test]
    fn no_nearby_point_beats_the_minimiser() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for case in 0..600 {
            let penalty = Penalty {
                fused: case % 3 == 0,
                assisted: case % 3 == 1,
                lambdas: Lambdas { lambda_joint: 1.0, ..Lambdas::default() },
                ..Penalty::on_graph(&[])
            };
            let mut thresholds: Vec<f64> = (0..7).map(|_| rng.random_range(0.0..0.3)).collect();
            let barred = Some(rng.random_range(0..12)).filter(|&m| penalty.fused && m < 6);
            barred.into_iter().for_each(|m| thresholds[m] = BARRED);
            let pull: Vec<f64> = (0..6).map(|_| rng.random_range(-1.0..1.0)).collect();
            let curvature: Vec<f64> =
                (0..6).map(|_| rng.random_range(-3.0_f64..3.0).exp()).collect();
            let mut prox = Prox::<f64, _>::new(Scalar, 6);
            for _ in 0..50 {
                for (m, term) in prox.terms.iter_mut().enumerate() {
                    (term.pull.0, term.curvature.0, term.threshold.0) =
                        (pull[m], curvature[m], thresholds[m]);
                }
                prox.edges(&penalty, thresholds[6].splat(Scalar));
            }
            let t: Vec<f64> = prox.terms.iter().map(|term| term.value.0).collect();

            let objective = |x: &[f64]| -> f64 {
                let own = |m: usize| {
                    norm(&x[m..=m + usize::from(penalty.assisted && m.is_multiple_of(2))])
                };
                let fused = || (0..6).filter(|&m| Some(m) != barred);
                let gaps = |m: usize| fused().map(|l| (x[m] - x[l]).abs() / 2.0).sum::<f64>();
                let joint = if penalty.fused { fused().map(gaps).sum() } else { norm(x) };
                let term = |m: usize| {
                    (curvature[m] * x[m] / 2.0 - pull[m]) * x[m] + thresholds[m] * own(m)
                };
                (0..6).map(term).sum::<f64>() + thresholds[6] * joint
            };
            for (subset, step, even) in
                (1..64).flat_map(|s| [(s, 1e-5, true), (s, -1e-5, true), (s, 1e-5, false)])
            {
                let mut size = || if even { step } else { step * rng.random_range(-1.0..1.0) };
                let moved: Vec<f64> =
                    (0..6).map(|m| t[m] + size() * f64::from(subset >> m & 1)).collect();
                assert!(objective(&moved) >= objective(&t) - 1e-13, "case {case}");
            }
        }
    }
}
