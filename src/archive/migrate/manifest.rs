//! Takes into the log the lines of a manifest that it does not have.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Seek};
use std::ops::Range;
use std::path::{Component, Path};

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use super::texts;
use crate::archive::destination::{self, warc_reader};
use crate::archive::entry::{Description, Output, Piece, Place, Recipe, TextRef, UNKNOWN};
use crate::archive::fingerprint::{Fingerprint, quick_hash};
use crate::archive::home::{Home, INDEX, MANIFEST};
use crate::archive::log::{FailureRecord, MessageRecord, OutputRecord, Record, SightingRecord};
use crate::archive::store::Store;
use crate::base::codec::{sha256, without_leading_blanks};
use crate::base::diag::Result;
use crate::base::files::staged::{self, in_the_way};
use crate::source::naming::cannot_read;
use crate::write::formats::Format;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    format: u32,
    #[serde(flatten)]
    place: Place,
    #[serde(flatten)]
    message: Description,
    #[serde(flatten)]
    recipe: Recipe,
    output: Option<String>,
    output_sha256: Option<String>,
    span: Option<[u64; 2]>,
    files: Vec<String>,
    original: Option<String>,
    url: Option<String>,
    error: Option<String>,
}

trait Lines: BufRead + Seek {}

impl<T: BufRead + Seek> Lines for T {}

/// `home` is where the manifest and its outputs are. With `force`, lines that cannot be read are left out.
pub(in crate::archive) fn take_in(store: &mut Store, home: &Home, force: bool) -> Result<()> {
    let (path, mut captures) = (home.path_of(MANIFEST), HashMap::<String, VecDeque<Range<u64>>>::default());
    let mut text: Box<dyn Lines> = match File::open(&path) {
        _ if destination::is_one_warc(home) => {
            let Ok(contents) = warc_reader::read(&home.out) else { return Ok(()) };
            contents
                .captures
                .into_iter()
                .for_each(|capture| captures.entry(capture.url).or_default().push_back(capture.span));
            Box::new(Cursor::new(contents.manifest))
        }
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
        opened => Box::new(BufReader::new(opened.map_err(cannot_read(&path))?)),
    };
    // Beside a log the manifest is only a view, and whatever has happened to it does no harm.
    let last_lines = last_line_of_each(&mut *text, &path, force || home.has_log())?;
    let known = store.state.outputs.iter().map(|output| quick_hash((&*output.path, output.start))).collect();
    let mut migration = Migration { store, home, known, indexed: None, sightings: HashMap::default() };
    text.rewind().map_err(cannot_read(&path))?;
    for (number, text) in text.split(b'\n').enumerate() {
        let Some(mut line) =
            parse(&text.map_err(cannot_read(&path))?).filter(|line| last_lines.get(&line.identity()) == Some(&number))
        else {
            continue;
        };
        if let Some(span) = line.url.as_ref().and_then(|url| captures.get_mut(url)?.pop_front()) {
            (line.output, line.span, line.output_sha256) = (home.single.clone(), Some([span.start, span.end]), None);
        }
        migration.take(line)?;
    }
    store.commit()?;
    if store.home().root == home.root {
        [home.root.join(".mhtml-unfinished"), path.with_added_extension("unfinished")]
            .iter()
            .filter(|_| home.single.is_none())
            .for_each(|left| staged::remove(left));
    }
    Ok(())
}

fn parse(text: &[u8]) -> Option<Line> {
    let is_inside = |path: &String| {
        !path.is_empty() && Path::new(path).components().all(|step| matches!(step, Component::Normal(_)))
    };
    let is_ours = |line: &Line| {
        line.format == 1
            && line.output.iter().chain(&line.files).chain(&line.original).all(is_inside)
            && line.span.is_none_or(|[start, end]| start <= end && end < UNKNOWN)
    };
    serde_json::from_slice(without_leading_blanks(text).trim_ascii_end()).ok().filter(is_ours)
}

impl Line {
    /// While a run of an earlier release lasted, its manifest was a journal in which the last such line counted.
    fn identity(&self) -> u64 {
        match &self.output {
            Some(output) => quick_hash((output, self.span)),
            None => quick_hash((&self.place.source, self.place.number, &self.place.sha256, &self.recipe.to)),
        }
    }
}

/// By their identities. Only the last line may be torn, unless the caller `is_lenient`.
fn last_line_of_each(text: &mut dyn Lines, path: &Path, is_lenient: bool) -> Result<HashMap<u64, usize>> {
    let (mut last_lines, mut lines) = (HashMap::default(), text.split(b'\n').enumerate().peekable());
    while let Some((number, text)) = lines.next() {
        let text = text.map_err(cannot_read(path))?;
        let is_torn = lines.peek().is_none()
            && (text.contains(&0)
                || serde_json::from_slice::<serde::de::IgnoredAny>(&text).is_err_and(|error| error.is_eof()));
        match parse(&text) {
            Some(line) => _ = last_lines.insert(line.identity(), number),
            None if is_lenient || is_torn || without_leading_blanks(&text).trim_ascii().is_empty() => {}
            None => {
                return Err(in_the_way(format!(
                    "{}: line {} is not an entry of an mhtml manifest; use force to replace it",
                    path.display(),
                    number + 1
                )));
            }
        }
    }
    Ok(last_lines)
}

