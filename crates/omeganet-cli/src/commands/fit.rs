//! `omeganet fit`.

use std::path::PathBuf;

use omeganet::{Fit, Monitor, Threads};
use omeganet_io::read::{self, Loaded};
use omeganet_io::shards::{Job, Shard};
use omeganet_io::store::{self, Provenance};
use omeganet_io::views::View;

use crate::Problem;
use crate::exit::Exit;
use crate::figures::Figures;
use crate::terminal::{self, Terminal};

const EXAMPLES: &str = "\
Examples:
  One network, with lambda chosen from the data:
    omeganet fit expression.csv -o results
  qPCR across conditions, with non-detects at Ct 40:
    omeganet fit ct.csv --group-by condition --upper-limit 40 -o results
  Expression with copy number, for one pathway:
    omeganet fit rna.tsv --regulators cnv.tsv --genes kegg.gmt:KEGG_CELL_CYCLE -o results
  Which edges, and which differences between groups, are real:
    omeganet fit expression.csv --samples sheet.csv --group-by subtype --test --resamples 100 -o results

Exit status: 0 converged, 2 bad input or usage, 3 not converged, 130 interrupted.";

/// Fit gene networks, and write tables, a figure and a report
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, arg_required_else_help = true, allow_negative_numbers = true)]
pub struct Arguments {
    #[command(flatten)]
    problem: Problem,
    /// Do the Ith of N shares of the resamples, for `omeganet merge`
    #[arg(long, help_heading = "Running", value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    output: Output,
}

/// Where a result goes, and how much of it is drawn and said.
#[derive(clap::Args)]
pub struct Output {
    /// The folder for the results. Earlier results in it are replaced; other files are left alone
    #[arg(short, long, help_heading = "Output", value_name = "DIR")]
    pub out: PathBuf,
    /// Write the tables and fit.json only; `omeganet report` can draw the rest later
    #[arg(long, help_heading = "Output")]
    no_report: bool,
    #[command(flatten)]
    figures: Figures,
    /// Print nothing but errors and a failure to converge
    #[arg(short, long, help_heading = "Output")]
    pub quiet: bool,
}

pub fn run(arguments: &Arguments, typed: &str) -> anyhow::Result<Exit> {
    Threads::new(&arguments.problem.settings)?.install(|| fit_and_save(arguments, typed))
}

fn fit_and_save(arguments: &Arguments, typed: &str) -> anyhow::Result<Exit> {
    let &Arguments { ref problem, shard, ref output } = arguments;
    let Problem { sources, data, settings } = problem;
    let (terminal, folder, views) = (Terminal::new(output.quiet), &output.out, &output.views());
    shard.map_or(Ok(()), |shard| shard.check(settings))?;
    store::check(folder, settings, views)?;

    terminal.progress("Reading", 0, None);
    let Loaded { dataset, inputs } = read::load(sources, data)?;
    let provenance = &Provenance::new(Some(typed.into()), inputs, data);
    let fit =
        Job { dataset: &dataset, settings, provenance, shard, folder, views }.run(&terminal)?;
    Ok(match shard {
        Some(shard) => {
            conclude(&fit, &format!("Saved shard {shard} for `omeganet merge`."), &terminal)
        }
        None => output.conclude(&fit, &terminal),
    })
}

impl Output {
    pub fn views(&self) -> Vec<View> {
        self.figures.after(if self.no_report { &[] } else { &View::DEFAULT })
    }

    /// Sums up a fit that has been saved here.
    pub fn conclude(&self, fit: &Fit, terminal: &Terminal) -> Exit {
        let start = self.out.join(self.views().first().map_or("edges.tsv", |view| view.file()));
        conclude(fit, &format!("Saved. Start with {}", start.display()), terminal)
    }
}

fn conclude(fit: &Fit, last_line: &str, terminal: &Terminal) -> Exit {
    terminal.conclude(&format!("{}\n{last_line}", omeganet_io::summary(fit)));
    let exit = Exit::from(fit.status);
    if exit == Exit::NotConverged {
        terminal::warn("warning: the fit has not converged. Its results are saved and marked so.");
    }
    exit
}
