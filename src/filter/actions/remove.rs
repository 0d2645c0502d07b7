//! The action `remove` of a rule.

use crate::base::diag::Result;
use crate::base::diag::wording::visible;
use crate::filter::rules::{Removal, Rules};
use crate::message::mime::write::{Edits, Entity};
use crate::message::mime::{Budget, ContentField, Message, Part};

pub(super) fn edits<'m>(message: &'m Message<'m>, rules: &Rules<'_>, budget: &Budget) -> Result<Edits<'m>> {
    let (mut edits, mut removed) = (Edits::new(message), 0..0);
    for part in message.parts().filter(|part| !part.kind().is_multipart()) {
        if !removed.contains(&part.index())
            && let Some(removal) = rules.removal_of(part, budget)?
        {
            let notice = Entity::default().utf8("text/plain", &notice(part, &removal));
            edits.replace_part(part, vec![notice.field(ContentField::Disposition.name(), "inline")])?;
            removed = part.subtree();
        }
    }
    Ok(edits)
}

fn notice(part: Part<'_>, Removal { file, text }: &Removal<'_>) -> String {
    let shown =
        |name: &str| format!("\"{}\"", visible(&name[name.ceil_char_boundary(name.len().saturating_sub(200))..]));
    let name = part.file_name();
    let attachment =
        name.as_deref().map_or_else(|| "An attachment".into(), |name| format!("The attachment {}", shown(name)));
    let packed = file
        .strip_prefix(&name.unwrap_or_else(|| format!("part {}", part.id())))
        .and_then(|rest| rest.strip_prefix('/'));
    let cause = packed.map(|packed| format!(", because it holds {}", shown(packed))).unwrap_or_default();
    format!(
        "[{attachment} was removed by the mail filter{cause}.{}]\n",
        text.map(|text| format!(" {text}")).unwrap_or_default()
    )
}
