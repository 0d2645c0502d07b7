//! Hyperlinks whose text shows another host than they lead to.

use crate::page::resolve::Link;
use crate::page::scan::tokens::Token;
use crate::reading::plain::is_blank;

/// In bytes. The rest of a link's text is not looked at.
const LONGEST_TEXT: usize = 1000;
/// Any two letters are taken for a country, but for these endings of file names.
const EXTENSIONS: &str = "js ts py rs md sh cs cc so ps ai db gz xz rb go mo po";
const GENERIC_DOMAINS: &str = "com org net edu gov mil int info biz app dev online shop store bank xyz top site";

/// A hyperlink that leads out of a message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hyperlink {
    /// Where it leads.
    pub url: String,
    /// What the reader sees of it. Not escaped.
    pub text: String,
    /// Its text shows a host, and it leads neither there nor above or below it. Phishing does that, and so do
    /// newsletters that count clicks.
    pub is_deceptive: bool,
}

impl Hyperlink {
    /// `content` is where the start tag of `link` ends.
    pub(crate) fn new(link: Link<'_>, url: String, content: usize) -> Self {
        let text = text_from(link, content);
        let is_related = |one: &str, other: &str| {
            one.strip_suffix(other).is_some_and(|front| front.is_empty() || front.ends_with('.'))
        };
        let is_other =
            |shown: String| host_of(&url).is_some_and(|real| !is_related(&shown, &real) && !is_related(&real, &shown));
        let is_deceptive = shown_hosts(&text).any(is_other);
        Self { url, text, is_deceptive }
    }
}

fn text_from(link: Link<'_>, start: usize) -> String {
    let document = &link.resolved().document;
    let mut text = String::new();
    for (token, span) in document.tokens_in(start..document.text().len()).take(200) {
        match token {
            Token::Text => text.push_str(&htmlize::unescape(&document.text()[span])),
            Token::Start(tag) if tag.name == "br" => text.push(' '),
            Token::Start(tag) if matches!(&*tag.name, "a" | "area") => break,
            Token::End(name) if matches!(&*name, "a" | "map") => break,
            _ => {}
        }
        if text.trim_start().len() > LONGEST_TEXT {
            break;
        }
    }
    let visible = text.replace(['\u{ad}', '\u{200b}', '\u{200c}', '\u{200d}', '\u{2060}', '\u{feff}'], "");
    let mut text = visible.split(is_blank).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    text.truncate(text.floor_char_boundary(LONGEST_TEXT));
    text
}

/// As it is on the wire, without `www.`.
pub(crate) fn host_of(url: &str) -> Option<String> {
    let url = url::Url::parse(url).ok()?;
    Some(url.host_str()?.trim_end_matches('.').trim_start_matches("www.").into())
}

/// A bare name counts only if it is all of the text, since a headline may well name a site.
pub(crate) fn shown_hosts(text: &str) -> impl Iterator<Item = String> {
    let is_one_word = !text.contains(' ');
    text.split(' ').filter(|word| word.contains('.')).filter_map(move |word| {
        let word = word.trim_matches(|edge: char| !edge.is_alphanumeric()).to_lowercase();
        if word.starts_with("http://") || word.starts_with("https://") {
            return host_of(&word);
        }
        let host = host_of(&format!("http://{word}")).filter(|_| !word.contains('@'))?;
        let (_, ending) = host.rsplit_once('.')?;
        let is_country = ending.len() == 2
            && ending.bytes().all(|byte| byte.is_ascii_alphabetic())
            && !EXTENSIONS.split(' ').any(|known| known == ending);
        let is_name = is_one_word && (is_country || GENERIC_DOMAINS.split(' ').any(|known| known == ending));
        (is_name || word.starts_with("www.")).then_some(host)
    })
}
