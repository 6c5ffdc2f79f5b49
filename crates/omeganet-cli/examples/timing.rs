//! Times what the command does not expose to the benchmarks: reading alone, a path of lambdas,
//! and a library call in a process that is already running. It takes the flags of `omeganet fit`.

use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use omeganet::Silent;
use omeganet::result::Lambdas;
use omeganet_cli::Problem;
use omeganet_io::read;
use omeganet_io::store::{self, Provenance};

/// The same as the command's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    problem: Problem,
    /// A path: each step's lambda, then its joint, adjusted and regulator lambdas
    #[arg(long, value_delimiter = ',')]
    path: Vec<f64>,
    /// How often to fit; the best time counts
    #[arg(long, default_value_t = 1)]
    calls: usize,
    /// Save each step's fit in a numbered folder here
    #[arg(short, long)]
    out: Option<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    let Arguments { problem, path, calls, out } = Arguments::parse();
    let Problem { sources, data, settings } = problem;
    let (steps, rest) = path.as_chunks::<4>();
    anyhow::ensure!(rest.is_empty(), "--path takes four numbers for each step");
    let path: Vec<Lambdas> = steps.iter().map(|&step| step.into()).collect();

    let start = Instant::now();
    let dataset = omeganet::with_threads(&settings, || Ok(read::load(&sources, &data)))??.dataset;
    println!("read {}", start.elapsed().as_secs_f64());

    let (mut best, mut fits, mut fit_seconds) = (f64::INFINITY, Vec::new(), Vec::new());
    for _ in 0..calls {
        fits.clear();
        let start = Instant::now();
        fits = if path.is_empty() {
            vec![omeganet::fit(&dataset, &settings, &Silent)?]
        } else {
            omeganet::fit_path(&dataset, &settings, &path, &Silent)?
        };
        best = best.min(start.elapsed().as_secs_f64());
        fit_seconds.extend(fits.last().map(|fit| fit.seconds.fit));
    }
    println!("call {best}");
    if let Some(best) = fit_seconds.into_iter().reduce(f64::min) {
        println!("fit {best}");
    }

    if let Some(out) = out {
        for (step, fit) in fits.iter().enumerate() {
            store::save(&out.join(step.to_string()), fit, &Provenance::default(), &[], &Silent)?;
        }
    }
    Ok(())
}
