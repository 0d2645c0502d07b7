//! The terms under which a message is found.

use foldhash::HashSet;

use super::fact::{self, DAY, FILE_NAME, FLAGS, FOLDER, HAS, LABEL, MESSAGE_ID, MOMENT, NOT};
use super::leaf::Field;
use super::tokens::each_token;
use crate::archive::entry::Entry;
use crate::message::mime::Date;
use crate::reading::folding::fold;

/// How many ends of a path or a file name are facts.
const MOST_ENDS: usize = 40;

/// Is given a term, its field and its position. The positions of one term in one field never fall.
pub(in crate::archive) type Visit<'v> = &'v mut dyn FnMut(&str, Field, u32);

/// `copies` are the entries of one message, the original first, and `text` is the original's.
pub(in crate::archive) fn each_term(copies: &[Entry], text: &str, visit: Visit<'_>) {
    let (mut starts, mut seen) = ([0_u32; Field::ALL.len()], HashSet::default());
    let mut add = |field: Field, text: &str, visit: Visit<'_>| {
        let start = &mut starts[field as usize];
        let last = if field.is_of_people() { Field::PERSON_LEN - 2 } else { u32::MAX };
        let count =
            each_token(&fold(text), |token| visit(token.term, field, start.saturating_add(token.position.min(last))));
        // The gap keeps a phrase within one text.
        *start = start.saturating_add(if field.is_of_people() { Field::PERSON_LEN } else { count + 1 });
    };
    let (body, plain, files) = copies[0].message.split(text);
    [body, plain].into_iter().chain(files).for_each(|text| add(Field::Text, text, visit));
    for copy in copies {
        let about = &copy.message;
        let names = Vec::from_iter(about.files().flat_map(|file| [&file.name].into_iter().chain(&file.members)));
        let lists = [
            (Field::Text, Vec::from_iter(&about.source_url)),
            (Field::From, about.authors().collect()),
            (Field::To, about.recipients.iter().collect()),
            (Field::Cc, about.cc.iter().collect()),
            (Field::Bcc, about.bcc.iter().collect()),
            (Field::FileName, names.clone()),
            (Field::Subject, Vec::from_iter(&about.subject)),
        ];
        for (field, texts) in lists {
            texts.into_iter().filter(|text| seen.insert((field, *text))).for_each(|text| add(field, text, visit));
        }
        // A saved page without a title is known by its file.
        if about.subject.is_none()
            && about.from.is_none()
            && copy.place.number.is_none_or(|_| copy.place.member.is_some())
        {
            add(Field::Subject, &copy.title(), visit);
        }
        facts(copy, &names, &mut |kind: &str, value: &str| visit(&[kind, value].concat(), Field::Fact, 0));
    }
}

fn facts(entry: &Entry, file_names: &[&String], add: &mut dyn FnMut(&str, &str)) {
    let (place, about) = (&entry.place, &entry.message);
    let date = about.date.as_ref().and_then(|text| text.get(..10).zip(text.parse::<Date>().ok()));
    if let Some((day, date)) = date {
        add(DAY, day);
        add(MOMENT, &fact::moment(date.timestamp()));
    }
    let has = [("date", date.is_some()), ("attachment", !file_names.is_empty()), ("unsearched", entry.is_unsearched())];
    has.into_iter().filter(|(_, is_so)| *is_so).for_each(|(what, _)| add(HAS, what));
    let lacked = FLAGS.iter().map(|flag| flag.name()).filter(|flag| !place.flags.iter().any(|own| own == flag));
    lacked.for_each(|flag| add(NOT, flag));
    about.message_id.iter().for_each(|id| add(MESSAGE_ID, id));
    let paths = place.labels.iter().map(|label| (LABEL, label)).chain([(FOLDER, &place.folder)]);
    let paths = paths.map(|(kind, path)| (kind, fact::path(path), &['/'][..]));
    for (kind, whole, marks) in paths.chain(file_names.iter().map(|name| (FILE_NAME, fold(name), &[' ', '.'][..]))) {
        let ends = whole.rmatch_indices(marks).map(|(at, _)| &whole[at + 1..]).filter(|end| !end.is_empty());
        ends.take(MOST_ENDS).chain([&*whole]).for_each(|end| add(kind, end));
    }
}
