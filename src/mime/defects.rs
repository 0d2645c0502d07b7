//! The damage that was read past, in headers and in bodies.

use std::sync::atomic::Ordering::Relaxed;

use super::node::Damage;
use super::{Message, Part, TransferEncoding};
use crate::codec::{base64, quoted_printable};
use crate::diag::{Defect, FindingCode};

impl Message<'_> {
    /// The damage that was read past, in the order of the input. This reads any body that has not been read yet.
    /// Damage in a wrapped message has the offset of its wrapping.
    pub fn defects(&self) -> Vec<Defect> {
        let mut damage = self.damage.clone();
        for part in self.parts() {
            damage.extend(body_damage(part));
            if part.has_dangling_start() {
                let offset = part.header_span().start;
                damage.push(Damage { code: FindingCode::DanglingStart, node: part.index(), offset });
            }
        }
        let defect = |Damage { code, node, offset }| Defect { code, part: self.part_at(node).id(), offset };
        let mut defects: Vec<Defect> = damage.into_iter().map(defect).collect();
        for wrapping in self.parts().filter(Part::is_encoded_message) {
            let offset = wrapping.body_span().start;
            match wrapping.open_message() {
                Ok(inner) => defects.extend(inner.defects().into_iter().map(|defect| Defect { offset, ..defect })),
                Err(_) => defects.push(Defect { code: FindingCode::UnopenedWrapping, part: wrapping.id(), offset }),
            }
        }
        defects.sort_by_key(|defect| defect.offset);
        defects
    }
}

fn body_damage(part: Part<'_>) -> Option<Damage> {
    if part.is_absent() {
        return Some(Damage { code: FindingCode::AbsentBody, node: part.index(), offset: part.body_span().start });
    }
    if part.node().is_known_clean.load(Relaxed) {
        return None;
    }
    let found = match part.transfer_encoding() {
        TransferEncoding::Identity => None,
        TransferEncoding::Base64 => base64::find_damage(part.raw_body()),
        TransferEncoding::QuotedPrintable => {
            let bad_escape = quoted_printable::find_bad_escape(part.raw_body());
            bad_escape.map(|offset| (FindingCode::QuotedPrintableBadEscape, offset))
        }
    };
    if found.is_none() {
        part.mark_clean();
    }
    found.map(|(code, offset)| Damage { code, node: part.index(), offset: part.body_span().start + offset })
}
