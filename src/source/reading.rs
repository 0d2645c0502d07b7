//! Goes through an input and whatever is packed into it, with a stack in place of recursion.

use std::io::{self, BufReader, Read};
use std::path::PathBuf;
use std::sync::Arc;

use super::container::{Allowance, Archive, SharedFile, Stream, Tar};
use super::flags::Flag;
use super::item::{Failure, Found, Item};
use super::naming::{MboxPosition, name_of};
use super::opened::Opened;
use super::raw_message::{Mapper, RawMessage};
use super::recognize::{Input, Kind};
use super::siblings::Siblings;
use super::spool::Spool;
use super::state::State;
use super::xml::Element;
use super::{emlx, eudora, folders, foreign, olm, warc, webarchive};
use crate::base::diag::{Error, contain_panic};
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
    /// What the file before it has said of the message, in Zimbra's export.
    state: State,
    /// The message's number in a .pst, or in a file of an .olm.
    id_in_file: Option<u32>,
    /// Where its `From ` line starts, if it is in an mbox.
    offset: Option<u64>,
}

impl Place {
    fn member_at(&self, path: &str) -> String {
        self.member.as_ref().map_or(path.into(), |outer| format!("{outer}/{path}"))
    }
}

enum Mailbox {
    Mbox {
        mbox: Mbox<Stream>,
        is_eudoras: bool,
    },
    Pst(Box<Store<SharedFile>>),
    Warc(BufReader<Stream>),
    /// An archive whose files can be read in any order.
    Files {
        archive: Arc<Archive>,
        paths: std::vec::IntoIter<String>,
        depth: usize,
        damage: Option<io::Error>,
        is_olm: bool,
    },
    Tar {
        tar: Tar,
        depth: usize,
        next_state: State,
    },
    /// Those of one file of an .olm.
    OlmItems(std::iter::Zip<std::vec::IntoIter<Element>, std::ops::RangeFrom<u32>>),
}

impl Mailbox {
    fn files(archive: Arc<Archive>, depth: usize, damage: Option<io::Error>, is_olm: bool) -> Self {
        Self::Files { paths: Vec::from_iter(archive.files.keys().cloned()).into_iter(), archive, depth, damage, is_olm }
    }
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

fn converted((mime, state): (Vec<u8>, State)) -> (RawMessage, State) {
    (RawMessage::read(mime), state)
}

fn read_file(archive: &Archive, path: &str, allowance: &Allowance) -> io::Result<Vec<u8>> {
    let mut octets = Vec::new();
    archive
        .read(archive.files.get(path).ok_or(io::ErrorKind::NotFound)?, allowance)?
        .read_to_end(&mut octets)
        .map(|_| octets)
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
        if let [(Mailbox::Mbox { mbox, .. }, _)] = &mut self.open[..] { mbox.is_at_end() } else { false }
    }

