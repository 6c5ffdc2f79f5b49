//! Anderson extrapolation of a fixed-point iteration, on vectors that may grow longer.

use std::collections::VecDeque;

use faer::Mat;

use crate::linalg::Cholesky;
use crate::vector::{add_scaled, dot};

/// Past steps that are combined.
const DEPTH: usize = 8;
/// Keeps the combination tame when the past steps are nearly parallel.
const RIDGE: f64 = 1e-6;
/// A move this many times longer than the last shows that the past steps mislead.
const SETBACK: f64 = 1.5;

/// One application of the map: where it led, and the move that took it there.
#[derive(Clone)]
struct Step {
    output: Vec<f64>,
    moved: Vec<f64>,
}

#[derive(Clone, Default)]
pub struct Anderson {
    last: Option<Step>,
    /// The differences of consecutive steps, the latest first.
    differences: VecDeque<Step>,
}

impl Anderson {
    /// Goes on with a map that is shifted but has about the same slopes as the last.
    pub fn carry_over(&mut self) {
        self.last = None;
    }

    /// Records one application of the map, and returns the most that it moved any entry.
    /// Entries that a shorter vector lacks are zero.
    pub fn record(&mut self, input: &[f64], output: Vec<f64>) -> f64 {
        let mut moved = output.clone();
        add_scaled(&mut moved, -1.0, input);
        let (largest, square) = (largest(&moved), dot(&moved, &moved));
        let mut step = Step { output, moved };
        match self.last.replace(step.clone()) {
            Some(last) if square > SETBACK.powi(2) * dot(&last.moved, &last.moved) => {
                self.differences.clear();
            }
            Some(last) => {
                add_scaled(&mut step.output, -1.0, &last.output);
                add_scaled(&mut step.moved, -1.0, &last.moved);
                self.differences.truncate(DEPTH - 1);
                self.differences.push_front(step);
            }
            None => {}
        }
        largest
    }

    /// What to add to the last output to cancel its move, as far as the past steps can tell.
    /// It changes no entry by more than `reach`.
    pub fn leap(&self, reach: f64) -> Option<Vec<f64>> {
        let (last, past) = (self.last.as_ref()?, &self.differences);
        if past.is_empty() {
            return None;
        }
        let overlap =
            |newer: &Step, older: &Step| dot(&newer.moved[..older.moved.len()], &older.moved);
        let gram = Mat::from_fn(past.len(), past.len(), |a, b| match a.cmp(&b) {
            std::cmp::Ordering::Less => 0.0,
            std::cmp::Ordering::Equal => (1.0 + RIDGE) * overlap(&past[a], &past[a]),
            std::cmp::Ordering::Greater => overlap(&past[b], &past[a]),
        });
        let target = Mat::from_fn(past.len(), 1, |a, _| overlap(last, &past[a]));
        let shares = Cholesky::new(gram.as_ref())?.solve(target.as_ref());
        let mut leap = vec![0.0; last.output.len()];
        for (step, share) in past.iter().zip(shares.col(0).iter()) {
            add_scaled(&mut leap, -share, &step.output);
        }

        // A leap that more than undoes the move heads for a saddle, which the map is leaving.
        // Doubling the move speeds it on its way instead.
        if dot(&leap, &last.moved) < -dot(&last.moved, &last.moved) {
            leap.clone_from(&last.moved);
        }
        let share = (reach / largest(&leap)).min(1.0);
        leap.iter_mut().for_each(|by| *by *= share);
        Some(leap)
    }
}

fn largest(vector: &[f64]) -> f64 {
    vector.iter().fold(0.0, |most, entry| entry.abs().max(most))
}
