//! Writes the log anew without what no longer counts, and with it the texts and the files of many messages.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use foldhash::HashSet;

use super::entry::{Piece, TextRef, UNKNOWN, source_name};
use super::home::TEXTS;
use super::log::{FORMAT, OutputRecord, Record, State};
use super::pieces::NewFile;
use super::store::{Store, step};
use crate::base::diag::Result;
use crate::base::json_lines::write_line;

/// The spans that a file is to lose, in order and without overlap, each with the bytes that go before it.
struct Cuts(Vec<(Range<u64>, u64)>);

impl Cuts {
    fn new(mut spans: Vec<Range<u64>>) -> Self {
        spans.sort_by_key(|span| span.start);
        let (mut end, mut gone) = (0, 0);
        Self(Vec::from_iter(spans.into_iter().map(|span| {
            let span = span.start.max(end)..span.end.max(end);
            let before = gone;
            (end, gone) = (span.end, gone + (span.end - span.start));
            (span, before)
        })))
    }

    /// Where a piece starts afterwards.
    fn moved(&self, start: u64) -> u64 {
        match self.0[..self.0.partition_point(|(span, _)| span.start <= start)].last() {
            _ if start == UNKNOWN => UNKNOWN,
            Some((span, _)) if start < span.end => UNKNOWN,
            Some((span, before)) => start - before - (span.end - span.start),
            None => start,
        }
    }

    fn copy(&self, file: &File, out: &mut dyn Write) -> io::Result<()> {
        copy_spans(file, gaps(0, self.0.iter().map(|(span, _)| span)), out)
    }
}

/// What `spans`, which are in order, leave of a file from `start` on.
pub(super) fn gaps<'s>(
    start: u64,
    spans: impl Iterator<Item = &'s Range<u64>> + Clone,
) -> impl Iterator<Item = Range<u64>> {
    let starts = [start].into_iter().chain(spans.clone().map(|span| span.end));
    let ends = spans.map(|span| span.start).chain([UNKNOWN]);
    starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty())
}

pub(super) fn copy_spans(
    mut file: &File,
    spans: impl Iterator<Item = Range<u64>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    for span in spans {
        file.seek(SeekFrom::Start(span.start))?;
        io::copy(&mut io::BufReader::with_capacity(64 << 10, file.take(span.end - span.start)), out)?;
    }
    Ok(())
}

fn has_removed_messages(state: &State) -> bool {
    !state.removed.is_empty() && state.messages.iter().any(|message| state.is_removed(message))
}

/// Does it if a removal or a message that was written again calls for it, or if much of the log is dead.
pub(super) fn if_due(store: &mut Store) -> Result<()> {
    store.commit()?;
    let state = &store.state;
    let is_bloated = state.dead_bytes > (1 << 20) + 1000 * state.outputs.len() as u64;
    if !has_removed_messages(state) && state.dead_spans.is_empty() && !is_bloated && store.damaged_lines == 0 {
        return Ok(());
    }
    let mut dead: BTreeMap<String, Vec<Range<u64>>> = std::mem::take(&mut store.state.dead_spans).into_iter().collect();
    delete_removed_outputs(store, &mut dead)?;
    let cuts: BTreeMap<String, Cuts> = dead.into_iter().map(|(path, spans)| (path, Cuts::new(spans))).collect();
    let (folder, mut rewritten) = (store.folder.clone(), Vec::new());
    for (path, cuts) in &cuts {
        let file = File::open(folder.home.root.join(path));
        let (new, ()) = NewFile::write(&folder.staging, |out| Ok(file.map_or(Ok(()), |file| cuts.copy(&file, out))?))?;
        let piece = new.at(path.clone(), None);
        rewritten.push((new, piece));
    }
    let (texts, new_places) = NewFile::write(&folder.staging, |out| copy_texts(store, &mut BufWriter::new(out)))?;
    let texts_path = folder.home.store.join(TEXTS);
    let piece = texts
        .at(source_name(texts_path.strip_prefix(&folder.home.root).unwrap_or(&texts_path)).replace('\\', "/"), None);
    rewritten.push((texts, piece));
    let pieces = Vec::from_iter(rewritten.iter().map(|(_, piece)| piece.clone()));
    let (log, ()) =
        NewFile::write(&folder.staging, |out| write_log(store, &new_places, &cuts, pieces, &mut BufWriter::new(out)))?;
    store.replace_log(log, rewritten)
}

