//! Finds genes by name, and decides which of them stay.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::GeneList;
use super::grid::Grid;
use super::names::is_date;
use crate::data::{Cell, Note, counted, mean_and_variance, name_some};
use crate::{Error, Result};

/// Looks genes up by their exact name, else by a spelling or an alias that only one of them has.
pub(super) struct GeneIndex<'a> {
    exact: HashMap<&'a str, usize>,
    loose: HashMap<String, Option<usize>>,
}

/// A name without case, R's dots, a suffix after `|` and an Ensembl version.
fn loose(name: &str) -> String {
    let name = name.trim().to_uppercase();
    let end = name.find(|c| c == '|' || c == '.' && name.starts_with("ENS"));
    name[..end.unwrap_or(name.len())].replace(['-', '_', '/', ' '], ".")
}

impl<'a> GeneIndex<'a> {
    pub fn new(genes: &'a [String], aliases: &HashMap<String, String>) -> Self {
        let exact: HashMap<_, _> =
            genes.iter().enumerate().rev().map(|(j, name)| (name.as_str(), j)).collect();
        let aliases = aliases
            .iter()
            .filter_map(|(alias, name)| Some((alias.as_str(), *exact.get(name.as_str())?)));
        let mut index = HashMap::new();
        for (name, gene) in exact.iter().map(|(name, gene)| (*name, *gene)).chain(aliases) {
            let entry = index.entry(loose(name)).or_insert(Some(gene));
            *entry = entry.filter(|other| *other == gene);
        }
        Self { exact, loose: index }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.exact.get(name.trim()).copied().or_else(|| *self.loose.get(&loose(name))?)
    }
}

/// Leaves out rows without a name, and all but the most expressed of the rows that share one.
pub(super) fn make_unique(grid: &mut Grid, notes: &mut Vec<Note>) {
    let level = |gene: usize| {
        let (mean, variance) = mean_and_variance(grid.gene(gene).iter().copied());
        (
            grid.gene(gene).iter().any(|value| !value.is_nan()),
            if grid.is_ct { -mean } else { mean },
            variance,
        )
    };
    let mut best: HashMap<&str, usize> = HashMap::with_capacity(grid.genes.len());
    let (mut repeated, mut seen) = (Vec::new(), HashSet::new());
    for (gene, name) in grid.genes.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        let rival = best.entry(name).or_insert(gene);
        if *rival != gene {
            *rival = if level(gene) > level(*rival) { gene } else { *rival };
            repeated.extend(seen.insert(name).then_some(name));
        }
    }
    let source = &grid.source;
    let unnamed = grid.genes.iter().filter(|name| name.is_empty()).count();
    if unnamed > 0 {
        notes.push(Note::warning(format!(
            "Left out {} without a name in {source}.",
            counted(unnamed, "gene")
        )));
    }
    if !repeated.is_empty() {
        notes.push(Note::warning(format!(
            "Left out {} of a gene name in {source}, keeping the most expressed of each: {}.",
            counted(grid.genes.len() - unnamed - best.len(), "repeat"),
            name_some(repeated)
        )));
    }
    let keep: Vec<_> = grid
        .genes
        .iter()
        .enumerate()
        .map(|(gene, name)| {
            best.len() == grid.genes.len() || best.get(name.as_str()) == Some(&gene)
        })
        .collect();
    grid.keep_genes(&keep);
    let dates: Vec<_> = grid.genes.iter().filter(|name| is_date(name)).collect();
    if !dates.is_empty() {
        notes.push(Note::warning(format!(
            "A spreadsheet seems to have turned gene names of {} into dates: {}.",
            grid.source,
            name_some(dates)
        )));
    }
}

/// The reference genes' indices.
fn references(grid: &Grid, names: &[String]) -> Result<Vec<usize>> {
    let index = GeneIndex::new(&grid.genes, &grid.aliases);
    let find = |name: &String| match index.find(name) {
        Some(gene) => Ok(gene),
        None => refuse!(
            "--reference-genes: {} has no gene {name}; it has {}",
            grid.source,
            name_some(&grid.genes)
        ),
    };
    let mut genes = names.iter().map(find).collect::<Result<Vec<_>>>()?;
    genes.sort_unstable();
    genes.dedup();
    Ok(genes)
}

