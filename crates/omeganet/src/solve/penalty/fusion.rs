//! The exact minimiser under a lasso plus the sum of all pairwise gaps.
//!
//! Entries start in one pool. If some of them gain by leaving its value together, they lie beyond
//! the rest in the minimiser too, so the pool splits for good, and the gaps between its two parts
//! become constant pulls. The first value tried is zero, which settles the signs; after that it is
//! each pool's best common value. All pools of all lanes split at once.

use pulp::Simd;

use super::prox::{BARRED, Term};
use crate::solve::lanes::{Lanes, Real};

pub struct Fusion<T: Real, S: Simd>(Vec<Member<T, S>>);

/// An entry's place among the pools.
#[derive(Clone, Copy)]
struct Member<T: Real, S: Simd> {
    /// How many entries lie below its pool, which names the pool; −1 if its value is settled.
    level: Lanes<T, S>,
    size: Lanes<T, S>,
    sign: Lanes<T, S>,
    /// How much it gains by leaving its pool, fusion aside.
    urge: Lanes<T, S>,
    /// The gain if it leaves with all that have no less urge, and how many those are.
    gain: Lanes<T, S>,
    party: Lanes<T, S>,
    /// How many of its pool stay behind if it leaves with the best party; −1 if it does not.
    left_behind: Lanes<T, S>,
}

impl<T: Real, S: Simd> Fusion<T, S> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    /// An entry that is barred is zero, and is not fused.
    #[inline(always)]
    pub fn minimise(&mut self, terms: &mut [Term<T, S>], by: Lanes<T, S>) {
        let (zero, one) = (by.constant(0.0), by.constant(1.0));
        let total = self.pool_all(terms, by);
        for direction in [one, zero - one] {
            for (member, term) in self.0.iter_mut().zip(&*terms) {
                member.urge =
                    zero.if_above(member.level, zero, direction * term.pull - term.threshold);
            }
            self.split(by);
            for member in &mut self.0 {
                let stays = zero.above(member.left_behind.min(member.level));
                member.sign = stays.if_above(zero, member.sign, direction);
            }
        }
        let mut lower = total;
        for member in &self.0 {
            lower = lower - member.sign.max(zero);
        }
        for (member, term) in self.0.iter_mut().zip(&mut *terms) {
            member.level = member.sign.if_above(zero, lower, member.sign.abs() - one);
            (term.value, term.pull) = (zero, term.pull - member.sign * term.threshold);
        }
        self.divide(terms, total, by);
    }

    /// The same without a lasso. An entry that is barred keeps its value.
    #[inline(always)]
    pub fn minimise_unpenalised(&mut self, terms: &mut [Term<T, S>], by: Lanes<T, S>) {
        let total = self.pool_all(terms, by);
        self.divide(terms, total, by);
    }

    /// Puts the entries that are not barred into one pool, and counts them.
    #[inline(always)]
    fn pool_all(&mut self, terms: &[Term<T, S>], like: Lanes<T, S>) -> Lanes<T, S> {
        let (zero, barred) = (like.constant(0.0), like.constant(BARRED));
        let mut size = zero;
        for term in terms {
            size = size + barred.above(term.threshold);
        }
        self.0.clear();
        for term in terms {
            let level = barred.if_above(term.threshold, zero, like.constant(-1.0));
            self.0.push(Member {
                level,
                size,
                sign: zero,
                urge: zero,
                gain: zero,
                party: zero,
                left_behind: zero,
            });
        }
        size
    }

    /// Gives each pool its best value, and splits pools until none gains by it.
    #[inline(always)]
    fn divide(&mut self, terms: &mut [Term<T, S>], total: Lanes<T, S>, by: Lanes<T, S>) {
        let zero = by.constant(0.0);
        for round in 1..=terms.len() {
            for m in 0..terms.len() {
                let level = self.0[m].level;
                let (mut pull, mut curvature, mut size) = (zero, zero, zero);
                for (other, term) in self.0.iter().zip(&*terms) {
                    let same = together(level, other.level);
                    pull = same.mul_add(term.pull, pull);
                    (curvature, size) = (same.mul_add(term.curvature, curvature), size + same);
                }
                let (term, drag) = (&mut terms[m], by * (level + level + size - total));
                term.value = zero.if_above(level, term.value, (pull - size * drag) / curvature);
                let urge = term.pull - drag - term.curvature * term.value;
                (self.0[m].urge, self.0[m].size) = (zero.if_above(level, zero, urge), size);
            }
            if round == terms.len() {
                return;
            }
            self.split(by);
            let mut rise = zero;
            for member in &mut self.0 {
                let own = member.left_behind.max(zero);
                (member.level, rise) = (member.level + own, rise + own);
            }
            if T::largest(rise) == T::zero() {
                return;
            }
        }
    }

    /// Finds in each pool the party that gains most by leaving it, if any gains.
    #[inline(always)]
    fn split(&mut self, by: Lanes<T, S>) {
        let (members, zero) = (&mut self.0[..], by.constant(0.0));
        for m in 0..members.len() {
            let Member { level, urge, size, .. } = members[m];
            let (mut sum, mut party) = (zero, zero);
            for other in &*members {
                let joins = urge.if_above(other.urge, zero, together(level, other.level));
                (sum, party) = (joins.mul_add(other.urge, sum), party + joins);
            }
            (members[m].gain, members[m].party) = (sum - by * party * (size - party), party);
        }
        for m in 0..members.len() {
            let (mut best, mut largest) = (zero, zero);
            for other in &*members {
                let gain = together(members[m].level, other.level) * other.gain;
                (best, largest) = (best.max(gain), gain.if_above(best, other.party, largest));
            }
            // Parties are nested, so an entry is in every one that is as large as its own.
            let member = &mut members[m];
            member.left_behind =
                member.party.if_above(largest, by.constant(-1.0), member.size - largest);
        }
    }
}

/// One where two levels are the same, and else zero.
#[inline(always)]
fn together<T: Real, S: Simd>(a: Lanes<T, S>, b: Lanes<T, S>) -> Lanes<T, S> {
    (a.constant(1.0) - (a - b).abs()).max(a.constant(0.0))
}
