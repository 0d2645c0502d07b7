//! Our HTML as an MHTML file. It is flat, in CRLF lines, and each link is the very text of its part's label, since
//! Chromium reads nothing else; `page::chromium` has its rules.

use std::io::Write;
use std::sync::{Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use super::output::{Addresses, Output};
use super::stored::{document_extension, linked_parts, stem_and_extension, url_of};
use super::urls::rewritten;
use super::{Converter, documents, message};
use crate::base::codec::{stable_hash, with_crlf};
use crate::base::diag::Result;
use crate::base::uri::{self, Base, label};
use crate::message::mime::write::{Disposition, Entity, multipart};
use crate::message::mime::{Budget, ContentField, Part, media};
use crate::page::resolve::{Page, label_url};
use crate::page::scan::{LinkKind, Syntax, UrlSyntax};
use crate::reading::layout::{Attachment, Layout};
use crate::write::markup::{panels, style};

/// Neither base64 nor quoted-printable can produce `=_`.
const BOUNDARY: &str = "=_saved_page";

pub(super) fn write<'p>(options: &'p Converter, page: &'p Page<'p>, out: &mut dyn Write) -> Result<()> {
    let (layout, budget) = (options.layout(page), page.budget());
    let mut labels = Labels { unique: stable_hash(page.message().input()), taken: HashSet::default() };
    // Under a made-up web address, a click on a link within the page would lead to an error.
    let own = page.root().filter(|_| !page.message().is_mail()).and_then(|root| labels.own(root));
    let own = own.unwrap_or_else(|| format!("cid:page.{:016x}@mhtml.invalid", labels.unique));
    let mut file = File { out, budget: &budget };
    file.begin(page)?;
    if options.safe {
        write_safe(options, page, &own, labels, &mut file)?;
    } else {
        write_whole(options, page, &layout, &own, labels, &mut file)?;
    }
    for &part in &layout.attachments {
        let (name, media_type) = (Attachment::name_of(part), part.detected_media_type());
        file.add(Entity::default().file(&name, Some(&media_type), Disposition::Attachment, &part.body()))?;
    }
    file.write(&multipart::close_delimiter(BOUNDARY.as_bytes(), "\r\n"))?;
    file.write(b"\r\n")?;
    Ok(file.out.flush()?)
}

fn write_whole<'p>(
    options: &'p Converter,
    page: &'p Page<'p>,
    layout: &Layout<'p>,
    own: &str,
    mut labels: Labels,
    file: &mut File<'_>,
) -> Result<()> {
    let (mut parts, mut addresses) = (linked_parts(options, page, layout), Addresses::default());
    parts.retain(|&part| page.root() != Some(part));
    addresses.linked.extend(parts.iter().map(|&part| (part.key(), labels.of(part))));
    let (mut text, budget) = (Vec::new(), page.budget());
    message::write_index(
        options,
        page,
        layout,
        Output::new(&mut text, page.message(), &budget).with_addresses(&addresses),
    )?;
    file.add(labelled(document("text/html", &text), own))?;

    let mut fragments: HashMap<usize, IndexSet<&str>> = HashMap::default();
    for link in page.links().filter(|link| link.kind().is_resource() && !link.fragment().is_empty()) {
        let has_anchors =
            |part: &Part<'_>| page.document(*part).is_some_and(|found| found.document.syntax != Syntax::Css);
        let is_embedded = link.kind() == LinkKind::Symbol || link.site().syntax == UrlSyntax::CssMask;
        if let Some(target) = link.other_part().filter(|part| has_anchors(part) && !is_embedded) {
            fragments.entry(target.key()).or_default().insert(link.fragment());
        }
    }
    for part in parts {
        let body = match rewritten(page, part) {
            Some(resolved) => {
                text.clear();
                let out = Output::new(&mut text, page.message(), &budget).with_addresses(&addresses);
                documents::write_file(options, page, resolved, out)?;
                let name = format!(".{}", document_extension(resolved));
                document(media::from_file_name(&name).unwrap_or_default(), &text)
            }
            None => as_it_is(part),
        };
        let label = &addresses.linked[&part.key()];
        file.add(labelled(body.clone(), label))?;
        for fragment in fragments.remove(&part.key()).unwrap_or_default() {
            file.add(labelled(
                body.clone(),
                &Base::default().resolve(&[label, fragment].concat(), encoding_rs::UTF_8),
            ))?;
        }
    }
    Ok(())
}

