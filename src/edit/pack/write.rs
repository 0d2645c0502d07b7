//! The gathered files as a message.

use super::gather::{Gap, Gathered};
use super::links::Names;
use super::{Omission, OmissionReason, Packer, mail, saved_page};
use crate::base::codec::stable_hash;
use crate::base::diag::{Error, Result};
use crate::message::mime::write::given::{File, mailboxes, one_line, some_mailboxes};
use crate::message::mime::write::{Entity, field};
use crate::message::mime::{Date, Message};
use crate::page::scan::LinkKind;

/// With what could not be included.
pub(super) fn message(packer: &Packer, gathered: Gathered) -> Result<(Vec<u8>, Vec<Omission>)> {
    let Gathered { items, mut gaps, room, .. } = gathered;
    let date = packer.date.unwrap_or_else(Date::now);
    let files = items.iter().map(|item| item.octets()).chain(packer.attachments.iter().map(|file| &*file.content));
    let people = (&packer.from, &packer.to, &packer.cc);
    let facts = (
        Vec::from_iter(files.map(stable_hash)),
        people,
        &packer.subject,
        &packer.fields,
        &packer.text,
        date.timestamp(),
    );
    let unique = format!("{:016x}", stable_hash(format!("{facts:?}").as_bytes()));
    let page = items[0].document().ok_or_else(|| Error::invalid("page", "it is not HTML"))?;
    let top = header(packer, page.title(), date, &unique)?;

    let names = Names { packer, items: &items, unique: &unique };
    let parts = if packer.is_for_webmail() {
        mail::parts(names, &mut gaps)?
    } else if packer.is_mail() {
        items.iter().enumerate().map(|(index, item)| names.label(index, mail::as_it_is(item))).collect()
    } else {
        saved_page::parts(names, room)?
    };
    let with_related = |entity: Entity| entity.multipart("related", &unique, &[("type", items[0].media_type)], parts);
    let message = if packer.is_mail() {
        refuse_gaps(packer, &gaps)?;
        let related = with_related(Entity::default());
        let shown =
            || Ok::<_, Error>(Message::parse_with(&related.clone().into_bytes(), packer.limits)?.resolve()?.text());
        let text = Entity::default().utf8("text/plain", &packer.text.clone().map_or_else(shown, Ok)?);
        let body = Entity::default().multipart("alternative", &unique, &[], vec![text, related]);
        top.with_content(body, packer.attachments.iter().map(File::to_attachment).collect())
    } else {
        with_related(top)
    };
    Ok((message.into_bytes(), gaps.into_iter().map(|gap| gap.omission).collect()))
}

fn header(packer: &Packer, title: Option<String>, date: Date, unique: &str) -> Result<Entity> {
    let mut top = Entity::default();
    if packer.is_mail() {
        let from = some_mailboxes("From", packer.from.as_slice())?;
        let domain = from[0].address.rsplit('@').next().unwrap_or_default();
        top = top.mailboxes("From", &from).mailboxes("To", &some_mailboxes("To", &packer.to)?);
        top = top.mailboxes("Cc", &mailboxes("Cc", &packer.cc)?);
        if !packer.fields.has("Message-ID") {
            top = top.field("Message-ID", &format!("<{unique}@{domain}>"));
        }
    }
    if let Some(subject) = packer.subject.clone().or(title.map(|title| title.replace(char::is_control, " "))) {
        top = top.field("Subject", &field::unstructured(one_line("Subject", &subject)?));
    }
    Ok(packer.fields.add_to(top.field("Date", &date.to_rfc5322()))?.field("MIME-Version", "1.0"))
}

/// A mail that has been sent cannot be mended.
fn refuse_gaps(packer: &Packer, gaps: &[Gap]) -> Result<()> {
    let shows = |gap: &&Gap| {
        gap.omission.reason != OmissionReason::Remote && matches!(gap.kind, LinkKind::Image | LinkKind::Stylesheet)
    };
    let missing = Vec::from_iter(gaps.iter().filter(shows).map(|gap| gap.omission.to_string()));
    if packer.allows_missing || missing.is_empty() {
        return Ok(());
    }
    Err(Error::invalid("mail", format!("{}; allow-missing makes the mail all the same", missing.join("; "))))
}
