//! Follows a page's links through its folder, and gives each file its label.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::folder::{Root, Steps, follow, relative_url, to_path};
use super::{LabelMethod, Omission, OmissionReason, Packer};
use crate::base::codec::charset::Charset;
use crate::base::codec::find_ignore_case;
use crate::base::diag::{Error, Limit, PartId, Result};
use crate::base::uri::{self, Base, label};
use crate::message::mime::media;
use crate::message::mime::write::given::picture_in_data_url;
use crate::page::scan::{Document, LinkKind, Syntax};

/// Where a page with no address of its own is said to be.
pub(super) const NO_ADDRESS: &str = "http://mhtml.invalid/";

/// One part of the message to be.
pub(super) struct Item {
    pub(super) steps: Steps,
    pub(super) label: Vec<u8>,
    /// The charset of the document whose link the label spells.
    pub(super) label_charset: Option<Charset>,
    pub(super) media_type: &'static str,
    pub(super) content: Content,
    /// The base of a document's links, and the item that each reaches.
    pub(super) base: Base,
    pub(super) targets: Vec<Option<usize>>,
    depth: usize,
}

impl Item {
    pub(super) fn document(&self) -> Option<&Document<'static>> {
        match &self.content {
            Content::Document(document) => Some(document),
            Content::Octets(_) => None,
        }
    }

    pub(super) fn octets(&self) -> &[u8] {
        match &self.content {
            Content::Document(document) => document.source(),
            Content::Octets(octets) => octets,
        }
    }
}

/// A link whose file is not among the items.
pub(super) struct Gap {
    pub(super) omission: Omission,
    pub(super) item: usize,
    pub(super) site: usize,
    pub(super) kind: LinkKind,
}

pub(super) enum Content {
    Document(Box<Document<'static>>),
    Octets(Vec<u8>),
}

struct Gatherer<'a> {
    packer: &'a Packer,
    root: Root<'a>,
    page_steps: Steps,
    page_base: Base,
    items: Vec<Item>,
    by_url: HashMap<String, usize>,
    by_file: HashMap<PathBuf, usize>,
    /// The sizes of the files, each once, and of the items.
    input_len: usize,
    output_len: u64,
    gaps: Vec<Gap>,
}

/// The page that all else is gathered for.
pub(super) struct Start<'p> {
    root: Root<'p>,
    steps: Steps,
    file: PathBuf,
    octets: Vec<u8>,
}

impl<'p> Start<'p> {
    pub(super) fn on_disk(packer: &'p Packer, page: &Path) -> Result<Self> {
        let octets = fs::read(page).map_err(Error::file(page))?;
        let (root, steps) = Root::around(page, packer.root.as_deref(), &packer.parts)?;
        Ok(Self { root, steps, file: page.canonicalize().map_err(Error::file(page))?, octets })
    }

    pub(super) fn of_text(packer: &'p Packer, html: &str) -> Result<Self> {
        // The mark says that it is UTF-8, whatever its `<meta>` does.
        let mark = if html.is_ascii() || html.starts_with('\u{feff}') || find_ignore_case(html, "charset").is_none() {
            ""
        } else {
            "\u{feff}"
        };
        Self::of_octets(packer, [mark, html].concat().into_bytes())
    }

    pub(super) fn of_octets(packer: &'p Packer, octets: Vec<u8>) -> Result<Self> {
        let folder = packer.root.as_deref().map(|root| root.canonicalize().map_err(Error::file(root))).transpose()?;
        let root = Root { folder, in_memory: &packer.parts };
        Ok(Self { root, steps: vec![b"index.html".into()], file: "index.html".into(), octets })
    }
}

pub(super) struct Gathered {
    /// The page comes first.
    pub(super) items: Vec<Item>,
    pub(super) gaps: Vec<Gap>,
    /// How many more bytes the limit on output allows.
    pub(super) room: u64,
    /// The files that were read.
    pub(super) files: Vec<PathBuf>,
}

pub(super) fn gather(packer: &Packer, start: Start<'_>) -> Result<Gathered> {
    let Start { root, steps: page_steps, file, octets } = start;
    let address = packer.base.clone().unwrap_or_else(|| NO_ADDRESS.to_owned() + &relative_url(&[], &page_steps));
    let page_base = Base::new(uri::split_fragment(&address).0)
        .ok_or_else(|| Error::invalid("base", format!("{address:?} is no absolute URL with a path")))?;
    let (items, by_url, by_file, gaps) = Default::default();
    let label = page_base.as_str().as_bytes().to_vec();
    let mut gatherer =
        Gatherer { packer, root, page_steps, page_base, items, by_url, by_file, input_len: 0, output_len: 0, gaps };
    gatherer.add(NewItem {
        steps: gatherer.page_steps.clone(),
        file,
        label,
        octets,
        kind: LinkKind::Frame,
        referrer: None,
    })?;
    // What a hyperlink names is not fetched, but may be there by the end.
    for follows_hyperlinks in [false, true] {
        let mut next = 0;
        while next < gatherer.items.len() {
            gatherer.follow_links(next, follows_hyperlinks)?;
            next += 1;
        }
    }
    let room = packer.limits.output_for(gatherer.input_len) - gatherer.output_len;
    Ok(Gathered { items: gatherer.items, gaps: gatherer.gaps, room, files: gatherer.by_file.into_keys().collect() })
}

