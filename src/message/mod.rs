//! One message as a tree of parts: MIME with its one writer, Outlook's items as MIME, IMAP, and conversations.
//!
//! It does not look into a page. It uses `base`.

pub(crate) mod conversation;
pub(crate) mod imap;
pub(crate) mod mime;
pub(crate) mod outlook;
