//! `index.html` with its resources and attachments as files beside it.

use std::collections::hash_map::Entry;
use std::fs::{self, File};
use std::hash::BuildHasher;
use std::io::Write;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::output::{Addresses, Output};
use super::stored::{document_extension, linked_parts, stem_and_extension, url_of};
use super::urls::rewritten;
use super::{Converter, documents, message};
use crate::base::diag::{Error, PartId, Result};
use crate::base::files::FileNames;
use crate::message::mime::{Message, Part};
use crate::page::resolve::Page;

/// A larger body is streamed, and not compared with the others.
const LARGEST_COMPARED: usize = 16 << 20;

pub(super) fn write(options: &Converter, page: &Page<'_>, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(Error::file(folder))?;
    let mut store = Store {
        folder,
        message: page.message(),
        names: FileNames::new(),
        by_content: HashMap::default(),
        hasher: Default::default(),
    };
    store.names.reserve("index.html");
    if options.safe {
        return write_safe(options, page, store);
    }
    let layout = options.layout(page);
    let mut addresses = Addresses::default();
    let mut copies = Vec::new();
    let mut equal_documents: HashMap<_, String> = HashMap::default();
    for part in linked_parts(options, page, &layout) {
        let address = match rewritten(page, part) {
            Some(_) if page.root() == Some(part) => "index.html".to_owned(),
            Some(resolved) => {
                let targets: Vec<_> = resolved
                    .links()
                    .map(|link| link.target().map(|part| part.key()).ok_or_else(|| link.full_url()))
                    .collect();
                let name = equal_documents.entry((resolved.document.text(), targets)).or_insert_with(|| {
                    let name = store.names.claim(&stem_and_extension(part).0, document_extension(resolved));
                    copies.push((name.clone(), resolved));
                    name
                });
                url_of(name)
            }
            None => store.save(part)?,
        };
        addresses.linked.insert(part.key(), address);
    }
    for &part in &layout.attachments {
        addresses.attached.insert(part.key(), store.save(part)?);
    }
    let budget = page.budget();
    store.create("index.html", |file| {
        message::write_index(
            options,
            page,
            &layout,
            Output::new(file, page.message(), &budget).with_addresses(&addresses),
        )
    })?;
    for (name, resolved) in copies {
        store.create(&name, |file| {
            documents::write_file(
                options,
                page,
                resolved,
                Output::new(file, page.message(), &budget).with_addresses(&addresses),
            )
        })?;
    }
    Ok(())
}

/// The safe view asks for the parts that it needs.
fn write_safe(options: &Converter, page: &Page<'_>, store: Store<'_>) -> Result<()> {
    let state = Mutex::new((store, HashMap::<usize, String>::default()));
    let mut renderer = options.renderer(page).try_part_url(|part| -> Result<String> {
        let (store, addresses) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(match addresses.entry(part.key()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(store.save(part)?).clone(),
        })
    });
    renderer.is_in_folder = true;
    let mut html = Vec::new();
    renderer.write(page, &mut html).map_err(|error| match error {
        Error::Callback { cause } => cause.downcast().map_or_else(|cause| Error::Callback { cause }, |own| *own),
        other => other,
    })?;
    drop(renderer);
    let (store, _) = state.into_inner().unwrap_or_else(PoisonError::into_inner);
    store.create("index.html", |file| Ok(file.write_all(&html)?))
}

struct Store<'a> {
    folder: &'a Path,
    names: FileNames,
    message: &'a Message<'a>,
    /// The part and the file name behind each hash of a body.
    by_content: HashMap<u64, (PartId, String)>,
    hasher: foldhash::quality::RandomState,
}

impl Store<'_> {
    /// Writes a part's body, unless an equal one has been written. Returns its relative URL.
    fn save(&mut self, part: Part<'_>) -> Result<String> {
        let (stem, extension) = stem_and_extension(part);
        if part.raw_body().len() > LARGEST_COMPARED {
            let name = self.names.claim(&stem, &extension);
            self.create(&name, |file| Ok(part.body_pieces().try_for_each(|piece| file.write_all(&piece))?))?;
            return Ok(url_of(&name));
        }
        let body = part.body();
        let hash = self.hasher.hash_one((&*body, &extension));
        if let Some((_, name)) = self
            .by_content
            .get(&hash)
            .filter(|(first, _)| self.message.part(first).is_some_and(|first| first.body() == body))
        {
            return Ok(url_of(name));
        }
        let name = self.names.claim(&stem, &extension);
        self.create(&name, |file| Ok(file.write_all(&body)?))?;
        self.by_content.insert(hash, (part.id(), name.clone()));
        Ok(url_of(&name))
    }

    /// Never opens an existing file, so a link that was planted in the folder is not followed.
    fn create<T>(&self, name: &str, write: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
        let path = self.folder.join(name);
        write(&mut File::create_new(&path).map_err(Error::file(&path))?).map_err(|error| match error {
            Error::Io(cause) => Error::File { path, cause },
            error => error,
        })
    }
}
