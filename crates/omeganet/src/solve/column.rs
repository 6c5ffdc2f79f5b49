//! One gene's column of Θ and Ψ in all networks, stored sparsely.

use rayon::prelude::*;

use super::scope::Scope;
use super::{Entry, Precision};

#[derive(Debug, Clone, Default)]
pub struct Column {
    /// θ_jj of each network.
    pub diagonal: Vec<f64>,
    /// The working set, ascending: the non-zero rows and those about to be.
    pub rows: Vec<usize>,
    /// For each row, its value in each network followed by its thresholds.
    cells: Vec<f64>,
}

impl Column {
    pub fn new(diagonal: Vec<f64>) -> Self {
        Self { diagonal, ..Self::default() }
    }

    pub fn with_capacity(diagonal: Vec<f64>, rows: usize) -> Self {
        let cells = Vec::with_capacity(rows * (2 * diagonal.len() + 1));
        Self { diagonal, rows: Vec::with_capacity(rows), cells }
    }

    #[inline(always)]
    fn width(&self) -> usize {
        2 * self.diagonal.len() + 1
    }

    #[inline(always)]
    pub fn values(&self, k: usize) -> &[f64] {
        &self.cells[k * self.width()..][..self.diagonal.len()]
    }

    #[inline(always)]
    pub fn values_mut(&mut self, k: usize) -> &mut [f64] {
        let start = k * self.width();
        &mut self.cells[start..][..self.diagonal.len()]
    }

    #[inline(always)]
    pub fn thresholds(&self, k: usize) -> &[f64] {
        &self.cells[k * self.width()..][self.diagonal.len()..self.width()]
    }

    /// The rows that a network of `size` members has.
    #[inline(always)]
    pub fn rows_below(&self, size: usize) -> &[usize] {
        match self.rows.last() {
            Some(&last) if last >= size => &self.rows[..self.rows.partition_point(|&i| i < size)],
            _ => &self.rows,
        }
    }

    /// Network `m`'s value and threshold in one row.
    #[inline(always)]
    pub fn cell(&self, k: usize, m: usize) -> (f64, f64) {
        let at = k * self.width() + m;
        (self.cells[at], self.cells[at + self.diagonal.len()])
    }

    /// Network `m`'s value in each row.
    #[inline(always)]
    pub fn values_of(&self, m: usize) -> impl ExactSizeIterator<Item = f64> {
        let width = self.width();
        (0..self.rows.len()).map(move |k| self.cells[k * width + m])
    }

    /// Appends row `i` to this column of gene `j`, with the thresholds that hold at `values`.
    #[inline]
    pub fn push(&mut self, scope: &Scope, (i, j): (usize, usize), values: &[f64]) {
        self.rows.push(i);
        self.cells.extend_from_slice(values);
        let start = self.cells.len();
        self.cells.resize(start + values.len() + 1, 0.0);
        scope.thresholds(i, j, values, &mut self.cells[start..]);
    }

    /// Drops the rows that are zero in every network.
    #[inline]
    pub fn prune(&mut self) {
        let (width, mut kept) = (self.width(), 0);
        for k in 0..self.rows.len() {
            if self.values(k).iter().fold(false, |any, &value| any | (value != 0.0)) {
                if kept < k {
                    self.rows[kept] = self.rows[k];
                    self.cells.copy_within(k * width..(k + 1) * width, kept * width);
                }
                kept += 1;
            }
        }
        self.rows.truncate(kept);
        self.cells.truncate(kept * width);
    }

    /// Merges new, ascending `rows` into the column of gene `j`, as zeros.
    pub fn admit(&mut self, scope: &Scope, j: usize, rows: &[(usize, f64)]) {
        let (width, mut old) = (self.width(), self.rows.len());
        self.rows.resize(old + rows.len(), 0);
        self.cells.resize(self.rows.len() * width, 0.0);
        for (before, &(i, _)) in rows.iter().enumerate().rev() {
            let first = self.rows[..old].partition_point(|&row| row < i);
            let at = first + before;
            self.rows.copy_within(first..old, at + 1);
            self.cells.copy_within(first * width..old * width, (at + 1) * width);
            self.rows[at] = i;
            let (values, thresholds) =
                self.cells[at * width..][..width].split_at_mut(self.diagonal.len());
            values.fill(0.0);
            scope.thresholds(i, j, values, thresholds);
            old = first;
        }
    }
}

/// Pairs each column's entries with their mirror images in the other columns.
pub struct Mirror<'a> {
    columns: &'a [Column],
    /// For each gene, the genes whose columns have it as a row, and at which position.
    holders: Vec<Vec<(usize, usize)>>,
    zeros: Vec<f64>,
}

