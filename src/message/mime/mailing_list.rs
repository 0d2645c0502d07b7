//! The List-* fields ([RFC 2369](https://www.rfc-editor.org/rfc/rfc2369), 2919 and 8058).

use super::HeaderField;
use crate::base::uri;

/// What a mailing list says of itself. Each list has `mailto:`, `https:` and `http:` URLs, the preferred one first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MailingList {
    /// List-Id without its angle brackets.
    pub id: Option<String>,
    /// The words before that id.
    pub name: Option<String>,
    /// Where to write to the list. It is empty if nobody may.
    pub post: Vec<String>,
    /// How to leave.
    pub unsubscribe: Vec<String>,
    /// A POST to the `https:` URL among those is enough to leave.
    pub has_one_click_unsubscribe: bool,
    /// How to join.
    pub subscribe: Vec<String>,
    /// Where to get help.
    pub help: Vec<String>,
    /// Who runs it.
    pub owner: Vec<String>,
    /// Where its earlier mail is.
    pub archive: Vec<String>,
}

impl MailingList {
    /// Takes in a field whose name is `List-` and then `kind`, which is in lower case.
    pub(super) fn note(&mut self, kind: &str, field: HeaderField<'_>) {
        let text = field.text();
        let urls = match kind {
            "id" => return self.note_id(&text),
            "unsubscribe-post" => {
                return self.has_one_click_unsubscribe = text.eq_ignore_ascii_case("List-Unsubscribe=One-Click");
            }
            "post" => &mut self.post,
            "unsubscribe" => &mut self.unsubscribe,
            "subscribe" => &mut self.subscribe,
            "help" => &mut self.help,
            "owner" => &mut self.owner,
            "archive" => &mut self.archive,
            _ => return,
        };
        let text: String = text.split_whitespace().collect();
        let bracketed = text.split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0));
        let bare = text.split(',').filter(|_| !text.contains('<'));
        urls.extend(
            bracketed.chain(bare).filter(|url| uri::has_scheme(url, &["mailto:", "https:", "http:"])).map(String::from),
        );
    }

    fn note_id(&mut self, text: &str) {
        let (name, id) = text.rsplit_once('<').unwrap_or(("", text));
        let present = |text: &str| Some(text.trim().trim_matches('"').to_owned()).filter(|text| !text.is_empty());
        (self.name, self.id) = (present(name), id.split('>').next().and_then(present));
    }
}
