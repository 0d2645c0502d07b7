use std::borrow::Cow;

use super::dark::ColorScheme;
use super::secret::Secret;

/// Which elements a stylesheet is for.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    /// The page has no shadow roots.
    #[default]
    All,
    /// Those outside any shadow root.
    Page,
    Shadow(usize),
}

/// What one page may refer to.
#[derive(Clone)]
pub(super) struct Confinement {
    pub(super) secret: Secret,
    /// Set when the page shares its document with others.
    pub(super) prefix: Option<String>,
    /// The document is this page's, so it keeps its ids and classes and may define fonts.
    pub(super) is_main: bool,
    /// The caller's choice, which outranks the page's.
    pub(super) color_scheme: Option<ColorScheme>,
    /// The page's colours need dark counterparts.
    pub(super) is_adapted: bool,
    pub(super) scope: Scope,
}

impl Confinement {
    pub(super) fn new(secret: Secret, prefix: Option<String>) -> Self {
        Self { secret, is_main: prefix.is_none(), prefix, color_scheme: None, is_adapted: false, scope: Scope::All }
    }

    /// CSS or a media query as it is under the caller's colour scheme.
    pub(super) fn with_scheme<'c>(&self, css: &'c str) -> Cow<'c, str> {
        self.color_scheme.map_or(css.into(), |scheme| scheme.answer_queries(css))
    }

    /// An id or class of the page.
    pub(super) fn name<'n>(&self, name: &'n str) -> Cow<'n, str> {
        self.prefix.as_ref().filter(|_| !self.is_main).map_or(name.into(), |prefix| format!("{prefix}-{name}").into())
    }

    pub(super) fn names<'n>(&self, names: &'n str) -> Cow<'n, str> {
        match self.prefix {
            Some(_) => names.split_ascii_whitespace().map(|name| self.name(name)).collect::<Vec<_>>().join(" ").into(),
            None => names.into(),
        }
    }
}