impl<'a> Mirror<'a> {
    pub fn new(scope: &Scope, columns: &'a [Column]) -> Self {
        let mut holders: Vec<_> =
            columns.iter().map(|c| Vec::with_capacity(c.rows.len() + 4)).collect();
        for (j, column) in columns.iter().enumerate() {
            for (k, &i) in column.rows.iter().enumerate().take_while(|&(_, &i)| i < scope.genes) {
                holders[i].push((j, k));
            }
        }
        Self { columns, holders, zeros: vec![0.0; scope.networks()] }
    }

    /// Calls `each(row, position in column j, its values, their mirror image)` for every row that
    /// either side has, ascending. A link is its own mirror image.
    #[inline]
    pub fn each_row(&self, j: usize, mut each: impl FnMut(usize, Option<usize>, &[f64], &[f64])) {
        let own = &self.columns[j];
        let (mut mine, mut theirs) = (
            own.rows.iter().copied().zip(0..).peekable(),
            self.holders[j].iter().copied().peekable(),
        );
        let row = |entry: Option<&(usize, usize)>| entry.map_or(usize::MAX, |entry| entry.0);
        while let i @ ..usize::MAX = row(mine.peek()).min(row(theirs.peek())) {
            let at = mine.next_if(|entry| entry.0 == i).map(|entry| entry.1);
            let values = at.map_or(&self.zeros[..], |k| own.values(k));
            let unmatched = if i < self.columns.len() { &self.zeros } else { values };
            each(
                i,
                at,
                values,
                theirs
                    .next_if(|entry| entry.0 == i)
                    .map_or(unmatched, |(_, k)| self.columns[i].values(k)),
            );
        }
    }
}

/// The symmetric matrices that `columns` stand for, with thresholds taken at their values.
///
/// Each edge was estimated twice, once from either gene, and takes the mean. Taking one of the two
/// would leave an error along the data's main factor, which inverting Θ magnifies a hundredfold.
pub fn symmetric(scope: &Scope, columns: &[Column]) -> Vec<Column> {
    let mirror = Mirror::new(scope, columns);
    let merge = |(j, own): (usize, &Column)| {
        let mut out = Column::with_capacity(own.diagonal.clone(), own.rows.len() + 4);
        let mut mean = vec![0.0; own.diagonal.len()];
        mirror.each_row(j, |i, _, own, other| {
            mean.iter_mut()
                .zip(own.iter().zip(other))
                .for_each(|(mean, (a, b))| *mean = (a + b) / 2.0);
            if mean.iter().any(|&value| value != 0.0) {
                out.push(scope, (i, j), &mean);
            }
        });
        out
    };
    columns.par_iter().with_min_len(256).enumerate().map(merge).collect()
}

/// Appends gene `j`'s symmetric `column` to the networks, in the units that are penalised.
pub fn export(scope: &Scope, j: usize, column: &Column, networks: &mut [Precision]) {
    let gene = scope.members[j];
    for (network, d) in networks.iter_mut().zip(&column.diagonal) {
        network.diagonal.push(d / scope.scale(j).powi(2));
    }
    for (k, &i) in column.rows.iter().enumerate().filter(|&(_, &i)| i > j) {
        for (network, &value) in
            networks.iter_mut().zip(column.values(k)).filter(|(_, v)| **v != 0.0)
        {
            let (other, value) = (scope.members[i], value / (scope.scale(i) * scope.scale(j)));
            match other.checked_sub(scope.problem.genes) {
                Some(other) => network.links.push(Entry { gene, other, value }),
                None => network.edges.push(Entry { gene, other, value }),
            }
        }
    }
}

/// The reverse of [`export`], for a scope that covers the whole problem.
pub fn import(scope: &Scope, networks: &[Precision]) -> Vec<Column> {
    let mut entries = vec![Vec::new(); scope.genes];
    for (m, network) in networks.iter().enumerate() {
        for edge in &network.edges {
            entries[edge.gene].push((edge.other, m, edge.value));
            entries[edge.other].push((edge.gene, m, edge.value));
        }
        network
            .links
            .iter()
            .for_each(|l| entries[l.gene].push((scope.genes + l.other, m, l.value)));
    }
    let mut values = vec![0.0; networks.len()];
    let column = |(j, mut entries): (usize, Vec<(usize, usize, f64)>)| {
        let mut column =
            Column::new(networks.iter().map(|n| n.diagonal[j] * scope.scale(j).powi(2)).collect());
        entries.sort_by_key(|entry| entry.0);
        for row in entries.chunk_by(|a, b| a.0 == b.0) {
            values.fill(0.0);
            row.iter()
                .for_each(|&(i, m, value)| values[m] = value * scope.scale(i) * scope.scale(j));
            column.push(scope, (row[0].0, j), &values);
        }
        column
    };
    entries.into_iter().enumerate().map(column).collect()
}
