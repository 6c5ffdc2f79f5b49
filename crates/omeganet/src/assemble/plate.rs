//! qPCR plates: the layout, and which wells are samples.

use std::collections::{HashMap, HashSet};

use super::grid::Grid;
use super::long::Collector;
use super::names::{Header, is_control_assay, is_control_kind, key};
use super::text::Word;
use super::{DataSettings, Outcome, Plate, Reaction, Sheet};
use crate::Result;
use crate::data::{Note, counted, name_some, thousands};

/// Turns the wells that hold samples into measurements. `number` counts the plates from 1.
pub(super) fn read(
    mut plate: Plate,
    number: usize,
    layout: Option<&Sheet>,
    settings: &DataSettings,
    notes: &mut Vec<Note>,
) -> Result<Grid> {
    for reaction in &mut plate.reactions {
        reaction.labels.resize(plate.labels.len(), String::new());
        reaction.sample = reaction.sample.trim().into();
        reaction.gene = reaction.gene.trim().into();
    }
    if let Some(layout) = layout {
        apply_layout(&mut plate, number, layout)?;
    }
    let source = &plate.source;
    let summary = summary(&plate);
    let is_unnamed = |reaction: &Reaction| reaction.sample.is_empty() || reaction.gene.is_empty();
    if plate.reactions.iter().all(is_unnamed) {
        refuse!(
            "{source} has {summary}, but no well with both a sample and a gene name; \
             give --layout FILE with the columns well, sample and gene"
        );
    }
    notes.push(Note::info(format!("Read {source} ({}): {summary}.", plate.format)));

    let used: Vec<_> =
        (0..plate.labels.len()).filter(|&j| settings.uses_column(&plate.labels[j])).collect();
    let mut collector = Collector::new(source);
    let (mut controls, mut unnamed) = (Vec::new(), Vec::new());
    for reaction in &plate.reactions {
        if is_control_kind(&reaction.kind) && !settings.keep_controls {
            controls.push(if reaction.sample.is_empty() {
                &reaction.kind
            } else {
                &reaction.sample
            });
        } else if is_control_assay(&reaction.gene) && !settings.keep_controls {
            controls.push(&reaction.gene);
        } else if is_unnamed(reaction) {
            unnamed.push(&reaction.well);
        } else {
            let word = match (reaction.outcome, plate.cycles) {
                (Outcome::Failed, _) => Word::Gap,
                (Outcome::Ct(ct), cycles) if cycles.is_none_or(|cycles| ct < cycles) => {
                    Word::Number(ct)
                }
                (_, Some(cycles)) => Word::Above(cycles),
                (_, None) => Word::NoCt,
            };
            let (sample, gene) =
                (collector.sample(&reaction.sample), collector.gene(&reaction.gene, 0));
            collector.push(sample, gene, word);
            for &j in &used {
                collector.describe(sample, &plate.labels[j], &reaction.labels[j])?;
            }
        }
    }
    if !controls.is_empty() {
        let (reactions, mut seen) = (counted(controls.len(), "reaction"), HashSet::new());
        let names = name_some(controls.into_iter().filter(|name| seen.insert(*name)));
        notes.push(Note::info(format!(
            "Left out {reactions} of controls and standards in {source}: {names}."
        )));
    }
    if !unnamed.is_empty() {
        let wells = counted(unnamed.len(), "well");
        notes.push(Note::warning(format!(
            "Left out {wells} without a sample or gene name in {source}: {}.",
            name_some(unnamed)
        )));
    }
    Ok(Grid { is_ct: true, columns: plate.labels.clone(), ..collector.finish() })
}

fn summary(plate: &Plate) -> String {
    let distinct = |name: fn(&Reaction) -> &String| {
        plate
            .reactions
            .iter()
            .map(name)
            .filter(|name| !name.is_empty())
            .collect::<HashSet<_>>()
            .len()
    };
    let undetected = plate.reactions.iter().filter(|reaction| match reaction.outcome {
        Outcome::Ct(ct) => plate.cycles.is_some_and(|cycles| ct >= cycles),
        outcome => outcome == Outcome::Undetected,
    });
    format!(
        "{} of {} and {}, with {} and {} failed",
        counted(plate.reactions.len(), "reaction"),
        counted(distinct(|reaction| &reaction.sample), "sample"),
        counted(distinct(|reaction| &reaction.gene), "gene"),
        counted(undetected.count(), "non-detect"),
        thousands(
            plate.reactions.iter().filter(|reaction| reaction.outcome == Outcome::Failed).count()
        )
    )
}

