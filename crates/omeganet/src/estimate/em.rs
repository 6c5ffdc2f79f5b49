//! EM around the solver, for data with censored or missing cells.
//!
//! Each round solves for the expected moments, only as exactly as the last round's move warrants,
//! extrapolates the answer, and takes the E-step there. It is the estimate that is extrapolated
//! and not the moments, which therefore always stay positive semidefinite.

use std::sync::Arc;

use rayon::prelude::*;

use super::point::{Coordinates, Point};
use super::{Estimate, Halt};
use crate::Monitor;
use crate::anderson::Anderson;
use crate::moments::EStep;
use crate::prepare::{Calibration, Study};
use crate::solve::{Goal, Penalty, Problem, Solver, Stop, residual};

const MOST_ROUNDS: usize = 3000;
/// A rough fit only has to rank a candidate, however slowly it creeps.
const MOST_ROUGH_ROUNDS: usize = 60;
/// Rounds without progress after which EM gives up.
const PATIENCE: usize = 400;
/// What the first round of a fit is expected to move.
const FIRST_MOVE: f64 = 0.05;
/// An M-step is solved to this share of the last move. A looser one misleads the extrapolation.
const M_STEP_SHARE: f64 = 0.1;
/// EP stops once no cell moves by this many times the last move. Cells are averaged into moments,
/// and what a pass leaves undone is far less than what it moved.
const E_STEP_SHARE: f64 = 10.0;
/// No leap changes a coordinate by more than this, and by ever less while no round makes progress.
const REACH: f64 = 0.2;
/// A gene whose standard deviation grows by this factor has diverged.
const WIDEST: f64 = 100.0;

/// The state of EM between fits.
#[derive(Clone)]
pub(super) struct Em {
    steps: Vec<EStep>,
    /// Where the last E-step was taken; empty before the first.
    at: Point,
    /// The margins that it found.
    found: Vec<Calibration>,
    /// The residual as a multiple of a round's move, as last seen.
    residual_per_move: f64,
    progress: Progress,
}

/// The last rounds, which tell the next fit too how EM responds.
#[derive(Clone, Default)]
struct Progress {
    coordinates: Coordinates,
    anderson: Anderson,
}

impl Em {
    pub fn new(study: &Study) -> Self {
        Self {
            steps: study.networks.par_iter().map(EStep::new).collect(),
            at: Point::default(),
            found: study.networks.iter().map(Calibration::none).collect(),
            residual_per_move: 0.5,
            progress: Progress::default(),
        }
    }

    /// Runs EM from `problem`, which holds the moments of the last E-step before and after.
    pub fn fit(
        &mut self,
        study: &Study,
        (solver, problem): (&mut Solver, &mut Arc<Problem>),
        penalty: &Penalty,
        goal: Goal,
        monitor: &dyn Monitor,
    ) -> Result<Estimate, Halt> {
        let tol = goal.tolerance();
        let certify = goal == Goal::Certified(tol);
        let (mut moved, mut floor, mut exact) = (FIRST_MOVE, 0.3 * tol, false);
        // Whether rough M-steps have failed the certificate too often.
        let mut strict = false;
        let (mut round, mut best, mut best_at) = (0, f64::INFINITY, 0);
        self.progress.anderson.carry_over();
        loop {
            monitor.check().map_err(|_| Stop::Cancelled)?;
            round += 1;
            let inner = (M_STEP_SHARE * moved).max(floor);
            // An error in the covariances is so many times larger in Θ as its diagonal is high.
            let rough = Goal::Rough(inner / (self.highest(study) / 4.0).max(1.0));
            let m_step = if exact || strict { Goal::Certified(inner) } else { rough };
            let networks = solver.solve(problem, penalty, m_step, monitor)?.networks;
            let point = Point { networks, calibrations: self.found.clone() };
            if !self.at.networks.is_empty() {
                moved = self.progress.record(study, &self.at, &point).min(0.3);
            }
            if moved < 0.9 * best {
                (best, best_at) = (moved, round);
            }
            let most =
                if certify { MOST_ROUNDS.min(best_at + PATIENCE) } else { MOST_ROUGH_ROUNDS };
            let promised = moved * if certify { self.residual_per_move } else { 1.0 };
            let finishing = round >= most || (promised <= tol && inner <= 3.0 * tol);
            let loose = (E_STEP_SHARE * moved).clamp(tol, 0.3);
            let accuracy = if finishing && certify { tol } else { loose };

            let reach = REACH * 0.5_f64.powf((round - best_at) as f64 / 15.0);
            let leapt = if finishing { None } else { self.progress.leap(study, &point, reach) };
            let mut points = leapt.into_iter().chain([point]);
            let taken = points.find_map(|point| self.expect(study, point, accuracy, problem));
            // A rough M-step need not be positive definite, but a certified one is.
            let was_exact = std::mem::replace(&mut exact, taken.is_none());
            let unsettled = match taken {
                Some(unsettled) => unsettled,
                None if was_exact => return Err(Stop::Diverged(self.steepest()).into()),
                None => continue,
            };
            self.check_margins()?;
            if !finishing {
                continue;
            }
            let mut estimate = self.estimate();
            if certify {
                let of_ep = if unsettled > accuracy { unsettled } else { 0.0 };
                let of_solver = residual(problem, penalty, &estimate.networks);
                estimate.residual = of_solver.max(self.drift()).max(of_ep);
                strict |= floor < 0.05 * tol && of_solver > tol;
                // With a margin, because a certificate that fails costs a round without a leap.
                self.residual_per_move =
                    (1.3 * estimate.residual / moved.max(f64::MIN_POSITIVE)).clamp(0.05, 20.0);
            }
            if !certify || round >= most || estimate.residual <= tol {
                return Ok(estimate);
            }
            floor = (0.5 * floor).max(0.01 * tol);
        }
    }