/// The safe view asks for the parts that it needs.
fn write_safe(options: &Converter, page: &Page<'_>, own: &str, labels: Labels, file: &mut File<'_>) -> Result<()> {
    let (state, mut text) = (Mutex::new((labels, IndexMap::new())), Vec::new());
    let renderer = options.renderer(page).attachment_list(false).part_url(|part| {
        let (labels, parts) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
        parts.entry(part.key()).or_insert_with(|| (labels.of(part), as_it_is(part))).0.clone()
    });
    renderer.write(page, &mut text)?;
    drop(renderer);
    let attachments = options.layout(page).attachments;
    if !attachments.is_empty() {
        text.extend(panels::attachment_names(&attachments).bytes());
    }
    text.extend(style::WITHOUT_TABS.bytes());
    file.add(labelled(document("text/html", &text), own))?;
    let (_, parts) = state.into_inner().unwrap_or_else(PoisonError::into_inner);
    parts.into_values().try_for_each(|(label, body)| file.add(labelled(body, &label)))
}

fn document(media_type: &str, utf8: &[u8]) -> Entity {
    Entity::default().content_type(media_type, &[("charset", "utf-8")]).text(&with_crlf(utf8))
}

fn as_it_is(part: Part<'_>) -> Entity {
    let media_type = part.detected_media_type();
    let media_type = if media::is_for_a_file(&media_type) { &media_type } else { "application/octet-stream" };
    Entity::default().content_type(media_type, &[]).binary(&part.body())
}

fn labelled(part: Entity, label: &str) -> Entity {
    part.field(ContentField::Location.name(), &label::to_field(label.as_bytes(), None, "\r\n"))
}

struct Labels {
    unique: u64,
    taken: HashSet<String>,
}

impl Labels {
    /// A part keeps its web address, if that can stand in a header, in a `srcset`, and is its alone.
    fn own(&mut self, part: Part<'_>) -> Option<String> {
        let url = uri::without_fragment(label_url(part, &part.label_base())?).into_owned();
        let is_usable =
            uri::has_scheme(&url, &["http://", "https://"]) && label::is_legal(url.as_bytes()) && url.len() < 800;
        (is_usable && !url.ends_with(',') && self.taken.insert(url.clone())).then_some(url)
    }

    fn of(&mut self, part: Part<'_>) -> String {
        self.own(part).unwrap_or_else(|| {
            let (stem, extension) = stem_and_extension(part);
            let name = url_of(&format!("{}.{extension}", &stem[..stem.floor_char_boundary(80)]));
            format!("http://{:016x}.mhtml.invalid/{}/{name}", self.unique, part.key())
        })
    }
}

struct File<'f> {
    out: &'f mut dyn Write,
    budget: &'f Budget,
}

impl File<'_> {
    fn write(&mut self, octets: &[u8]) -> Result<()> {
        self.budget.spend_output(octets.len())?;
        Ok(self.out.write_all(octets)?)
    }

    /// A From without an address is how browsers mark a saved page.
    fn begin(&mut self, page: &Page<'_>) -> Result<()> {
        let mut top = Entity::default().field("From", "<Saved by mhtml>");
        if let Some(title) = page.title() {
            top = top.text_field("Subject", &title);
        }
        if let Some(date) = page.message().headers().date {
            top = top.field("Date", &date.to_rfc5322());
        }
        let parameters = [("type", "text/html"), ("boundary", BOUNDARY)];
        self.write(&top.field("MIME-Version", "1.0").content_type("multipart/related", &parameters).into_bytes())
    }

    fn add(&mut self, part: Entity) -> Result<()> {
        self.write(&multipart::delimiter(BOUNDARY.as_bytes(), "\r\n"))?;
        self.write(&part.into_bytes())
    }
}
