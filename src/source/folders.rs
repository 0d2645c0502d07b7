//! From the folders on a disk to those that a mail program shows.

use std::path::{Path, PathBuf};

use crate::base::codec::nfc;

/// The folders of a file at `path`. A mailbox is a folder itself.
pub(crate) fn of_path<'p>(path: impl IntoIterator<Item = &'p str>, is_mailbox: bool) -> Vec<String> {
    let mut steps: Vec<&str> = path.into_iter().filter(|step| !matches!(*step, "" | "." | "..")).collect();
    let file = steps.pop().unwrap_or_default();
    let is_in_maildir = matches!(steps.last(), Some(&("cur" | "new")));
    steps.truncate(steps.len() - usize::from(is_in_maildir));
    // Apple Mail files a message under BOX.mbox/UUID/Data/1/2/Messages, and exports a mailbox as BOX.mbox/mbox.
    let last_box = steps.iter().rposition(|step| step.ends_with(".mbox") || step.ends_with(".imapmbox"));
    if file.ends_with(".emlx") && steps.last() == Some(&"Messages") {
        steps.truncate(last_box.map_or(steps.len() - 1, |place| place + 1));
    }
    let mut folders: Vec<String> = Vec::new();
    for (place, step) in steps.iter().enumerate() {
        match step.strip_prefix('.').filter(|_| is_in_maildir && place + 1 == steps.len()) {
            // Maildir++ has the whole path in one name.
            Some(path) => folders.extend(path.split('.').map(from_maildir_name)),
            None => {
                let name = [".sbd", ".mbox", ".imapmbox", ".fol"].iter().find_map(|end| step.strip_suffix(end));
                folders.push(as_shown(name.unwrap_or(step)))
            }
        }
    }
    if is_mailbox && !(file == "mbox" && last_box.is_some()) {
        folders.push(as_shown(name_of_mailbox(file)));
    }
    folders
}

/// Thunderbird's mailboxes have no extension, so in `Amazon.de` there is none.
fn name_of_mailbox(mut name: &str) -> &str {
    const EXTENSIONS: [&str; 21] = [
        "gz", "xz", "bz2", "tar", "tgz", "tbz", "txz", "zip", "mbox", "mbx", "mbs", "mboxrd", "mail", "txt", "eml",
        "pst", "ost", "olm", "warc", "wacz", "bak",
    ];
    let is_known = |&(stem, extension): &(&str, &str)| {
        !stem.is_empty() && EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
    };
    while let Some((stem, _)) = name.rsplit_once('.').filter(is_known) {
        name = stem;
    }
    name
}

/// Servers, and Thunderbird for theirs, keep a folder under its IMAP name, in modified UTF-7. A name such as `P&Lab-2` only
/// looks so, and would give a rare letter. macOS stores accents apart from their letters.
fn as_shown(name: &str) -> String {
    let is_likely = |decoded: &String| {
        let foreign = || decoded.chars().filter(|letter| !letter.is_ascii());
        foreign().count() > 1 || foreign().any(|letter| letter < '\u{600}')
    };
    nfc(&encodify::utf7::IMAP.decode(name).ok().filter(is_likely).unwrap_or(name.into())).into()
}

/// In Maildir++ a dot parts the folders, so one within a name is written as a sign that looks the same. So is a slash.
const LOOKALIKES: [(&str, &str); 2] = [(".", "\u{2024}"), ("/", "\u{2215}")];

fn from_maildir_name(name: &str) -> String {
    let decoded = encodify::utf7::IMAP.decode(name).map_or(name.into(), String::from);
    nfc(&decoded).replace(LOOKALIKES[0].1, LOOKALIKES[0].0)
}

pub(crate) fn to_maildir_name(name: &str) -> String {
    let name = LOOKALIKES.iter().fold(name.replace(char::is_control, " "), |name, (own, like)| name.replace(own, like));
    encodify::utf7::IMAP.encode(&name)
}

pub(crate) const UNDELIVERED: &str = "mail that has not been delivered yet";
pub(crate) const APPLE_ATTACHMENT: &str = "an attachment that Apple Mail keeps beside its message";

/// For a path that ends like `Attachments/1234/2.1/name`: the folder that has its message, if it is Apple Mail's.
pub(crate) fn apple_messages_beside(path: &Path) -> Option<PathBuf> {
    let is_number = |step: &Path| {
        step.file_name()
            .is_some_and(|name| name.as_encoded_bytes().iter().all(|byte| byte.is_ascii_digit() || *byte == b'.'))
    };
    match path.ancestors().take(4).collect::<Vec<_>>()[..] {
        [_, part, message, top] if top.ends_with("Attachments") && is_number(message) && is_number(part) => {
            Some(top.with_file_name("Messages"))
        }
        _ => None,
    }
}

/// Whether a path is part of a store of Apple Mail or Eudora, whose messages have their attachments in other files.
pub(super) fn has_files_beside(path: &str) -> bool {
    let lower = path.to_ascii_lowercase();
    [".partial.emlx", ".emlxpart", ".mbx"].iter().any(|end| lower.ends_with(end))
        || lower.split('/').any(|step| matches!(step, "attach" | "embedded"))
        || apple_messages_beside(path.as_ref()).is_some()
}

/// A file's name without its extension, or without the flags that a Maildir adds.
pub(crate) fn stem(name: &str) -> &str {
    let name = [".gz", ".xz", ".bz2"]
        .iter()
        .find_map(|end| name.strip_suffix(end))
        .filter(|rest| !rest.is_empty())
        .unwrap_or(name);
    match (name.split_once(":2,"), name.rsplit_once('.')) {
        (Some((stem, _)), _) => stem,
        (None, Some((stem, "emlx"))) => stem.strip_suffix(".partial").unwrap_or(stem),
        (None, Some((stem, extension))) if (extension.len() <= 5 || extension == "webarchive") && !stem.is_empty() => {
            stem
        }
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_program_has_its_folders_as_it_shows_them() {
        for (path, is_mailbox, expected) in [
            ("Inbox.sbd/Work.sbd/2020", true, "Inbox/Work/2020"),
            ("Maildir/.Work.Old/cur/1:2,S", false, "Maildir/Work/Old"),
            ("A.mbox/B.mbox/0F3A/Data/1/Messages/1.emlx", false, "A/B"),
            ("Sent.mbox/mbox", true, "Sent"),
            ("../lists/2004.txt.gz", true, "lists/2004"),
        ] {
            assert_eq!(of_path(path.split('/'), is_mailbox).join("/"), expected);
        }
    }
}
