//! What a reader sees of a message, whatever the format that it is written in.

mod attachment;
mod blocks;
mod body;
mod contents;
mod deception;
mod hyperlinks;
pub(crate) mod lacks;
mod notice;
pub(crate) mod office;
#[cfg(feature = "batch")]
mod plain_version;
mod substance;

pub use attachment::Attachment;
pub(crate) use blocks::{Block, Layout, Panels, own_blocks, text_version};
pub(crate) use body::parts_of_version;
pub use deception::Hyperlink;
pub(crate) use deception::{host_of, shown_hosts};
pub(crate) use hyperlinks::{Destination, FileCopies};
#[cfg(feature = "batch")]
pub(crate) use plain_version::only_in_plain_versions;
#[cfg(feature = "filter")]
pub(crate) use substance::Scales;