struct NewItem {
    steps: Steps,
    file: PathBuf,
    label: Vec<u8>,
    octets: Vec<u8>,
    kind: LinkKind,
    /// The charset and depth of the document that links to it.
    referrer: Option<(Charset, usize)>,
}

fn media_type(new: &NewItem) -> &'static str {
    let name = new.steps.last().map(|name| String::from_utf8_lossy(name).replace(['?', '#'], "_")).unwrap_or_default();
    match (new.kind, media::sniff(&new.octets).or_else(|| media::from_file_name(&name))) {
        (LinkKind::Stylesheet, _) => "text/css",
        (_, known) if new.referrer.is_none() => known.filter(|known| media::is_html(known)).unwrap_or("text/html"),
        (_, Some("message/rfc822")) => "application/octet-stream",
        (_, Some(known)) => known,
        (LinkKind::Frame, None) => "text/html",
        (LinkKind::Script, None) => "text/javascript",
        (_, None) => "application/octet-stream",
    }
}

impl Gatherer<'_> {
    fn add(&mut self, new: NewItem) -> Result<usize> {
        let (index, limits) = (self.items.len(), &self.packer.limits);
        let part = || PartId((index + 1).to_string());
        let depth = new.referrer.map_or(0, |(_, depth)| depth + 1);
        let media_type = media_type(&new);
        if *self.by_file.entry(new.file).or_insert(index) == index {
            self.input_len += new.octets.len();
        }
        self.output_len += (new.octets.len() + new.label.len() + 1024) as u64;
        if self.output_len > limits.output_for(self.input_len) {
            return Err(Error::Limit { limit: Limit::Output, value: limits.output_for(self.input_len), part: part() });
        }
        if index >= limits.parts {
            return Err(Error::limit(Limit::Parts, limits.parts, part()));
        }
        let too_deep = || Error::limit(Limit::Nesting, limits.document_nesting(), part());
        let url = Base::this_message().resolve_octets(&new.label).into_owned();
        let mut base = Base::new(&url).unwrap_or_else(Base::this_message);
        self.by_url.insert(url, index);
        let (content, targets) = match Syntax::of(media_type) {
            Some(_) if depth > limits.document_nesting() => return Err(too_deep()),
            Some(syntax) => {
                let inherited = new.referrer.map(|(charset, _)| charset);
                let document = Document::read(new.octets.into(), syntax, None, inherited, limits.document_nesting())
                    .ok_or_else(too_deep)?;
                base = document.facts.base_href.as_ref().and_then(|href| base.rebase(href)).unwrap_or(base);
                let targets = vec![None; document.sites.len()];
                (Content::Document(Box::new(document)), targets)
            }
            None => (Content::Octets(new.octets), Vec::new()),
        };
        let label_charset = new.referrer.map(|(charset, _)| charset);
        self.items.push(Item {
            steps: new.steps,
            label: new.label,
            label_charset,
            media_type,
            content,
            base,
            targets,
            depth,
        });
        Ok(index)
    }

    fn follow_links(&mut self, index: usize, follows_hyperlinks: bool) -> Result<()> {
        let mut reported = HashSet::default();
        for site in 0..self.items[index].targets.len() {
            let item = &self.items[index];
            let Content::Document(document) = &item.content else { continue };
            let (text, kind) = (uri::trim(document.link_text(site)), document.sites[site].kind);
            let is_unwanted = self.packer.is_for_webmail() && matches!(kind, LinkKind::Script | LinkKind::Icon);
            if kind.is_resource() == follows_hyperlinks || text.starts_with('#') || is_unwanted {
                continue;
            }
            if uri::is_inline(text) {
                self.items[index].targets[site] = self.include_data_picture(index, site)?;
                continue;
            }
            let wire = uri::without_fragment(item.base.resolve(text, document.query_charset(site)));
            let found = self.locate(item, document, site, &wire);
            let (text, wire) = (text.to_owned(), wire.into_owned());
            let is_on_the_web = uri::is_remote(&text) && !wire.starts_with(NO_ADDRESS);
            let outcome = match found {
                Err(OmissionReason::NotFound) if is_on_the_web && !follows_hyperlinks => Err(OmissionReason::Remote),
                Err(_) if self.packer.is_for_webmail() && uri::is_template_field(&text) => Ok(None),
                Ok((_, file)) if follows_hyperlinks => Ok(self.by_file.get(&file).copied()),
                Err(_) if follows_hyperlinks => Ok(None),
                Ok((steps, file)) => self.include(index, site, &wire, steps, file)?.map(Some),
                Err(reason) => Err(reason),
            };
            match outcome {
                Ok(target) => self.items[index].targets[site] = target,
                Err(reason) if reported.insert(text.clone()) => {
                    let omission = Omission { file: to_path(&self.items[index].steps), link: text, reason };
                    self.gaps.push(Gap { omission, item: index, site, kind });
                }
                Err(_) => {}
            }
        }
        Ok(())
    }

    /// The file that a link means: as a browser reads it, or else as an author who did not escape it meant it.
    fn locate(
        &self,
        item: &Item,
        document: &Document<'_>,
        site: usize,
        wire: &str,
    ) -> Result<(Steps, PathBuf), OmissionReason> {
        let is_relative =
            |text: &str| !uri::is_absolute(text.as_bytes()) && !text.starts_with("//") && !text.starts_with("\\\\");
        let path_of = |url: &[u8]| url.split(|byte| b"?#".contains(byte)).next().unwrap_or_default().to_vec();
        let text = uri::without_breaks(uri::trim(document.link_text(site))).into_owned();
        let href = document.facts.base_href.as_deref().map(uri::trim);
        let (from, text, octets) = if is_relative(&text) && href.is_none_or(is_relative) {
            let from =
                href.map_or(Ok(item.steps.clone()), |href| follow(&item.steps, &path_of(href.as_bytes()), true))?;
            (from, text, document.link_octets(site))
        } else {
            let reason = if uri::is_remote(wire) { OmissionReason::Remote } else { OmissionReason::OutsideRoot };
            let rest = wire.strip_prefix(self.page_base.folder()).ok_or(reason)?;
            (self.page_steps.clone(), rest.to_owned(), Cow::Borrowed(rest.as_bytes()))
        };
        let readings =
            [(path_of(text.as_bytes()), true), (path_of(octets.trim_ascii()), true), (text.into_bytes(), false)];
        let mut tries = readings.iter().map(|(path, undoes_escapes)| {
            let steps = follow(&from, path, *undoes_escapes)?;
            self.root.find(&steps).map(|file| (steps, file))
        });
        let first = tries.next().unwrap_or(Err(OmissionReason::NotFound));
        first.or_else(|reason| tries.find(Result::is_ok).unwrap_or(Err(reason)))
    }

    /// Webmail shows no `data:` picture, so for mail it becomes an item.
    fn include_data_picture(&mut self, index: usize, site: usize) -> Result<Option<usize>> {
        let item = &self.items[index];
        let is_wanted = |document: &&Document<'_>| {
            self.packer.is_for_webmail()
                && document.syntax != Syntax::Svg
                && document.sites[site].kind == LinkKind::Image
        };
        let Some(document) = item.document().filter(is_wanted) else { return Ok(None) };
        let Some((name, octets)) = picture_in_data_url(document.link_text(site)) else { return Ok(None) };
        let label = self.page_base.resolve_octets(name.as_bytes()).into_owned();
        if let Some(&known) = self.by_url.get(&label) {
            return Ok(Some(known));
        }
        let (steps, referrer) = (vec![name.clone().into_bytes()], Some((document.charset, item.depth)));
        self.add(NewItem { steps, file: name.into(), label: label.into(), octets, kind: LinkKind::Image, referrer })
            .map(Some)
    }

    /// The item for a file, added if it is new.
    fn include(
        &mut self,
        index: usize,
        site: usize,
        wire: &str,
        steps: Steps,
        file: PathBuf,
    ) -> Result<Result<usize, OmissionReason>> {
        let item = &self.items[index];
        let Content::Document(document) = &item.content else { return Ok(Err(OmissionReason::NotFound)) };
        // With the bodies left alone, each URL of a file needs a part of its own.
        let (label, known) = if self.packer.method() == LabelMethod::Encode {
            let label = label::spell_like(&document.link_octets(site), wire, &item.base, &Base::this_message());
            let known =
                self.by_url.get(wire).or_else(|| self.by_url.get(&*Base::this_message().resolve_octets(&label)));
            (label, known)
        } else {
            let mut url = self.page_base.resolve_octets(relative_url(&self.page_steps, &steps).as_bytes()).into_owned();
            // `..` stops at the top of the base, so two files can come to one URL.
            if self.by_url.contains_key(&url) {
                url += &format!("?{}", self.items.len());
            }
            (url.into_bytes(), self.by_file.get(&file))
        };
        if let Some(&known) = known {
            return Ok(Ok(known));
        }
        let Ok(octets) = self.root.read(&file) else { return Ok(Err(OmissionReason::Unreadable)) };
        let (kind, referrer) = (document.sites[site].kind, Some((document.charset, item.depth)));
        self.add(NewItem { steps, file, label, octets, kind, referrer }).map(Ok)
    }
}