    /// Finds nothing if it only enters or leaves a mailbox.
    fn step(&mut self) -> Option<Found> {
        if let Some(input) = self.unread.take() {
            return self.enter(input, Place::default());
        }
        let (mailbox, place) = self.open.last_mut()?;
        let mut place = place.clone();
        match mailbox {
            Mailbox::Mbox { mbox, is_eudoras } => {
                let mut spool = Spool::new(self.mapper);
                if let Some(from_line) = mbox.write_next(&mut spool).transpose() {
                    place.offset = Some(from_line.as_ref().map_or(0, |line| line.offset));
                    // Thunderbird saves one mail with a `From ` line on top.
                    let is_eml = place.member.as_ref().is_some_and(|path| path.to_ascii_lowercase().ends_with(".eml"));
                    if is_eml && from_line.as_ref().is_ok_and(|line| line.offset == 0) && mbox.is_at_end() {
                        place.folder.pop();
                        place.offset = None;
                    }
                    let is_eudoras = *is_eudoras;
                    let content = from_line.and_then(|line| {
                        let bytes = spool.finish(&self.path)?;
                        let mended =
                            is_eudoras.then(|| eudora::to_mime(&bytes, line.date, &self.siblings(&place))).flatten();
                        Ok((
                            mended.map_or(bytes, RawMessage::read),
                            State { arrival_date: line.date, ..State::default() },
                        ))
                    });
                    return Some(self.found(place, content));
                }
            }
            Mailbox::Pst(store) => {
                if let Some(Stored { id, folder, is_deleted, item }) = store.next() {
                    place.folder.extend(folder);
                    place.id_in_file = Some(id.unwrap_or(0));
                    place.state.flags.extend(is_deleted.then_some(Flag::Deleted));
                    return Some(self.found(place, item.map(|item| converted(foreign::from_item(&item)))));
                }
            }
            Mailbox::Warc(reader) => {
                let mut spool = Spool::new(self.mapper);
                place.offset = Some(0);
                match warc::write_next(reader, &mut spool) {
                    Ok(true) => {
                        return Some(
                            self.found(place, spool.finish(&self.path).map(|bytes| (bytes, State::default()))),
                        );
                    }
                    Ok(false) => {}
                    Err(error) => return self.fail_whole(place, error),
                }
            }
            Mailbox::Files { archive, paths, depth, damage, is_olm } => {
                if let Some(path) = paths.next() {
                    let (archive, depth) = (archive.clone(), *depth);
                    return if *is_olm {
                        self.enter_olm_file(archive, path, place)
                    } else {
                        self.enter_file(archive, path, depth, place)
                    };
                }
                if let Some(damage) = damage.take() {
                    return Some(self.found(place, Err(damage)));
                }
            }
            Mailbox::Tar { tar, depth, next_state } => match tar.next() {
                // Its message needs other files, which may stand anywhere.
                Some(Ok(file)) if folders::has_files_beside(&file.0) => {
                    let ((rest, damage), depth) = (Archive::rest_of_tar(file, tar), *depth);
                    match rest {
                        Ok(rest) => *mailbox = Mailbox::files(rest.into(), depth, damage, false),
                        Err(error) => return self.fail_whole(place, error),
                    }
                    return None;
                }
                Some(Ok((path, content))) => {
                    let (opened, depth) = (Opened::stream(content), *depth);
                    let zimbras = opened.as_ref().ok().filter(|_| path.ends_with(".eml.meta"));
                    let state = zimbras.map(|opened| State::of_zimbra(&String::from_utf8_lossy(&opened.start)));
                    (place.state, place.archive) = (std::mem::replace(next_state, state.unwrap_or_default()), None);
                    return self.enter_member(opened, &path, depth, place);
                }
                Some(Err(error)) => return self.fail_whole(place, error),
                None => {}
            },
            Mailbox::OlmItems(items) => {
                if let Some(((element, number), (archive, _))) = items.next().zip(place.archive.clone()) {
                    place.id_in_file = Some(number);
                    let item = olm::item(&element, |path| read_file(&archive, path, &self.allowance).ok());
                    return Some(self.found(place, Ok(converted(foreign::from_item(&item)))));
                }
            }
        }
        self.open.pop();
        None
    }

    /// For damage past which the innermost mailbox cannot be read.
    fn fail_whole(&mut self, place: Place, error: io::Error) -> Option<Found> {
        self.open.pop();
        Some(self.found(place, Err(error)))
    }

    fn enter_file(&mut self, archive: Arc<Archive>, path: String, depth: usize, mut place: Place) -> Option<Found> {
        let messages = folders::apple_messages_beside(path.as_ref())
            .map(|folder| folder.to_string_lossy().replace('\\', "/") + "/");
        if messages.is_some_and(|folder| archive.under(&folder).next().is_some()) {
            return Some(Found::Other { member: place.member_at(&path), seems: folders::APPLE_ATTACHMENT });
        }
        let opened = archive.read(archive.files.get(&path)?, &self.allowance).and_then(Opened::stream);
        place.archive = Some((archive, path.clone()));
        self.enter_member(opened, &path, depth, place)
    }

