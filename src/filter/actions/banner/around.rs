//! The banners of one text.

use crate::filter::banner::{Banner, Edge};
use crate::message::mime::write::{Edits, Entity};
use crate::message::mime::{ContentField, Part, PartKind};

/// The banners that go above a text, and those that go below it.
#[derive(Default)]
pub(super) struct Around<'b> {
    pub(super) above: Vec<&'b Banner>,
    pub(super) below: Vec<&'b Banner>,
}

impl<'b> Around<'b> {
    pub(super) fn add(&mut self, edge: Edge, banner: &'b Banner) {
        let list = if edge == Edge::Top { &mut self.above } else { &mut self.below };
        if !list.contains(&banner) {
            list.push(banner);
        }
    }

    /// Gives the banners parts of their own beside `host`.
    pub(super) fn add_as_parts(&self, host: Part<'_>, edits: &mut Edits<'_>) {
        let part = |banner: &&Banner| {
            Entity::default()
                .utf8("text/plain", &format!("{}\n", banner.text))
                .field(ContentField::Disposition.name(), "inline")
        };
        edits.add_parts(
            host,
            PartKind::Mixed,
            self.above.iter().map(part).collect(),
            self.below.iter().map(part).collect(),
        );
    }
}
