//! Learns from a component's sweeps how hard to push the next ones.

const MOST_OVERSHOOT: f64 = 0.95;

/// How exactly one sweep works.
#[derive(Clone, Copy)]
pub struct Effort {
    /// How close to its optimum each column is brought.
    pub tolerance: f64,
    /// A row that violates optimality by less than this waits for the next sweep.
    pub patience: f64,
    /// How far beyond its optimum each column is moved, as a share of its move.
    pub overshoot: f64,
    /// How many rows may join a working set at once, however small it is.
    pub room: usize,
}

/// What one sweep did.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    /// The largest change that a covariance was due.
    pub change: f64,
    /// That figure for each column, summed. It falls more evenly than the largest.
    pub total: f64,
    /// The most that a column was left short of its optimum.
    pub unrest: f64,
    /// Whether a diagonal entry was held back from growing further.
    pub capped: bool,
}

/// It outlives a solve, because the next one on a path or in EM behaves much the same.
#[derive(Debug, Clone, Copy)]
pub struct Pace {
    overshoot: f64,
    /// The overshoot is kept below this, which falls whenever the descent stops.
    limit: f64,
    setbacks: usize,
    /// The change in the last solve's first sweep.
    opening: f64,
    /// The sweep of this solve that the overshoot was last tuned at, and its total change.
    mark: (usize, f64),
    /// The share of the change that the last sweep left.
    rate: f64,
    /// The residual as a multiple of the change, at the last certificate.
    pub residual_per_change: Option<f64>,
}

impl Pace {
    /// For a start whose covariances are `keep` of the way from the sample's to independence.
    pub fn cold(keep: f64) -> Self {
        Self {
            overshoot: 0.15,
            limit: MOST_OVERSHOOT,
            setbacks: 0,
            opening: keep.min(0.5),
            mark: (0, 0.0),
            rate: 1.0,
            residual_per_change: None,
        }
    }

    /// The effort for the sweep after `last`. Exactness beyond what that left would be wasted, but
    /// errors must stay well below the smallest unexplained variance, `1 / precision`.
    pub fn effort(&self, last: Option<Progress>, precision: f64) -> Effort {
        let change = last.map_or(self.opening, |last| last.change).min(0.5 / precision);
        let (tolerance, overshoot) = match last {
            Some(_) => (0.01 * change, self.overshoot),
            // A first sweep mostly finds the edges, and has no slow errors to push yet.
            None => (0.05 * change, 0.0),
        };
        Effort { tolerance, patience: 3.0 * tolerance, overshoot, room: 16 }
    }

    /// The residual that a certificate would probably find after a sweep with this change.
    pub fn expected_residual(&self, change: f64) -> f64 {
        change * self.residual_per_change.unwrap_or((2.0 * self.rate).clamp(0.2, 1.0))
    }

    /// Notes a solve's first sweep.
    pub fn open(&mut self, first: Progress) {
        (self.opening, self.setbacks) = (first.change, 0);
        (self.overshoot, self.limit) =
            (self.overshoot.min(0.65), (self.limit + 0.2).min(MOST_OVERSHOOT));
    }

    /// Notes a later sweep. A slow descent gains less in one than its changes jitter, so the longer
    /// it lasts, the more sweeps it is judged over.
    pub fn note(&mut self, sweep: usize, progress: Progress, links: bool) {
        if sweep == 1 || sweep - self.mark.0 >= sweep / 8 {
            let (then, total) = std::mem::replace(&mut self.mark, (sweep, progress.total));
            if sweep > 1 {
                self.rate = (progress.total / total).powf(1.0 / (sweep - then) as f64);
            }
            if sweep > 1 && !progress.capped {
                self.adapt(sweep - then, links);
            }
        }
    }

    /// Tunes the overshoot `a` to the rate over the last `span` sweeps.
    ///
    /// As measured, slow errors shrink by `1 − μ (1 + a) / (1 − a)` in a sweep, where μ belongs to
    /// the data, and the overshoot's own errors by about `a^1.5`. The best `a` makes them equal.
    /// A sweep visits a link once and not twice, so with `links` its own errors shrink only by `a`.
    fn adapt(&mut self, span: usize, links: bool) {
        let (a, rate) = (self.overshoot, self.rate);
        if rate < 1.0 {
            let mu = (1.0 - rate) * (1.0 - a) / (1.0 + a);
            let own = |a: f64| if links { a } else { a.powf(1.5) };
            let too_slow = |&a: &f64| 1.0 - mu * (1.0 + a) / (1.0 - a) > own(a);
            let best =
                (0..50).map(|k| f64::from(k) / 50.0).take_while(too_slow).last().unwrap_or(0.0);
            // A rate near `a` may be the overshoot's own doing, and only lowering it will tell.
            let rise = match rate {
                rate if rate > a + (0.3 * (1.0 - a)).min(0.08) => 0.25 * (1.0 - a),
                rate if rate > 0.9 * a => -(0.2 * (1.0 - a)).min(0.04),
                _ => 0.0,
            };
            self.overshoot += (best - a).clamp(-0.12, rise);
            self.limit = (self.limit + 0.01 * span as f64).min(MOST_OVERSHOOT);
        } else {
            self.setbacks += 1;
            if self.setbacks.is_multiple_of(2) {
                self.limit = (a - 0.1).max(0.0);
            }
        }
        self.overshoot = self.overshoot.clamp(0.0, self.limit);
    }
}