    fn enter_member(
        &mut self,
        opened: io::Result<Opened>,
        path: &str,
        depth: usize,
        mut place: Place,
    ) -> Option<Found> {
        let (member, input) =
            (place.member_at(path), opened.and_then(|opened| Input::recognize(opened, depth + 1, &self.allowance)));
        if let Some(seems) = input.as_ref().ok().and_then(Input::other_content) {
            return Some(Found::Other { member, seems });
        }
        // In a WACZ the folders are not the user's.
        if !input.as_ref().is_ok_and(|input| matches!(input.kind, Kind::Warc)) {
            place.folder.extend(folders::of_path(path.split('/'), input.as_ref().is_ok_and(Input::is_mailbox)));
        }
        place.member = Some(member);
        match input {
            Ok(input) => self.enter(input, place),
            Err(error) => Some(self.found(place, Err(error))),
        }
    }

    fn enter_olm_file(&mut self, archive: Arc<Archive>, path: String, mut place: Place) -> Option<Found> {
        let member = place.member_at(&path);
        if path.contains(olm::ATTACHMENTS) {
            return None;
        } else if !path.ends_with(".xml") {
            return Some(Found::Other { member, seems: "a file of Outlook's that no item names" });
        }
        let elements = read_file(&archive, &path, &self.allowance).and_then(|xml| olm::elements(&xml));
        place.folder.extend(olm::folders(&path));
        (place.member, place.archive) = (Some(member), Some((archive, path)));
        match elements {
            Ok(elements) => self.open.push((Mailbox::OlmItems(elements.into_iter().zip(1..)), place)),
            Err(error) => return Some(self.found(place, Err(error))),
        }
        None
    }

    fn enter(&mut self, Input { mut opened, kind, depth }: Input, place: Place) -> Option<Found> {
        let mailbox = match kind {
            Kind::Mbox => Ok(Mailbox::Mbox {
                is_eudoras: eudora::has_from_line(&opened.start),
                mbox: Mbox::new(opened.into_stream()),
            }),
            Kind::Warc => Ok(Mailbox::Warc(BufReader::with_capacity(128 << 10, opened.into_stream()))),
            Kind::Tar => Ok(Mailbox::Tar { tar: Tar::new(opened.into_stream()), depth, next_state: State::default() }),
            Kind::Pst => opened
                .shared()
                .and_then(|file| Store::open(file.clone(), file.len, self.allowance.most()))
                .map(|store| Mailbox::Pst(store.into())),
            Kind::Zip(archive, damage) => Ok(Mailbox::files(archive, depth, damage, false)),
            Kind::Olm(archive, damage) => Ok(Mailbox::files(archive, depth, damage, true)),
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
        let mime = match kind {
            Kind::Tnef => Some(foreign::from_tnef(&bytes)?),
            Kind::WebArchive => Some(webarchive::to_mime(&bytes, &self.allowance)?),
            Kind::Emlx => return emlx::to_mime(&bytes, &self.allowance, &self.siblings(place)).map(converted),
            _ => eudora::has_from_line(&bytes).then(|| eudora::to_mime(&bytes, None, &self.siblings(place))).flatten(),
        };
        Ok((mime.map_or(bytes, RawMessage::read), State::default()))
    }

    fn siblings<'s>(&'s self, place: &'s Place) -> Siblings<'s> {
        match (&place.archive, &place.member) {
            (Some((archive, path)), _) => Siblings::InArchive(archive, path, &self.allowance),
            (None, Some(_)) => Siblings::None,
            (None, None) => Siblings::OnDisk(&self.path),
        }
    }

    fn found(&mut self, place: Place, content: Content) -> Found {
        let Place { member, folder, id_in_file, offset, state: known, .. } = place;
        self.allowance.end_message();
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
        state.flags.extend(known.flags);
        state.marks.extend(known.marks);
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
