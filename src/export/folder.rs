//! `index.html` with its resources and attachments as files beside it.

use std::cell::RefCell;
use std::fs::{self, File};
use std::hash::BuildHasher;
use std::io::Write;
use std::path::Path;

use foldhash::HashMap;
use percent_encoding::utf8_percent_encode;

use super::exporter::{Addresses, Exporter};
use super::{Converter, FileNames};
use crate::diag::{Error, Result};
use crate::mime::{Part, media};
use crate::resolve::{Linked, Page};
use crate::scan::{LinkKind, Syntax};
use crate::show::office;
use crate::uri;

pub(super) fn write(options: &Converter, page: &Page<'_>, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(Error::file(folder))?;
    let mut store =
        Store { folder, names: FileNames::new(), by_content: HashMap::default(), hasher: Default::default() };
    store.names.reserve("index.html");
    if options.safe {
        return write_safe(options, page, store);
    }
    let mut addresses = Addresses::default();
    let mut documents = Vec::new();
    let mut equal_documents: HashMap<_, String> = HashMap::default();
    for part in linked_parts(options, page) {
        let address = match Exporter::rewritten(page, part) {
            Some(_) if page.root() == Some(part) => "index.html".to_owned(),
            Some(linked) => {
                let targets: Vec<_> = linked
                    .links()
                    .map(|link| link.target().map(|part| part.index()).ok_or_else(|| link.full_url()))
                    .collect();
                let name = equal_documents.entry((linked.document.text(), targets)).or_insert_with(|| {
                    let name = store.names.claim(&stem_and_extension(part).0, document_extension(linked));
                    documents.push((name.clone(), linked));
                    name
                });
                url_of(name)
            }
            None => store.save(part)?,
        };
        addresses.linked.insert(part.index(), address);
    }
    for part in page.all_attachments() {
        addresses.attached.insert(part.index(), store.save(part)?);
    }
    let mut left =
        store.create("index.html", |file| Exporter::new(options, page, Some(&addresses), file).write_index())?;
    for (name, linked) in documents {
        left = store
            .create(&name, |file| Exporter::new(options, page, Some(&addresses), file).write_file(linked, left))?;
    }
    Ok(())
}

/// The safe view asks for the parts that it needs.
fn write_safe(options: &Converter, page: &Page<'_>, store: Store<'_>) -> Result<()> {
    let state = RefCell::new((store, HashMap::<usize, String>::default(), Ok(())));
    let renderer = options.renderer(page).part_url(|part| {
        let (store, addresses, outcome) = &mut *state.borrow_mut();
        let save = || store.save(part).map_err(|error| *outcome = Err(error)).unwrap_or_default();
        addresses.entry(part.index()).or_insert_with(save).clone()
    });
    let mut html = Vec::new();
    renderer.write(page, &mut html)?;
    drop(renderer);
    let (store, _, outcome) = state.into_inner();
    outcome?;
    store.create("index.html", |file| Ok(file.write_all(&html)?))
}

pub(super) fn document_extension(linked: &Linked<'_>) -> &'static str {
    match linked.document.syntax {
        Syntax::Html | Syntax::Xhtml => "html",
        Syntax::Css => "css",
        Syntax::Svg => "svg",
    }
}

/// The parts that need an address: those that the bodies show or link to, at any remove, in the order of the input.
pub(super) fn linked_parts<'p>(options: &Converter, page: &'p Page<'p>) -> Vec<Part<'p>> {
    let message = page.message();
    let tops = message.parts().filter(|part| part.message_top() == *part);
    let mut pending: Vec<Part<'p>> =
        tops.flat_map(|top| &page.contents(top).body).map(|&index| message.part_at(index)).collect();
    let mut is_needed = vec![false; message.parts().len()];
    let mut is_seen = is_needed.clone();
    for part in pending.iter().filter(|part| !part.is_container() && !part.is_text()) {
        is_needed[part.index()] = true;
    }
    while let Some(part) = pending.pop() {
        let Some(linked) = page.document(part).filter(|_| !std::mem::replace(&mut is_seen[part.index()], true)) else {
            continue;
        };
        pending.extend(office::margins(page, linked).map(|margins| margins.linked.part));
        for link in linked.links() {
            let is_used =
                link.kind() != LinkKind::Reference && (link.kind() != LinkKind::Script || options.allow_scripts);
            if let Some(target) = link.other_part().filter(|_| is_used) {
                is_needed[target.index()] = true;
                pending.push(target);
            }
        }
    }
    message.parts().filter(|part| is_needed[part.index()]).collect()
}

/// The extension is that of the media type, so that browsers and file managers take the file for what it is.
pub(super) fn stem_and_extension(part: Part<'_>) -> (String, String) {
    let from_location = || {
        let location = part.content_location().filter(|location| !uri::has_scheme(location, &["cid:"]))?;
        let segment = location.split(['?', '#']).next()?.rsplit(['/', '\\']).next()?;
        Some(crate::codec::charset::decode_short(&uri::unescape(segment.as_bytes()), None).into_owned())
    };
    let name = part.file_name().or_else(from_location).unwrap_or_default();
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let (stem, own) = name.rsplit_once('.').filter(|(_, own)| own.len() <= 8).unwrap_or((name, ""));
    let media_type = part.detected_media_type();
    // text/plain is what mailers call any text that they do not know, such as a patch.
    let keeps_own = media_type == "text/plain" && !own.is_empty() && media::from_file_name(name).is_none();
    let extension =
        media::extension(&media_type).filter(|_| !keeps_own).unwrap_or(if own.is_empty() { "bin" } else { own });
    (if stem.is_empty() { format!("part-{}", part.id()) } else { stem.to_owned() }, extension.to_owned())
}

pub(super) fn url_of(name: &str) -> String {
    utf8_percent_encode(name, uri::SEGMENT).to_string()
}

struct Store<'a> {
    folder: &'a Path,
    names: FileNames,
    /// The part and the file name behind each hash of a body.
    by_content: HashMap<u64, (usize, String)>,
    hasher: foldhash::quality::RandomState,
}

impl Store<'_> {
    /// Writes a part's body, unless an equal one has been written. Returns its relative URL.
    fn save(&mut self, part: Part<'_>) -> Result<String> {
        let (body, (stem, extension)) = (part.body(), stem_and_extension(part));
        let hash = self.hasher.hash_one((&*body, &extension));
        if let Some((_, name)) =
            self.by_content.get(&hash).filter(|(first, _)| part.message().part_at(*first).body() == body)
        {
            return Ok(url_of(name));
        }
        let name = self.names.claim(&stem, &extension);
        self.create(&name, |file| Ok(file.write_all(&body)?))?;
        self.by_content.insert(hash, (part.index(), name.clone()));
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
