//! Fits on parts of the samples, for cross-validation and StARS.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Search, information};
use crate::estimate::{Estimate, Estimator};
use crate::prepare::{NetworkData, Study};
use crate::settings::Criterion;
use crate::solve::{Goal, Penalty};
use crate::{Error, Monitor, Result, Settings, random};

/// How many subsamples StARS compares.
pub const SUBSAMPLES: usize = 20;

/// Each part keeps its own warm estimator, so all parts walk the lambdas together.
pub struct Splits(Vec<Part>);

struct Part {
    estimator: Estimator,
    held_out: Vec<NetworkData>,
}

impl Splits {
    /// The folds of cross-validation, or else the subsamples of StARS.
    pub fn new(search: &Search, criterion: Criterion) -> Result<Self> {
        if criterion == Criterion::Cv { Self::folds(search) } else { Self::subsamples(search) }
    }

    fn folds(search: &Search) -> Result<Self> {
        let (count, samples) = (search.settings.folds, search.dataset.samples.len());
        if samples > 0 && count > samples {
            return Err(Error::Settings(format!(
                "--folds is {count}, but there are only {samples} samples; give fewer folds"
            )));
        }
        let fold_of = random::folds(search.dataset, count, search.settings.seed);
        Self::keeping(search, count, |fold| fold_of.iter().map(|&own| own != fold).collect())
    }

    /// Subsamples of the size that Liu, Roeder and Wasserman advise: `10 √n`, or 80% of few samples.
    fn subsamples(search: &Search) -> Result<Self> {
        let each = search.dataset.samples.len() as f64 / search.dataset.groups.len() as f64;
        let share = (10.0 / each.sqrt()).min(0.8);
        Self::keeping(search, SUBSAMPLES, |k| {
            random::subsample(search.dataset, share, search.settings.seed, k as u64)
        })
    }

    fn keeping(
        search: &Search,
        count: usize,
        kept: impl Fn(usize) -> Vec<bool> + Sync,
    ) -> Result<Self> {
        if search.dataset.covariance.is_some() {
            return Err(Error::Settings(
                "--select cv and stars need samples, not a covariance matrix; use --select ebic"
                    .into(),
            ));
        }
        let settings = Settings { margins: search.model.margins, ..search.settings.clone() };
        let part = |k: usize| {
            let kept = kept(k);
            let (train, test): (Vec<usize>, Vec<usize>) = (0..kept.len()).partition(|&i| kept[i]);
            let study = Study::new(&search.dataset.subset(&train), &settings).map_err(|error| {
                Error::Data(format!("there are too few samples to hold some out, so use --select ebic. In one split, {error}"))
            })?;
            let held_out = study.held_out(&search.dataset.subset(&test));
            Ok(Part { estimator: Estimator::new(Arc::new(study)), held_out })
        };
        (0..count)
            .into_par_iter()
            .map(part)
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Result<_>>()
            .map(Self)
    }

    /// The held-out loss for each sample, summed over a sample's networks.
    pub fn loss(
        &mut self,
        penalty: &Penalty,
        goal: Goal,
        samples: usize,
        monitor: &dyn Monitor,
    ) -> Result<Option<f64>> {
        let totals = self.each(penalty, goal, monitor, |part, estimate| -> Option<f64> {
            let losses = part
                .estimator
                .held_out_loss(&estimate, &part.held_out)
                .into_iter()
                .zip(&part.held_out);
            losses
                .filter(|(_, test)| test.samples > 0)
                .map(|(loss, test)| Some(loss? * test.samples as f64))
                .sum()
        })?;
        Ok(totals.into_iter().sum::<Option<f64>>().map(|total| total / samples as f64))
    }

    /// How often two subsamples disagree about a gene pair, on average over pairs and networks.
    pub fn instability(
        &mut self,
        penalty: &Penalty,
        goal: Goal,
        monitor: &dyn Monitor,
    ) -> Result<f64> {
        let fits = self.each(penalty, goal, monitor, |_, estimate| estimate.networks)?;
        let (networks, genes) = (fits[0].len(), fits[0][0].diagonal.len());
        let disagreement = |m: usize| -> f64 {
            let versions: Vec<_> = fits.iter().map(|fit| fit[m].clone()).collect();
            let shares = information::union(&versions, |n| &n.edges)
                .into_values()
                .map(|found| found.len() as f64 / fits.len() as f64);
            shares.map(|share| 2.0 * share * (1.0 - share)).sum()
        };
        Ok((0..networks).map(disagreement).sum::<f64>()
            / (networks * genes * (genes - 1) / 2) as f64)
    }

    fn each<T: Send>(
        &mut self,
        penalty: &Penalty,
        goal: Goal,
        monitor: &dyn Monitor,
        measure: impl Fn(&Part, Estimate) -> T + Sync,
    ) -> Result<Vec<T>> {
        let fit = |part: &mut Part| {
            let estimate = part.estimator.fit(penalty, goal, monitor)?;
            Ok(measure(part, estimate))
        };
        self.0.par_iter_mut().with_max_len(1).map(fit).collect::<Vec<_>>().into_iter().collect()
    }
}