    /// Makes `problem` the moments that are expected under `estimate`, unless it is already.
    pub fn move_to(&mut self, study: &Study, estimate: &Estimate, problem: &mut Arc<Problem>) {
        self.progress = Progress::default();
        if self.at.networks != estimate.networks {
            let Estimate { networks, calibrations, .. } = estimate.clone();
            // An estimate of this study has passed an E-step before, so this one cannot fail.
            self.expect(study, Point { networks, calibrations }, 1e-2, problem);
        }
    }

    /// The margins that go with the current moments.
    pub fn calibrations(&self) -> &[Calibration] {
        &self.found
    }

    /// The log-likelihood of the observed data, up to a constant.
    pub fn log_likelihood(&self, study: &Study, estimate: &Estimate) -> Option<f64> {
        let term = |(m, step): (usize, &EStep)| {
            let (network, calibration) = (&estimate.networks[m], estimate.calibrations.get(m));
            let losses = study.networks[m].losses(network, calibration, Some(&mut step.clone()))?;
            Some(-0.5 * losses.iter().sum::<f64>())
        };
        let terms: Vec<_> = self.steps.par_iter().enumerate().map(term).collect();
        terms.into_iter().sum()
    }

    /// Takes the E-step at `point`, and returns how unsettled EP was left.
    fn expect(
        &mut self,
        study: &Study,
        point: Point,
        accuracy: f64,
        problem: &mut Arc<Problem>,
    ) -> Option<f64> {
        let expect = |(m, step): (usize, &mut EStep)| {
            step.expect(
                &study.networks[m],
                &point.networks[m],
                Some(&point.calibrations[m]),
                accuracy,
            )
        };
        // Every network takes its step even if one fails, or the state would depend on timing.
        let expected: Vec<_> = self.steps.par_iter_mut().enumerate().map(expect).collect();
        let expected: Vec<_> = expected.into_iter().collect::<Option<_>>()?;
        let unsettled = expected.iter().map(|network| network.unsettled).fold(0.0, f64::max);
        let (moments, found) = expected.into_iter().map(|e| (e.moments, e.calibration)).unzip();
        (*problem, self.found, self.at) = (Arc::new(Problem::new(moments)), found, point);
        Some(unsettled)
    }

    fn estimate(&self) -> Estimate {
        let Point { networks, mut calibrations } = self.at.clone();
        calibrations
            .iter_mut()
            .zip(&self.found)
            .for_each(|(at, found)| at.sd.clone_from(&found.sd));
        Estimate { networks, calibrations, residual: f64::INFINITY }
    }

    /// How far the last E-step moved any mean or scale, in standard deviations.
    fn drift(&self) -> f64 {
        let drift = |(at, found): (&Calibration, &Calibration)| {
            let of_gene = |j: usize| {
                let shift = (at.shift.row(j) - found.shift.row(j)).norm_l2();
                shift.max((at.scale[j] - found.scale[j]).abs()) / found.sd[j]
            };
            (0..at.scale.len()).map(of_gene).fold(0.0, f64::max)
        };
        self.at.calibrations.iter().zip(&self.found).map(drift).fold(0.0, f64::max)
    }

    fn check_margins(&self) -> Result<(), Halt> {
        let wild =
            |j: &usize| self.found.iter().any(|c| !(1.0 / WIDEST..WIDEST).contains(&c.sd[*j]));
        let genes: Vec<usize> = (0..self.found[0].sd.len()).filter(wild).collect();
        if genes.is_empty() { Ok(()) } else { Err(Halt::Runaway(genes)) }
    }

    /// The largest standardised diagonal entry at the last E-step.
    fn highest(&self, study: &Study) -> f64 {
        let networks = self.at.networks.iter().zip(&study.networks);
        let entries =
            networks.flat_map(|(network, data)| network.diagonal.iter().zip(&data.spread));
        entries.map(|(d, spread)| d * spread * spread).fold(0.0, f64::max)
    }

    /// The genes with the largest precisions.
    fn steepest(&self) -> Vec<usize> {
        let precision =
            |j: usize| self.at.networks.iter().map(|n| n.diagonal[j]).fold(0.0, f64::max);
        let genes = 0..self.found[0].sd.len();
        let largest = genes.clone().map(precision).fold(0.0, f64::max);
        genes.filter(|&j| precision(j) >= largest / 3.0).collect()
    }
}

impl Progress {
    /// Notes that a round led from one point to another, and returns its largest move.
    fn record(&mut self, study: &Study, from: &Point, to: &Point) -> f64 {
        let input = self.coordinates.read(study, from);
        self.anderson.record(&input, self.coordinates.read(study, to))
    }

    /// Where the rounds so far are heading, from the point that the last one led to.
    fn leap(&mut self, study: &Study, from: &Point, reach: f64) -> Option<Point> {
        let (leap, mut point) = (self.anderson.leap(reach)?, from.clone());
        self.coordinates.add(study, &mut point, &leap);
        Some(point)
    }
}
