//! The memory that a message's structure and its wrappings take. Pages and actions pay for theirs as they go.

use crate::base::diag::Result;
use crate::message::mime::unwrap::outlook_item;
use crate::message::mime::{Budget, Message, Part, Wrapping};
use crate::message::outlook::{Item, rtf, tag};

/// Its node, its place in the index, and its findings.
const FOR_A_PART: usize = 2 << 10;
/// A label is indexed under several keys.
const COPIES_OF_A_LABEL: usize = 12;
/// The content of a wrapping is decoded, taken apart, and written as MIME.
const COPIES_WHILE_OPENING: usize = 5;
/// Each of Outlook's properties may take a dozen octets, and many more as a structure. But there can be only so many.
const COPIES_OF_PROPERTIES: usize = 27;
const MOST_FOR_PROPERTIES: usize = 32 << 20;
/// The markup that a control word of RTF may become, as HTML and again in quoted-printable.
const FOR_A_CONTROL_WORD: usize = 128;

/// Without reading the message, for a policy that only reports. A part takes four bytes.
#[cfg(feature = "milter")]
pub(super) fn at_the_very_most(len: usize) -> usize {
    len.saturating_mul(FOR_A_PART / 4)
}

/// Pays for the parts of `message`, and opens its wrappings one by one, paying before each.
pub(super) fn open_all(message: &Message<'_>, budget: &Budget) -> Result<()> {
    if !budget.counts_memory() {
        return Ok(());
    }
    budget.take_memory(message.parts().map(|part| FOR_A_PART + part.label_len() * COPIES_OF_A_LABEL).sum())?;
    for part in message.parts().filter(Part::is_wrapping) {
        let scope = budget.memory_scope();
        pay_for_opening(part, budget)?;
        let opened = part.open_message();
        drop(scope);
        if let Ok(inner) = opened {
            budget.take_memory(inner.len())?;
            open_all(inner, budget)?;
        }
    }
    Ok(())
}

fn pay_for_opening(part: Part<'_>, budget: &Budget) -> Result<()> {
    let len = part.raw_body().len();
    if !matches!(part.wrapping(), Some(Wrapping::Tnef | Wrapping::Outlook)) {
        return budget.take_memory(len.saturating_mul(3));
    }
    budget.take_memory(for_outlook_item(len))?;
    outlook_item(part).map_or(Ok(()), |item| pay_for_rtf(&item, budget))
}

/// For converting a `winmail.dat` or an .msg of `len` bytes, but for its RTF.
pub(super) fn for_outlook_item(len: usize) -> usize {
    len.saturating_mul(COPIES_WHILE_OPENING) + len.saturating_mul(COPIES_OF_PROPERTIES).min(MOST_FOR_PROPERTIES)
}

fn pay_for_rtf(item: &Item, budget: &Budget) -> Result<()> {
    if let Some(stored) = item.properties.binary(tag::RTF_COMPRESSED) {
        let scope = budget.memory_scope();
        // Two octets stand for at most seventeen.
        budget.take_memory(stored.len().saturating_mul(9))?;
        let text = rtf::decompress(stored).unwrap_or_default();
        drop(scope);
        let control_words = memchr::memchr2_iter(b'\\', b'{', &text).count();
        budget.take_memory(text.len() * COPIES_WHILE_OPENING + control_words * FOR_A_CONTROL_WORD)?;
    }
    item.attachments
        .iter()
        .filter_map(|attachment| attachment.item.as_ref())
        .try_for_each(|inner| pay_for_rtf(inner, budget))
}
