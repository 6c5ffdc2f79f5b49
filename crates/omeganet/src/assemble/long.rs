//! Measurements that come one to a row: sample, gene and value.

use std::collections::HashMap;

use super::grid::{Grid, Label, Numbering};
use super::names::{Header, key};
use super::text::Word;
use super::{DataSettings, Repeats, Table};
use crate::Result;
use crate::data::{Cell, Note, counted, name_some};

/// Collects measurements in any order.
#[derive(Default)]
pub(super) struct Collector {
    grid: Grid,
    samples: Numbering,
    genes: Numbering,
    places: Vec<(usize, usize)>,
}

impl Collector {
    pub fn new(source: &str) -> Self {
        Self { grid: Grid { source: source.into(), ..Grid::default() }, ..Self::default() }
    }

    pub fn sample(&mut self, name: &str) -> usize {
        self.samples.number(name)
    }

    /// Numbers a gene. `gapdh` on one plate is `GAPDH` on another.
    pub fn gene(&mut self, name: &str, occurrence: usize) -> usize {
        self.genes.number_as(&format!("{occurrence} {}", name.to_uppercase()), name)
    }

    pub fn push(&mut self, sample: usize, gene: usize, word: Word) {
        self.push_cell(sample, gene, f64::NAN, Cell::Missing);
        self.grid.set(self.places.len() - 1, word);
    }

    pub fn push_cell(&mut self, sample: usize, gene: usize, value: f64, cell: Cell) {
        self.places.push((sample, gene));
        self.grid.values.push(value);
        self.grid.cells.push(cell);
    }

    /// Records what a column says of a sample, which must be the same wherever it is said.
    pub fn describe(&mut self, sample: usize, column: &str, value: &str) -> Result<()> {
        let labels = &mut self.grid.labels;
        let index = labels.iter().position(|label| label.name == column).unwrap_or_else(|| {
            labels.push(Label { name: column.into(), values: Vec::new() });
            labels.len() - 1
        });
        let values = &mut labels[index].values;
        values.resize(values.len().max(sample + 1), String::new());
        if values[sample].is_empty() {
            values[sample] = value.into();
        } else if !value.is_empty() && values[sample].to_lowercase() != value.to_lowercase() {
            refuse!(
                "{}: sample {} has both \"{}\" and \"{value}\" as {column}; give different samples different names",
                self.grid.source,
                self.samples.names[sample],
                values[sample]
            );
        }
        Ok(())
    }

    pub fn finish(mut self) -> Grid {
        let n = self.samples.names.len();
        self.grid.labels.iter_mut().for_each(|label| label.values.resize(n, String::new()));
        Grid {
            samples: self.samples.names,
            genes: self.genes.names,
            places: Some(self.places),
            ..self.grid
        }
    }
}

/// Where a long table keeps what.
pub(super) struct Long {
    sample: usize,
    gene: usize,
    value: usize,
}

/// Whether this header is that of qPCR cycles.
fn is_ct(header: &str) -> bool {
    ["ct", "cq", "cp", "ctvalue", "cqvalue"].contains(&key(header).as_str())
}

impl Long {
    /// Recognises the long form by its headers. Row names, if any, become a column.
    pub fn of(table: &mut Table) -> Option<Self> {
        let named = !table.rows.is_empty();
        let headers: Vec<_> = table.columns.iter().chain(named.then_some(&table.corner)).collect();
        let kinds: Vec<_> = headers.iter().map(|name| Header::of(name)).collect();
        let first = |wanted: &[Header]| {
            wanted.iter().find_map(|kind| kinds.iter().position(|own| own == kind))
        };
        let called =
            |keys: &[&str]| headers.iter().position(|name| keys.contains(&key(name).as_str()));
        let sample = first(&[Header::Sample, Header::Patient, Header::Id])?;
        let gene = first(&[Header::Symbol, Header::GeneId]).or_else(|| called(&["variable"]))?;
        let values = [
            "value",
            "expression",
            "expr",
            "count",
            "counts",
            "tpm",
            "fpkm",
            "intensity",
            "abundance",
            "dct",
            "deltact",
        ];
        let value =
            headers.iter().position(|name| is_ct(name)).or_else(|| called(&values)).or_else(
                || {
                    let mut rest = (0..headers.len())
                        .filter(|&j| j != sample && j != gene && kinds[j] == Header::Name);
                    rest.next().filter(|_| rest.next().is_none())
                },
            )?;
        if named {
            table.rows_to_column();
        }
        Some(Self { sample, gene, value })
    }

