//! Which part each link means: `scan` finds the links, `resolve` matches them, `rewrite` puts new URLs in their place,
//! `check` says what is wrong, and `chromium` what that browser makes of a saved page.
//!
//! It knows markup, but not how a page looks. It uses `base` and `message`.

pub(crate) mod check;
pub(crate) mod chromium;
pub(crate) mod resolve;
pub(crate) mod rewrite;
pub(crate) mod scan;
