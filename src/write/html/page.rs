//! Walks an HTML document, copying what needs no change and adding what goes into its head and around its body.

use std::ops::Range;

use super::dropped::{belongs_to_script, is_dropped, loses_attribute};
use super::frames::FrameWriter;
use super::guard::{self, Guard, Treatment};
use super::output::{Embedding, Output};
use super::tags::{self, Additions, TagWriter};
use crate::base::diag::Result;
use crate::page::resolve::ResolvedDocument;
use crate::page::scan::tokens::{Tag, Token, Tokenizer};
use crate::page::scan::{OpenElements, belongs_in_head};
use crate::reading::layout::office::{self, HeadersAndFooters, Vml, VmlPicture};
use crate::write::markup::fit::Fit;
use crate::write::markup::repeats::{self, SharedPictures};
use crate::write::markup::{Escape, panels, style};

type WriteBlocks<'a, 'p> = &'a dyn Fn(&mut Output<'p>) -> Result<()>;

/// What a message adds to the page that is its document.
pub(super) struct Surroundings<'a, 'p> {
    pub(super) head: &'a str,
    pub(super) fit: Option<&'a Fit>,
    /// Its body stands in a box of ours.
    pub(super) is_boxed: bool,
    pub(super) above: WriteBlocks<'a, 'p>,
    pub(super) below: Option<WriteBlocks<'a, 'p>>,
}

pub(super) enum Role<'a, 'p> {
    /// A document of its own.
    Whole(Surroundings<'a, 'p>),
    /// This much of its markup, within the body of another page.
    Inset(Range<usize>),
}

impl Role<'_, '_> {
    pub(super) fn alone() -> Self {
        Self::Whole(Surroundings { head: "", fit: None, is_boxed: false, above: &|_| Ok(()), below: None })
    }
}

pub(super) fn write<'p>(
    frames: FrameWriter<'_, 'p>,
    out: &mut Output<'p>,
    resolved: &'p ResolvedDocument<'p>,
    embedding: Embedding,
    role: Role<'_, 'p>,
) -> Result<()> {
    let page = frames.links.urls.page;
    let (range, surroundings, running) = match role {
        Role::Whole(surroundings) => (
            resolved.document.whole(),
            Some(surroundings),
            office::headers_and_footers(page, resolved, out.sink.budget)?,
        ),
        Role::Inset(range) => (range, None, None),
    };
    let shares_pictures = range == resolved.document.whole() && !out.reaches_files();
    let shared = if shares_pictures { repeats::find(page, resolved) } else { SharedPictures::new() };
    let mut writer = PageWriter {
        frames,
        out,
        resolved,
        embedding,
        shared: &shared,
        tags: TagWriter::new(frames, resolved, embedding, &shared),
        has_begun_body: surroundings.is_none(),
        has_closing_tags: false,
        surroundings,
        running,
        copied: range.start,
        next_site: resolved.document.sites_in(&range).start,
    };
    writer.write_head()?;
    writer.write_shared_pictures()?;
    writer.write_markup(range.end)?;
    writer.end_body(range.end)
}

/// One pass over one document.
struct PageWriter<'a, 'p> {
    frames: FrameWriter<'a, 'p>,
    out: &'a mut Output<'p>,
    resolved: &'p ResolvedDocument<'p>,
    embedding: Embedding,
    shared: &'a SharedPictures<'p>,
    tags: TagWriter<'a, 'p>,
    /// `None` for an inset.
    surroundings: Option<Surroundings<'a, 'p>>,
    running: Option<HeadersAndFooters<'p>>,
    has_begun_body: bool,
    has_closing_tags: bool,
    /// The text before this offset has been written or dropped.
    copied: usize,
    /// The first site that is not behind the token in hand.
    next_site: usize,
}

