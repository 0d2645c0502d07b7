//! Each message as a file or a folder of its own.

use std::fs::{self, File};
use std::path::Path;

use super::names::Names;
use super::put::{Destination, Put, Wish};
use crate::archive::entry::{Output, Piece};
use crate::archive::fingerprint::Fingerprint;
use crate::archive::home::INDEX;
use crate::archive::pieces::{Condition, NewFile, Product, is_cut_from};
use crate::archive::store::Store;
use crate::base::codec::sha256;
use crate::base::diag::Result;
use crate::base::files::staged;
use crate::write::formats::companions;

pub(super) struct Files {
    names: Names,
    /// `None` for folders.
    extension: Option<&'static str>,
    /// The paths of the files beside notes that this run has stored or found.
    shared: foldhash::HashSet<Fingerprint>,
}

/// What stands where a new file is to go.
pub(super) enum Occupant {
    Nothing,
    /// A file with the same content.
    Twin,
    /// A file that may go, with its digest.
    Replaceable(String),
    Edited,
}

impl Files {
    pub(super) fn new(store: &mut Store, extension: Option<&'static str>) -> Result<Self> {
        let (outputs, mut originals) = (&store.state.outputs, Vec::new());
        for output in outputs.iter().filter(|output| output.has_original) {
            originals.extend(store.records.output(output.record)?.output.original.map(|piece| piece.path));
        }
        let names = outputs
            .iter()
            .map(|output| output.format.map_or(&*output.path, |format| format.output_around(&output.path)));
        Ok(Self {
            names: Names::new(names.chain(originals.iter().map(String::as_str))),
            extension,
            shared: Default::default(),
        })
    }

    /// The path of the main file.
    fn claim(&mut self, wish: &Wish<'_>) -> String {
        let folder = self.names.mirror(wish.folders);
        let name = self.names.claim_output(&folder, wish.stem, self.extension.unwrap_or_default());
        if self.extension.is_some() { name } else { format!("{name}/{INDEX}") }
    }
}

impl Destination for Files {
    fn put(
        &mut self,
        store: &mut Store,
        wish: &Wish<'_>,
        Product { main, files, companions, original, url }: Product,
    ) -> Result<Put> {
        let path = wish.earlier.map_or_else(|| self.claim(wish), |earlier| earlier.main.path.clone());
        let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
        let earlier_original = wish.earlier.and_then(|earlier| earlier.original.as_ref());
        let mut name_original = || {
            let output = if self.extension.is_some() { &path } else { folder.trim_end_matches('/') };
            earlier_original.map_or_else(|| self.names.claim_beside(output, self.extension), |piece| piece.path.clone())
        };
        let mut output = Output {
            main: main.at(path.clone(), None),
            files: files.iter().map(|file| file.at(format!("{folder}{}", file.name), None)).collect(),
            original: original.as_ref().map(|file| file.at(name_original(), None)),
            url,
        };
        let (mut new, mut shared) = (Vec::from_iter(files.into_iter().zip(output.files.clone())), Vec::new());
        for companion in companions {
            let (name, size, sha256) = (companion.name.clone(), companion.size, companion.sha256.clone());
            let piece = Piece { path: format!("{folder}{name}"), start: None, size, sha256: sha256.clone() };
            let path = Fingerprint::of([&piece.path]);
            if !self.shared.contains(&path) {
                let staged = companion.into_staged(&store.folder.staging)?;
                new.push((NewFile { name, size, sha256, staged }, piece.clone()));
                shared.push(path);
            }
            output.files.push(piece);
        }
        // The page comes last, so that it never lacks its files.
        new.extend(original.zip(output.original.clone()).into_iter().chain([(main, output.main.clone())]));
        let (mut due, mut replaces) = (Vec::new(), Vec::new());
        for (file, piece) in new {
            match occupant(store, wish, &file, &piece) {
                Ok(Occupant::Twin) => continue,
                Ok(Occupant::Nothing) => {}
                Ok(Occupant::Replaceable(digest)) => replaces.push(digest),
                Ok(Occupant::Edited) => return Ok(Put::Edited(piece.path)),
                Err(refusal) => return Ok(Put::Refused(refusal)),
            }
            due.push((file, piece));
        }
        due.into_iter().for_each(|(file, piece)| store.put(file, piece));
        self.shared.extend(shared);
        output.original = output.original.or_else(|| earlier_original.cloned());
        let needed = foldhash::HashSet::from_iter(output.files.iter().map(|piece| piece.path.clone()));
        for old in wish.earlier.iter().flat_map(|earlier| &earlier.files).filter(|old| !needed.contains(&old.path)) {
            match old.condition(&store.home().root) {
                // Another note may use it, and it must still go when all that have used it are removed.
                Condition::Whole if old.path[folder.len().min(old.path.len())..].starts_with(companions::FOLDER) => {
                    output.files.push(old.clone())
                }
                Condition::Whole => store.discard(old.path.clone()),
                Condition::Gone | Condition::Changed => {}
            }
        }
        Ok(Put::Stored(output, replaces))
    }
}

pub(super) fn occupant(store: &Store, wish: &Wish<'_>, new: &NewFile, piece: &Piece) -> Result<Occupant> {
    let target = store.home().root.join(&piece.path);
    let folder = staged::folder_of(&target);
    store.folder.refuse_links(folder)?;
    let Ok(found) = fs::symlink_metadata(&target) else {
        let nearest = (!folder.is_dir()).then(|| folder.ancestors().find(|step| staged::exists(step))).flatten();
        return nearest.filter(|step| !step.is_dir()).map_or(Ok(Occupant::Nothing), |file| {
            Err(staged::in_the_way(format!("{} is in the way; move it", file.display())))
        });
    };
    let ours = wish.earlier.iter().flat_map(|earlier| earlier.pieces()).find(|old| old.path == piece.path);
    let digest = sha256::of_file(&target).map(|(digest, _)| digest).unwrap_or_default();
    let is_shared = new.name.starts_with(companions::FOLDER);
    if digest == new.sha256 && found.is_file() {
        return wish.guard.allow(&target, true).map(|()| Occupant::Twin);
    }
    wish.guard.allow(&target, ours.is_some() || is_shared)?;
    match ours {
        _ if found.is_dir() => Err(staged::in_the_way(format!("{} is in the way; move it", target.display()))),
        Some(old) if digest == old.sha256 || wish.replaces_edited || is_cut(&target, new.staged.path()) => {
            Ok(Occupant::Replaceable(digest))
        }
        Some(_) => Ok(Occupant::Edited),
        None if wish.force || (is_shared && is_cut(&target, new.staged.path())) => Ok(Occupant::Replaceable(digest)),
        None if is_shared => Ok(Occupant::Twin),
        None => Err(staged::refuse_existing(&target)),
    }
}

fn is_cut(found: &Path, whole: &Path) -> bool {
    // No two prints of a page are the same, but a PDF shows whether it has its end.
    let is_cut_pdf =
        || fs::read(found).is_ok_and(|pdf| pdf.starts_with(b"%PDF-") && !pdf.trim_ascii_end().ends_with(b"%%EOF"));
    File::open(found).and_then(|found| is_cut_from(found, File::open(whole)?)).unwrap_or(false)
        || (found.extension().is_some_and(|own| own == "pdf") && is_cut_pdf())
}