struct Migration<'m> {
    store: &'m mut Store,
    home: &'m Home,
    /// The outputs that the log has, as hashes of their paths and starts.
    known: HashSet<u64>,
    /// The words in the old search index, once a message has needed them.
    indexed: Option<HashMap<String, TextRef>>,
    /// The keys of the sightings so far, by a hash of their places, for a message that has outputs in several formats.
    sightings: HashMap<u64, u64>,
}

impl Migration<'_> {
    fn take(&mut self, line: Line) -> Result<()> {
        let digest = line
            .place
            .content_sha256
            .as_ref()
            .or(line.place.sha256.as_ref())
            .and_then(|digest| Fingerprint::from_hex(digest));
        let (Some(name), Some(digest), Ok(format)) = (&line.output, digest, line.recipe.to.parse::<Format>()) else {
            return self.take_failure(line);
        };
        let path = if format == Format::Folder { format!("{name}/{INDEX}") } else { name.clone() };
        let (state, start) = (&self.store.state, line.span.map(|[start, _]| start));
        let is_removed =
            [Some(digest), line.message.fingerprint].iter().flatten().any(|known| state.removed.contains(known));
        // Compaction moves the messages of an mbox, and a manifest from before that has the old spans.
        let may_have_moved = start.is_some() && !state.rewritten.is_empty() && state.message(digest).is_some();
        if is_removed || may_have_moved || self.known.contains(&quick_hash((&*path, start))) {
            return Ok(());
        }
        let main = self.piece(path, line.span, line.output_sha256.clone());
        let files = line
            .files
            .iter()
            .filter(|file| *file != INDEX && !file.contains(['/', '\\']))
            .map(|file| self.piece(format!("{name}/{file}"), None, None));
        let output = Output {
            files: files.collect(),
            original: line.original.map(|path| self.piece(path, None, line.place.sha256.clone())),
            url: line.url,
            main,
        };
        if self.store.state.message(digest).is_none() {
            let text = self.text(&output.main, format, line.message.fingerprint)?;
            self.store.append(Record::Message(MessageRecord { digest, likeness: None, text, about: line.message }))?;
        }
        let sighting = self.sighting(digest, line.place, format)?;
        self.store.append(Record::Output(OutputRecord {
            sighting,
            recipe: line.recipe,
            output,
            replaces: Vec::new(),
        }))?;
        if self.store.is_batch_full() { self.store.commit() } else { Ok(()) }
    }

    fn take_failure(&mut self, Line { place, recipe, error, .. }: Line) -> Result<()> {
        let Some(error) = error.filter(|_| !self.home.has_log() || self.store.state.runs.is_empty()) else {
            return Ok(());
        };
        let key = FailureRecord::key_of(&place, &recipe);
        self.store.append(Record::Failure(FailureRecord { key, place, recipe, error }))
    }

    /// `noted` is the digest that the manifest has, if it has one. Otherwise the file counts as it is.
    fn piece(&self, path: String, span: Option<[u64; 2]>, noted: Option<String>) -> Piece {
        let mut piece = Piece {
            path,
            start: span.map(|[start, _]| start),
            size: span.map_or(UNKNOWN, |[start, end]| end - start),
            sha256: String::new(),
        };
        let found = piece
            .open(&self.home.root)
            .and_then(sha256::of_stream)
            .ok()
            .filter(|(digest, _)| noted.as_ref().is_none_or(|noted| noted == digest));
        (piece.sha256, piece.size) = found.unwrap_or((noted.unwrap_or_default(), piece.size));
        piece
    }

    fn text(&mut self, main: &Piece, format: Format, fingerprint: Option<Fingerprint>) -> Result<TextRef> {
        if let Some(text) = texts::of_output(&self.home.root, main, format) {
            return Ok(self.store.add_text(&text));
        }
        if self.indexed.is_none() {
            self.indexed = Some(texts::from_index(self.store, &self.home.root)?);
        }
        Ok(fingerprint
            .and_then(|fingerprint| self.indexed.as_ref()?.get(&fingerprint.short()).copied())
            .unwrap_or_default())
    }

    fn sighting(&mut self, digest: Fingerprint, place: Place, format: Format) -> Result<u64> {
        let (hash, state) = (quick_hash((digest, &place.source, place.number)), &self.store.state);
        let is_free =
            |key: &&u64| state.sighting_with(**key).is_some_and(|sighting| state.output_of(sighting, format).is_none());
        if let Some(&key) = self.sightings.get(&hash).filter(is_free) {
            return Ok(key);
        }
        // The manifest does not say where the input began. Nearly always it is the first step of the source.
        let source = place.source.replace('\\', "/");
        let (within, is_input) =
            source.split_once('/').map_or((source.clone(), true), |(_, within)| (within.into(), false));
        let key = self.store.add_sighting(SightingRecord { key: 0, digest, within, is_input, place })?;
        self.sightings.insert(hash, key);
        Ok(key)
    }
}
