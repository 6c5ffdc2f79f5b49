//! The `omeganet` command, as a library so that the Python package can offer it too.

mod commands;
mod exit;
mod figures;
mod problem;
mod terminal;

use std::ffi::OsString;

use clap::Parser;

use crate::commands::Command;
use crate::exit::Exit;
pub use crate::problem::Problem;

const EXAMPLES: &str = "\
Examples:
  omeganet fit expression.csv -o results      Fit a network and write results/report.html
  omeganet fit --help                         Groups, detection limits, regulators and the rest

Exit status: 0 done, 2 bad input or usage, 3 not converged, 130 interrupted.";

/// Gene networks from expression data: sparse Gaussian graphical models, each with a certificate
#[derive(Parser)]
#[command(name = "omeganet", bin_name = "omeganet", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// Runs a command line, whose first word is the program's name, and returns the exit status.
///
/// It takes over Ctrl-C for the rest of the process.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let exit = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli.command.run(&as_typed(&arguments)).unwrap_or_else(Exit::explain),
        Err(usage) => {
            let _ = usage.print();
            if usage.use_stderr() { Exit::BadInput } else { Exit::Done }
        }
    };
    exit as u8
}

/// The command line, quoted so that a POSIX shell runs the same again.
fn as_typed(arguments: &[OsString]) -> String {
    let words =
        arguments.iter().skip(1).map(|word| shell_escape::unix::escape(word.to_string_lossy()));
    std::iter::once("omeganet".into()).chain(words).collect::<Vec<_>>().join(" ")
}
