//! What a mailbox knows of a message besides its content.

use std::collections::BTreeSet;

use super::flags::{Flag, Mark};
use super::roles;
use crate::base::codec::{without_leading_blanks, words};
use crate::message::mime::Date;
use crate::message::mime::header::{fields, header_len};
use crate::message::outlook::{Item, tag};

/// Gmail writes its labels in the language of the account.
const UNREAD_LABELS: [&str; 10] = [
    "unread",
    "ungelesen",
    "non lus",
    "non lu",
    "no leídos",
    "da leggere",
    "não lidas",
    "ongelezen",
    "непрочитанные",
    "未読",
];
const STARRED_LABELS: [&str; 9] =
    ["starred", "markiert", "favoris", "suivis", "destacados", "speciali", "com estrela", "met ster", "スター付き"];

/// What a mailbox knows of a message.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct State {
    /// Its folder within the input, outermost first.
    pub folder: Vec<String>,
    /// Gmail's labels.
    pub labels: Vec<String>,
    /// Whether it is deleted, junk or a draft.
    pub flags: BTreeSet<Flag>,
    /// Whether it has been read, answered or flagged.
    pub marks: BTreeSet<Mark>,
    /// When it arrived.
    pub arrival_date: Option<Date>,
}

impl State {
    /// Takes in the fields that mail programs write into a message's header. A Maildir keeps flags in a file's name, so
    /// there such fields are the sender's words, and `may_have_flags` is false.
    pub(super) fn read_header(&mut self, message: &[u8], may_have_flags: bool) {
        let message = without_leading_blanks(message);
        let top = &message[..message.len().min(256 << 10)];
        for field in fields(&top[..header_len(top)])
            .filter(|field| matches!(field.name, [b'X' | b'x', b'-', ..]) || field.is("Status"))
        {
            let text = || words::to_text(field.value, None);
            let has_bit = |bit: u32| u32::from_str_radix(&text(), 16).is_ok_and(|bits| bits & bit != 0);
            match &*field.name.to_ascii_lowercase() {
                b"x-gmail-labels" => self.labels.extend(gmail_labels(&text())),
                _ if !may_have_flags => {}
                b"status" if text().contains('R') && text().len() < 4 => _ = self.marks.insert(Mark::Seen),
                b"x-mozilla-status" => {
                    self.flags.extend(has_bit(0x8).then_some(Flag::Deleted));
                    self.add_marks([0x1, 0x2, 0x1000, 0x4].map(has_bit));
                }
                b"x-mozilla-status2" if has_bit(0x20_0000) => _ = self.flags.insert(Flag::Deleted),
                b"x-mozilla-keys" | b"x-keywords" => {
                    let is_junk = |key: &str| key.trim_start_matches('$').eq_ignore_ascii_case("junk");
                    self.flags.extend(text().split([' ', ',']).any(is_junk).then_some(Flag::Junk));
                }
                b"x-status" if text().chars().all(|letter| "ADFT$ ".contains(letter)) => {
                    self.add_letters(&text(), 'D', 'T');
                    self.add_marks([false, text().contains('A'), false, text().contains('F')]);
                }
                b"x-unsent" if text() == "1" => _ = self.flags.insert(Flag::Draft),
                _ => {}
            }
        }
        self.flags.extend(self.labels.iter().filter(|_| may_have_flags).filter_map(|label| roles::flag_of(label)));
        if may_have_flags && !self.labels.is_empty() {
            let has = |names: &[&str]| self.labels.iter().any(|label| names.contains(&&*label.to_lowercase()));
            let (is_unread, is_starred) = (has(&UNREAD_LABELS), has(&STARRED_LABELS));
            // Outside America, Gmail's English has a bin.
            self.flags.extend(has(&["bin"]).then_some(Flag::Deleted));
            self.add_marks([!is_unread, false, false, is_starred]);
        }
    }

    /// Whether it is seen, replied, forwarded and flagged.
    pub(super) fn add_marks(&mut self, is_set: [bool; 4]) {
        self.marks.extend(Mark::ALL.iter().zip(is_set).filter(|(_, is_set)| *is_set).map(|(mark, _)| mark));
    }

    pub(super) fn of_outlook(item: &Item) -> Self {
        let (mut state, number) = (Self::default(), |tag: u16| item.properties.number(tag).unwrap_or(0));
        let verb = number(tag::LAST_VERB_EXECUTED);
        state.add_marks([
            number(tag::MESSAGE_FLAGS) & 1 == 1,
            matches!(verb, 102 | 103),
            verb == 104,
            number(tag::FLAG_STATUS) == 2,
        ]);
        state
    }

    /// From the JSON that Zimbra's export has before each message.
    pub(super) fn of_zimbra(json: &str) -> Self {
        let letters =
            json.split_once("\"FlagStr\":\"").and_then(|(_, rest)| rest.split('"').next()).unwrap_or_default();
        let mut state = Self::default();
        state.add_letters(letters, 'x', 'd');
        state.add_marks([
            json.contains("\"unread\":0"),
            letters.contains('r'),
            letters.contains('w'),
            letters.contains('f'),
        ]);
        state
    }

    /// Takes in the letters that end the name of a file in a Maildir.
    pub(super) fn read_file_name(&mut self, name: &str) {
        // Windows has no colon in a name.
        if let Some((_, letters)) = [":2,", ";2,", "!2,"].iter().find_map(|mark| name.rsplit_once(mark)) {
            self.add_letters(letters, 'T', 'D');
            self.marks.extend(Mark::ALL.iter().filter(|mark| letters.contains(mark.letter())));
        }
    }

    fn add_letters(&mut self, letters: &str, deleted: char, draft: char) {
        let flags = [(deleted, Flag::Deleted), (draft, Flag::Draft)];
        self.flags.extend(flags.iter().filter(|(letter, _)| letters.contains(*letter)).map(|(_, flag)| flag));
    }

    /// Puts the message's folder into `outer`.
    pub(crate) fn put_under(&mut self, outer: &[String]) {
        self.folder.splice(..0, outer.iter().cloned());
        self.flags.extend(self.folder.iter().filter_map(|name| roles::flag_of(name)));
        let is_gmails_bin = |pair: &[String]| matches!(&*pair[0], "[Gmail]" | "[Google Mail]") && pair[1] == "Bin";
        self.flags.extend(self.folder.windows(2).any(is_gmails_bin).then_some(Flag::Deleted));
    }
}

/// A label with a comma in it stands in quotes.
fn gmail_labels(list: &str) -> Vec<String> {
    let mut is_quoted = false;
    let labels = list.split(|character: char| {
        is_quoted ^= character == '"';
        character == ',' && !is_quoted
    });
    labels.map(|label| label.trim().trim_matches('"').to_owned()).filter(|label| !label.is_empty()).collect()
}
