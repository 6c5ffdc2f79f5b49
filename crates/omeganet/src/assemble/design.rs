//! What the descriptions of samples are used for: filters, groups and covariates.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use faer::Mat;

use super::DataSettings;
use super::grid::{Grid, Label, Numbering};
use super::names::{Header, key};
use super::text::{number, numbers};
use crate::data::{Columns, Note, counted, name_some};
use crate::{Error, Result};

/// The column that a flag names.
pub(super) fn column<'a>(grid: &'a Grid, name: &str, flag: &str) -> Result<&'a Label> {
    grid.label(name).ok_or_else(|| {
        // In a clinical sheet of a hundred columns, those with a similar name are the useful ones.
        let mut columns: Vec<_> = grid.columns.iter().filter(|column| !column.is_empty()).collect();
        columns.sort_by_key(|column| !key(column).contains(&key(name)));
        Error::Data(if columns.is_empty() {
            format!(
                "{flag}: {} has no column {name}; give a sheet that has it with --samples",
                grid.source
            )
        } else {
            format!(
                "{flag}: neither {} nor a sheet has a column {name}; there are {}",
                grid.source,
                name_some(columns)
            )
        })
    })
}

/// One `--where`.
pub(super) struct Condition<'a> {
    pub column: &'a str,
    operator: &'static str,
    value: &'a str,
}

impl<'a> Condition<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let parts = text.find(['=', '!', '<', '>']).filter(|&at| at > 0).and_then(|at| {
            let operator = ["!=", "<=", ">=", "==", "=", "<", ">"]
                .into_iter()
                .find(|op| text[at..].starts_with(op))?;
            Some(Self {
                column: text[..at].trim(),
                operator,
                value: text[at + operator.len()..].trim(),
            })
        });
        parts.ok_or_else(|| {
            Error::Settings(format!("--where {text} is no condition; write COLUMN=VALUE"))
        })
    }

    fn is_equality(&self) -> bool {
        ["=", "=="].contains(&self.operator)
    }

    /// Whether each sample meets it. A sample without a value meets none.
    fn test(&self, label: &Label, settings: &DataSettings) -> Result<Vec<bool>> {
        let (wanted, is_order) = (number(self.value, None), self.operator.starts_with(['<', '>']));
        let (values, same) = (numbers(&label.values, settings.decimal), identity(self.value));
        let compare = |(text, value): (&String, Option<f64>)| match value.zip(wanted) {
            _ if text.is_empty() => Ok(None),
            Some((value, wanted)) => Ok(value.partial_cmp(&wanted)),
            None if is_order => refuse!(
                "--where: {} compares numbers, but got \"{text}\" and \"{}\"",
                self.operator,
                self.value
            ),
            None => Ok(Some(if identity(text) == same { Ordering::Equal } else { Ordering::Less })),
        };
        let orders = label.values.iter().zip(values).map(compare).collect::<Result<Vec<_>>>()?;
        if !is_order && !orders.contains(&Some(Ordering::Equal)) {
            let values: BTreeSet<_> =
                label.values.iter().filter(|value| !value.is_empty()).collect();
            refuse!(
                "--where: no sample has \"{}\" as {}; its values are {}",
                self.value,
                label.name,
                name_some(values)
            );
        }
        let holds = |order: Ordering| match self.operator {
            "!=" => order.is_ne(),
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            ">" => order.is_gt(),
            ">=" => order.is_ge(),
            _ => order.is_eq(),
        };
        Ok(orders.into_iter().map(|order| order.is_some_and(holds)).collect())
    }
}

/// What makes two labels the same. Case does not count, except in genotypes such as `Aa`.
pub(super) fn identity(label: &str) -> String {
    let lower = label.to_lowercase();
    if lower.len() == 2 && lower.as_bytes()[0] == lower.as_bytes()[1] {
        label.into()
    } else {
        lower
    }
}

/// Keeps the samples that meet every condition, where values wanted of one column are alternatives.
pub(super) fn filter(
    grid: &mut Grid,
    settings: &DataSettings,
    notes: &mut Vec<Note>,
) -> Result<()> {
    if settings.conditions.is_empty() {
        return Ok(());
    }
    let n = grid.samples.len();
    let mut demands: BTreeMap<(String, Option<usize>), Vec<bool>> = BTreeMap::new();
    for (index, text) in settings.conditions.iter().enumerate() {
        let condition = Condition::parse(text)?;
        let met = condition.test(column(grid, condition.column, "--where")?, settings)?;
        let demand = (key(condition.column), (!condition.is_equality()).then_some(index));
        demands
            .entry(demand)
            .or_insert(vec![false; n])
            .iter_mut()
            .zip(met)
            .for_each(|(any, met)| *any |= met);
    }
    grid.keep_samples(&(0..n).map(|i| demands.values().all(|met| met[i])).collect::<Vec<_>>());
    let conditions = settings.conditions.join(", ");
    if grid.samples.is_empty() {
        refuse!("--where: no sample of {} meets all of {conditions}; leave one out", grid.source);
    }
    notes.push(Note::info(format!(
        "Kept the {} of {n} samples with {conditions}.",
        grid.samples.len()
    )));
    Ok(())
}

