//! Where links stand in HTML, SVG and CSS.

mod css;
mod declared;
mod document;
mod entities;
mod html;
mod site;
pub(crate) mod srcset;
pub(crate) mod tokens;

pub(crate) use document::{Document, Syntax};
pub use site::LinkKind;
pub(crate) use site::{Site, UrlSyntax};
