//! The one rule for where a hyperlink leads.

use std::cell::RefCell;

use foldhash::HashMap;

use crate::base::uri;
use crate::message::mime::Part;
use crate::page::resolve::{Link, Page, ResolvedDocument};
use crate::page::scan::LinkKind;

/// How many bytes the copies of one part may take when its hyperlinks could lead to the web instead.
const COPIES_WITH_A_WEB_ADDRESS: usize = 256 << 10;
const COPIES_WITHOUT: usize = 2 << 20;

pub(crate) enum Destination<'p> {
    /// A place in the link's own page, as `#` and its name.
    Fragment(String),
    Page(&'p ResolvedDocument<'p>),
    /// A part to save or open. What the message holds outranks its address on the web, which may be gone.
    File(Part<'p>),
    /// The link's own URL.
    Outside,
}

impl<'p> Destination<'p> {
    pub(crate) fn of(page: &'p Page<'p>, link: Link<'p>) -> Self {
        match link.target() {
            None => Self::Outside,
            Some(target) if target == link.source() => {
                Self::Fragment(format!("#{}", link.fragment().trim_start_matches('#')))
            }
            // A mere mention, such as `<link rel=canonical>`, leads nowhere that needs the part.
            Some(_) if link.kind() == LinkKind::Reference => Self::Outside,
            Some(target) => page.html_document(target).map_or(Self::File(target), Self::Page),
        }
    }
}

/// The bytes that hyperlinks have spent on each part, where every link to a file must hold a copy of it.
#[derive(Default)]
pub(crate) struct FileCopies(RefCell<HashMap<usize, usize>>);

impl FileCopies {
    /// Counts one more copy of `file` for `link`, or returns false if there are enough and the link must lead outside.
    pub(crate) fn add(&self, link: Link<'_>, file: Part<'_>) -> bool {
        let mut by_part = self.0.borrow_mut();
        let spent = by_part.entry(file.key()).or_default();
        let most = if uri::is_remote(&link.url()) { COPIES_WITH_A_WEB_ADDRESS } else { COPIES_WITHOUT };
        if *spent > most {
            return false;
        }
        *spent += file.raw_body().len();
        true
    }
}
