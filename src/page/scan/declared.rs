//! The charset that a document declares within itself.

use super::Syntax;
use super::tokens::{Token, Tokenizer};
use crate::base::codec::find_ignore_case;

/// Browsers look at 1024 bytes, but saved pages have the declaration below whatever the saver put on top.
const WINDOW: usize = 32 << 10;

pub(super) fn charset(octets: &[u8], syntax: Syntax) -> Option<Vec<u8>> {
    // Any charset that keeps ASCII as it is will do, and this one is quick.
    let window = if syntax == Syntax::Css { 128 } else { WINDOW };
    let top = encoding_rs::WINDOWS_1252.decode_without_bom_handling(&octets[..octets.len().min(window)]).0;
    let label = match syntax {
        Syntax::Css => value_after(top.strip_prefix("@charset")?),
        _ => in_xml_declaration(&top).or_else(|| in_meta(&top)),
    }?;
    // Whatever could be read as ASCII is not UTF-16.
    Some(if find_ignore_case(&label, "utf-16").is_some() { b"utf-8".to_vec() } else { label.into_bytes() })
}

fn in_xml_declaration(top: &str) -> Option<String> {
    value_after(top.strip_prefix("<?xml")?.split_once("?>")?.0.split_once("encoding")?.1)
}

fn in_meta(top: &str) -> Option<String> {
    let mut tokens = Tokenizer::new(top, 0..top.len(), Syntax::Html);
    while let Some((token, _)) = tokens.next() {
        if !matches!(token, Token::Start(tag) if tag.name == "meta") {
            continue;
        }
        if let Some(label) = tokens.attribute("charset") {
            return value_after(&label);
        }
        let content = tokens.attribute("content").filter(|_| tokens.has_word("http-equiv", "content-type"));
        if let Some(content) = content
            && let Some(at) = find_ignore_case(&*content, "charset")
        {
            return value_after(&content[at + "charset".len()..]);
        }
    }
    None
}

fn value_after(text: &str) -> Option<String> {
    text.split([' ', '=', '"', '\'', ';']).find(|word| !word.is_empty()).map(Into::into)
}
