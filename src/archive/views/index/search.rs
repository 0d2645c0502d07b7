//! The search index. It is cut into segments, each of which fits in memory and is made again only if its messages change.

use std::collections::BTreeMap;

use super::files::Files;
use super::store::{Location, Segment, Store, Version, version};
use super::table::{Table, Terms};
use crate::archive::fingerprint::Fingerprint;
use crate::archive::log::span_reader::SpanReader;
use crate::archive::views::relations::Relations;
use crate::base::diag::Result;
use crate::source::naming::cannot_read;

/// In bytes of terms. A segment has at least a quarter of this, but for the last, and at most about twice.
///
/// A search loads pieces of every segment, so a large archive has larger ones. The size changes only when the archive
/// has doubled, since all segments are then made again.
fn segment_size(all_terms: u64) -> u64 {
    const SMALLEST: u64 = 3 << 20;
    SMALLEST * (all_terms / (16 * SMALLEST)).next_power_of_two().min(4)
}

#[derive(Clone, Copy)]
struct Member {
    version: Version,
    location: Location,
    /// Its number in the index as a whole.
    number: usize,
}

impl Member {
    fn len(&self) -> u32 {
        let (Location::Segment { len, .. } | Location::Spool { len, .. }) = self.location;
        len
    }
}

pub(super) fn write(store: &Store, relations: &Relations<'_>, files: &mut Files<'_>) -> Result<Vec<Table>> {
    let all = relations.lines.iter().enumerate().filter_map(|(place, line)| {
        let version = version(*line);
        Some(Member { version, location: store.locate(version)?, number: relations.number(place) })
    });
    let all = Vec::from_iter(all);
    let size = segment_size(all.iter().map(|member| u64::from(member.len())).sum());
    let (mut tables, mut members, mut bytes) = (Vec::new(), Vec::new(), 0);
    for member in all {
        members.push(member);
        bytes += u64::from(member.len());
        // The message itself decides where a segment ends, so one that is put in moves no later end.
        let is_end = bytes > size / 4 && member.version.0 % size < u64::from(member.len());
        if is_end || bytes > 2 * size {
            tables.push(write_segment(store, &std::mem::take(&mut members), files)?);
            bytes = 0;
        }
    }
    if !members.is_empty() {
        tables.push(write_segment(store, &members, files)?);
    }
    Ok(tables)
}

fn write_segment(store: &Store, members: &[Member], files: &mut Files<'_>) -> Result<Table> {
    let versions: Vec<u8> = members.iter().flat_map(|member| member.version.0.to_le_bytes()).collect();
    let name = format!("search/{}", Fingerprint::of([versions]).short());
    let description = format!("{name}.json");
    let is_any_new = members.iter().any(|member| matches!(member.location, Location::Spool { .. }));
    let table = match store.segments.iter().find(|table| table.name == name && !is_any_new) {
        Some(table) => {
            table.piece_names().chain([description]).for_each(|name| files.keep(&name));
            table.clone()
        }
        None => {
            let table = gather(store, members, files)?.write(name.clone(), files)?;
            let segment =
                Segment { table, members: members.iter().map(|member| (member.version, member.len())).collect() };
            files.write_json(&description, &segment)?;
            segment.table
        }
    };
    // These change with every older message that is added, and so are apart from the terms.
    files
        .write_piece(&format!("{name}-numbers.js"), &members.iter().map(|member| member.number).collect::<Vec<_>>())?;
    Ok(table)
}

fn gather(store: &Store, members: &[Member], files: &Files<'_>) -> Result<Terms> {
    let mut spool = SpanReader::open(&store.spool_path).map_err(cannot_read(&store.spool_path))?;
    let mut terms = Terms::default();
    // For each earlier segment, the new number of each of its messages that is here.
    let mut renumbered: BTreeMap<u32, Vec<Option<u32>>> = BTreeMap::new();
    for (new_number, member) in members.iter().enumerate() {
        match member.location {
            Location::Spool { start, len } => {
                let lines = spool.read(&(start..start + u64::from(len))).map_err(cannot_read(&store.spool_path))?;
                str::from_utf8(lines)
                    .unwrap_or_default()
                    .split_terminator('\n')
                    .for_each(|term| terms.add(term, new_number));
            }
            Location::Segment { segment, number, .. } => {
                let numbers = renumbered.entry(segment).or_default();
                numbers.resize(numbers.len().max(number as usize + 1), None);
                numbers[number as usize] = Some(new_number as u32);
            }
        }
    }
    for (segment, numbers) in renumbered {
        for path in store.segments[segment as usize].piece_names().map(|name| files.path(&name)) {
            terms.add_piece(&path, &numbers).map_err(cannot_read(&path))?;
        }
    }
    Ok(terms)
}

#[cfg(test)]
mod tests {
    #[test]
    fn segments_grow_in_steps_and_not_without_end() {
        let megabytes = [0, 95, 96, 143, 144, 10_000].map(|all| super::segment_size(all << 20) >> 20);
        assert_eq!(megabytes, [3, 3, 6, 6, 12, 12]);
    }
}
