//! What two runs must have in common for their resamples to be added up.

use omeganet::data::name_some;
use omeganet::{Dataset, Mat, Settings};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::hex;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Identity {
    version: String,
    /// Of the assembled data, so it covers limits and filters as well as files, but not paths.
    data_sha256: String,
    settings: Map<String, Value>,
}

impl Identity {
    pub fn of(dataset: &Dataset, settings: &Settings) -> Self {
        let settings = json!(Settings { threads: None, ..settings.clone() });
        Self {
            version: env!("CARGO_PKG_VERSION").into(),
            data_sha256: checksum(dataset),
            settings: settings.as_object().cloned().unwrap_or_default(),
        }
    }

    /// A file name that other identities do not share.
    pub fn short_name(&self) -> String {
        hex(&Sha256::digest(json!(self).to_string())[..12])
    }

    /// How `other` differs, as a phrase.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let unlike = |(name, value): (&String, &Value)| {
            let theirs = other.settings.get(name).unwrap_or(&Value::Null);
            let shown =
                |value: &Value| if value.is_null() { "none".into() } else { value.to_string() };
            let flag = name.replace('_', "-");
            (theirs != value)
                .then(|| format!("--{flag} {} against {}", shown(value), shown(theirs)))
        };
        let settings = name_some(self.settings.iter().filter_map(unlike));
        if self.version != other.version {
            Some(format!("different versions of omeganet, {} and {}", self.version, other.version))
        } else if self.data_sha256 != other.data_sha256 {
            Some("different input files or data options".into())
        } else {
            (!settings.is_empty()).then(|| format!("different settings: {settings}"))
        }
    }
}

fn checksum(dataset: &Dataset) -> String {
    let Dataset { samples, genes, groups, group_of, regulators, covariates, .. } = dataset;
    let columns = [regulators, covariates].map(Option::as_ref);
    let prior: Vec<_> = dataset.prior.iter().map(|e| (e.genes, e.weight.to_bits())).collect();
    let names = columns.map(|columns| columns.map(|columns| &columns.names));
    let mut hasher = Sha256::new();
    hasher.update(json!([samples, genes, groups, group_of, names, prior]).to_string());
    hasher.update(dataset.cells.iter().map(|&cell| cell as u8).collect::<Vec<_>>());
    let matrices = columns.into_iter().flatten().map(|columns| &columns.values);
    for column in matrices.chain([&dataset.values]).flat_map(Mat::col_iter) {
        let bytes = column.iter().flat_map(|value| value.to_le_bytes());
        hasher.update(bytes.collect::<Vec<_>>());
    }
    hex(&hasher.finalize())
}
