//! Goes through an input and whatever is packed into it, with a stack in place of recursion.

use std::fs;
use std::io::{self, BufReader, Read};
use std::path::PathBuf;
use std::sync::Arc;

use super::container::{Allowance, Archive, SharedFile, Stream};
use super::emlx;
use super::folders;
use super::foreign;
use super::item::{Failure, Found, Item};
use super::naming::{MboxPosition, name_of};
use super::opened::Opened;
use super::raw_message::{Mapper, RawMessage};
use super::recognize::{Input, Kind};
use super::spool::Spool;
use super::state::{Flag, State};
use super::webarchive;
use crate::base::diag::{Error, contain_panic};
use crate::message::mime::from_outlook;
use crate::message::outlook::pst::{Store, Stored};
use crate::source::mbox::Mbox;

/// Where something stands in the input.
#[derive(Clone, Default)]
struct Place {
    /// The file's path through all the archives around it.
    member: Option<String>,
    /// The innermost archive, and the file's path in it.
    archive: Option<(Arc<Archive>, String)>,
    folder: Vec<String>,
    /// The message's number in a .pst.
    id_in_file: Option<u32>,
    /// Where its `From ` line starts, if it is in an mbox.
    offset: Option<u64>,
}

enum Mailbox {
    Mbox(Mbox<Stream>),
    Pst(Box<Store<SharedFile>>),
    Zip { archive: Arc<Archive>, paths: std::vec::IntoIter<String>, depth: usize, damage: Option<io::Error> },
}

pub(super) struct Reading {
    pub(super) path: PathBuf,
    pub(super) mapper: Option<Mapper>,
    pub(super) allowance: Allowance,
    pub(super) is_mailbox: bool,
    /// The input itself, until reading begins.
    pub(super) unread: Option<Input>,
    open: Vec<(Mailbox, Place)>,
    given: usize,
}

type Content = io::Result<(RawMessage, State)>;

fn converted(mime: Vec<u8>) -> (RawMessage, State) {
    (RawMessage::read(mime), State::default())
}

impl Reading {
    pub(super) fn new(path: PathBuf, input: Input, allowance: Allowance) -> Self {
        Self {
            path,
            mapper: None,
            allowance,
            is_mailbox: input.is_mailbox(),
            unread: Some(input),
            open: Vec::new(),
            given: 0,
        }
    }

    pub(super) fn next(&mut self) -> Option<Found> {
        loop {
            // The readers of some formats are not ours.
            let found = contain_panic(|| Ok(self.step())).unwrap_or_else(|error| {
                let place = self.open.pop().map(|(_, place)| place).unwrap_or_default();
                Some(self.found(place, Err(io::Error::other(error))))
            });
            if found.is_some() || self.open.is_empty() {
                return found;
            }
        }
    }

    /// Whether the input is an mbox that has no more messages.
    pub(super) fn is_at_end_of_mbox(&mut self) -> bool {
        if let [(Mailbox::Mbox(mbox), _)] = &mut self.open[..] { mbox.is_at_end() } else { false }
    }

    /// Finds nothing if it only enters or leaves a mailbox.
    fn step(&mut self) -> Option<Found> {
        if let Some(input) = self.unread.take() {
            return self.enter(input, Place::default());
        }
        let (mailbox, place) = self.open.last_mut()?;
        let mut place = place.clone();
        match mailbox {
            Mailbox::Mbox(mbox) => {
                let mut spool = Spool::new(self.mapper);
                if let Some(from_line) = mbox.write_next(&mut spool).transpose() {
                    place.offset = Some(from_line.as_ref().map_or(0, |line| line.offset));
                    // Thunderbird saves one mail with a `From ` line on top.
                    let is_eml = place.member.as_ref().is_some_and(|path| path.to_ascii_lowercase().ends_with(".eml"));
                    if is_eml && from_line.as_ref().is_ok_and(|line| line.offset == 0) && mbox.is_at_end() {
                        place.folder.pop();
                        place.offset = None;
                    }
                    let content = from_line.and_then(|line| {
                        Ok((spool.finish(&self.path)?, State { arrival_date: line.date, ..State::default() }))
                    });
                    return Some(self.found(place, content));
                }
            }
            Mailbox::Pst(store) => {
                if let Some(Stored { id, folder, is_deleted, item }) = store.next() {
                    place.folder.extend(folder);
                    place.id_in_file = Some(id.unwrap_or(0));
                    let state =
                        State { flags: is_deleted.then_some(Flag::Deleted).into_iter().collect(), ..State::default() };
                    return Some(
                        self.found(place, item.map(|item| (RawMessage::read(from_outlook::to_mime(&item)), state))),
                    );
                }
            }
            Mailbox::Zip { archive, paths, depth, damage } => {
                if let Some(path) = paths.next() {
                    let (archive, depth) = (archive.clone(), *depth);
                    return self.enter_member(archive, path, depth, place);
                }
                if let Some(damage) = damage.take() {
                    return Some(self.found(place, Err(damage)));
                }
            }
        }
        self.open.pop();
        None
    }

