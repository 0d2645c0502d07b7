//! The step that safety rests on: ammonia for the markup, our filter for the CSS. It trusts nothing of its input.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use super::confinement::Confinement;
use super::{allowed, css};
use crate::base::uri;
use crate::page::scan::srcset;

impl Confinement {
    fn local_reference(&self, value: &str) -> Option<Cow<'static, str>> {
        value.strip_prefix('#').map(|id| format!("#{}", if id.is_empty() { id.into() } else { self.name(id) }).into())
    }

    /// The value that an allowed attribute keeps, if any.
    pub(super) fn attribute<'v>(&self, element: &str, name: &str, value: &'v str) -> Option<Cow<'v, str>> {
        let keep_if = |is_kept: bool| is_kept.then_some(Cow::Borrowed(value));
        match (name, element) {
            ("href", "a" | "area") => self.local_reference(value).or_else(|| {
                keep_if(self.secret.is_ticket(value) || uri::has_scheme(value, &allowed::HYPERLINK_SCHEMES))
            }),
            ("href", "use" | "linearGradient" | "radialGradient" | "pattern") | ("usemap", _) => {
                self.local_reference(value)
            }
            ("href" | "src" | "poster" | "background", _) => keep_if(self.secret.is_ticket(value)),
            ("srcset", _) => {
                let is_plain =
                    |descriptor: &str| descriptor.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.');
                keep_if(
                    srcset::candidates(value)
                        .all(|one| self.secret.is_ticket(&value[one.url]) && is_plain(one.descriptor)),
                )
            }
            ("style", _) => Some(css::declarations(value, self).into()),
            ("fill" | "stroke" | "clip-path" | "mask", _) => css::paint(value, self).map(Cow::Owned),
            ("media", _) => Some(self.with_scheme(value)),
            ("class", _) => Some(self.names(value)),
            ("id", _) | ("name", "a" | "map") => Some(self.name(value)),
            // It stands for a field of a form, which a stylesheet may hide by its name. No script finds a span by that.
            ("name", "span") => Some(value.into()),
            ("name", _) => None,
            ("target", _) => keep_if(value == "_blank"),
            _ => Some(value.into()),
        }
    }

    /// Returns `None` if the parser, which copies unclosed formatting into each block, multiplies the attributes.
    pub(super) fn markup(&self, html: &str) -> Option<String> {
        IN_HAND.set(Some((self.clone(), 8 * html.len() + (1 << 20))));
        let clean = AMMONIA.with(|ammonia| ammonia.clean(html));
        IN_HAND.take().filter(|(_, bytes_left)| *bytes_left > 0).map(|_| clean.to_string())
    }
}

// Setting ammonia up takes as long as cleaning a short mail, so each thread does it once, and its filter finds the page
// here. A static would never be freed, which valgrind reports of a hash table.
thread_local! {
    /// The page's confinement, and how many more bytes of attributes it may have.
    static IN_HAND: RefCell<Option<(Confinement, usize)>> = const { RefCell::new(None) };
static AMMONIA: ammonia::Builder<'static> = ammonia();
}

fn ammonia() -> ammonia::Builder<'static> {
    let mut builder = ammonia::Builder::empty();
    builder
        .tags(allowed::elements().collect())
        .clean_content_tags(HashSet::from(["script", "style", "title", "iframe", "noembed", "noframes", "template"]))
        .tag_attributes(HashMap::new())
        .generic_attributes(allowed::attributes().collect())
        .url_schemes(allowed::HYPERLINK_SCHEMES.iter().map(|scheme| scheme.trim_end_matches(':')).collect())
        .link_rel(Some("noopener noreferrer"))
        .set_tag_attribute_value("area", "rel", "noopener noreferrer")
        .attribute_filter(|element, name, value| {
            IN_HAND.with_borrow_mut(|in_hand| {
                let (confinement, bytes_left) = in_hand.as_mut()?;
                *bytes_left = bytes_left.saturating_sub(value.len());
                (*bytes_left > 0).then(|| confinement.attribute(element, name, value))?
            })
        });
    builder
}

#[cfg(test)]
mod tests {
    use super::super::secret::Secret;
    use super::*;

    #[test]
    fn holds_without_the_preparing_step() {
        let confinement = Confinement::new(Secret::new(), None);
        let clean = confinement.markup(
            r#"<img src=//evil srcset="evil 1x" onerror=evil><a href="javascript:evil">a</a><table background=evil>
            <svg><image xlink:href="http://evil"/><use href="evil#a"/><rect fill="url(evil#a)"/></svg><video poster=evil>
            <p style="background:u\72l(evil)"><style>evil</style><script>evil</script><form action=evil><base href=evil>"#,
        ).unwrap();
        assert!(!clean.contains("evil") && clean.contains(">a</a>"), "{clean}");
    }
}