/// Keeps the genes of the list, and the reference genes for now.
pub(super) fn keep_listed(
    grid: &mut Grid,
    list: &GeneList,
    reference_genes: &[String],
    notes: &mut Vec<Note>,
) -> Result<()> {
    let index = GeneIndex::new(&grid.genes, &grid.aliases);
    let (mut keep, mut absent) = (vec![false; grid.genes.len()], Vec::new());
    for name in &list.genes {
        match index.find(name) {
            Some(gene) => keep[gene] = true,
            None => absent.push(name),
        }
    }
    let found = keep.iter().filter(|keep| **keep).count();
    if found == 0 {
        refuse!(
            "{} has none of the genes of {} ({}); list them as it names them: {}",
            grid.source,
            list.source,
            name_some(list.genes.iter().take(3)),
            name_some(grid.genes.iter().take(3))
        );
    }
    let kept = format!("Kept {} of {}.", counted(found, "gene"), list.source);
    notes.push(if absent.is_empty() {
        Note::info(kept)
    } else {
        Note::warning(format!(
            "{kept} {} lacks the other {}: {}.",
            grid.source,
            absent.len(),
            name_some(&absent)
        ))
    });
    references(grid, reference_genes)?.into_iter().for_each(|gene| keep[gene] = true);
    grid.keep_genes(&keep);
    Ok(())
}

/// Subtracts each sample's mean reference from its values and its limits.
///
/// The references leave the network: afterwards they sum to zero in every sample.
pub(super) fn subtract_references(
    grid: &mut Grid,
    names: &[String],
    notes: &mut Vec<Note>,
) -> Result<()> {
    let genes = references(grid, names)?;
    let names = name_some(genes.iter().map(|&gene| &grid.genes[gene]));
    // The mean of whichever references were detected would put samples on different scales.
    let n = grid.samples.len();
    let keep: Vec<_> = (0..n)
        .map(|i| genes.iter().all(|gene| grid.cells[gene * n + i] == Cell::Observed))
        .collect();
    if !keep.contains(&true) {
        refuse!(
            "--reference-genes: no sample of {} has a value for {names}; choose other genes",
            grid.source
        );
    }
    grid.leave_out(&keep, "in which a reference gene is undetected or missing", notes);
    let mean =
        |i: usize| genes.iter().map(|&gene| grid.gene(gene)[i]).sum::<f64>() / genes.len() as f64;
    let shifts: Vec<f64> = (0..grid.samples.len()).map(mean).collect();
    grid.values.iter_mut().zip(shifts.iter().cycle()).for_each(|(value, shift)| *value -= shift);
    grid.keep_genes(&(0..grid.genes.len()).map(|gene| !genes.contains(&gene)).collect::<Vec<_>>());
    let what = if genes.len() == 1 { names } else { format!("the mean of {names}") };
    notes.push(Note::info(format!("Subtracted {what} from each sample's values and limits. Reference genes are not in the network.")));
    Ok(())
}

/// Keeps the genes with the largest variance, in their order.
pub(super) fn keep_most_variable(
    grid: &mut Grid,
    wanted: usize,
    notes: &mut Vec<Note>,
) -> Result<()> {
    let p = grid.genes.len();
    if wanted < 2 {
        return Err(Error::Settings(format!(
            "--top-variable is {wanted}; a network needs two genes or more"
        )));
    } else if wanted >= p {
        return Ok(());
    }
    let variances: Vec<f64> = (0..p)
        .into_par_iter()
        .map(|gene| mean_and_variance(grid.gene(gene).iter().copied()).1)
        .collect();
    // Standardised genes differ only by rounding, which would pick them at random.
    let mut order: Vec<usize> = (0..p).collect();
    order.sort_by(|&a, &b| {
        variances[b].total_cmp(&variances[a]).then(grid.genes[a].cmp(&grid.genes[b]))
    });
    if variances[order[0]] < 1.001 * variances[order[p - 1 - p / 10]] {
        refuse!(
            "--top-variable: the genes of {} all have the same variance; choose some with --genes",
            grid.source
        );
    }
    let mut keep = vec![false; p];
    order[..wanted].iter().for_each(|&gene| keep[gene] = true);
    grid.keep_genes(&keep);
    notes.push(Note::info(format!("Kept the {wanted} most variable of {p} genes.")));
    Ok(())
}