/// The removal is in the log already, so this is done again if it is cut.
fn delete_removed_outputs(store: &mut Store, dead: &mut BTreeMap<String, Vec<Range<u64>>>) -> Result<()> {
    let (state, mut doomed, mut shared) = (&store.state, Vec::new(), HashSet::default());
    for output in state.outputs.iter().take_while({
        let has_any = has_removed_messages(state);
        move |_| has_any
    }) {
        let is_removed = state.is_removed(state.message_of(state.sighting_of(output)));
        let shifted = state.shifted.get(&output.record.start).map(|piece| piece.span().map(|[start, end]| start..end));
        match (is_removed, shifted.unwrap_or(output.span())) {
            (true, Some(span)) => dead.entry(output.path.to_string()).or_default().push(span),
            (true, None) if output.start.is_none() => {
                doomed.extend(store.records.output(output.record)?.output.pieces().map(|piece| piece.path.clone()))
            }
            (false, _) if output.has_files => {
                shared.extend(store.records.output(output.record)?.output.files.into_iter().map(|piece| piece.path))
            }
            _ => {}
        }
    }
    for path in doomed.iter().filter(|path| !shared.contains(*path)) {
        step()?;
        store.folder.remove(&store.folder.home.root.join(path))?;
    }
    Ok(())
}

/// Returns the new place of each message's text.
fn copy_texts(store: &mut Store, out: &mut impl Write) -> Result<Vec<TextRef>> {
    let (mut places, mut start) = (Vec::new(), 0);
    for message in &store.state.messages {
        let old = store.records.message(message.record)?.text;
        let text = store.records.text(old).filter(|_| !store.state.is_removed(message)).unwrap_or_default();
        out.write_all(text.as_bytes())?;
        // A text that was damaged stays so, for `verify` to find.
        places.push(TextRef { start, ..old });
        start += text.len() as u64;
    }
    Ok(out.flush().map(|()| places)?)
}

fn write_log(
    store: &mut Store,
    texts: &[TextRef],
    cuts: &BTreeMap<String, Cuts>,
    rewritten: Vec<Piece>,
    out: &mut impl Write,
) -> Result<()> {
    let Store { state, records, .. } = store;
    let mut write = |record: Record| write_line(&mut *out, &record);
    write(Record::Format(FORMAT))?;
    state
        .runs
        .iter()
        .cloned()
        .map(Record::Run)
        .chain(rewritten.into_iter().map(Record::Rewritten))
        .chain(Record::all_withheld(state.withheld.iter().copied()))
        .try_for_each(&mut write)?;
    let mut removed = Vec::from_iter(state.removed.iter().copied());
    removed.sort_unstable();
    removed.chunks(1000).try_for_each(|digests| write(Record::Removal(digests.into())))?;
    let (mut has_message, mut has_sighting) = (vec![false; state.messages.len()], vec![false; state.sightings.len()]);
    for output in state.outputs.iter().filter(|output| !state.is_removed(state.message_of(state.sighting_of(output)))) {
        let sighting = state.sighting_of(output);
        if !std::mem::replace(&mut has_message[sighting.message as usize], true) {
            let mut message = records.message(state.message_of(sighting).record)?;
            message.text = texts[sighting.message as usize];
            write(Record::Message(message))?;
        }
        if !std::mem::replace(&mut has_sighting[output.sighting as usize], true) {
            write(records.record(sighting.record)?)?;
        }
        let mut record = OutputRecord { replaces: Vec::new(), ..records.output(output.record)? };
        let main = &mut record.output.main;
        state.shifted.get(&output.record.start).into_iter().for_each(|piece| main.clone_from(piece));
        main.start = main.start.map(|start| cuts.get(&main.path).map_or(start, |cuts| cuts.moved(start)));
        write(Record::Output(record))?;
    }
    for failure in state.failures.iter().filter(|failure| !failure.is_cleared) {
        write(records.record(failure.record)?)?;
    }
    Ok(out.flush()?)
}
