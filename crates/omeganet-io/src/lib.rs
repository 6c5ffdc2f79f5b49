//! Reads the files that users have, and writes tables, figures and the report.

pub mod read;

pub mod shards;
pub mod store;
pub mod tables;
pub mod views;
mod words;

pub use words::{inspection, summary};

/// A checksum as text.
fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