impl<'p> PageWriter<'_, 'p> {
    /// The charset must come within 1024 bytes and the policy before anything that loads, so only the doctype and
    /// plain `<html>` and `<head>` tags stay above them.
    fn write_head(&mut self) -> Result<()> {
        let Some(&Surroundings { head, .. }) = self.surroundings.as_ref() else { return Ok(()) };
        let document = &self.resolved.document;
        let (options, mut tokens) = (self.frames.links.urls.options, document.tokens());
        while let Some((token, span)) = tokens.next() {
            match token {
                Token::Doctype if self.copied == 0 => self.out.write(&document.text()[span])?,
                Token::Start(tag) if matches!(&*tag.name, "html" | "head") => {
                    let is_plain = self.resolved.links_in(&span).next().is_none()
                        && !loses_attribute(options, &tag, &tokens)
                        && !self.outranks_us(&tag, &tokens);
                    if span.end >= 800 || !is_plain {
                        break;
                    }
                    self.copy_prologue(span.end)?;
                }
                Token::Text if document.text()[span].trim_ascii().is_empty() => {}
                Token::Comment(_) => {}
                _ => break,
            }
        }
        let policy = options.policy(self.out.reaches_files());
        self.out.write(&panels::charset_and_policy(&policy))?;
        self.out.write(head)
    }

    /// Copies up to `end`, without the doctype, which has been written.
    fn copy_prologue(&mut self, end: usize) -> Result<()> {
        let tokens = self.resolved.document.tokens_in(self.copied..end);
        tokens.filter(|(token, _)| matches!(token, Token::Doctype)).try_for_each(|(_, span)| self.skip(span))?;
        self.copy_to(end)
    }

    fn write_shared_pictures(&mut self) -> Result<()> {
        for &picture in self.shared.values() {
            self.out.write(&format!("<style>{}", repeats::definition_start(picture)))?;
            self.frames.links.write_data_url(self.out, picture, Escape::BareUrl, &SharedPictures::new())?;
            self.out.write(")}</style>")?;
        }
        Ok(())
    }

    fn write_markup(&mut self, end: usize) -> Result<()> {
        let has_more_below = self.surroundings.as_ref().is_none_or(|surroundings| surroundings.below.is_some());
        let mut tokens = self.resolved.document.tokens_in(self.copied..end);
        if has_more_below {
            tokens = tokens.following_all_elements();
        }
        let mut vml = Vml::new(self.resolved);
        let options = self.frames.links.urls.options;
        let mut guard = Guard::new(&self.resolved.document, options.allow_scripts);
        let (drops_scripts, mut is_in_dropped_script) = (options.forbidden().scripts, false);
        let mut stretches = self.stretches_to_copy().iter().peekable();
        while let Some((token, span)) = tokens.next() {
            while stretches.next_if(|stretch| stretch.end <= span.start).is_some() {}
            if let Some(stretch) = stretches.peek().filter(|stretch| stretch.contains(&span.start))
                && self.has_begun_body
                && tokens.is_stateless()
                && guard.is_at_ease()
            {
                self.write_pictures_in(span.start..stretch.end)?;
                tokens.skip_to(stretch.end);
                continue;
            }
            if drops_scripts && belongs_to_script(&token, &mut is_in_dropped_script) {
                self.skip(span)?;
                continue;
            }
            match guard.treat(&token, &span, &tokens, self.out.is_in_doubt) {
                Treatment::Keep => {}
                Treatment::EndFirst(end_tag) => {
                    self.copy_to(span.start)?;
                    self.out.write(&end_tag)?;
                }
                Treatment::Drop => {
                    self.skip(span)?;
                    continue;
                }
                Treatment::Edit(edits) => {
                    self.skip(span.clone())?;
                    self.frames.links.write_edited(self.out, self.resolved, span, &edits, self.shared)?;
                    continue;
                }
            }
            match token {
                Token::Start(tag) => {
                    if !self.has_begun_body && tag.name != "body" && !belongs_in_head(&tag.name) {
                        self.begin_body(span.start)?;
                    }
                    if tag.name.starts_with("v:") {
                        self.write_vml_pictures(span.start, vml.at_tag(&tag.name, &tokens, &span))?;
                    }
                    self.write_start_tag(&tag, &tokens, span.clone())?;
                    if tag.name == "body" {
                        self.begin_body(span.end)?;
                    }
                }
                Token::End(name) => self.write_end_tag(&name, span)?,
                Token::Text => self.write_text(span)?,
                Token::RawText => self.write_links_in(span)?,
                Token::Comment(inner) => self.write_vml_pictures(span.end, vml.in_comment(inner, span.end))?,
                Token::Doctype | Token::Unfinished => self.skip(span)?,
            }
        }
        self.copy_to(end)?;
        self.out.write(&guard.finish())?;
        if let Some(name) = tokens.open_raw_element() {
            self.out.write(&format!("</{name}>"))?;
        }
        while self.tags.sprites.leave_template() {
            self.out.write("</template>")?;
        }
        if has_more_below { self.out.write(&end_tags(tokens.open_elements())) } else { Ok(()) }
    }

    /// An inset may be cut into other tokens than the scan found, a copy for replay may lose any attribute, and a
    /// shared picture or a need to fit changes a whole tag.
    fn stretches_to_copy(&self) -> &'p [Range<usize>] {
        let is_as_scanned = self.surroundings.is_some() && !self.frames.links.urls.options.may_lose_policy();
        if is_as_scanned && self.shared.is_empty() && self.fit().is_none_or(Fit::is_empty) {
            &self.resolved.document.facts.plain_stretches
        } else {
            &[]
        }
    }

    fn fit(&self) -> Option<&Fit> {
        self.surroundings.as_ref()?.fit
    }

    /// Whether it is a root with an important declaration in its `style`, which no rule can overrule.
    fn outranks_us(&self, tag: &Tag<'_>, tokens: &Tokenizer<'_>) -> bool {
        matches!(&*tag.name, "html" | "body")
            && self.surroundings.as_ref().is_none_or(|surroundings| surroundings.is_boxed)
            && tokens.attribute("style").is_some_and(|style| style.contains('!'))
    }

    /// Does all that a plain stretch needs.
    fn write_pictures_in(&mut self, stretch: Range<usize>) -> Result<()> {
        for link in self.resolved.links_in(&stretch) {
            self.skip(link.site().range.clone())?;
            self.frames.links.write_quoted_url(self.out, link, Escape::QuotedUrl, self.shared)?;
            self.next_site += 1;
        }
        Ok(())
    }

    fn write_start_tag(&mut self, tag: &Tag<'p>, tokens: &Tokenizer<'p>, span: Range<usize>) -> Result<()> {
        let has_links = self.has_link_before(span.end);
        let is_second_root = self.surroundings.is_none() && matches!(&*tag.name, "html" | "head");
        if is_second_root || tag.name == style::BODY || is_dropped(self.frames.links.urls.options, tag, tokens) {
            return self.skip(span);
        }
        if tag.name == "template" && !tag.is_self_closed {
            self.tags.sprites.enter_template();
        }
        self.out.is_in_doubt |= guard::raises_doubt(tag);
        let mut additions = Additions::default();
        additions.last_attribute = self.fit().and_then(|fit| fit.attribute_at(span.start));
        if self.outranks_us(tag, tokens) {
            additions.take_importance_from(&tokens.attribute("style").unwrap_or_default());
        }
        if has_links
            || !additions.attributes.is_empty()
            || additions.last_attribute.is_some()
            || tags::changes_without_links(tag)
            || loses_attribute(self.frames.links.urls.options, tag, tokens)
        {
            self.skip(span.clone())?;
            self.tags.write(self.out, tag, tokens, span.clone(), additions)?;
        }
        if let Some(end_tag) = guard::end_tag_after(tag) {
            self.copy_to(span.end)?;
            self.out.write(&end_tag)?;
        }
        Ok(())
    }

    fn write_end_tag(&mut self, name: &str, span: Range<usize>) -> Result<()> {
        match name {
            "template" => _ = self.tags.sprites.leave_template(),
            style::BODY => self.skip(span)?,
            "noscript" if !self.frames.links.urls.options.allow_scripts => self.skip(span)?,
            // What we add goes before these.
            "body" | "html" => {
                self.has_closing_tags = true;
                self.skip(span)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn write_text(&mut self, span: Range<usize>) -> Result<()> {
        let text = &self.resolved.document.text()[span.clone()];
        if !self.has_begun_body && !text.trim_ascii().is_empty() {
            self.begin_body(span.start)?;
        }
        // Once a tag after it is dropped, a lone `<` could join the next text into a tag.
        if text == "<" {
            self.skip(span)?;
            return self.out.write("&lt;");
        }
        self.write_links_in(span)
    }

    /// Only the text of a `<style>` has any.
    fn write_links_in(&mut self, span: Range<usize>) -> Result<()> {
        if self.has_link_before(span.end) && self.resolved.links_in(&span).next().is_some() {
            self.skip(span.clone())?;
            self.frames.links.write_spliced(self.out, self.resolved, span, self.shared)?;
        }
        Ok(())
    }

    fn write_vml_pictures(&mut self, at: usize, pictures: impl IntoIterator<Item = VmlPicture<'p>>) -> Result<()> {
        for picture in pictures {
            self.begin_body(at)?;
            self.copy_to(at)?;
            self.out.write("<img src=\"")?;
            self.frames.links.write_part_url(self.out, picture.part)?;
            self.out.write(&format!("\"{}>", picture.attributes))?;
        }
        Ok(())
    }

    fn begin_body(&mut self, at: usize) -> Result<()> {
        if self.has_begun_body || self.tags.sprites.is_in_template() {
            return Ok(());
        }
        self.has_begun_body = true;
        self.copy_to(at)?;
        if let Some(surroundings) = &self.surroundings {
            (surroundings.above)(self.out)?;
        }
        self.write_running_text(|running| &running.headers)
    }

    fn end_body(&mut self, at: usize) -> Result<()> {
        self.begin_body(at)?;
        self.write_running_text(|running| &running.footers)?;
        let Some(surroundings) = &self.surroundings else { return Ok(()) };
        if let Some(below) = surroundings.below {
            below(self.out)?;
        }
        self.out.write(if self.has_closing_tags { "</body></html>\n" } else { "" })
    }

    /// Writes Word's page headers, or its footers.
    fn write_running_text(
        &mut self,
        choose: for<'r> fn(&'r HeadersAndFooters<'p>) -> &'r [Range<usize>],
    ) -> Result<()> {
        let Some(running) = &self.running else { return Ok(()) };
        self.out.inside(running.resolved.part, |out| {
            let mut insets = choose(running).iter().cloned().map(Role::Inset);
            insets.try_for_each(|inset| write(self.frames, out, running.resolved, self.embedding, inset))
        })
    }

    fn copy_to(&mut self, offset: usize) -> Result<()> {
        let start = std::mem::replace(&mut self.copied, offset);
        self.out.write(&self.resolved.document.text()[start..offset])
    }

    /// Writes what is before `span`, and leaves `span` out.
    fn skip(&mut self, span: Range<usize>) -> Result<()> {
        self.copy_to(span.start)?;
        self.copied = span.end;
        Ok(())
    }

    /// A quick test that spares most tokens the search for their links.
    fn has_link_before(&mut self, end: usize) -> bool {
        let sites = &self.resolved.document.sites;
        let passed = sites[self.next_site..].iter().take_while(|site| site.range.start < end).count();
        self.next_site += passed;
        passed > 0
    }
}

/// Ends what a page leaves open, which would swallow or hide what we put after it. One end tag too many does no harm.
fn end_tags(open: &OpenElements<'_>) -> String {
    // The parser ends these by itself, or the caller does.
    let needs_no_end =
        |name: &str| matches!(name, "template" | "noscript" | "p" | "li" | "dd" | "dt" | "tr" | "td" | "th" | "option");
    open.unclosed().filter(|name| !needs_no_end(name)).map(|name| format!("</{name}>")).collect()
}
