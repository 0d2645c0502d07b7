//! Whether markup that we pass on unread could do more than show itself.
//!
//! This looks at the text and parses nothing, so it holds for HTML and XML in any state, and errs towards yes.

use crate::base::codec::base64;
use crate::base::uri;

/// What must not happen.
#[derive(Clone, Copy)]
pub(in crate::write) struct Forbidden {
    pub(in crate::write) scripts: bool,
    /// Refreshes and hints, which no policy stops.
    pub(in crate::write) connections: bool,
    /// Loading anything from the network, where no policy will stop it.
    pub(in crate::write) requests: bool,
}

/// Whether a browser parses a document of this type as markup, or may guess that it should.
pub(in crate::write) fn is_markup(media_type: &str) -> bool {
    let subtype = media_type.rsplit(['/', '+']).next().unwrap_or_default();
    matches!(subtype, "html" | "xml" | "xsl" | "unknown" | "*")
}

pub(in crate::write) fn may_act(octets: &[u8], forbidden: Forbidden) -> bool {
    if !forbidden.scripts && !forbidden.connections && !forbidden.requests {
        return false;
    }
    let text = simplified(octets);
    let has_any = |words: &[&str]| words.iter().any(|word| text.contains(word));
    let has_data_document = || {
        let is_passive = |url: &str| {
            ["image/", "font/", "application/font"].iter().any(|kind| url.starts_with(kind))
                && !url.starts_with("image/svg")
        };
        has_any(&["frame", "object", "embed", "refresh"]) && text.split("data:").skip(1).any(|url| !is_passive(url))
    };
    has_any(&["srcdoc", "<!entity", "<?xml-stylesheet"])
        || has_data_document()
        || (forbidden.scripts && (has_any(&["<script", ":script", "script:"]) || has_handler(octets)))
        || (forbidden.connections && has_any(&["refresh", "preconnect", "prefetch", "prerender", "<base"]))
        || (forbidden.requests && may_name_network(&text))
}

/// Whether there is a web address that is more than the name of a namespace, or an escape that could hide one.
fn may_name_network(text: &str) -> bool {
    let is_only_a_name = |at: usize| {
        let attribute = text[..at].strip_suffix(['"', '\'']).and_then(|before| before.strip_suffix('='));
        attribute.is_some_and(|attribute| {
            let before = attribute.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == ':');
            attribute[before.len()..].starts_with("xmlns")
        })
    };
    text.contains('\\')
        || ["http:", "https:"].iter().any(|scheme| text.match_indices(scheme).any(|(at, _)| !is_only_a_name(at)))
}

/// Whether the document in a `data:` URL does what is forbidden. Any other URL gives false.
pub(super) fn data_url_may_act(url: &str, forbidden: Forbidden) -> bool {
    let url = uri::without_breaks(uri::trim(url));
    let Some((head, content)) = url.split_once(',').filter(|_| uri::has_scheme(&url, &["data:"])) else { return false };
    let head = head["data:".len()..].to_ascii_lowercase();
    if !is_markup(head.split(';').next().unwrap_or_default().trim()) {
        return false;
    }
    let content = uri::unescape(content.as_bytes());
    let mut decoded = Vec::new();
    if head.trim_end().ends_with("base64") {
        base64::decode(&content, &mut decoded);
    }
    may_act(&content, forbidden) || may_act(&decoded, forbidden)
}

/// Whether `value` is, or lists, a URL that runs a script.
pub(super) fn has_script_url(value: &str) -> bool {
    value.split(';').any(uri::is_script)
}

/// The ASCII of a text in any charset, in lower case: without the zeros of UTF-16 and the shifts of ISO-2022-JP.
fn ascii_of(octets: &[u8]) -> String {
    let (mut text, mut octets) = (String::with_capacity(octets.len()), octets.iter().peekable());
    while let Some(&octet) = octets.next() {
        match octet {
            0 => {}
            0x1b if octets.next_if(|next| b"($".contains(next)).is_some() => {
                _ = octets.next_if(|last| b"@BIJ".contains(last))
            }
            0x80.. => text.push('?'),
            _ => text.push(char::from(octet.to_ascii_lowercase())),
        }
    }
    text
}

/// That, with character references undone, and without the white space that URLs ignore.
fn simplified(octets: &[u8]) -> String {
    let text = ascii_of(octets).replace("&tab;", "").replace("&newline;", "");
    uri::without_breaks(&htmlize::unescape(text)).to_ascii_lowercase()
}

/// Whether something like ` onload=` stands anywhere.
fn has_handler(octets: &[u8]) -> bool {
    let text = ascii_of(octets);
    text.match_indices("on").any(|(at, _)| {
        let begins_name = text[..at].ends_with(|before: char| before.is_ascii_whitespace() || "\"'/".contains(before));
        begins_name && {
            let after = text[at + 2..].trim_start_matches(|letter: char| letter.is_ascii_lowercase());
            after.len() + 2 < text.len() - at && after.trim_ascii_start().starts_with('=')
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_found_in_any_spelling() {
        let forbidden = Forbidden { scripts: true, connections: false, requests: false };
        for active in [
            "<SCRIPT>",
            "<x:script>",
            "<p/onclick\n=a>",
            "<a href='java&#9;script&colon;a'>",
            "<\0s\0c\0r\0i\0p\0t\0",
            "<scr\x1b(Bipt",
            "<embed src=data:,x>",
        ] {
            assert!(may_act(active.as_bytes(), forbidden), "{active}");
        }
        assert!(!may_act(
            b"<iframe src=a></iframe><img src='data:image/png,'>A script is on = off, or only sometimes.",
            forbidden
        ));
        assert!(data_url_may_act(" DATA:text/html ;base64,PHNjcmlwdD4=", forbidden));
        assert!(!data_url_may_act("data:text/plain,<script>", forbidden));
    }

    #[test]
    fn a_web_address_is_a_request_unless_it_names_a_namespace() {
        let requests =
            |markup: &str| may_act(markup.as_bytes(), Forbidden { scripts: false, connections: false, requests: true });
        assert!(requests("<img src='&#104;ttps:a'>") && requests(r"<p style='background:url(\68 ttp:a)'>"));
        assert!(!requests("<svg xmlns='http://www.w3.org/2000/svg' xmlns:x='http://a.example/'><image href='a.png'/>"));
    }
}
