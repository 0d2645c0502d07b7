//! What can be asked of a message through an interface that carries only bytes.

use serde::Serialize;
use serde_json::json;

use super::options::{self, Checking, Composing, Converting, Reading, TextForm};
use super::owned::OwnedMessage;
use crate::api::json::records::{FindingRecord, LinkRecord, PartRecord, defects};
use crate::api::json::view;
use crate::base::diag::names::named_enum;
use crate::base::diag::{Error, Result, Severity};
use crate::page::resolve::Page;
use crate::write::html::Converter;
use crate::write::safe_view::Renderer;

named_enum! {
    /// Each takes one text, which is options in JSON unless it says otherwise.
    pub enum Question as "question" {
        /// JSON, as in `mhtml view --json`.
        Headers = "headers",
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
    }
}

fn as_json(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok(serde_json::to_vec(value).map_err(std::io::Error::from)?)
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
            Question::Headers => as_json(&view::headers(message)),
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
            Question::Html => {
                written(|out| options::read::<Converting>(argument)?.converter().write_html(self.page()?, out))
            }
            Question::Text => text(self.page()?, options::read(argument)?),
            Question::Reply => reply(self.page()?, options::read(argument)?),
            Question::Forward => {
                written(|out| options::read::<Composing>(argument)?.composer()?.forward(self.page()?, out))
            }
        }
    }

    /// The safe view's HTML, and JSON with `blocked` and `deceptive_links`.
    pub fn view(&self, renderer: &Renderer<'_>) -> Result<(String, Vec<u8>)> {
        let view = renderer.render_bare(self.page()?)?;
        let notes = as_json(&json!({"blocked": view.blocked, "deceptive_links": view::deceptive_links(&view)}))?;
        Ok((view.html, notes))
    }
}

fn summary(page: &Page<'_>) -> Result<Vec<u8>> {
    as_json(&json!({
        "title": page.title(),
        "source_url": page.source_url(),
        "is_mail": page.message().is_mail(),
        "attachments": view::attachments(&page.attachments()),
    }))
}

fn findings(page: &Page<'_>, Checking { notes }: Checking) -> Result<Vec<u8>> {
    let wanted = page.check()?.into_iter().filter(|finding| notes || finding.severity > Severity::Note);
    as_json(&Vec::from_iter(wanted.map(|finding| FindingRecord::new(None, None, finding))))
}

fn text(page: &Page<'_>, Reading { form }: Reading) -> Result<Vec<u8>> {
    match form {
        TextForm::Body => Ok(page.text().into()),
        TextForm::New => Ok(page.new_text().into()),
        TextForm::Preview => Ok(page.preview().into()),
        TextForm::Document => written(|out| Converter::new().write_text(page, out)),
        TextForm::Markdown => written(|out| Converter::new().write_markdown(page, out)),
    }
}

fn reply(page: &Page<'_>, options: Composing) -> Result<Vec<u8>> {
    let (is_to_all, composer, mut mail) = (options.all, options.composer()?, Vec::new());
    let left_out = if is_to_all { composer.reply_all(page, &mut mail) } else { composer.reply(page, &mut mail) }?;
    // A reply encodes every body, so it is ASCII.
    let (mail, left_out) = (String::from_utf8_lossy(&mail), Vec::from_iter(left_out.iter().map(ToString::to_string)));
    as_json(&json!({"message": mail, "left_out": left_out}))
}
