//! Each message as a file in a [Maildir++](https://doc.dovecot.org/main/core/config/mailbox_formats/maildir.html): the inbox is OUT
//! itself, and each other folder is `.Name.Inner` in it.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use foldhash::{HashMap, HashSet};

use super::files::{Occupant, occupant};
use super::put::{Destination, Put, Wish};
use crate::archive::entry::{Output, Piece};
use crate::archive::log::State;
use crate::archive::out_folder::OutFolder;
use crate::archive::pieces::{NewFile, Product};
use crate::archive::store::Store;
use crate::base::codec::stable_hash;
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
    /// For each `cur` that has been looked into, the path of each message by that without its flags.
    listings: HashMap<String, HashMap<String, String>>,
}

fn without_flags(path: &str) -> &str {
    path.rsplit_once(BEFORE_FLAGS).map_or(path, |(unique, _)| unique)
}

fn folder_of(path: &str) -> &str {
    &path[..path.rfind("cur/").unwrap_or(0)]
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
        Self { taken, listings: HashMap::default() }
    }

    fn claim(&mut self, wish: &Wish<'_>, file: &NewFile) -> String {
        let (folder, time) = (folder_for(wish.folders), wish.date.map_or(0, |date| date.timestamp().max(0)));
        let names =
            (1..).map(|copy| format!("{folder}cur/{time}.H{}Q{copy}.mhtml,S={}", &file.sha256[..16], file.size));
        let mut free = names.filter(|name| self.taken.insert(name.clone()));
        format!("{}{BEFORE_FLAGS}{}", free.next().unwrap_or_default(), flags(wish))
    }

    /// A mail program renames a file when its flags change.
    fn present_path(&mut self, store: &Store, earlier: &str) -> String {
        let folder = format!("{}cur/", folder_of(earlier));
        let listing = self.listings.entry(folder.clone()).or_insert_with(|| {
            let names = fs::read_dir(store.home().root.join(&folder)).into_iter().flatten().flatten();
            let paths = names.map(|entry| format!("{folder}{}", entry.file_name().to_string_lossy()));
            paths.map(|path| (without_flags(&path).into(), path)).collect()
        });
        listing.get(without_flags(earlier)).map_or(earlier, String::as_str).into()
    }
}

impl Destination for Maildir {
    fn put(&mut self, store: &mut Store, wish: &Wish<'_>, Product { main, .. }: Product) -> Result<Put> {
        let earlier = wish.earlier.map(|earlier| {
            let main = Piece { path: self.present_path(store, &earlier.main.path), ..earlier.main.clone() };
            Output { main, ..Output::default() }
        });
        let piece =
            main.at(earlier.as_ref().map_or_else(|| self.claim(wish, &main), |own| own.main.path.clone()), None);
        let output = Output { main: piece.clone(), ..Output::default() };
        let replaces = match occupant(store, &Wish { earlier: earlier.as_ref(), ..*wish }, &main, &piece) {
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
