//! `omeganet inspect`.

use omeganet::{Monitor, Threads};
use omeganet_io::{read, store, tables};

use crate::Problem;
use crate::exit::Exit;
use crate::terminal::Terminal;

/// Show how the inputs are read, and what a fit would leave out
#[derive(clap::Args)]
#[command(
    after_help = "It takes the options of `omeganet fit`, and writes no file.",
    arg_required_else_help = true,
    allow_negative_numbers = true
)]
pub struct Arguments {
    /// Print each value as a fit gets it, as a tab-separated table, instead of the description
    #[arg(long)]
    cells: bool,
    #[command(flatten)]
    problem: Problem,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Exit> {
    let Problem { sources, data, settings } = &arguments.problem;
    Threads::new(settings)?.install(|| {
        let terminal = Terminal::new(false);
        terminal.progress("Reading", 0, None);
        let dataset = read::load(sources, data)?.dataset;
        if arguments.cells {
            let mut text = Vec::new();
            store::write_table(&tables::cells(&dataset), &mut text)?;
            terminal.conclude(&String::from_utf8(text)?);
        } else {
            terminal.conclude(&omeganet_io::inspection(&dataset, settings));
        }
        Ok(Exit::Done)
    })
}
