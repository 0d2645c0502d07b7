//! Bytes that can be read only once, kept in memory while they are few and in a file after that.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use super::raw_message::{Mapper, RawMessage};

pub(super) const MOST_IN_MEMORY: usize = 16 << 20;

pub(super) struct Spool {
    /// Without one, the file would only have to be read back.
    mapper: Option<Mapper>,
    memory: Vec<u8>,
    /// The file has no name, so nothing is left of it however the process ends.
    file: Option<File>,
    /// The bytes in the file.
    stored: u64,
}

impl Spool {
    pub(super) fn new(mapper: Option<Mapper>) -> Self {
        Self { mapper, memory: Vec::new(), file: None, stored: 0 }
    }

    /// `path` is the input's.
    pub(super) fn finish(self, path: &Path) -> io::Result<RawMessage> {
        let Some(mut file) = self.file else { return Ok(RawMessage::read(self.memory)) };
        if let Some(mapped) = self.mapper.and_then(|mapper| RawMessage::mapped(&file, path, mapper)) {
            return Ok(mapped);
        }
        let mut bytes = Vec::new();
        file.rewind()?;
        file.read_to_end(&mut bytes)?;
        Ok(RawMessage::read(bytes))
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.file.is_none() && self.mapper.is_some() && self.memory.len() + bytes.len() > MOST_IN_MEMORY {
            match tempfile::tempfile() {
                Ok(file) => self.file = Some(file),
                // Where there is no folder for temporary files, memory has to do.
                Err(_) => self.mapper = None,
            }
        }
        let Some(file) = &mut self.file else { return self.memory.write(bytes) };
        match file.write_all(&self.memory).and_then(|()| file.write_all(bytes)) {
            Ok(()) => self.stored += (std::mem::take(&mut self.memory).len() + bytes.len()) as u64,
            // So it has if that folder is full.
            Err(_) => {
                let mut all = Vec::new();
                file.rewind().and_then(|()| file.take(self.stored).read_to_end(&mut all))?;
                all.extend(self.memory.iter().chain(bytes));
                *self = Self { mapper: None, memory: all, file: None, stored: 0 };
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
