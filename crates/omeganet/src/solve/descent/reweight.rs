//! Moves a concave penalty's tangent towards the estimate as the sweeps go on.
//!
//! An estimate in mid-descent is noisy where genes are nearly collinear, and a tangent that
//! followed the noise would feed it. The two columns that estimate an edge disagree in proportion
//! to that noise, so a tangent only moves by what exceeds a share of their disagreement. Where the
//! objective is nearly flat it would creep, so it runs ahead with Nesterov's momentum.

use pulp::Scalar;

use super::pace::Progress;
use crate::solve::column::{self, Column, Mirror};
use crate::solve::lanes::Real;
use crate::solve::scope::Scope;

/// The share of two columns' disagreement that counts as noise.
const NOISE: f64 = 0.25;

pub struct Reweighting {
    tangents: Vec<Tangents>,
    /// The largest change of a threshold in the last step.
    shift: f64,
    steps: i32,
    /// Steps since the estimate last turned back, and the momentum's limit, which each turn lowers.
    streak: f64,
    most_momentum: f64,
}

/// The state of one column's entries, row after row.
#[derive(Default)]
struct Tangents {
    rows: Vec<usize>,
    /// Where the tangent was taken, and where it would have been without momentum.
    states: Vec<(f64, f64)>,
}

impl Reweighting {
    /// Takes the tangents at the estimate that `columns` stand for.
    pub fn start(scope: &Scope, columns: &mut Vec<Column>) -> Self {
        *columns = column::symmetric(scope, columns);
        let at_rest = |column: &Column| {
            let values = (0..column.rows.len()).flat_map(|k| column.values(k));
            Tangents {
                rows: column.rows.clone(),
                states: values.map(|&value| (value, value)).collect(),
            }
        };
        Self {
            tangents: columns.iter().map(at_rest).collect(),
            shift: f64::INFINITY,
            steps: 0,
            streak: 0.0,
            most_momentum: 0.8,
        }
    }

    /// Reweights once the sweeps have caught up, and returns how far the thresholds last moved.
    pub fn follow(&mut self, scope: &Scope, columns: &mut Vec<Column>, progress: Progress) -> f64 {
        // Lagging sweeps can cycle, so a long run comes ever closer to exact reweighting.
        let lag = 0.5_f64.powi(1 + self.steps / 100).max(0.01);
        let caught_up = !progress.capped && progress.change <= (lag * self.shift).max(1e-13);
        // Otherwise the change is not of the last step's making, and waiting would not end.
        if caught_up || self.shift < 0.01 * progress.change {
            self.step(scope, columns);
        }
        self.shift
    }

    fn step(&mut self, scope: &Scope, columns: &mut Vec<Column>) {
        let (count, mirror) = (scope.networks(), Mirror::new(scope, columns));
        let momentum = (self.streak / (self.streak + 3.0)).min(self.most_momentum);
        let (mut point, resting) = (vec![0.0; count], vec![(0.0, 0.0); count]);
        let (mut spare, mut next) = (Tangents::default(), Vec::with_capacity(columns.len()));
        let (mut shift, mut onward) = (0.0_f64, 0.0);
        for (j, (old, tangents)) in columns.iter().zip(&mut self.tangents).enumerate() {
            let mut column = Column::with_capacity(old.diagonal.clone(), old.rows.len() + 2);
            std::mem::swap(tangents, &mut spare);
            tangents.rows.clear();
            tangents.states.clear();
            let mut before = spare.rows.iter().zip(spare.states.chunks_exact(count)).peekable();
            mirror.each_row(j, |i, at, own, other| {
                let states =
                    before.next_if(|entry| *entry.0 == i).map_or(&resting[..], |entry| entry.1);
                if own.iter().chain(other).all(|&value| value == 0.0) && states == resting {
                    return;
                }
                tangents.rows.push(i);
                for m in 0..count {
                    let ((tangent, last), mean) = (states[m], (own[m] + other[m]) / 2.0);
                    let step = (mean - tangent)
                        .splat(Scalar)
                        .soft((NOISE * (own[m] - other[m]).abs()).splat(Scalar))
                        .0;
                    let now = tangent + step;
                    let ahead = now + momentum * (now - last);
                    point[m] = if ahead * mean > 0.0 { ahead } else { 0.0 };
                    tangents.states.push((point[m], if mean == 0.0 { 0.0 } else { now }));
                    onward += step * (now - last);
                }
                column.push(scope, (i, j), &point);
                let k = column.rows.len() - 1;
                column.values_mut(k).copy_from_slice(own);
                let thresholds =
                    column.thresholds(k).iter().zip(at.map_or(&[][..], |at| old.thresholds(at)));
                shift = thresholds.fold(shift, |shift, (new, old)| shift.max((new - old).abs()));
            });
            next.push(column);
        }
        *columns = next;
        (self.shift, self.steps, self.streak) = (shift, self.steps + 1, self.streak + 1.0);
        if onward < 0.0 {
            (self.streak, self.most_momentum) = (0.0, 0.9 * self.most_momentum);
        }
    }
}
