//! Matches new samples to a fit by name.

use std::collections::HashMap;

use faer::Mat;

use crate::data::{Cell, Columns, Dataset, name_some};
use crate::prepare::{Design, NetworkData, spreads, through_margins};
use crate::result::{Fit, Network, NetworkKind};
use crate::solve::Precision;
use crate::{Error, Result};

/// The new samples with the fit's genes, groups, regulators and covariates, in the fit's order.
pub(super) fn to_fit(fit: &Fit, new: &Dataset, needs_genes: bool) -> Result<Dataset> {
    if new.covariance.is_some() {
        return Err(Error::Data("give the new samples themselves, not their covariance".into()));
    }
    // An unknown category would otherwise pass for the fit's baseline.
    let given = new.covariates.iter().flat_map(|covariates| &covariates.names);
    let unknown = name_some(given.filter(|name| !fit.covariates.contains(name)));
    if !unknown.is_empty() {
        return Err(Error::Data(format!(
            "the fit does not know the covariates {unknown}; give the same covariates and categories"
        )));
    }
    let n = new.samples.len();
    let nodes = fit.networks.iter().flat_map(|network| &network.nodes).filter(|_| needs_genes);
    let genes = places("genes", &fit.genes, &new.genes, nodes.map(|node| node.gene))?;
    let columns = |what, names: &[String], given: &Option<Columns>, needed: Vec<usize>| {
        let found = places(what, names, given.as_ref().map_or(&[], |c| &c.names), needed)?;
        let values = given.as_ref().map_or(&new.values, |given| &given.values);
        Ok(Columns { names: names.to_vec(), values: pick(values, &found) })
    };
    // Without any regulators, the expression networks can still score the samples.
    let optional = needs_genes && fit.model.expression && new.regulators.is_none();
    let links = fit.networks.iter().flat_map(|network| &network.links).filter(|_| !optional);
    let linked = links.map(|link| link.regulator).collect();
    let cell = |place: &Option<usize>, i| place.map_or(Cell::Missing, |j| new.cells_of(j)[i]);
    let covariates = (0..fit.covariates.len()).collect();
    Ok(Dataset {
        cells: genes.iter().flat_map(|place| (0..n).map(move |i| cell(place, i))).collect(),
        groups: fit.groups.clone(),
        group_of: groups(fit, new)?,
        regulators: Some(columns("regulators", &fit.regulators, &new.regulators, linked)?),
        covariates: Some(columns("covariates", &fit.covariates, &new.covariates, covariates)?),
        samples: new.samples.clone(),
        genes: fit.genes.clone(),
        values: pick(&new.values, &genes),
        scale: new.scale.clone(),
        covariance: None,
        prior: Vec::new(),
        notes: Vec::new(),
    })
}

/// One network's share of aligned samples, and its estimate in the units that go with them.
pub(super) fn network(
    fit: &Fit,
    fitted: &Network,
    dataset: &Dataset,
) -> Result<(NetworkData, Precision)> {
    let (saved, genes) = (&fitted.margins, fit.genes.len());
    let regulators = if fitted.kind == NetworkKind::Adjusted { fit.regulators.len() } else { 0 };
    let whole = saved.genes.len() == fitted.nodes.len()
        && saved.covariate_means.len() == fit.covariates.len()
        && saved.regulators.iter().all(|(regulator, _)| *regulator < regulators);
    if !whole {
        return Err(Error::Data("the fit's margins do not match its genes; fit it again".into()));
    }
    let mut margins = vec![None; genes + regulators];
    for (node, margin) in fitted.nodes.iter().zip(&saved.genes) {
        margins[node.gene] = Some(margin.clone());
    }
    for (regulator, margin) in &saved.regulators {
        margins[genes + regulator] = Some(margin.clone());
    }
    let design =
        |rows: &[usize]| Design::around(&saved.covariate_means, dataset.covariates.as_ref(), rows);
    let mut data = through_margins(dataset, (fitted.group, fitted.kind), &margins, design);
    data.spread = spreads(&margins, true);
    let estimate = super::estimate_of(fitted, &data);
    Ok((data, estimate))
}

/// Where each of `wanted` is in `given`. Those at the indices `needed` have to be there.
fn places(
    what: &str,
    wanted: &[String],
    given: &[String],
    needed: impl IntoIterator<Item = usize>,
) -> Result<Vec<Option<usize>>> {
    let index: HashMap<&String, usize> = given.iter().zip(0..).collect();
    let found: Vec<Option<usize>> = wanted.iter().map(|name| index.get(name).copied()).collect();
    let lacking: std::collections::BTreeSet<usize> =
        needed.into_iter().filter(|&j| found[j].is_none()).collect();
    if lacking.is_empty() {
        return Ok(found);
    }
    let names = name_some(lacking.into_iter().map(|j| &wanted[j]));
    Err(Error::Data(format!(
        "the new samples lack {what} that the fit uses: {names}; add those columns"
    )))
}

fn pick(values: &Mat<f64>, places: &[Option<usize>]) -> Mat<f64> {
    Mat::from_fn(values.nrows(), places.len(), |i, j| {
        places[j].map_or(f64::NAN, |j| values[(i, j)])
    })
}

fn groups(fit: &Fit, new: &Dataset) -> Result<Vec<usize>> {
    let group = |&own: &usize| match fit.groups.iter().position(|name| *name == new.groups[own]) {
        Some(group) => Ok(group),
        None if fit.groups.len() == 1 => Ok(0),
        None => Err(Error::Data(format!(
            "the fit has no group {}; give each new sample one of {}",
            new.groups[own],
            name_some(&fit.groups)
        ))),
    };
    new.group_of.iter().map(group).collect()
}
