//! Where the links and pictures of a note lead: to the web, to a place in the note, or to a file beside it.

use std::borrow::Cow;
use std::io;

use foldhash::HashMap;

use crate::base::codec::base64;
use crate::base::diag::Result;
use crate::base::uri;
use crate::message::mime::{Budget, Part, media};
use crate::reading::outline::{Detail, Kind, Outline, Picture, Source, Target, TargetId};
use crate::write::html::stored::stem_and_extension;

/// A picture or an attachment that a note needs beside it.
#[derive(Debug)]
#[non_exhaustive]
pub struct NoteFile<'f> {
    /// The sender's name for it without the extension. It is untrusted text; see [`FileNames`](crate::FileNames).
    pub stem: String,
    /// The extension that fits its content. It is untrusted too.
    pub extension: String,
    /// The note shows it, and does not only link to it.
    pub is_shown: bool,
    /// Its content.
    pub octets: Cow<'f, [u8]>,
}

/// Stores a file, and returns its URL relative to the note.
pub(in crate::write) type Store<'s> = &'s mut dyn FnMut(NoteFile<'_>) -> io::Result<String>;

pub(super) struct Places<'a, 'p> {
    outline: &'a Outline<'p>,
    store: Option<Store<'a>>,
    budget: &'a Budget,
    /// The URL of each part that has been stored, by its key.
    stored: HashMap<usize, String>,
    /// The id of each block that a link leads to, by its place.
    pub(super) ids: HashMap<usize, String>,
}

impl<'a, 'p> Places<'a, 'p> {
    pub(super) fn new(outline: &'a Outline<'p>, store: Option<Store<'a>>, budget: &'a Budget) -> Self {
        let mut ids: HashMap<usize, String> =
            outline.anchors.iter().flatten().map(|&block| (block, format!("_{block}"))).collect();
        ids.retain(|block, _| *block < outline.blocks.len());
        let (mut counts, has_any) = (HashMap::<String, usize>::default(), !ids.is_empty());
        for (place, block) in
            outline.blocks.iter().enumerate().filter(|(_, block)| has_any && matches!(block.kind, Kind::Heading(_)))
        {
            let spans = outline.spans_of(block);
            let slug = slug(&outline.line(&spans, Detail::Words));
            let count = counts.entry(slug.clone()).and_modify(|count| *count += 1).or_default();
            if !slug.is_empty() && spans.iter().all(|span| span.picture.is_none() && !span.look.is_struck) {
                ids.entry(place).and_modify(|id| *id = if *count == 0 { slug } else { format!("{slug}-{count}") });
            }
        }
        Self { outline, store, budget, stored: HashMap::default(), ids }
    }

    /// `None` if the link leads nowhere that the note has.
    pub(super) fn url_of(&mut self, link: TargetId) -> Result<Option<String>> {
        Ok(match self.outline.target(link) {
            Target::Url(url) => Some(url.clone()),
            Target::Anchor(anchor) => {
                self.outline.anchors[*anchor].and_then(|block| self.ids.get(&block)).map(|id| format!("#{id}"))
            }
            Target::File(part) => self.store_part(*part, false)?,
        })
    }

    /// The URL of the picture's file, if it has one that a viewer can show.
    pub(super) fn file_of(&mut self, picture: &Picture<'p>) -> Result<Option<String>> {
        match picture.source.filter(|_| self.store.is_some()) {
            Some(Source::Part(part)) if media::is_web_picture(&part.detected_media_type()) => {
                self.store_part(part, true)
            }
            Some(Source::Data(link)) => {
                let Some((head, data)) = uri::trim(link.text()).split_once(',') else { return Ok(None) };
                let mut octets = uri::unescape(data.as_bytes()).into_owned();
                if head.to_ascii_lowercase().ends_with("base64") {
                    base64::decode(&std::mem::take(&mut octets), &mut octets);
                }
                let media_type = media::sniff(&octets)
                    .or(head.contains("svg").then_some("image/svg+xml"))
                    .filter(|found| media::is_web_picture(found));
                let Some(extension) = media_type.and_then(media::extension) else { return Ok(None) };
                self.store(NoteFile {
                    stem: "picture".into(),
                    extension: extension.into(),
                    is_shown: true,
                    octets: octets.into(),
                })
            }
            _ => Ok(None),
        }
    }

    fn store_part(&mut self, part: Part<'p>, is_shown: bool) -> Result<Option<String>> {
        if self.store.is_some() && !self.stored.contains_key(&part.key()) {
            let (stem, extension) = stem_and_extension(part);
            let url = self.store(NoteFile { stem, extension, is_shown, octets: part.body() })?;
            self.stored.extend(url.map(|url| (part.key(), url)));
        }
        Ok(self.stored.get(&part.key()).cloned())
    }

    fn store(&mut self, file: NoteFile<'_>) -> Result<Option<String>> {
        self.budget.spend_output(file.octets.len() + 1024)?;
        Ok(self.store.as_mut().map(|store| store(file)).transpose()?)
    }
}

/// The id that GitHub and most viewers give a heading.
fn slug(heading: &str) -> String {
    let kept = heading.to_lowercase().replace(|letter: char| !letter.is_alphanumeric() && !" -_".contains(letter), "");
    kept.replace(' ', "-").trim_start_matches('_').into()
}
