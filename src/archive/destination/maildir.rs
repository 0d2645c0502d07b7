//! Each message as a file in a [Maildir++](https://doc.dovecot.org/main/core/config/mailbox_formats/maildir.html): the inbox is OUT
//! itself, and each other folder is `.Name.Inner` in it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use foldhash::{HashMap, HashSet};

use super::files::{Occupant, occupant};
use super::put::{Destination, Put, Wish};
use crate::archive::entry::{Output, Piece};
use crate::archive::log::{OutputRecord, Record, RecordReader, State};
use crate::archive::out_folder::OutFolder;
use crate::archive::pieces::{NewFile, Product};
use crate::archive::store::Store;
use crate::base::codec::{sha256, stable_hash};
use crate::base::diag::Result;
use crate::source::{Flag, Mark, folders, roles};
use crate::write::formats::Format;

/// Windows has no colon in a name.
const BEFORE_FLAGS: &str = if cfg!(windows) { ";2," } else { ":2," };
/// In bytes, with room for a hash.
const LONGEST_FOLDER: usize = 230;

pub(super) struct Maildir {
    /// The paths of all messages, without their flags.
    taken: HashSet<String>,
}

fn without_flags(path: &str) -> &str {
    path.rsplit_once(BEFORE_FLAGS).map_or(path, |(unique, _)| unique)
}

fn folder_of(path: &str) -> &str {
    &path[..path.rfind("cur/").max(path.rfind("new/")).unwrap_or(0)]
}

/// Empty, or ending in a slash.
fn folder_for(steps: &[String]) -> String {
    let steps = match steps {
        [inbox] if inbox.eq_ignore_ascii_case("inbox") => &[],
        _ => steps,
    };
    let steps = steps.iter().filter(|step| !step.trim().is_empty());
    let mut name = String::from_iter(steps.flat_map(|step| [".".into(), folders::to_maildir_name(step)]));
    if cfg!(windows) {
        name = name.replace(['<', '>', ':', '"', '\\', '|', '?', '*'], "_");
    }
    if name.len() > LONGEST_FOLDER {
        // Not within a run of base64.
        let front = &name[..LONGEST_FOLDER];
        let open = front.rfind('&').filter(|&start| !front[start..].contains('-'));
        name = format!("{} {:016x}", &front[..open.unwrap_or(LONGEST_FOLDER)], stable_hash(name.as_bytes()));
    }
    if name.is_empty() { name } else { name + "/" }
}

/// In the order of ASCII. What lies in the trash is not marked as deleted, or a server would hide it there and then expunge it.
fn flags(wish: &Wish<'_>) -> String {
    let has = |flag: Flag| wish.place.flags.iter().any(|own| own == flag.name());
    let is_in_trash =
        wish.folders.iter().chain(&wish.place.labels).any(|name| roles::flag_of(name) == Some(Flag::Deleted));
    let mut letters = Vec::from_iter(wish.place.marks.iter().filter_map(|mark| mark.parse().ok()).map(Mark::letter));
    letters
        .extend(has(Flag::Draft).then_some('D').into_iter().chain((has(Flag::Deleted) && !is_in_trash).then_some('T')));
    letters.sort_unstable();
    String::from_iter(letters)
}

impl Maildir {
    pub(super) fn new(state: &State) -> Self {
        let taken = state.outputs.iter().map(|output| without_flags(&output.path).into()).collect();
        Self { taken }
    }

    fn claim(&mut self, wish: &Wish<'_>, file: &NewFile) -> String {
        let (folder, time) = (folder_for(wish.folders), wish.date.map_or(0, |date| date.timestamp().max(0)));
        let names =
            (1..).map(|copy| format!("{folder}cur/{time}.H{}Q{copy}.mhtml,S={}", &file.sha256[..16], file.size));
        let mut free = names.filter(|name| self.taken.insert(name.clone()));
        format!("{}{BEFORE_FLAGS}{}", free.next().unwrap_or_default(), flags(wish))
    }
}

/// The present path of a message, by the one that the log has.
pub(in crate::archive) type Renamed = HashMap<String, String>;

