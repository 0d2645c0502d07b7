//! The one reader of archives and compressed streams, for inputs and for the filter's rules.

mod allowance;
mod entry;
mod shared_file;
mod streams;
mod tar;
mod zip;

use std::collections::BTreeMap;
use std::io;

pub(crate) use allowance::Allowance;
pub(crate) use entry::{Entry, Stream};
pub(crate) use shared_file::SharedFile;
pub(crate) use streams::{Decompressed, MOST_MEMORY_FOR_XZ};
pub(crate) use tar::{Tar, each_file_in_tar};

/// The files in an archive, each as a stream of its own.
pub(crate) struct Archive {
    file: SharedFile,
    /// By their paths. A path that stands again gets a number.
    pub(crate) files: BTreeMap<String, Entry>,
}

impl Archive {
    /// A ZIP archive as its directory lists it.
    pub(crate) fn zip(file: SharedFile) -> io::Result<Self> {
        zip::directory(file.clone()).map(|entries| Self::new(file, entries))
    }

    /// A ZIP archive as one who reads it from the front finds it, which needs no directory and believes none.
    pub(crate) fn zip_from_front(file: SharedFile) -> Self {
        Self::new(file.clone(), zip::local_entries(file).collect())
    }

    /// The file `first` that `tar` has just given, and all after it, by way of a temporary file.
    pub(crate) fn rest_of_tar(first: (String, Stream), tar: &mut Tar) -> (io::Result<Self>, Option<io::Error>) {
        let (mut file, mut entries, mut start) = match tempfile::tempfile() {
            Ok(file) => (file, Vec::new(), 0),
            Err(error) => return (Err(error), None),
        };
        let copy = |found: io::Result<(String, Stream)>| {
            let (path, mut content) = found?;
            let stored_len = io::copy(&mut content, &mut file)?;
            entries.push((
                path,
                Entry { start, stored_len, packing: entry::Packing::Stored, checksum: None, other_path: None },
            ));
            start += stored_len;
            Ok(())
        };
        let damage = [Ok(first)].into_iter().chain(tar).try_for_each(copy).err();
        (SharedFile::new(file).map(|file| Self::new(file, entries)), damage)
    }

    fn new(file: SharedFile, entries: Vec<(String, Entry)>) -> Self {
        let mut files = BTreeMap::new();
        for (mut path, entry) in entries.into_iter().filter(|(path, _)| !path.ends_with('/')) {
            while files.contains_key(&path) {
                path += &format!(" ({})", files.len());
            }
            files.insert(path, entry);
        }
        Self { file, files }
    }

    /// Whether the directory has the file that stands first, as it does unless it is another archive's.
    pub(crate) fn lists_first_file(&self) -> bool {
        let first = zip::local_entries(self.file.clone()).find(|(path, _)| !path.ends_with('/'));
        first.is_none_or(|(_, first)| self.files.values().any(|entry| entry.start == first.start))
    }

    /// Those of files that have two, too.
    pub(crate) fn all_paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().flat_map(|(path, entry)| [path].into_iter().chain(&entry.other_path)).map(String::as_str)
    }

    /// The files whose paths begin with `prefix`.
    pub(crate) fn under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a String, &'a Entry)> {
        self.files.range(prefix.to_owned()..).take_while(move |(path, _)| path.starts_with(prefix))
    }

    /// The caller must bound what it reads: a small file can expand without end.
    pub(crate) fn open(&self, entry: &Entry) -> io::Result<Stream> {
        entry.read(self.file.clone())
    }

    pub(crate) fn read(&self, entry: &Entry, allowance: &Allowance) -> io::Result<Stream> {
        Ok(Box::new(allowance.spending(self.open(entry)?)))
    }
}
