//! Fits random hard problems, and fails unless each ends certified or with a clear reason.
//!
//! `cargo run --release --example stress -- COUNT [FIRST [SECONDS]]` runs COUNT problems from
//! number FIRST on. One that takes longer than SECONDS counts as a hang.

mod problems;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use omeganet::data::Cell;
use omeganet::result::Status;
use omeganet::settings::Shape;
use omeganet::{Error, Fit, Monitor, Settings};
use rayon::prelude::*;

struct Deadline(Instant);

impl Monitor for Deadline {
    fn cancelled(&self) -> bool {
        Instant::now() > self.0
    }
}

fn is_finite(fit: &Fit) -> bool {
    fit.networks.iter().all(|network| {
        let nodes = network.nodes.iter().flat_map(|node| [node.precision, node.mean, node.sd]);
        let edges =
            network.edges.iter().flat_map(|edge| [edge.precision, edge.partial_correlation]);
        nodes
            .chain(edges)
            .chain(network.links.iter().map(|link| link.precision))
            .all(f64::is_finite)
    })
}

/// The kind of problem, and how it ended; a fault is in capitals.
fn run(seed: u64, patience: Duration) -> (&'static str, &'static str) {
    let (dataset, settings) = problems::problem(seed);
    let complete = dataset.cells.iter().all(|&cell| cell == Cell::Observed);
    let convex = settings.penalty == Some(Shape::Lasso);
    let has_minimum =
        complete && convex && !settings.refit && dataset.prior.iter().all(|edge| edge.weight > 0.0);
    let start = Instant::now();
    let result = std::panic::catch_unwind(|| {
        omeganet::fit(&dataset, &settings, &Deadline(start + patience))
    });
    let outcome = match &result {
        Err(_) => "PANIC",
        Ok(Ok(fit)) if !is_finite(fit) => "NOT FINITE",
        Ok(Ok(fit)) if fit.status == Status::Converged => "certified",
        Ok(Err(Error::Cancelled)) => "HANG",
        Ok(Ok(_) | Err(Error::Diverged(_))) if has_minimum => "MINIMUM MISSED",
        Ok(Ok(_)) => "marked not converged",
        Ok(Err(Error::Diverged(_))) => "diverged, genes named",
        Ok(Err(_)) => "refused with a reason",
    };
    let kind = match (complete, convex) {
        (true, true) => "complete, lasso",
        (true, false) => "complete, concave",
        (false, true) => "incomplete, lasso",
        (false, false) => "incomplete, concave",
    };
    if is_fault(outcome) || outcome.starts_with("marked") || start.elapsed() > patience / 4 {
        let Settings { joint, margins, refit, no_standardize, .. } = settings;
        eprintln!(
            "problem {seed} ({kind}): {outcome} in {:.1?}; {} × {}, {} groups ({joint}), {} regulators, \
             {:?}, {margins}, refit {refit}, raw scale {no_standardize}",
            start.elapsed(),
            dataset.samples.len(),
            dataset.genes.len(),
            dataset.groups.len(),
            dataset.regulators.map_or(0, |regulators| regulators.names.len()),
            settings.lambdas().map(|lambda| lambda.unwrap_or(f64::NAN)),
        );
    }
    (kind, outcome)
}

fn is_fault(outcome: &str) -> bool {
    outcome.starts_with(char::is_uppercase)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let argument =
        |k: usize, default: u64| std::env::args().nth(k).map_or(Ok(default), |text| text.parse());
    let (count, first) = (argument(1, 10_000)?, argument(2, 0)?);
    let patience = Duration::from_secs(argument(3, 120)?);
    let alone = |seed: u64| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread starts");
        // A plain thread waits, because a waiting pool thread would start on another problem.
        std::thread::scope(|scope| {
            scope.spawn(|| pool.install(|| run(seed, patience))).join().expect("panics are caught")
        })
    };
    let mut tally = BTreeMap::new();
    for outcome in (first..first + count).into_par_iter().map(alone).collect::<Vec<_>>() {
        *tally.entry(outcome).or_insert(0) += 1;
    }
    for ((kind, outcome), count) in &tally {
        println!("{kind:20} {outcome:24} {count:6}");
    }
    if tally.keys().any(|(_, outcome)| is_fault(outcome)) {
        Err("some problems showed a fault".into())
    } else {
        Ok(())
    }
}
