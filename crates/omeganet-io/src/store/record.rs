//! `fit.json`: everything about a fit except the rows of its long tables.

use std::io::{self, Write};
use std::path::Path;

use omeganet::assemble::DataSettings;
use omeganet::data::Level;
use omeganet::result::Network;
use omeganet::{Fit, Settings};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Saved;
use super::error::{Error, Result};
use crate::read::InputFile;

pub(super) const FILE: &str = "fit.json";

/// Rises when a change would make an earlier omeganet misread saved results.
pub const FORMAT_VERSION: u64 = 1;

/// The lists that the tables hold, in the fit and in each of its networks.
const FIT_ROWS: [&str; 3] = ["tests", "differences", "imputed"];
const NETWORK_ROWS: [&str; 3] = ["nodes", "edges", "links"];

/// Where a fit came from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// The version of omeganet that made the fit.
    pub version: String,
    /// The shell command, or the Python or R call.
    pub command: Option<String>,
    /// The files that were read.
    pub inputs: Vec<InputFile>,
    /// How the data set was put together from them: [`DataSettings`], as that version had them.
    pub data_settings: Value,
}

impl Provenance {
    /// Of a fit that this version has just made.
    pub fn new(command: Option<String>, inputs: Vec<InputFile>, settings: &DataSettings) -> Self {
        Self { command, inputs, data_settings: json!(settings), ..Self::default() }
    }
}

impl Default for Provenance {
    fn default() -> Self {
        let version = env!("CARGO_PKG_VERSION").into();
        Self { version, command: None, inputs: Vec::new(), data_settings: Value::Null }
    }
}

/// The content of `fit.json`.
pub fn record(fit: &Fit, provenance: &Provenance) -> Value {
    #[derive(Serialize)]
    struct Record<'a> {
        format_version: u64,
        #[serde(flatten)]
        provenance: &'a Provenance,
        seed: u64,
        warnings: Vec<&'a str>,
        #[serde(flatten)]
        fit: Fit,
    }

    let warnings = fit.notes.iter().filter(|note| note.level == Level::Warning);
    let mut record = json!(Record {
        format_version: FORMAT_VERSION,
        provenance,
        seed: fit.settings.seed,
        warnings: warnings.map(|note| note.text.as_str()).collect(),
        fit: without_rows(fit),
    });
    // Each list gives way to its length.
    for (key, rows) in
        FIT_ROWS.iter().zip([fit.tests.len(), fit.differences.len(), fit.imputed.len()])
    {
        record[key] = rows.into();
    }
    for (k, n) in fit.networks.iter().enumerate() {
        for (key, rows) in NETWORK_ROWS.iter().zip([n.nodes.len(), n.edges.len(), n.links.len()]) {
            record["networks"][k][key] = rows.into();
        }
    }
    record
}

fn without_rows(fit: &Fit) -> Fit {
    let bare = |n: &Network| Network {
        nodes: vec![],
        edges: vec![],
        links: vec![],
        margins: n.margins.clone(),
        ..*n
    };
    Fit {
        settings: fit.settings.clone(),
        scale: fit.scale.clone(),
        genes: fit.genes.clone(),
        regulators: fit.regulators.clone(),
        covariates: fit.covariates.clone(),
        groups: fit.groups.clone(),
        networks: fit.networks.iter().map(bare).collect(),
        left_out: fit.left_out.clone(),
        selection: fit.selection.clone(),
        tests: vec![],
        differences: vec![],
        resampling: fit.resampling.clone(),
        imputed: vec![],
        notes: fit.notes.clone(),
        ..*fit
    }
}

pub(super) fn write(fit: &Fit, provenance: &Provenance, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{:#}", record(fit, provenance))
}

/// Reads the fit with its long lists still empty.
pub(super) fn read(folder: &Path) -> Result<Saved> {
    let path = folder.join(FILE);
    let refuse = |problem: String| Error::Open { path: path.clone(), problem };
    let damaged = |error| Error::damaged(&path, error);
    let bytes = std::fs::read(&path)
        .map_err(|error| refuse(format!("{error}. Give the folder that `omeganet fit` wrote")))?;
    let mut record: Value = serde_json::from_slice(&bytes).map_err(damaged)?;
    match record["format_version"].as_u64() {
        Some(1..=FORMAT_VERSION) => {}
        Some(later) if later > 0 => {
            return Err(refuse(format!(
                "its format_version is {later}, and this omeganet reads up to {FORMAT_VERSION}. \
                 Update omeganet"
            )));
        }
        _ => return Err(refuse("it has no format_version, so omeganet did not write it".into())),
    }

    for key in FIT_ROWS {
        record[key] = json!([]);
    }
    let networks = record["networks"].as_array_mut().into_iter().flatten();
    for network in networks.filter_map(Value::as_object_mut) {
        network.extend(NETWORK_ROWS.map(|key| (key.into(), json!([]))));
    }
    // `Settings` refuses unknown names to catch typing errors, but a later version may have more.
    let known = json!(Settings::default());
    if let Some(settings) = record["settings"].as_object_mut() {
        settings.retain(|name, _| known.get(name).is_some());
    }

    let fit = Fit::deserialize(&record).map_err(damaged)?;
    if !indices_are_in_range(&fit) {
        return Err(Error::damaged(
            &path,
            "it refers to genes, groups or candidates that it lacks",
        ));
    }
    Ok(Saved { fit, provenance: Provenance::deserialize(&record).map_err(damaged)? })
}

fn indices_are_in_range(fit: &Fit) -> bool {
    let mut held_out = fit.resampling.iter().flat_map(|resampling| &resampling.held_out);
    !fit.networks.is_empty()
        && fit.networks.iter().all(|network| network.group < fit.groups.len())
        && fit.left_out.iter().all(|l| l.gene < fit.genes.len() && l.group < fit.groups.len())
        && held_out.all(|loss| loss.network < fit.networks.len())
        && fit.selection.iter().all(|selection| {
            let others = selection.alternatives.iter().map(|choice| choice.candidate);
            others.chain([selection.chosen]).all(|candidate| candidate < selection.path.len())
        })
}
