//! The list of the files in a folder that omeganet wrote, in the format of `sha256sum`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

pub(super) const FILE: &str = "omeganet.sha256";

/// Each file's checksum, by name.
#[derive(Debug, Default)]
pub(super) struct Manifest(pub BTreeMap<String, String>);

impl Manifest {
    /// Empty if the folder has none.
    pub fn read(folder: &Path) -> io::Result<Self> {
        let text = match fs::read_to_string(folder.join(FILE)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            other => other?,
        };
        // Listed files get removed, so a name must never lead out of the folder.
        let entries = (text.lines().filter_map(|line| line.split_once("  ")))
            .filter(|(_, name)| Path::new(name).file_name().is_some_and(|file| file == *name))
            .map(|(checksum, name)| (name.into(), checksum.into()));
        Ok(Self(entries.collect()))
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.0.iter().try_for_each(|(name, checksum)| writeln!(out, "{checksum}  {name}"))
    }

    /// Whether the file is listed and is still what was written.
    pub fn vouches_for(&self, folder: &Path, name: &str) -> bool {
        let (Some(listed), Ok(file)) = (self.0.get(name), File::open(folder.join(name))) else {
            return false;
        };
        let mut sink = Checksummed::new(io::sink());
        io::copy(&mut BufReader::with_capacity(1 << 20, file), &mut sink).is_ok()
            && sink.checksum() == *listed
    }
}

/// Passes bytes on, and keeps their checksum.
pub(super) struct Checksummed<W> {
    out: W,
    hasher: Sha256,
}

impl<W> Checksummed<W> {
    pub fn new(out: W) -> Self {
        Self { out, hasher: Sha256::new() }
    }

    pub fn checksum(self) -> String {
        crate::hex(&self.hasher.finalize())
    }
}

impl<W: Write> Write for Checksummed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
