//! A page in another format: HTML as one file, a folder or WARC records, the safe view, text, Markdown and PDF.
//!
//! It leaves the message as it is. It uses `base`, `message`, `page` and `reading`.

#[cfg(feature = "batch")]
pub(crate) mod formats;
pub(crate) mod html;
pub(crate) mod markup;
#[cfg(feature = "pdf")]
pub(crate) mod pdf;
pub(crate) mod safe_view;
pub(crate) mod text;
#[cfg(feature = "warc")]
pub(crate) mod warc;
