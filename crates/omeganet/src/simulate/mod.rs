//! Data with a known truth, and scores of a fit against that truth.
//!
//! ```
//! use omeganet::simulate::{Design, Graph, simulate};
//!
//! let design = Design { genes: 30, samples: vec![100, 50], ..Design::new(Graph::Chain) };
//! let simulation = simulate(&design, 1, 0)?;
//! assert_eq!(simulation.dataset.samples.len(), 150);
//! assert_eq!(simulation.truth.networks[0].edges().count(), 29);
//! # Ok::<(), omeganet::Error>(())
//! ```

mod design;
mod graphs;
mod population;
mod sample;
mod score;
mod spectrum;
mod truth;

pub use design::{Design, Graph};
pub use score::{Accuracy, NetworkScore, Recovery, Score, score};
pub use truth::{TrueNetwork, Truth};

use crate::random::{Purpose, stream};
use crate::{Dataset, Error, Mat, Result};

/// A simulated data set and the networks behind it.
#[derive(Debug, Clone)]
pub struct Simulation {
    /// What a study would have measured.
    pub dataset: Dataset,
    /// Samples × genes, before any cell was censored or lost. `None` if none could be.
    pub complete: Option<Mat<f64>>,
    /// The true networks.
    pub truth: Truth,
}

impl Simulation {
    /// Gives the groups these names.
    pub fn name_groups(&mut self, names: &[String]) -> Result<()> {
        let is_plain = |name: &&String| name.starts_with(char::is_alphanumeric);
        let different =
            names.iter().filter(is_plain).collect::<std::collections::BTreeSet<_>>().len();
        let groups = self.truth.groups.len();
        if groups < 2 || [names.len(), different] != [groups; 2] {
            return Err(Error::Settings(format!(
                "--group-names takes a different name, starting with a letter or digit, for each of \
                 two or more groups; --samples has {groups}"
            )));
        }
        (self.dataset.groups, self.truth.groups) = (names.into(), names.into());
        Ok(())
    }
}

/// Draws the networks and the samples of one replicate of a design.
pub fn simulate(design: &Design, seed: u64, replicate: u64) -> Result<Simulation> {
    design.validate()?;
    let stream = |purpose| stream(seed, purpose, replicate);
    let populations = population::draw(design, &mut stream(Purpose::Truth))?;
    let mut dataset = sample::draw(design, &populations, &mut stream(Purpose::Samples));
    let complete = (design.censored > 0.0 || design.missing > 0.0).then(|| dataset.values.clone());
    sample::hide(design, &mut dataset, &mut stream(Purpose::Gaps));
    let truth = Truth::of(design, &dataset, &populations);
    Ok(Simulation { dataset, complete, truth })
}
