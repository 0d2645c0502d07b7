//! Scans the documents of a large message before their turn: the page on one core, its stylesheets on another.

use encoding_rs::UTF_8;
use foldhash::HashMap;

use crate::base::codec::charset::Charset;
use crate::base::diag::{Error, Limit, Result};
use crate::base::threads::side_by_side;
use crate::message::mime::Part;
use crate::page::scan::{Bounds, Document, Syntax};

/// From this many parts on, making the index takes long enough to pay for a second thread.
const MANY_PARTS: usize = 4096;

/// So does scanning this many bytes of stylesheets.
const MUCH_CSS: usize = 48 << 10;

/// Documents by the index of their part and the charset that they were taken to inherit.
#[derive(Default)]
pub(super) struct ScannedAhead<'m>(HashMap<(usize, Option<Charset>), Result<Document<'m>>>);

impl<'m> ScannedAhead<'m> {
    /// `documents` are in the order in which they will be read.
    pub(super) fn while_making<T>(documents: &[(Part<'m>, Syntax)], make_index: impl FnOnce() -> T) -> (Self, T) {
        let Some((&(first, syntax), others)) = documents.split_first() else { return (Self::default(), make_index()) };
        // Any more would outlast the page.
        let (mut sheets, mut css_len) = (Vec::new(), 0);
        for &(sheet, _) in others.iter().filter(|(_, syntax)| *syntax == Syntax::Css) {
            if css_len + sheet.raw_body().len() <= first.raw_body().len() {
                css_len += sheet.raw_body().len();
                sheets.push(sheet);
            }
        }
        if css_len < MUCH_CSS && first.message().parts().len() < MANY_PARTS {
            return (Self::default(), make_index());
        }
        // Most pages are in UTF-8. The stylesheets of the others are scanned again.
        let scan_sheet = |sheet: Part<'m>| ((sheet.index(), Some(UTF_8)), scan(sheet, Syntax::Css, Some(UTF_8)));
        let ((mut ahead, index), page) = side_by_side(
            || (Self(sheets.into_iter().map(scan_sheet).collect()), make_index()),
            || scan(first, syntax, None),
        );
        ahead.0.insert((first.index(), None), page);
        (ahead, index)
    }

    pub(super) fn take_or_scan(
        &mut self,
        part: Part<'m>,
        syntax: Syntax,
        inherited_charset: Option<Charset>,
    ) -> Result<Document<'m>> {
        self.0.remove(&(part.index(), inherited_charset)).unwrap_or_else(|| scan(part, syntax, inherited_charset))
    }
}

fn scan(part: Part<'_>, syntax: Syntax, inherited_charset: Option<Charset>) -> Result<Document<'_>> {
    scan_up_to(usize::MAX, part, syntax, inherited_charset)
}

/// Has no more than a few links beyond `most_sites`, and is then not whole.
pub(super) fn scan_up_to(
    most_sites: usize,
    part: Part<'_>,
    syntax: Syntax,
    inherited_charset: Option<Charset>,
) -> Result<Document<'_>> {
    let nesting = part.message().limits().document_nesting();
    Document::read_within(part.body(), syntax, part.charset_label(), inherited_charset, Bounds { nesting, most_sites })
        .ok_or_else(|| Error::limit(Limit::Nesting, nesting, part.id()))
}
