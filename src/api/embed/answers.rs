//! What can be asked of a message through an interface that carries only bytes.

use serde::Serialize;

use super::as_json;
use super::options::{self, CheckOptions, TextForm, TextOptions};
use super::owned::OwnedMessage;
use super::writing::ComposeOptions;
use crate::api::json::headers::{AddressRecord, HeadersRecord};
use crate::api::json::records::{FindingRecord, LinkRecord, PartRecord, defects};
use crate::api::json::view::{self, AttachmentRecord, HyperlinkRecord};
use crate::base::diag::names::named_enum;
use crate::base::diag::{Error, Result, Severity};
use crate::message::mime::Part;
use crate::page::resolve::Page;
use crate::reading::layout::Hyperlink;
use crate::write::html::Converter;
use crate::write::safe_view::Renderer;

named_enum! {
    /// Each takes one text, which is options in JSON unless it says otherwise.
    pub enum Question as "question" {
        /// JSON, as in `mhtml view --json`.
        Headers = "headers",
        /// A JSON list of those in the fields that the text names.
        Addresses = "addresses",
        /// A JSON list.
        Parts = "parts",
        /// A JSON list.
        Defects = "defects",
        /// JSON with `title`, `source_url`, `is_mail` and `attachments`.
        Summary = "summary",
        /// A JSON list.
        Links = "links",
        /// A JSON list of findings.
        Check = "check",
        /// The octets of the part that the text names.
        Body = "body",
        /// One HTML file.
        Html = "html",
        /// Plain text or Markdown.
        Text = "text",
        /// JSON with the `message`, and those who are `left_out`.
        Reply = "reply",
        /// A message.
        Forward = "forward",
        /// JSON as for a reply, for which an attached message that is not in UTF-8 is encoded.
        ForwardAsText = "forward-as-text",
    }
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    write(&mut out).map(|()| out)
}

impl OwnedMessage {
    /// The answer to `question`.
    pub fn answer(&self, question: Question, argument: &str) -> Result<Vec<u8>> {
        let message = self.message();
        match question {
            Question::Headers => as_json(&HeadersRecord::from(message)),
            Question::Addresses => {
                let fields = message.fields().filter(|field| field.name().eq_ignore_ascii_case(argument));
                as_json(&Vec::from_iter(fields.flat_map(|field| field.addresses()).map(AddressRecord::from)))
            }
            Question::Parts => as_json(&Vec::from_iter(message.parts().map(PartRecord::from))),
            Question::Defects => as_json(&defects(message)),
            Question::Summary => summary(self.page()?),
            Question::Links => as_json(&Vec::from_iter(self.page()?.links().map(LinkRecord::from))),
            Question::Check => findings(self.page()?, options::read(argument)?),
            Question::Body => {
                let part =
                    self.find(argument)?.ok_or_else(|| Error::invalid("part", format!("no part is {argument:?}")))?;
                Ok(part.body().into())
            }
            Question::Html => written(|out| options::converter(argument)?.write_html(self.page()?, out)),
            Question::Text => text(self.page()?, options::read(argument)?),
            Question::Reply => as_json(&options::read::<ComposeOptions>(argument)?.reply(self.page()?)?),
            Question::ForwardAsText => {
                as_json(&options::read::<ComposeOptions>(argument)?.forward_as_text(self.page()?)?)
            }
            Question::Forward => {
                written(|out| options::read::<ComposeOptions>(argument)?.composer()?.forward(self.page()?, out))
            }
        }
    }

    /// The safe view's HTML, and JSON with `blocked` and `deceptive_links`.
    pub fn view(&self, renderer: &Renderer<'_>) -> Result<(String, Vec<u8>)> {
        #[derive(Serialize)]
        struct Notes<'v> {
            blocked: &'v [String],
            deceptive_links: Vec<HyperlinkRecord<'v>>,
        }
        let view = renderer.render_bare(self.page()?)?;
        let deceptive_links = view.deceptive_links.iter().map(Into::into).collect();
        let notes = as_json(&Notes { blocked: &view.blocked, deceptive_links })?;
        Ok((view.html, notes))
    }
}

/// The record of a part as JSON, for a caller's function.
pub fn part_record(part: Part<'_>) -> Result<Vec<u8>> {
    as_json(&PartRecord::from(part))
}

/// The same for a hyperlink.
pub fn hyperlink_record(link: &Hyperlink) -> Result<Vec<u8>> {
    as_json(&HyperlinkRecord::from(link))
}

/// What a message is.
#[derive(Serialize)]
struct OverviewRecord {
    /// The subject of a mail, or the title of a saved page.
    title: Option<String>,
    /// The address that a page was saved from.
    source_url: Option<String>,
    is_mail: bool,
    attachments: Vec<AttachmentRecord>,
}

fn summary(page: &Page<'_>) -> Result<Vec<u8>> {
    as_json(&OverviewRecord {
        title: page.title(),
        source_url: page.source_url(),
        is_mail: page.message().is_mail(),
        attachments: view::attachments(&page.attachments()),
    })
}

fn findings(page: &Page<'_>, CheckOptions { notes }: CheckOptions) -> Result<Vec<u8>> {
    let wanted = page.check()?.into_iter().filter(|finding| notes || finding.severity > Severity::Note);
    as_json(&Vec::from_iter(wanted.map(|finding| FindingRecord::new(None, None, finding))))
}

fn text(page: &Page<'_>, TextOptions { form }: TextOptions) -> Result<Vec<u8>> {
    match form {
        TextForm::Body => Ok(page.text().into()),
        TextForm::New => Ok(page.new_text().into()),
        TextForm::Own => Ok(page.own_text().into()),
        TextForm::Preview => Ok(page.preview().into()),
        TextForm::Document => written(|out| Converter::new().write_text(page, out)),
        TextForm::Markdown => written(|out| Converter::new().write_markdown(page, out)),
    }
}
