//! Where links stand in HTML, SVG and CSS.

mod css;
pub(crate) mod css_rules;
mod declared;
mod document;
pub(crate) mod elements;
mod entities;
mod facts;
mod html;
mod open_elements;
mod site;
pub(crate) mod srcset;
mod stretches;
mod syntax;
pub(crate) mod tokens;
#[cfg(test)]
mod tokens_tests;
pub(crate) mod tree;

pub(crate) use document::Document;
pub(crate) use facts::belongs_in_head;
pub(crate) use html::Bounds;
pub(crate) use open_elements::{Hints, OpenElements};
pub use site::LinkKind;
pub(crate) use site::{Site, UrlSyntax};
pub(crate) use syntax::Syntax;
