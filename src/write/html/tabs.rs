//! Pages that only hyperlinks reach, as tabs that work without a script.

use foldhash::HashSet;

use super::output::Output;
use crate::base::codec::escape::html;
use crate::base::diag::Result;
use crate::message::mime::Part;
use crate::page::resolve::{Link, Page, ResolvedDocument, Route};
use crate::page::scan::LinkKind;
use crate::reading::layout::office;

const STYLE: &str = "<style>.mhtml-tab,.mhtml-tabs{all:initial;position:fixed;left:0;bottom:0;width:100%;display:none}\
    .mhtml-tab{top:0;height:calc(100% - 36px);background:#fff;z-index:2147483646}\
    .mhtml-tab:target,.mhtml-tab:target~.mhtml-tabs{display:block}\
    .mhtml-tabs{height:36px;background:#eaeef2;overflow-x:auto;white-space:nowrap;z-index:2147483647}\
    .mhtml-tabs a{all:initial;cursor:pointer;display:inline-block;padding:0 16px;white-space:nowrap;\
    font:14px/36px system-ui,sans-serif;border-right:1px solid #afb8c1}</style>";

#[derive(Default)]
pub(super) struct Tabs<'p> {
    pages: Vec<(String, &'p ResolvedDocument<'p>)>,
    keys: HashSet<usize>,
}

impl<'p> Tabs<'p> {
    pub(super) fn find(page: &'p Page<'p>) -> Self {
        let Some(root) = page.root().and_then(|root| page.document(root)) else { return Self::default() };
        let mut tabs = Self::default();
        if office::is_workbook(page, root)
            || page.own_documents().iter().filter(|resolved| resolved.document.syntax.is_page()).count() < 2
        {
            return tabs;
        }
        let mut framed = HashSet::default();
        for step in page.reach([root.part], Route::Pages) {
            let Some(target) = page.html_document(step.target).filter(|target| target.part != root.part) else {
                continue;
            };
            if step.link.kind() == LinkKind::Frame {
                framed.insert(target.part.key());
            } else if tabs.keys.insert(target.part.key()) {
                let name = target.document.title().unwrap_or_else(|| format!("Part {}", target.part.id()));
                tabs.pages.push((name, target));
            }
        }
        // A saved page that links to one of its own frames means the site.
        if page.source_url().is_some_and(|url| crate::base::uri::is_remote(&url)) {
            tabs.pages.retain(|(_, tab)| !framed.contains(&tab.part.key()));
            tabs.keys.retain(|key| !framed.contains(key));
        }
        tabs
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    /// Where a hyperlink to another page leads in the outermost document.
    pub(super) fn fragment(&self, page: &Page<'_>, link: Link<'_>, target: Part<'_>) -> Option<String> {
        if self.keys.contains(&target.key()) {
            return Some(format!("#mhtml-part-{}", target.id()));
        }
        (!self.is_empty() && page.root() == Some(target))
            .then(|| format!("#{}", link.fragment().trim_start_matches('#')))
    }

    pub(super) fn write(
        &self,
        out: &mut Output<'p>,
        write_srcdoc: impl Fn(&mut Output<'p>, &'p ResolvedDocument<'p>) -> Result<()>,
    ) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let mut bar = String::from("<a href=\"#\">Main page</a>");
        let mut marks = String::new();
        out.write(STYLE)?;
        for (name, resolved) in &self.pages {
            let (id, name) = (format!("mhtml-part-{}", resolved.part.id()), html(name));

            out.write(&format!("\n<iframe class=\"mhtml-tab\" id=\"{id}\" title=\"{name}\""))?;
            write_srcdoc(out, resolved)?;
            out.write("></iframe>")?;
            bar += &format!("<a href=\"#{id}\">{name}</a>");
            marks += &format!("[id=\"{id}\"]:target~nav [href=\"#{id}\"],");
        }
        let marks = marks.trim_end_matches(',').to_owned() + "{background:#fff;font-weight:600}";
        out.write(&format!("\n<nav class=\"mhtml-tabs\">{bar}</nav><style>{marks}</style>\n"))
    }
}
