//! Turns files into the plain inputs of [`omeganet::assemble`]. Formats are told by their content.

/// Returns an error about the data.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err(omeganet::Error::Data(format!($($message)+)))
    };
}

mod file;
mod gene_sets;
mod omics;
mod qpcr;
mod sheet;
mod sources;
mod table;
mod text;
mod workbook;

use std::path::Path;

use file::Content;
pub use file::MAX_BYTES;
use omeganet::assemble::{DataSettings, Decimal, Inputs, Limit, Measured, Sheet, assemble};
use omeganet::{Dataset, Error, Result};
use sha2::{Digest, Sha256};
pub use sources::{InputFile, Sources};
use text::Text;

/// A data set and the files that it came from.
#[derive(Debug, Clone)]
pub struct Loaded {
    /// The data, ready to fit.
    pub dataset: Dataset,
    /// Each file, with its checksum.
    pub inputs: Vec<InputFile>,
}

/// Reads every file and assembles the data set.
pub fn load(sources: &Sources, settings: &DataSettings) -> Result<Loaded> {
    let (inputs, files) = read(sources, settings)?;
    Ok(Loaded { dataset: assemble(inputs, settings)?, inputs: files })
}

/// Reads every file. A caller may add inputs from memory before it calls [`assemble`].
pub fn read(sources: &Sources, settings: &DataSettings) -> Result<(Inputs, Vec<InputFile>)> {
    let (mut inputs, mut files) = (Inputs::default(), Vec::new());
    let measured =
        |name: &str, bytes: &[u8], part: Option<&str>| measurements(name, bytes, part, settings);
    for path in &sources.expression {
        let (expression, sheet) = open(path, "expression", &mut files, measured)?;
        inputs.expression.push(expression);
        inputs.sheets.extend(sheet);
    }
    for path in &sources.regulators {
        inputs.regulators.push(open(path, "regulators", &mut files, measured)?.0);
    }
    for path in &sources.samples {
        inputs.sheets.push(open(path, "samples", &mut files, sample_sheet)?);
    }
    inputs.layout = sources
        .layout
        .as_ref()
        .map(|path| open(path, "layout", &mut files, sample_sheet))
        .transpose()?;
    inputs.prior = sources
        .prior
        .as_ref()
        .map(|path| open(path, "prior", &mut files, sample_sheet))
        .transpose()?;
    let genes = |path: &String| open(path.as_ref(), "genes", &mut files, gene_sets::read);
    inputs.genes = sources.genes.as_ref().map(genes).transpose()?;
    let mut limit = |text: &Option<String>, role| {
        text.as_ref().map(|text| limit(text, role, settings, &mut files)).transpose()
    };
    inputs.upper_limit = limit(&sources.upper_limit, "upper-limit")?;
    inputs.lower_limit = limit(&sources.lower_limit, "lower-limit")?;
    Ok((inputs, files))
}

/// Parses a file, or the part of it named after a colon, while its checksum is computed.
fn open<T: Send>(
    path: &Path,
    role: &str,
    files: &mut Vec<InputFile>,
    parse: impl FnOnce(&str, &[u8], Option<&str>) -> Result<T> + Send,
) -> Result<T> {
    let split = path.to_str().filter(|_| !path.exists()).and_then(|text| text.rsplit_once(':'));
    let (path, part) = match split {
        Some((file, part)) if Path::new(file).is_file() => (Path::new(file), Some(part)),
        _ => (path, None),
    };
    let bytes = file::load(path)?;
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
    let (parsed, digest) = rayon::join(|| parse(&name, &bytes, part), || Sha256::digest(&bytes));
    files.push(InputFile { role: role.into(), name, sha256: crate::hex(&digest) });
    parsed
}

/// Reads expression or regulators from a file's bytes, and what the file says of its samples.
pub fn measurements(
    name: &str,
    bytes: &[u8],
    worksheet: Option<&str>,
    settings: &DataSettings,
) -> Result<(Measured, Option<Sheet>)> {
    let text = match file::unpack(name, bytes, worksheet)? {
        Content::Rdml(xml) => return Ok((Measured::Plate(qpcr::rdml::read(name, &xml)?), None)),
        Content::Text(text) => text,
    };
    let text = Text::new(name, &text)?;
    if let Some(plate) = qpcr::read(&text)? {
        return Ok((Measured::Plate(plate), None));
    }
    let (table, sheet) = match omics::read(&text, settings)? {
        Some(found) => found,
        None => (table::read(&text, settings)?, None),
    };
    Ok((Measured::Table(table), sheet))
}

/// Reads a sample sheet, a layout or a prior from a file's bytes.
pub fn sample_sheet(name: &str, bytes: &[u8], worksheet: Option<&str>) -> Result<Sheet> {
    sheet::read(&Text::new(name, &file::unpack(name, bytes, worksheet)?.text(name)?)?)
}

fn limit(
    text: &str,
    flag: &str,
    settings: &DataSettings,
    files: &mut Vec<InputFile>,
) -> Result<Limit> {
    if text.eq_ignore_ascii_case("none") {
        return Ok(Limit::Value(f64::INFINITY));
    } else if let Some(limit) = text
        .parse()
        .ok()
        .or_else(|| Decimal::Comma.parse(text).filter(|_| Decimal::Point.parse(text).is_none()))
    {
        return Ok(Limit::Value(limit));
    } else if !text.contains(':') && !Path::new(text).exists() {
        return Err(Error::Settings(format!(
            "--{flag} is {text}, which is neither a number, a file nor none"
        )));
    }
    open(text.as_ref(), flag, files, |name, bytes, worksheet| {
        match measurements(name, bytes, worksheet, settings)?.0 {
            Measured::Table(table) => Ok(Limit::Table(table)),
            Measured::Plate(_) => refuse!(
                "--{flag}: {name} is a qPCR export; give a table with the columns gene and limit"
            ),
        }
    })
}
