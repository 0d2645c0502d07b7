//! The one piece with a lasting name, which leads to all the others.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::cuts::name_for;
use super::files::Files;
use super::segment::{ROWS_IN_PIECE, Segment, Summary, count_person};
use crate::archive::views::relations::Relations;
use crate::base::diag::Result;

/// `Catalog` in web/archive.js has the same fields.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Catalog {
    pub(super) version: String,
    rows_in_piece: usize,
    counts: BTreeMap<String, [usize; 2]>,
    pub(super) segments: Vec<Segment>,
    /// The names of two pieces.
    people: String,
    order: String,
    /// How many files were skipped or could not be read.
    skipped: usize,
}

/// What changes for a message when others come. A number is written as its distance from the one before, which is short.
#[derive(Serialize)]
struct Order {
    discarded: Vec<i64>,
    /// Those of several messages, each in the order of reading.
    conversations: Vec<Vec<i64>>,
}

impl Catalog {
    pub(super) const NAME: &str = "lists/catalog";

    /// Returns its version.
    pub(super) fn write(
        relations: &Relations<'_>,
        summaries: Vec<Summary>,
        skipped: usize,
        files: &Files<'_>,
    ) -> Result<String> {
        let (mut counts, mut people, mut segments) =
            (BTreeMap::<String, [usize; 2]>::new(), BTreeMap::new(), Vec::new());
        for summary in summaries {
            for (list, [shown, hidden]) in summary.counts {
                let sum = counts.entry(list).or_default();
                *sum = [sum[0] + shown, sum[1] + hidden];
            }
            summary
                .people
                .into_iter()
                .for_each(|(address, (name, count))| count_person(&mut people, address, name, count));
            segments.push(summary.segment);
        }
        let is_discarded = |number: &u32| relations.original(*number as usize).is_discarded();
        for members in relations.conversations.iter() {
            counts.entry("conversations".into()).or_default()[usize::from(members.iter().all(is_discarded))] += 1;
        }
        let mut people = Vec::from_iter(people.iter().map(|(address, (name, count))| (address, name, *count)));
        people.sort_by_key(|&(.., count)| Reverse(count));
        let distances = || {
            let mut last = 0;
            move |number: u32| i64::from(number) - i64::from(std::mem::replace(&mut last, number))
        };
        let (several, mut distance) = (relations.conversations.iter().filter(|members| members.len() > 1), distances());
        let order = Order {
            discarded: (0..relations.message_count() as u32).filter(is_discarded).map(distances()).collect(),
            conversations: several.map(|members| members.iter().copied().map(&mut distance).collect()).collect(),
        };
        let (people, order) = (files.write_list(&people)?, files.write_list(&order)?);
        let version = name_for((Vec::from_iter(segments.iter().map(|one| (&one.name, &one.firsts))), &order, skipped));
        let catalog = Self { version, rows_in_piece: ROWS_IN_PIECE, counts, segments, people, order, skipped };
        files.write_piece(Self::NAME, &catalog).map(|()| catalog.version)
    }
}
