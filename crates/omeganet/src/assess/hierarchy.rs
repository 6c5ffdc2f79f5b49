//! What regulators explain in an assisted fit, and the two checks of Yi et al. on its hierarchy.

use std::collections::BTreeMap;

use crate::data::{Note, name_some};
use crate::result::{Link, Network};
use crate::{Dataset, Fit};

/// An adjusted edge is clear from this partial correlation on, and from `CLEAR_Z` standard errors.
const CLEAR: f64 = 0.1;
const CLEAR_Z: f64 = 4.0;
/// An expression entry is tiny below this share of the adjusted one.
const TINY_SHARE: f64 = 1.0 / 3.0;
/// A smaller standardised effect of a regulator cannot cancel a clear edge.
const STRONG_EFFECT: f64 = 0.25;
/// Regulators count as independent below this correlation.
const INDEPENDENT: f64 = 0.3;
/// From this correlation on they are nearly one, as the copy numbers on one amplicon are.
const ALIKE: f64 = 0.7;

/// Marks the edges that regulators explain away, and notes any sign that the hierarchy fails.
pub(super) fn examine(dataset: &Dataset, fit: &mut Fit) {
    if !(fit.model.expression && fit.model.adjusted) {
        return;
    }
    let (mut tiny, mut complementary) = (Vec::new(), Vec::new());
    let (mut edges, mut explained, mut shared) = (0, 0, 0);
    for networks in fit.networks.chunk_by_mut(|a, b| a.group == b.group) {
        let [expression, adjusted] = networks else { continue };
        let group = match fit.groups.len() {
            1 => String::new(),
            _ => format!(" in {}", fit.groups[adjusted.group]),
        };
        let pair = |(a, b): (usize, usize)| format!("{}–{}{group}", fit.genes[a], fit.genes[b]);
        for edge in &mut expression.edges {
            let (a, b) = (edge.gene_a, edge.gene_b);
            edge.explained_away = adjusted.edge(a, b).is_none();
            edges += 1;
            explained += usize::from(edge.explained_away);
            shared += usize::from(edge.explained_away && share_a_cause(dataset, adjusted, a, b));
        }
        tiny.extend(tiny_under_clear(expression, adjusted).map(pair));
        complementary.extend(cancelling(dataset, adjusted).into_iter().map(|(genes, [r, s])| {
            format!("{} with {} on {}", fit.regulators[r], fit.regulators[s], pair(genes))
        }));
    }
    if edges == 0 {
        return;
    }
    fit.notes.push(Note::info(match explained {
        0 => format!("The regulators explain away none of the {edges} expression edges."),
        _ => format!(
            "The regulators explain away {explained} of the {edges} expression edges. In {shared} \
             of those, both genes are linked to the same regulator or to closely correlated ones."
        ),
    }));
    if !tiny.is_empty() {
        fit.notes.push(Note::warning(format!(
            "These pairs are clearly linked given the regulators but hardly without them: {}. \
             Their expression edges may be there only because the hierarchy demands it. Compare \
             with separate fits: one without --regulators and one with --no-assist.",
            name_some(&tiny)
        )));
    }
    if !complementary.is_empty() {
        fit.notes.push(Note::warning(format!(
            "Some independent regulators have complementary effects, which cancel between two \
             genes: {}. Regulators of that kind break the hierarchy when only one is measured.",
            name_some(&complementary)
        )));
    }
    if tiny.is_empty() && complementary.is_empty() {
        fit.notes.push(Note::info(
            "Nothing speaks against the hierarchy: no clear adjusted edge has a tiny expression \
             entry, and no regulators have complementary effects.",
        ));
    }
}

/// Whether two genes have a regulator in common, or their strongest regulators are alike.
fn share_a_cause(dataset: &Dataset, adjusted: &Network, a: usize, b: usize) -> bool {
    let start = |gene: usize| adjusted.links.partition_point(|link| link.gene < gene);
    let [own, other] = [a, b].map(|gene| &adjusted.links[start(gene)..start(gene + 1)]);
    let is_common =
        |link: &Link| other.binary_search_by_key(&link.regulator, |l| l.regulator).is_ok();
    let strongest = |links: &[Link]| {
        links.iter().max_by(|x, y| x.effect.abs().total_cmp(&y.effect.abs())).map(|l| l.regulator)
    };
    let likeness = || correlation(dataset, adjusted.group, strongest(own)?, strongest(other)?);
    own.iter().any(is_common) || likeness().is_some_and(|likeness| likeness.abs() >= ALIKE)
}

fn tiny_under_clear<'a>(
    expression: &'a Network,
    adjusted: &'a Network,
) -> impl Iterator<Item = (usize, usize)> {
    let clear = CLEAR.max(CLEAR_Z / (adjusted.samples as f64).sqrt());
    adjusted.edges.iter().filter_map(move |edge| {
        let (a, b, size) = (edge.gene_a, edge.gene_b, edge.partial_correlation.abs());
        let without = expression.edge(a, b).map_or(0.0, |e| e.partial_correlation.abs());
        (size >= clear && without < TINY_SHARE * size).then_some((a, b))
    })
}

/// Gene pairs that one regulator moves together and an independent one moves apart about as far.
fn cancelling(dataset: &Dataset, adjusted: &Network) -> Vec<((usize, usize), [usize; 2])> {
    let mut strong: Vec<&Link> =
        adjusted.links.iter().filter(|link| link.effect.abs() >= STRONG_EFFECT).collect();
    strong.sort_unstable_by_key(|link| (link.regulator, link.gene));
    // For each pair, the largest covariance of either sign that one regulator brings.
    let mut largest = BTreeMap::<_, [(f64, usize); 2]>::new();
    for targets in strong.chunk_by(|a, b| a.regulator == b.regulator) {
        for (j, b) in targets.iter().enumerate() {
            for a in &targets[..j] {
                let covariance = a.effect * b.effect;
                let both = largest.entry((a.gene, b.gene)).or_default();
                let best = &mut both[usize::from(covariance < 0.0)];
                if covariance.abs() > best.0 {
                    *best = (covariance.abs(), a.regulator);
                }
            }
        }
    }
    let complementary = |(genes, [(together, r), (apart, s)]): (_, [(f64, usize); 2])| {
        let cancel = together.min(apart) >= 0.5 * together.max(apart);
        (cancel && correlation(dataset, adjusted.group, r, s)?.abs() < INDEPENDENT)
            .then_some((genes, [r, s]))
    };
    largest.into_iter().filter_map(complementary).collect()
}

/// Of two regulators, on the samples of a group that have both.
fn correlation(dataset: &Dataset, group: usize, r: usize, s: usize) -> Option<f64> {
    let values = &dataset.regulators.as_ref()?.values;
    let pairs: Vec<(f64, f64)> = (0..values.nrows())
        .filter(|&i| dataset.group_of[i] == group)
        .map(|i| (values[(i, r)], values[(i, s)]))
        .filter(|(x, y)| !(x + y).is_nan())
        .collect();
    let mean = |f: &dyn Fn(f64, f64) -> f64| {
        pairs.iter().map(|&(x, y)| f(x, y)).sum::<f64>() / pairs.len() as f64
    };
    let (a, b) = (mean(&|x, _| x), mean(&|_, y| y));
    let variances = mean(&|x, _| (x - a).powi(2)) * mean(&|_, y| (y - b).powi(2));
    Some(mean(&|x, y| (x - a) * (y - b)) / variances.sqrt())
}