    fn enter_member(&mut self, archive: Arc<Archive>, path: String, depth: usize, mut place: Place) -> Option<Found> {
        let member = place.member.map_or(path.clone(), |outer| format!("{outer}/{path}"));
        let messages = folders::apple_messages_beside(path.as_ref())
            .map(|folder| folder.to_string_lossy().replace('\\', "/") + "/");
        if messages.is_some_and(|folder| archive.under(&folder).next().is_some()) {
            return Some(Found::Other { member, seems: folders::APPLE_ATTACHMENT });
        }
        let opened = archive.read(archive.files.get(&path)?, &self.allowance).and_then(Opened::stream);
        let input = opened.and_then(|opened| Input::recognize(opened, depth + 1, &self.allowance));
        if let Some(seems) = input.as_ref().ok().and_then(Input::other_content) {
            return Some(Found::Other { member, seems });
        }
        place.folder.extend(folders::of_path(path.split('/'), input.as_ref().is_ok_and(Input::is_mailbox)));
        (place.member, place.archive) = (Some(member), Some((archive, path)));
        match input {
            Ok(input) => self.enter(input, place),
            Err(error) => Some(self.found(place, Err(error))),
        }
    }

    fn enter(&mut self, Input { mut opened, kind, depth }: Input, place: Place) -> Option<Found> {
        let mailbox = match kind {
            Kind::Mbox => Ok(Mailbox::Mbox(Mbox::new(opened.into_stream()))),
            Kind::Pst => opened
                .shared()
                .and_then(|file| Store::open(file.clone(), file.len, self.allowance.most()))
                .map(|store| Mailbox::Pst(store.into())),
            Kind::Zip(archive, damage) => Ok(Mailbox::Zip {
                paths: Vec::from_iter(archive.files.keys().cloned()).into_iter(),
                archive,
                depth,
                damage,
            }),
            Kind::Unreadable(error) => Err(error),
            kind => {
                let content = self.read_message(opened, &kind, &place);
                return Some(self.found(place, content));
            }
        };
        match mailbox {
            Ok(mailbox) => self.open.push((mailbox, place)),
            Err(error) => return Some(self.found(place, Err(error))),
        }
        None
    }

    fn read_message(&self, mut opened: Opened, kind: &Kind, place: &Place) -> Content {
        if matches!(kind, Kind::Msg) {
            let file = opened.shared()?;
            return Ok(converted(foreign::from_msg(BufReader::new(file.clone()), file.len)?));
        }
        let bytes = opened.into_bytes(&self.path, self.mapper)?;
        Ok(match kind {
            Kind::Tnef => converted(foreign::from_tnef(&bytes)?),
            Kind::WebArchive => converted(webarchive::to_mime(&bytes, &self.allowance)?),
            Kind::Emlx => {
                let (mime, state) = emlx::to_mime(&bytes, &self.allowance, |part| self.apple_attachment(place, part))?;
                (RawMessage::read(mime), state)
            }
            _ => (bytes, State::default()),
        })
    }

    /// The file that Apple Mail keeps for a part of the message at `place`.
    fn apple_attachment(&self, place: &Place, part: &str) -> Option<Vec<u8>> {
        if let Some((archive, path)) = &place.archive {
            let (above, name) = path.rsplit_once("Messages/")?;
            let folder = format!("{above}Attachments/{}/{part}/", folders::stem(name));
            let (_, entry) = archive.under(&folder).find(|(path, _)| !path.ends_with(".DS_Store"))?;
            let mut octets = Vec::new();
            return archive.read(entry, &self.allowance).ok()?.read_to_end(&mut octets).ok().map(|_| octets);
        }
        let number = folders::stem(self.path.file_name()?.to_str()?);
        let folder = self.path.canonicalize().ok()?.parent()?.parent()?.join("Attachments").join(number).join(part);
        // A symbolic link on somebody's disk must not bring one of our own files into their mail.
        let is_file = |entry: &fs::DirEntry| {
            entry.file_type().is_ok_and(|found| found.is_file()) && entry.file_name() != ".DS_Store"
        };
        let entries = fs::read_dir(&folder).ok().filter(|_| folder.canonicalize().is_ok_and(|real| real == folder))?;
        // Copied to another file system, a file gets a twin whose name begins with `._`.
        let file = entries
            .flatten()
            .filter(is_file)
            .min_by_key(|entry| (entry.file_name().as_encoded_bytes().starts_with(b"._"), entry.file_name()))?;
        fs::read(file.path()).ok()
    }

    fn found(&mut self, place: Place, content: Content) -> Found {
        let Place { member, folder, id_in_file, offset, .. } = place;
        self.given += 1;
        let position = self.is_mailbox.then_some(MboxPosition { number: self.given, offset: offset.unwrap_or(0) });
        let name =
            name_of(&self.path, position) + &member.as_ref().map(|member| format!(" ({member})")).unwrap_or_default();
        let own_file = member.as_deref().filter(|_| offset.is_none() && id_in_file.is_none());
        let id = id_in_file
            .map(|id| format!("{}#{id}", member.as_deref().unwrap_or_default()))
            .or(own_file.map(String::from));
        let (bytes, mut state) = match content {
            Ok(content) => content,
            Err(cause) => {
                let is_whole_input = member.is_none() && id_in_file.is_none() && offset.is_none();
                let error = Error::Read { name: if is_whole_input { name_of(&self.path, None) } else { name }, cause };
                return Found::Failure(Failure { position, member, id, folder, error });
            }
        };
        let own_name = own_file.and_then(|path| path.rsplit('/').next());
        let file = own_file.map_or(&*self.path, std::path::Path::new);
        let is_in_maildir =
            offset.is_none() && file.parent().is_some_and(|folder| folder.ends_with("cur") || folder.ends_with("new"));
        state.read_header(&bytes, !is_in_maildir);
        state.read_file_name(own_name.or(self.path.file_name().and_then(|name| name.to_str())).unwrap_or_default());
        state.put_under(&folder);
        let stem = own_name.map(|name| folders::stem(name).into());
        Found::Message(Item { name, position, member, state, bytes, id, stem })
    }
}