/// Leaves out the samples that lack a group or a covariate.
pub(super) fn require_complete(
    grid: &mut Grid,
    settings: &DataSettings,
    notes: &mut Vec<Note>,
) -> Result<()> {
    let group = settings.group_by.iter().map(|name| (name.as_str(), "--group-by"));
    for (name, flag) in
        group.chain(settings.covariate_columns().map(|(name, _)| (name, "--covariates")))
    {
        let keep: Vec<_> =
            column(grid, name, flag)?.values.iter().map(|value| !value.is_empty()).collect();
        if !keep.contains(&true) {
            refuse!(
                "{flag}: no sample of {} has a value for {name}; choose another column",
                grid.source
            );
        }
        grid.leave_out(&keep, &format!("without a value for {name}"), notes);
    }
    Ok(())
}

/// The categories of a column in order of first appearance, and each sample's.
fn categories(label: &Label, notes: &mut Vec<Note>) -> (Vec<String>, Vec<usize>) {
    let mut numbering = Numbering::default();
    let of: Vec<_> =
        label.values.iter().map(|value| numbering.number_as(&identity(value), value)).collect();
    let mut spellings = vec![BTreeMap::<&String, usize>::new(); numbering.names.len()];
    label
        .values
        .iter()
        .zip(&of)
        .for_each(|(value, &k)| *spellings[k].entry(value).or_default() += 1);
    for alike in spellings.iter().filter(|alike| alike.len() > 1) {
        notes.push(Note::warning(format!(
            "Took {} as the same {}.",
            name_some(alike.keys()),
            label.name
        )));
    }
    let commonest = |alike: &BTreeMap<&String, usize>| {
        alike.iter().rev().max_by_key(|s| s.1).map(|s| s.0.to_string())
    };
    (spellings.iter().filter_map(commonest).collect(), of)
}

/// The groups' names, and each sample's group.
pub(super) fn groups(
    grid: &Grid,
    settings: &DataSettings,
    notes: &mut Vec<Note>,
) -> Result<(Vec<String>, Vec<usize>)> {
    let n = grid.samples.len();
    let Some(name) = &settings.group_by else { return Ok((vec!["all".into()], vec![0; n])) };
    let (groups, group_of) = categories(column(grid, name, "--group-by")?, notes);
    if groups.len() > 2 && 2 * groups.len() > n {
        refuse!(
            "--group-by: {name} has {} different values in {}; choose a column of conditions",
            groups.len(),
            counted(n, "sample")
        );
    }
    Ok((groups, group_of))
}

/// Numeric covariates as they are, and an indicator for each category but the alphabetically first.
pub(super) fn covariates(
    grid: &Grid,
    settings: &DataSettings,
    baselines: &mut Vec<String>,
    notes: &mut Vec<Note>,
) -> Result<Option<Columns>> {
    let n = grid.samples.len();
    let (mut names, mut columns, mut described) = (Vec::new(), Vec::<Vec<f64>>::new(), Vec::new());
    let mut seen = BTreeSet::new();
    for (name, is_category) in
        settings.covariate_columns().filter(|(name, _)| seen.insert(key(name)))
    {
        let label = column(grid, name, "--covariates")?;
        let name = &label.name;
        let values: Vec<_> = numbers(&label.values, settings.decimal)
            .into_iter()
            .map(|v| v.filter(|v| v.abs() < 1e100))
            .collect();
        let is_category =
            is_category || matches!(Header::of(name), Header::Batch | Header::Patient);
        if label.values.iter().all(|value| identity(value) == identity(&label.values[0])) {
            notes.push(Note::warning(format!(
                "Left out the covariate {name}, which is the same in every sample."
            )));
        } else if !is_category && 2 * values.iter().flatten().count() > n {
            if let Some(i) = values.iter().position(Option::is_none) {
                refuse!(
                    "--covariates: {name} of {} is \"{}\" among numbers; correct it, or give {name}:category",
                    grid.samples[i],
                    label.values[i]
                );
            }
            described.push(format!("{name} (a number)"));
            names.push(name.clone());
            columns.push(values.into_iter().flatten().collect());
        } else {
            let (levels, level_of) = categories(label, notes);
            if levels.len() > (n / 2).clamp(2, 1000) {
                refuse!(
                    "--covariates: {name} has {} categories in {}, too many to adjust for; leave it out",
                    levels.len(),
                    counted(n, "sample")
                );
            }
            described.push(format!("{name} ({} categories)", levels.len()));
            baselines.extend(levels.iter().min().map(|level| format!("{name}={level}")));
            for (level, k) in
                levels.iter().zip(0..).collect::<BTreeMap<_, usize>>().into_iter().skip(1)
            {
                names.push(format!("{name}={level}"));
                columns.push(level_of.iter().map(|&of| f64::from(of == k)).collect());
            }
        }
    }
    if names.is_empty() {
        return Ok(None);
    }
    notes.push(Note::info(format!("Adjusted for {}.", name_some(described))));
    Ok(Some(Columns { values: Mat::from_fn(n, names.len(), |i, j| columns[j][i]), names }))
}