/// `a01` is `A1`.
fn well_key(well: &str) -> String {
    let well = key(well);
    let (row, column) = well.split_at(well.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
    format!("{row}{}", column.trim_start_matches('0'))
}

/// Gives wells the names in the layout. A well that it does not list keeps those of the export.
fn apply_layout(plate: &mut Plate, number: usize, layout: &Sheet) -> Result<()> {
    let kind =
        |wanted: fn(Header) -> bool| layout.header.iter().position(|name| wanted(Header::of(name)));
    let (sample, gene) = (kind(|header| header == Header::Sample), kind(Header::names_genes));
    let well = layout.column(&["wellposition"]).or(layout.column(&["well", "pos", "position"]));
    let Some(well) = well.filter(|_| sample.or(gene).is_some()) else {
        refuse!(
            "{} has the columns {}; a layout needs well, sample and gene",
            layout.source,
            name_some(&layout.header)
        );
    };
    let (which, dye) =
        (layout.column(&["plate", "file"]), layout.column(&["dye", "fluor", "reporter"]));
    let kind = layout.column(&["type", "task", "content"]);
    let stem = plate.source.split('.').next().unwrap_or_default();
    let plate_names = [key(&plate.source), key(stem), number.to_string()];
    let cell =
        |row: usize, column: Option<usize>| column.map_or("", |column| layout.cell(row, column));
    // A plate that goes by its file's name is not also the one with its number.
    let is_named =
        (0..layout.rows.len()).any(|row| plate_names[..2].contains(&key(cell(row, which))));
    let plate_names = if is_named { &plate_names[..2] } else { &plate_names[2..] };

    let mut rows = HashMap::new();
    for row in (0..layout.rows.len()).filter(|&row| !layout.cell(row, well).is_empty()) {
        if cell(row, which).is_empty() || plate_names.contains(&key(cell(row, which))) {
            let place = (well_key(layout.cell(row, well)), key(cell(row, dye)));
            if rows.insert(place, row).is_some() {
                refuse!(
                    "{}: well {} is listed twice; tell plates apart in a column plate, and dyes in a column dye",
                    layout.place(row),
                    layout.cell(row, well)
                );
            }
        }
    }
    let fixed = [Some(well), sample, gene, dye];
    let further: Vec<_> = (0..layout.header.len()).filter(|&j| !fixed.contains(&Some(j))).collect();
    plate.labels.extend(further.iter().map(|&j| layout.header[j].clone()));
    let mut targets: HashMap<usize, String> = HashMap::new();
    for reaction in &mut plate.reactions {
        let find = |dye: String| rows.get(&(well_key(&reaction.well), dye)).copied();
        let row = find(key(&reaction.gene)).or_else(|| find(String::new()));
        reaction
            .labels
            .extend(further.iter().map(|&j| row.map_or("", |row| layout.cell(row, j)).into()));
        let Some(row) = row else { continue };
        let earlier = targets.insert(row, reaction.gene.clone());
        if earlier.is_some_and(|earlier| earlier != reaction.gene) && !cell(row, gene).is_empty() {
            refuse!(
                "{}: well {} of {} has several targets; give each its own row, with a column dye",
                layout.place(row),
                reaction.well,
                plate.source
            );
        }
        // An empty sample says that the well is not in use, whatever the instrument called it.
        if sample.is_some() {
            reaction.sample = cell(row, sample).into();
        }
        for (name, column) in [(&mut reaction.gene, gene), (&mut reaction.kind, kind)] {
            if !cell(row, column).is_empty() {
                *name = cell(row, column).into();
            }
        }
    }
    if targets.is_empty() {
        refuse!(
            "{} lists no well of {}, whose wells are {}; a column plate must give the file's name or its number",
            layout.source,
            plate.source,
            name_some(plate.reactions.iter().take(3).map(|reaction| &reaction.well))
        );
    }
    Ok(())
}
