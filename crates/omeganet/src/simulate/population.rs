//! Each group's joint precision matrix of genes and regulators.

use rand::RngExt;
use rand::seq::index;

use super::graphs::{self, YI_PROBABILITY};
use super::spectrum::smallest_eigenvalue;
use super::{Design, Graph};
use crate::random::Stream;
use crate::solve::{Entry, Factor, Precision};
use crate::{Error, Result};

const SMALLEST_EIGENVALUE: f64 = 0.2;
/// σ of Yi et al.
const YI_DIAGONAL: f64 = 10.0;
/// What Yi et al. add to every entry of the regulators' block.
const YI_BETWEEN_REGULATORS: f64 = 0.5;

/// The distribution of one group.
pub(super) struct Population {
    /// Its Θ covers the genes, followed by the regulators.
    pub joint: Precision,
    pub factor: Factor,
}

/// The papers fix the diagonal, so a draw that is not positive definite is drawn again.
pub(super) fn draw(design: &Design, stream: &mut Stream) -> Result<Vec<Population>> {
    let factored = |joint| Some(Population { factor: Factor::for_sampling(&joint)?, joint });
    (0..20).find_map(|_| joints(design, stream).into_iter().map(factored).collect()).ok_or_else(
        || {
            Error::Settings(
                "the paper's diagonal is too small for this many edges: no draw was positive \
                 definite; lower --genes, --regulators, --probability or --differ"
                    .into(),
            )
        },
    )
}

fn joints(design: &Design, stream: &mut Stream) -> Vec<Precision> {
    let size = design.genes + design.regulators;
    let shared = regulator_entries(design, stream);
    let mut groups = gene_entries(design, stream);
    groups.iter_mut().for_each(|edges| edges.extend(&shared));
    // One diagonal for all groups, so that a shared weight is a shared partial correlation.
    let diagonal = match design.graph {
        Graph::Sottile if design.regulators == 0 && design.differ == 0.0 => 1.0,
        Graph::Yi | Graph::YiBlocks => YI_DIAGONAL,
        _ => {
            let smallest = groups.iter().map(|edges| smallest_eigenvalue(size, edges, stream));
            SMALLEST_EIGENVALUE - smallest.fold(0.0, f64::min)
        }
    };
    let complete = |edges| {
        let mut joint = Precision { diagonal: vec![diagonal; size], edges, links: Vec::new() };
        if design.graph.is_yi() {
            joint.diagonal[design.genes..].iter_mut().for_each(|d| *d += YI_BETWEEN_REGULATORS);
        }
        add_violations(design, &mut joint, diagonal);
        joint.edges.sort_unstable_by_key(|e| (e.gene, e.other));
        joint
    };
    groups.into_iter().map(complete).collect()
}

fn gene_entries(design: &Design, stream: &mut Stream) -> Vec<Vec<Entry>> {
    let genes = design.genes - 2 * design.violations;
    let weighted = |(gene, other), stream: &mut Stream| {
        let value = match design.graph {
            Graph::Sottile => stream.random_range(0.3..0.5),
            Graph::Yi | Graph::YiBlocks => 1.0,
            _ => stream.random_range(0.3..0.6) * if stream.random_bool(0.75) { -1.0 } else { 1.0 },
        };
        Entry { gene, other, value }
    };
    let pairs = graphs::draw(design.graph, genes, design.probability, stream);
    let mut groups = vec![pairs.iter().map(|&pair| weighted(pair, stream)).collect::<Vec<_>>()];
    for _ in 1..design.samples.len() {
        let (kept, added) = graphs::rewire(&pairs, genes, design.differ, stream);
        let mut edges: Vec<Entry> = (kept.into_iter())
            .map(|e| if design.own_weights { weighted(pairs[e], stream) } else { groups[0][e] })
            .collect();
        edges.extend(added.into_iter().map(|pair| weighted(pair, stream)));
        groups.push(edges);
    }
    groups
}

/// Links, and entries between regulators. All groups share them.
fn regulator_entries(design: &Design, stream: &mut Stream) -> Vec<Entry> {
    let genes = design.genes - 2 * design.violations;
    let mut entries = Vec::new();
    for other in design.genes..design.genes + design.regulators - design.violations {
        let entry = |gene, value| Entry { gene, other, value };
        if design.graph.is_yi() {
            let probability = design.probability.unwrap_or(YI_PROBABILITY);
            let targets = (0..genes).filter(|_| stream.random_bool(probability));
            entries.extend(targets.map(|gene| entry(gene, 1.0)));
            entries.extend((design.genes..other).map(|r| entry(r, YI_BETWEEN_REGULATORS)));
        } else {
            // Like a copy-number segment, a regulator raises the few genes that lie on it.
            let count = stream.random_range(1..=3).min(genes);
            let targets = index::sample(stream, genes, count).into_iter();
            entries.extend(targets.map(|gene| entry(gene, -stream.random_range(0.7..0.9))));
        }
    }
    entries
}

/// The last genes come in pairs R₁ + R₂ + ε and R₁ − R₂ + ε, with only R₁ measured (Yi et al.,
/// section 2.1.1). Their joint precision with R₁ is a multiple of (2, 1, −3; 1, 2, −3; −3, −3, 9).
fn add_violations(design: &Design, joint: &mut Precision, diagonal: f64) {
    let unit = diagonal / 2.0;
    for v in 1..=design.violations {
        let (a, regulator) = (design.genes - 2 * v, design.genes + design.regulators - v);
        joint.diagonal[regulator] = 9.0 * unit;
        let entries = [(a, a + 1, 1.0), (a, regulator, -3.0), (a + 1, regulator, -3.0)];
        joint.edges.extend(entries.map(|(gene, other, x)| Entry { gene, other, value: x * unit }));
    }
}
