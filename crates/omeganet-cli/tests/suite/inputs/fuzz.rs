//! Damages a file of each format at random. Each must give a sound data set or a message.

use std::collections::HashSet;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::*;

const PIECES: [&str; 40] = [
    ",",
    "\t",
    ";",
    " ",
    "\n",
    "\r",
    "\"",
    "#",
    "\0",
    "\u{feff}",
    "é",
    "-",
    "0",
    "1",
    "40",
    "999",
    "1e308",
    "-inf",
    "1,234",
    "NA",
    "ND",
    "<",
    ">5",
    "Undetermined",
    "18446744073709551615",
    "sample",
    "gene",
    "Ct",
    "well",
    "limit",
    "group",
    "Total",
    "NTC",
    "[Results]",
    "Chamber",
    "TCGA-AA-0001-01",
    "library_size",
    "|",
    "</data>",
    "a",
];

const FLAGS: [&str; 16] = [
    "--genes-in rows",
    "--genes-in columns",
    "--group-by group",
    "--covariates age,batch",
    "--where age>20",
    "--upper-limit 24",
    "--lower-limit 2",
    "--reference-genes X",
    "--top-variable 2",
    "--transform counts",
    "--transform log",
    "--covariance-of 9",
    "--repeats separate",
    "--repeats average",
    "--decimal comma",
    "--keep-controls",
];

/// Files, each with the command line that reads it as `f`.
fn seeds() -> Vec<(Vec<u8>, &'static str)> {
    let tables = [
        "sample,group,age,batch,X,Y\na,p,30,1,20.5,40\nb,q,40,1,NA,23\nc,p,50,2,22,Undetermined\nd,q,60,2,21,40\n",
        "Hugo_Symbol\tEntrez_Gene_Id\ta\tb\nX\t1\t1.5\t2\nX\t2\t3\t4\n\t3\t5\t6\n",
        "sample;gene;Ct;group\na;X;20,5;p\na;X;N/A;p\nb;Y;22;q\nb;X;21;q\n",
        "X\tY\nX\t1\t0.5\nY\t0.5\t1\n",
        omics::GCT,
        omics::GEO,
    ];
    let mut seeds = Vec::new();
    for text in tables.into_iter().chain(qpcr::EXPORTS) {
        seeds.extend(["f", "f f", "x.csv --regulators f"].map(|line| (text.into(), line)));
    }
    let others = [
        (qpcr::LIGHTCYCLER, "f --layout layout.csv"),
        (qpcr::LAYOUT, "x.txt --layout f"),
        (samples::SHEET, "x.csv --samples f --group-by diet"),
        (omics::CLS, "x.gct --samples f --group-by class"),
        (omics::GEO, "x.csv --samples f"),
        (omics::GMT, "x.csv --genes f:SET_ONE"),
        ("gene\nA\nB\n", "x.csv --genes f"),
        ("gene_a,gene_b,weight\nA,B,0\nB,A,0\n", "x.csv --prior f"),
        ("gene,limit\nA,3\nB,5\n", "x.csv --upper-limit f"),
        (samples::EXPRESSION, "x.csv --lower-limit f"),
    ];
    seeds.extend(others.map(|(text, line)| (text.into(), line)));
    seeds.push((table(4, 21, |i, j| (300.0 * noise(i, j)).round()).into(), "f"));
    seeds.extend(
        [gzip(tables[0].as_bytes()), xlsx(&[("Data", tables[0])])].map(|bytes| (bytes, "f")),
    );
    seeds
}

fn damage(bytes: &mut Vec<u8>, other: &[u8], rng: &mut ChaCha8Rng) {
    let at = rng.random_range(0..=bytes.len());
    let near = (at + rng.random_range(0..12)).min(bytes.len());
    let start =
        |ends: &[u8]| bytes[..at].iter().rposition(|byte| ends.contains(byte)).map_or(0, |k| k + 1);
    let end = |ends: &[u8]| {
        bytes[at..].iter().position(|byte| ends.contains(byte)).map_or(bytes.len(), |k| at + k)
    };
    let (cell, line) =
        (start(b",;\t\r\n")..end(b",;\t\r\n"), start(b"\r\n")..(end(b"\r\n") + 1).min(bytes.len()));
    let piece = PIECES.choose(rng).unwrap().as_bytes();
    let (range, new) = match rng.random_range(0..10) {
        0 => (at..near, Vec::new()),
        1 => (at..at, piece.into()),
        2 | 3 => (cell, piece.into()),
        4 => (cell, Vec::new()),
        5 => (line, Vec::new()),
        6 => (line.start..line.start, bytes[line].into()),
        7 => (at..(at + 1).min(bytes.len()), vec![rng.random()]),
        8 => (at..bytes.len(), Vec::new()),
        _ => {
            (at..near, other[rng.random_range(0..other.len())..].iter().take(40).copied().collect())
        }
    };
    bytes.splice(range, new);
}

