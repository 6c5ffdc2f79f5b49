//! How measurements became the values of a data set, so that new samples can go the same way.

use serde::{Deserialize, Serialize};

/// What was done to the measurements.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Units {
    /// Nothing.
    #[default]
    AsGiven,
    /// log2(value + 1).
    Log,
    /// log2(counts per this many + 1).
    LogCountsPer(f64),
}

/// The units and the limits of a data set, whether they were given or found in the values.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    /// What was done to the measurements.
    pub units: Units,
    /// The upper limit as measured, if one served every cell.
    pub upper_limit: Option<f64>,
    /// The lower limit as measured, if one served every cell.
    pub lower_limit: Option<f64>,
    /// Each categorical covariate's category that has no column, as `NAME=LEVEL`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub baselines: Vec<String>,
}
