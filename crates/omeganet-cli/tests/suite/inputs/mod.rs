//! From files to a data set: every format, every way of saving it, and every refusal.

mod cases;
mod fuzz;
mod omics;
mod qpcr;
mod real_files;
mod resaved;
mod samples;
mod scales;
mod tables;
mod tutorials;

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use clap::Parser;
use omeganet::data::Cell;
use omeganet::{Dataset, Fit, Settings};
use omeganet_cli::Problem;
use omeganet_io::read;
use tempfile::TempDir;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Where the file names of a command line are looked up.
struct Folder {
    path: PathBuf,
    _scratch: Option<TempDir>,
}

impl Folder {
    fn at(path: PathBuf) -> Self {
        Self { path, _scratch: None }
    }

    /// A scratch folder with these files.
    fn with(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let folder = Self { path: scratch.path().into(), _scratch: Some(scratch) };
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path.join(name), bytes).unwrap();
    }

    /// Splits a command line at its spaces; `~` stands for a space within a word.
    fn words(&self, line: &str) -> Vec<String> {
        let resolve = |word: &str| match self.path.join(word.split(':').next().unwrap()).is_file() {
            true => self.path.join(word).display().to_string(),
            false => word.replace('~', " "),
        };
        line.split_whitespace().map(resolve).collect()
    }

    fn arguments(&self, line: &str) -> Problem {
        Problem::try_parse_from([String::new()].into_iter().chain(self.words(line))).unwrap()
    }

    fn try_load(&self, line: &str) -> omeganet::Result<Dataset> {
        let arguments = self.arguments(line);
        Ok(read::load(&arguments.sources, &arguments.data)?.dataset)
    }

    #[track_caller]
    fn load(&self, line: &str) -> Dataset {
        self.try_load(line).unwrap()
    }

    #[track_caller]
    fn fit(&self, line: &str) -> Fit {
        omeganet::fit(&self.load(line), &self.arguments(line).settings, &omeganet::Silent).unwrap()
    }

    /// Checks that loading fails with a message that has all of `parts`.
    #[track_caller]
    fn refuses(&self, line: &str, parts: &[&str]) {
        match self.try_load(line) {
            Ok(data) => panic!("{line} was accepted: {:?}", data.notes),
            Err(error) => has(&error.to_string(), parts),
        }
    }

    /// Runs the command, and returns its exit status and what it printed as one line.
    fn run(&self, line: &str) -> (i32, String) {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_omeganet"));
        let output = command.args(self.words(line)).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), text.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

/// Loads one file, which is called `x.csv`.
#[track_caller]
fn load(text: &str, flags: &str) -> Dataset {
    Folder::with(&[("x.csv", text)]).load(&format!("x.csv {flags}"))
}

#[track_caller]
fn refuses(text: &str, flags: &str, parts: &[&str]) {
    Folder::with(&[("x.csv", text)]).refuses(&format!("x.csv {flags}"), parts);
}

#[track_caller]
fn has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no \"{part}\" in: {text}");
    }
}

#[track_caller]
fn notes_have(data: &Dataset, parts: &[&str]) {
    has(&data.notes.iter().map(|note| note.text.as_str()).collect::<Vec<_>>().join(" "), parts);
}

#[track_caller]
fn value(data: &Dataset, sample: &str, gene: &str) -> f64 {
    let find = |names: &[String], name| names.iter().position(|other| other == name).expect(name);
    data.values[(find(&data.samples, sample), find(&data.genes, gene))]
}

fn count(data: &Dataset, cell: Cell) -> usize {
    data.cells.iter().filter(|other| **other == cell).count()
}

/// The cells as text, such as `A B | a 1.5 >40 | b NA 2`.
fn shown(data: &Dataset) -> String {
    let mut text = data.genes.join(" ");
    for (i, sample) in data.samples.iter().enumerate() {
        text += &format!(" | {sample}");
        for j in 0..data.genes.len() {
            let value = (data.values[(i, j)] * 1e9).round() / 1e9;
            text += &match data.cells_of(j)[i] {
                Cell::Observed => format!(" {value}"),
                Cell::Above => format!(" >{value}"),
                Cell::Below => format!(" <{value}"),
                Cell::Missing => " NA".into(),
            };
        }
    }
    text
}

/// The edges of one network, as `A-B`.
fn edges(fit: &Fit, network: usize) -> Vec<String> {
    let edges = fit.networks[network].edges.iter();
    edges.map(|edge| format!("{}-{}", fit.genes[edge.gene_a], fit.genes[edge.gene_b])).collect()
}

/// A table of samples `s0`, `s1`... by genes `G0`, `G1`...
fn table(samples: usize, genes: usize, cell: impl Fn(usize, usize) -> f64) -> String {
    let row =
        |i| format!("s{i}{}\n", (0..genes).map(|j| format!(",{}", cell(i, j))).collect::<String>());
    let header: String = (0..genes).map(|j| format!(",G{j}")).collect();
    format!("sample{header}\n{}", (0..samples).map(row).collect::<String>())
}

/// A number in [0, 1) that looks random.
fn noise(i: usize, j: usize) -> f64 {
    ((i as f64 * 12.9898 + j as f64 * 78.233 + 1.0).sin() * 43758.5453).rem_euclid(1.0)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zip(members: &[(String, String)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        archive.start_file(name.as_str(), zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A workbook with one sheet for each name and comma-separated text.
fn xlsx(sheets: &[(&str, &str)]) -> Vec<u8> {
    const SCHEMA: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let cell = |text: &str| match text.parse::<f64>() {
        Ok(_) => format!("<c><v>{text}</v></c>"),
        Err(_) => format!("<c t=\"inlineStr\"><is><t>{text}</t></is></c>"),
    };
    let (mut members, mut listed, mut links) = (Vec::new(), String::new(), String::new());
    for (k, (name, text)) in sheets.iter().enumerate() {
        let row =
            |line: &str| format!("<row>{}</row>", line.split(',').map(cell).collect::<String>());
        let rows: String = text.lines().map(row).collect();
        members.push((
            format!("xl/worksheets/{k}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
        listed += &format!("<sheet name=\"{name}\" sheetId=\"{}\" r:id=\"r{k}\"/>", k + 1);
        links += &format!(
            "<Relationship Id=\"r{k}\" Type=\"{SCHEMA}/worksheet\" Target=\"worksheets/{k}.xml\"/>"
        );
    }
    let book = format!(
        "<Relationship Id=\"r\" Type=\"{SCHEMA}/officeDocument\" Target=\"xl/workbook.xml\"/>"
    );
    members.extend([
        (
            "xl/workbook.xml".into(),
            format!("<workbook xmlns:r=\"{SCHEMA}\"><sheets>{listed}</sheets></workbook>"),
        ),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
        ("_rels/.rels".into(), format!("<Relationships>{book}</Relationships>")),
    ]);
    zip(&members)
}