/// A mail program renames a file when its flags change, and gives it any name when it moves it to another folder.
pub(in crate::archive) fn renamed(root: &Path, state: &State, records: &mut RecordReader) -> Result<Renamed> {
    let own = Vec::from_iter(state.outputs.iter().filter(|output| output.format == Some(Format::Maildir)));
    let mut files = HashSet::from_iter(if own.is_empty() { Vec::new() } else { message_files(root) });
    let gone = Vec::from_iter(own.into_iter().filter(|output| !files.remove(&*output.path)));
    let mut by_name = HashMap::from_iter(files.iter().map(|path| (without_flags(path), path)));
    let (mut found, mut by_digest) = (Renamed::default(), HashMap::<String, Vec<String>>::default());
    for output in gone {
        match by_name.remove(without_flags(&output.path)) {
            Some(path) => _ = found.insert(output.path.to_string(), path.clone()),
            None => {
                let Piece { path, sha256, .. } = records.output(output.record)?.output.main;
                by_digest.entry(sha256).or_default().push(path);
            }
        }
    }
    for path in BTreeSet::from_iter(by_name.into_values().take_while(|_| !by_digest.is_empty())) {
        let earlier = sha256::of_file(&root.join(path)).ok().and_then(|(digest, _)| by_digest.get_mut(&digest)?.pop());
        found.extend(earlier.map(|earlier| (earlier, path.clone())));
    }
    Ok(found)
}

fn message_files(root: &Path) -> Vec<String> {
    let names = |folder: &str| {
        let entries = fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
        Vec::from_iter(entries.filter_map(|entry| entry.file_name().into_string().ok()))
    };
    let folders = names("").into_iter().filter(|name| name.starts_with('.')).map(|name| name + "/");
    let holders = folders.chain([String::new()]).flat_map(|folder| ["cur/", "new/"].map(|name| folder.clone() + name));
    holders.flat_map(|holder| names(&holder).into_iter().map(move |name| holder.clone() + &name)).collect()
}

/// Brings the log up to date with what a mail program has done.
pub(in crate::archive) fn note_renamed(store: &mut Store) -> Result<()> {
    let renamed = renamed(&store.folder.home.root, &store.state, &mut store.records)?;
    let moved = store.state.outputs.iter().filter_map(|output| Some((output.record, renamed.get(&*output.path)?)));
    for (record, path) in Vec::from_iter(moved) {
        let mut record = OutputRecord { replaces: Vec::new(), ..store.records.output(record)? };
        record.output.main.path = path.clone();
        store.append(Record::Output(record))?;
    }
    store.commit()
}

impl Destination for Maildir {
    fn put(&mut self, store: &mut Store, wish: &Wish<'_>, Product { main, .. }: Product) -> Result<Put> {
        let piece = main.at(wish.earlier.map_or_else(|| self.claim(wish, &main), |own| own.main.path.clone()), None);
        let output = Output { main: piece.clone(), ..Output::default() };
        let replaces = match occupant(store, wish, &main, &piece) {
            Ok(Occupant::Twin) => return Ok(Put::Stored(output, Vec::new())),
            Ok(Occupant::Nothing) => Vec::new(),
            Ok(Occupant::Replaceable(digest)) => vec![digest],
            Ok(Occupant::Edited) => return Ok(Put::Edited(piece.path)),
            Err(refusal) => return Ok(Put::Refused(refusal)),
        };
        // A server takes the file's time for that of arrival.
        if let Some(seconds) = wish.date.and_then(|date| u64::try_from(date.timestamp()).ok()) {
            let arrival = (SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).min(SystemTime::now());
            File::options().write(true).open(main.staged.path())?.set_modified(arrival)?;
        }
        store.put(main, piece);
        Ok(Put::Stored(output, replaces))
    }
}

/// Makes `cur`, `new` and `tmp` for the top and for each folder that has mail. Removing a folder's last message removes its `cur`.
pub(in crate::archive) fn complete_folders(out: &OutFolder, state: &State) -> Result<()> {
    let outputs = state.outputs.iter().filter(|output| output.format == Some(Format::Maildir));
    let folders = HashSet::from_iter(outputs.flat_map(|output| ["", folder_of(&output.path)]));
    let paths =
        folders.into_iter().flat_map(|folder| ["cur", "new", "tmp"].map(|name| out.home.root.join(folder).join(name)));
    paths.into_iter().try_for_each(|path| out.make_inside(&path))
}
