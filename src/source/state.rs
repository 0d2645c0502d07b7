//! What a mailbox knows of a message besides its content.

use std::collections::BTreeSet;

use crate::base::codec::{without_leading_blanks, words};
use crate::base::diag::names::named_enum;
use crate::message::mime::Date;
use crate::message::mime::header::{fields, header_len};

named_enum! {
    /// What a mail program has marked a message as, or what its folder makes it.
    #[derive(PartialOrd, Ord)]
    pub enum Flag as "flag" {
        /// It is deleted, or in the trash.
        Deleted = "deleted",
        /// It was taken for spam.
        Junk = "junk",
        /// It has not been sent.
        Draft = "draft",
    }
}

/// What a mailbox knows of a message.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct State {
    /// Its folder within the input, outermost first.
    pub folder: Vec<String>,
    /// Gmail's labels.
    pub labels: Vec<String>,
    /// Its marks.
    pub flags: BTreeSet<Flag>,
    /// When it arrived.
    pub arrival_date: Option<Date>,
}

impl State {
    /// Takes in the fields that mail programs write into a message's header. A Maildir keeps flags in a file's name, so
    /// there such fields are the sender's words, and `may_have_flags` is false.
    pub(super) fn read_header(&mut self, message: &[u8], may_have_flags: bool) {
        let message = without_leading_blanks(message);
        let top = &message[..message.len().min(256 << 10)];
        for field in fields(&top[..header_len(top)]).filter(|field| matches!(field.name, [b'X' | b'x', b'-', ..])) {
            let text = || words::to_text(field.value, None);
            let has_bit = |bit: u32| u32::from_str_radix(&text(), 16).is_ok_and(|bits| bits & bit != 0);
            match &*field.name.to_ascii_lowercase() {
                b"x-gmail-labels" => self.labels.extend(gmail_labels(&text())),
                _ if !may_have_flags => {}
                b"x-mozilla-status" if has_bit(0x8) => _ = self.flags.insert(Flag::Deleted),
                b"x-mozilla-status2" if has_bit(0x20_0000) => _ = self.flags.insert(Flag::Deleted),
                b"x-mozilla-keys" | b"x-keywords" => {
                    let is_junk = |key: &str| key.trim_start_matches('$').eq_ignore_ascii_case("junk");
                    self.flags.extend(text().split([' ', ',']).any(is_junk).then_some(Flag::Junk));
                }
                b"x-status" if text().chars().all(|letter| "ADFT$ ".contains(letter)) => {
                    self.add_letters(&text(), 'D', 'T')
                }
                b"x-unsent" if text() == "1" => _ = self.flags.insert(Flag::Draft),
                _ => {}
            }
        }
        self.flags.extend(self.labels.iter().filter(|_| may_have_flags).filter_map(|label| flag_of_folder(label)));
    }

    /// Takes in the letters that end the name of a file in a Maildir.
    pub(super) fn read_file_name(&mut self, name: &str) {
        // Windows has no colon in a name.
        if let Some((_, letters)) = [":2,", ";2,", "!2,"].iter().find_map(|mark| name.rsplit_once(mark)) {
            self.add_letters(letters, 'T', 'D');
        }
    }

    fn add_letters(&mut self, letters: &str, deleted: char, draft: char) {
        let flags = [(deleted, Flag::Deleted), (draft, Flag::Draft)];
        self.flags.extend(flags.iter().filter(|(letter, _)| letters.contains(*letter)).map(|(_, flag)| flag));
    }

    /// Puts the message's folder into `outer`.
    pub(crate) fn put_under(&mut self, outer: &[String]) {
        self.folder.splice(..0, outer.iter().cloned());
        self.flags.extend(self.folder.iter().filter_map(|name| flag_of_folder(name)));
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

fn flag_of_folder(name: &str) -> Option<Flag> {
    match &*name.to_lowercase() {
        "trash" | "deleted items" | "deleted messages" | "papierkorb" | "corbeille" | "papelera" => Some(Flag::Deleted),
        "junk" | "spam" | "junk e-mail" | "junk email" | "junk-e-mail" | "bulk mail" => Some(Flag::Junk),
        "drafts" | "draft" | "entwürfe" | "brouillons" | "borradores" => Some(Flag::Draft),
        _ => None,
    }
}
