//! The flags that `fit` and `inspect` share.

use omeganet::Settings;
use omeganet::assemble::DataSettings;
use omeganet_io::read::Sources;

/// What to fit, and how.
#[derive(clap::Parser)]
pub struct Problem {
    #[command(flatten)]
    pub sources: Sources,
    #[command(flatten)]
    pub data: DataSettings,
    #[command(flatten)]
    pub settings: Settings,
}