    pub fn read(
        &self,
        mut table: Table,
        settings: &DataSettings,
        notes: &mut Vec<Note>,
    ) -> Result<Grid> {
        let others =
            (0..table.columns.len()).filter(|j| ![self.sample, self.gene, self.value].contains(j));
        let used: Vec<_> =
            others.clone().filter(|&j| settings.uses_column(&table.columns[j])).collect();
        let design: Vec<_> =
            others.clone().filter(|&j| tells_samples_apart(&table.columns[j])).collect();
        let is_ct = is_ct(&table.columns[self.value]);
        let mut collector = Collector::new(&table.source);
        let mut totals = Vec::new();
        let mut seen: HashMap<(usize, usize), (usize, usize)> = HashMap::new();
        for row in 0..table.height() {
            let (sample, gene) = (table.name(row, self.sample), table.name(row, self.gene));
            if [&sample, &gene].iter().any(|name| Header::of(name) == Header::Summary) {
                totals.push(format!("{sample} {gene}").trim().to_string());
                continue;
            }
            let word = match table.word(row, self.value) {
                Word::Other => return Err(table.unreadable(row, self.value)),
                Word::Gap if sample.is_empty() || gene.is_empty() => continue,
                Word::Gap if is_ct && table.name(row, self.value).eq_ignore_ascii_case("N/A") => {
                    Word::NoCt
                }
                _ if sample.is_empty() => refuse!(
                    "{}: the value has no sample; name it or delete the row",
                    table.place(row)
                ),
                word => word,
            };
            let mut place = (collector.sample(&sample), collector.gene(&gene, 0));
            let (first, times) = seen.entry(place).or_insert((row, 0));
            *times += 1;
            let differs = |j: &&usize| table.text(*first, **j) != table.text(row, **j);
            match (settings.repeats, design.iter().find(differs)) {
                (Some(Repeats::Separate), _) if *times > 1 => {
                    place.0 = collector.sample(&format!("{sample} ({times})"))
                }
                (None, Some(&column)) => refuse!(
                    "{}: {sample} has {gene} again with another {}; give different samples different \
                     names, or --repeats average for technical replicates",
                    table.place(row),
                    table.columns[column]
                ),
                _ => {}
            }
            collector.push(place.0, place.1, word);
            for &column in &used {
                collector.describe(place.0, &table.columns[column], &table.text(row, column))?;
            }
        }
        let mut grid = collector.finish();
        grid.is_ct |= is_ct;
        grid.columns = others.map(|j| table.columns[j].clone()).collect();
        notes.push(Note::info(format!(
            "Read {} × {} from {}, in long form ({}).",
            counted(grid.samples.len(), "sample"),
            counted(grid.genes.len(), "gene"),
            table.source,
            counted(grid.values.len(), "row")
        )));
        if !totals.is_empty() {
            notes.push(Note::warning(format!(
                "Left out as totals in {}: {}.",
                table.source,
                name_some(totals)
            )));
        }
        notes.append(&mut table.notes);
        Ok(grid)
    }
}

/// Whether rows that differ in this column are different samples, not replicates.
fn tells_samples_apart(header: &str) -> bool {
    matches!(Header::of(header), Header::Design | Header::Patient)
        && !["replicate", "well", "date"].contains(&key(header).as_str())
}

impl Table {
    /// Makes the row names the last column.
    fn rows_to_column(&mut self) {
        let width = self.columns.len();
        if self.by_column {
            self.values.resize(self.values.len() + self.rows.len(), f64::NAN);
        } else {
            let rows = self.values.chunks(width);
            self.values = rows.flat_map(|row| row.iter().copied().chain([f64::NAN])).collect();
        }
        self.words.iter_mut().for_each(|(index, _)| *index += *index / width);
        self.words.extend(
            self.rows.drain(..).enumerate().map(|(i, name)| (i * (width + 1) + width, name)),
        );
        self.words.sort_by_key(|(index, _)| *index);
        self.columns.push(std::mem::take(&mut self.corner));
    }
}
