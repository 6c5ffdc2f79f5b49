//! Splits the variables into sets between which the solution has no edge.

use super::kernels::padded;
use super::scan::{self, Scanner};
use super::scope::{Probe, Scope};
use super::{Penalty, Problem};

/// Smaller components are solved together, as setting each one up would cost more than solving it.
const SMALLEST: usize = 24;

/// Sets of ascending indices that cover all genes. The regulators stay together, in one set or none.
pub fn split(problem: &Problem, penalty: &Penalty) -> Vec<Vec<usize>> {
    let all: Vec<usize> = (0..problem.scale.len()).collect();
    let scope = Scope::new(problem, penalty, &all);
    let mut sets = Sets::new(all.len());
    (scope.genes + 1..all.len()).for_each(|r| sets.join(scope.genes, r));

    // Between components the fitted covariance is zero, so the gap is the sample covariance.
    let zeros = vec![0.0; padded::<f64>(all.len()).max(scope.networks())];
    let mut sample = vec![zeros.clone(); scope.networks()];
    let (mut scanner, mut probe) = (Scanner::<f64>::new(&scope), Probe::new(&scope));
    for j in (0..scope.genes).rev() {
        for (sample, network) in sample.iter_mut().zip(&problem.networks) {
            let whole = network.covariance.col_as_slice(j);
            [0..j, scope.genes..whole.len()]
                .into_iter()
                .for_each(|rows| sample[rows.clone()].copy_from_slice(&whole[rows]));
        }
        scanner.scan(&scope, (j, &[]), j, 0.0, |m| (&sample[m], &zeros));
        for &(i, _) in &scanner.hits {
            let gap = |m: usize| scope.covariance(m, i, j);
            if sets.label[i] != sets.label[j]
                && (scan::is_exact(&scope, j)
                    || scope.residual((i, j), &zeros[..scope.networks()], gap, &mut probe) > 0.0)
            {
                sets.join(i, j);
            }
        }
    }

    let (mut blocks, mut lump) = (Vec::new(), Vec::new());
    for set in sets.members.into_iter().filter(|set| set.iter().any(|&i| i < scope.genes)) {
        if set.len() >= SMALLEST {
            blocks.push(set);
        } else {
            lump.extend(set);
            if lump.len() >= SMALLEST {
                blocks.push(std::mem::take(&mut lump));
            }
        }
    }
    blocks.extend((!lump.is_empty()).then_some(lump));
    blocks.iter_mut().for_each(|block| block.sort_unstable());
    blocks
}

/// Disjoint sets with a direct label, since real data ask "same set?" millions of times.
struct Sets {
    label: Vec<usize>,
    members: Vec<Vec<usize>>,
}

impl Sets {
    fn new(size: usize) -> Self {
        Self { label: (0..size).collect(), members: (0..size).map(|i| vec![i]).collect() }
    }

    fn join(&mut self, i: usize, j: usize) {
        let (a, b) = (self.label[i], self.label[j]);
        let (small, large) =
            if self.members[a].len() < self.members[b].len() { (a, b) } else { (b, a) };
        let moved = std::mem::take(&mut self.members[small]);
        moved.iter().for_each(|&k| self.label[k] = large);
        self.members[large].extend(moved);
    }
}