/// What [`Dataset`] promises.
fn check(data: &Dataset) {
    let (n, p) = (data.samples.len(), data.genes.len());
    let distinct = |names: &[String]| {
        names.iter().filter(|name| !name.is_empty()).collect::<HashSet<_>>().len()
    };
    assert_eq!((distinct(&data.samples), distinct(&data.genes)), (n, p), "names");
    assert_eq!((data.values.shape(), data.cells.len(), data.group_of.len()), ((n, p), n * p, n));
    assert!(data.group_of.iter().all(|&group| group < data.groups.len()));
    for (k, cell) in data.cells.iter().enumerate() {
        let value = data.values[(k % n, k / n)];
        assert!(
            if *cell == Cell::Missing { value.is_nan() } else { value.is_finite() },
            "{cell:?} {value}"
        );
    }
    for columns in data.regulators.iter().chain(&data.covariates) {
        assert_eq!(columns.values.shape(), (n, distinct(&columns.names)));
        assert!(
            columns
                .values
                .col_iter()
                .flat_map(|column| column.iter())
                .all(|value| !value.is_infinite())
        );
    }
    assert!(
        data.covariance
            .as_ref()
            .is_none_or(|given| given.matrix.shape() == (p, p) && given.matrix.is_all_finite())
    );
    assert!(
        data.prior
            .iter()
            .all(|edge| edge.genes.0 < edge.genes.1 && edge.genes.1 < p && edge.weight >= 0.0)
    );
}

/// `OMEGANET_FUZZ` sets the number of files.
#[test]
fn damaged_files_give_sound_data_or_a_message() {
    let runs = std::env::var("OMEGANET_FUZZ").map_or(3000, |runs| runs.parse().unwrap());
    // Handing such small files to other threads would take longer than reading them.
    let alone = omeganet::Settings { threads: Some(1), ..Default::default() };
    omeganet::Threads::new(&alone).unwrap().install(|| fuzz(runs));
}

fn fuzz(runs: u64) {
    let files = [
        ("x.csv", samples::EXPRESSION),
        ("x.gct", omics::GCT),
        ("x.txt", qpcr::LIGHTCYCLER),
        ("layout.csv", qpcr::LAYOUT),
    ];
    let (folder, seeds) = (Folder::with(&files), seeds());
    let (mut accepted, mut failures) = (0, Vec::new());
    for run in 0..runs {
        let rng = &mut ChaCha8Rng::seed_from_u64(run);
        let (mut bytes, line) = seeds.choose(rng).unwrap().clone();
        for _ in 0..rng.random_range(1..5) {
            damage(&mut bytes, &seeds.choose(rng).unwrap().0, rng);
        }
        let (first, second) = (FLAGS.choose(rng).unwrap(), FLAGS.choose(rng).unwrap());
        let are_different = first.split(' ').next() != second.split(' ').next();
        let flags =
            [(first, rng.random_bool(0.5)), (second, are_different && rng.random_bool(0.3))];
        let flags = flags
            .iter()
            .filter(|(flag, used)| *used && !line.contains(flag.split(' ').next().unwrap()));
        let line = flags.fold(line.to_string(), |line, (flag, _)| format!("{line} {flag}"));
        folder.write("f", &bytes);
        match std::panic::catch_unwind(|| folder.try_load(&line).inspect(check)) {
            Ok(result) => accepted += u64::from(result.is_ok()),
            Err(_) => failures.push(format!("run {run}, {line}: {}", bytes.escape_ascii())),
        }
    }
    println!(
        "{runs} files: {accepted} read, {} refused, {} faults",
        runs - accepted - failures.len() as u64,
        failures.len()
    );
    assert!(failures.is_empty(), "{}", failures[..failures.len().min(10)].join("\n"));
    assert!(
        10 * accepted > runs && 10 * accepted < 9 * runs,
        "the damage is too heavy or too light"
    );
}
