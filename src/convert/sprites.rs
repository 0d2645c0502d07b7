//! Browsers let `<use>` draw only from its own document, so another SVG file is copied in, with its ids prefixed.

use super::exporter::Exporter;
use crate::diag::Result;
use crate::mime::Part;
use crate::resolve::{MatchRule, ResolvedDocument};
use crate::scan::tokens::Token;

pub(super) fn id_prefix(sprite: Part<'_>) -> String {
    format!("mhtml-{}-", sprite.key())
}

impl<'p> Exporter<'p> {
    pub(super) fn write_sprite(&mut self, sprite: &'p ResolvedDocument<'p>) -> Result<()> {
        let (text, prefix) = (sprite.document.text(), id_prefix(sprite.part));
        let mut tokens = sprite.document.tokens();
        let mut edits = Vec::new();
        while let Some((token, span)) = tokens.next() {
            match token {
                // In a page these would act as HTML does.
                Token::Start(tag) if matches!(&*tag.name, "meta" | "link" | "base") => edits.push((span, "")),
                Token::Start(_) => {
                    let ids = tokens.attributes().iter().filter(|attribute| attribute.name == "id");
                    edits.extend(ids.map(|id| (id.value.start..id.value.start, &*prefix)));
                }
                Token::Text if &text[span.clone()] == "<" => edits.push((span, "&lt;")),
                Token::Comment(_) | Token::Doctype | Token::Unfinished => edits.push((span, "")),
                _ => {}
            }
        }
        let local_links = sprite
            .links()
            .filter(|link| link.rule() == Some(MatchRule::SameDocument))
            .map(|link| link.site().range.start);
        edits.extend(local_links.filter(|&at| text[at..].starts_with('#')).map(|at| (at + 1..at + 1, &*prefix)));
        edits.sort_unstable_by_key(|(range, _)| (range.start, range.end));
        self.inside(sprite.part, |this| {
            let mut copied = 0;
            this.sink.write("<defs>")?;
            for (range, new) in edits.into_iter().chain([(text.len()..text.len(), "</defs>")]) {
                if range.start >= copied {
                    this.write_spliced(sprite, copied..range.start, &Default::default())?;
                    this.sink.write(new)?;
                    copied = range.end;
                }
            }
            Ok(())
        })
    }
}
