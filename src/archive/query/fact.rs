//! The beginnings of the terms that are no words. No word begins with `=`.

use super::leaf::{Field, Leaf, Node, Step};
use crate::message::mime::Date;
use crate::reading::folding::fold;
use crate::source::Flag;

/// The day by the sender's clock, and the moment in UTC.
pub(in crate::archive) const DAY: &str = "=day:";
pub(in crate::archive) const MOMENT: &str = "=utc:";
/// A path from each of its steps on, with a slash at its end.
pub(in crate::archive) const FOLDER: &str = "=folder:";
pub(in crate::archive) const LABEL: &str = "=label:";
/// A file's name, and each end of it that follows a space or a dot.
pub(in crate::archive) const FILE_NAME: &str = "=file:";
pub(in crate::archive) const MESSAGE_ID: &str = "=mid:";
/// The message's address in the index.
pub(in crate::archive) const ID: &str = "=id:";
/// One of the index's lists, as its addresses name them.
pub(in crate::archive) const LIST: &str = "=list:";
pub(in crate::archive) const HAS: &str = "=has:";
/// A flag that some copy lacks. A mail is deleted only if all its copies are.
pub(in crate::archive) const NOT: &str = "=not:";

pub(in crate::archive) const FLAGS: [Flag; 3] = [Flag::Deleted, Flag::Junk, Flag::Draft];

pub(in crate::archive) fn path(name: &str) -> String {
    format!("{}/", fold(name.trim_matches('/')))
}

pub(in crate::archive) fn moment(timestamp: i64) -> String {
    Date::from_timestamp(timestamp).clock().to_string()
}

pub(super) fn within(step: Step) -> Node {
    Node::Leaf(Leaf { fields: &[Field::Fact], steps: vec![step], is_name: false })
}

pub(in crate::archive) fn exactly(kind: &str, value: &str) -> Node {
    within(Step::exactly(format!("{kind}{value}")))
}
