//! Checks a table's shape, reads its words and finds its row names.

use std::borrow::Cow;
use std::collections::HashSet;

use super::inputs::place;
use super::names::Header;
use super::text::{Word, is_gap, number};
use super::{DataSettings, Decimal, GenesIn, Table};
use crate::data::{Note, check_cells};
use crate::{Error, Result};

impl Table {
    pub(super) fn height(&self) -> usize {
        self.values.len() / self.columns.len().max(1)
    }

    /// A cell's index in `values`.
    fn at(&self, row: usize, column: usize) -> usize {
        if self.by_column {
            column * self.height() + row
        } else {
            row * self.columns.len() + column
        }
    }

    /// Makes the table fit for the other methods, or says why it is none.
    pub(super) fn check(&mut self, settings: &DataSettings) -> Result<()> {
        let (height, width) = (self.height(), self.columns.len());
        if height == 0 || width == 0 {
            refuse!(
                "{} has no values; it needs a header and a row for each sample or gene",
                self.source
            );
        }
        check_cells(&self.source, height, width)?;
        self.words.sort_by_key(|(index, _)| *index);
        if height * width != self.values.len()
            || ![0, height].contains(&self.rows.len())
            || self.words.last().is_some_and(|(index, _)| *index >= self.values.len())
        {
            refuse!("{}: the numbers of names and of cells do not agree", self.source);
        }
        for name in self.rows.iter_mut().chain(&mut self.columns) {
            if name.trim().len() < name.len() {
                *name = name.trim().into();
            }
        }
        for k in 0..self.words.len() {
            let at = self.at(self.words[k].0 / width, self.words[k].0 % width);
            self.values[at] = f64::NAN;
        }
        let words = self.words.iter().map(|(_, word)| word.as_str());
        self.decimal = settings.decimal.or(self.decimal).or_else(|| Decimal::of(words));
        Ok(())
    }

    fn written(&self, row: usize, column: usize) -> Option<&str> {
        let index = row * self.columns.len() + column;
        let found = self.words.binary_search_by_key(&index, |(index, _)| *index).ok()?;
        Some(self.words[found].1.trim())
    }

    /// A cell as a label, which is empty for a gap.
    pub(super) fn text(&self, row: usize, column: usize) -> Cow<'_, str> {
        let value = self.values[self.at(row, column)];
        match self.written(row, column) {
            Some(text) if !is_gap(text) => text.into(),
            None if !value.is_nan() => value.to_string().into(),
            _ => "".into(),
        }
    }

    /// A cell as a name, which may well be `NA` or `nan`.
    pub(super) fn name(&self, row: usize, column: usize) -> Cow<'_, str> {
        self.written(row, column).map_or_else(|| self.text(row, column), Cow::from)
    }

    /// A cell as a measurement.
    pub(super) fn word(&self, row: usize, column: usize) -> Word {
        match self.values[self.at(row, column)] {
            value if !value.is_nan() => Word::Number(value),
            _ => self.written(row, column).map_or(Word::Gap, |text| Word::of(text, self.decimal)),
        }
    }

    pub(super) fn place(&self, row: usize) -> String {
        place(&self.source, &self.lines, row)
    }

    /// The error for a cell that should be a measurement and is not.
    pub(super) fn unreadable(&self, row: usize, column: usize) -> Error {
        let text = self.name(row, column);
        let marks = [Decimal::Point, Decimal::Comma];
        let remedy = match self.decimal {
            _ if marks.iter().all(|mark| mark.parse(&text).is_none()) => {
                "is not a number; correct it, or write NA for a missing value"
            }
            None => {
                "may have a decimal comma or a thousands mark; give --decimal comma or --decimal point"
            }
            Some(_) => "has another decimal mark than the other numbers; write them all alike",
        };
        let name = self.rows.get(row).map_or(String::new(), |name| format!(" ({name})"));
        let text: String = text.chars().take(40).collect();
        Error::Data(format!(
            "{}{name}, column {}: \"{text}\" {remedy}",
            self.place(row),
            self.columns[column]
        ))
    }

    /// Gives the rows their names. Returns the columns that are used up by that.
    pub(super) fn name_rows(&mut self, settings: &DataSettings) -> Result<Vec<usize>> {
        let headers: Vec<_> = self.columns.iter().map(|name| Header::of(name)).collect();
        let height = self.height();
        let names = |j: usize| (0..height).map(|i| self.name(i, j).into()).collect::<Vec<String>>();
        let with = |wanted: Header| headers.iter().position(|header| *header == wanted);
        let named = [Header::Sample, Header::Patient, Header::Symbol, Header::GeneId, Header::Id];
        let named = named.into_iter().find_map(with);
        let mut numbers = None;
        let chosen = if !self.rows.is_empty() {
            // A data frame that has its IDs in a column still has row numbers.
            match named.filter(|_| is_running(&self.rows)) {
                Some(column) => Some(column),
                None => return Ok(Vec::new()),
            }
        } else {
            let first = names(0);
            let unique = first.iter().collect::<HashSet<_>>().len() == height;
            let values: Vec<_> =
                first.iter().filter_map(|name| number(name, self.decimal)).collect();
            let is_text = 2 * values.len()
                < (0..height).filter(|&i| self.word(i, 0) != Word::Gap).count()
                && (0..height).any(|i| self.word(i, 0) == Word::Other);
            match headers[0] {
                Header::Blank | Header::Name if is_running(&first) => {
                    numbers = Some(0);
                    named.or(numbers)
                }
                Header::Patient if !unique => named,
                header if header == Header::Blank || header.names_rows() => Some(0),
                _ if settings.uses_column(&self.columns[0]) => named,
                _ if is_text && unique => Some(0),
                _ if named.is_some() => named,
                Header::Name if is_text => Some(0),
                _ if !unique || values.iter().any(|value| value.fract() != 0.0) => None,
                _ if values.is_sorted() || self.values.iter().any(|v| v.fract().abs() > 0.0) => {
                    Some(0)
                }
                _ => refuse!(
                    "{}: the first column, {}, may hold IDs or values; head it \"sample\" or \"gene\", \
                     or put a column of IDs before it",
                    self.source,
                    self.columns[0]
                ),
            }
        };
        let Some(column) = chosen else {
            self.rows = (1..=height).map(|row| row.to_string()).collect();
            self.genes_in = self.genes_in.or(Some(GenesIn::Columns));
            self.notes.push(Note::info(format!(
                "{} has no column of IDs, so its rows were numbered.",
                self.source
            )));
            return Ok(Vec::new());
        };

        self.rows = names(column);
        if headers[column] != Header::Blank {
            self.corner = self.columns[column].clone();
        }
        Ok([column].into_iter().chain(numbers).collect())
    }
}

/// Whether the names just count the rows, from 0 or from 1.
pub fn is_running(names: &[String]) -> bool {
    [0, 1]
        .into_iter()
        .any(|start| names.iter().zip(start..).all(|(name, i)| name.parse() == Ok::<usize, _>(i)))
}
