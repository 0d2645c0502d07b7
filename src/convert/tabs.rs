//! Pages that only hyperlinks reach, such as the sheets of a workbook, as tabs that work without a script.

use foldhash::HashSet;

use super::output::Output;
use crate::codec::escape::html;
use crate::diag::Result;
use crate::layout::office;
use crate::mime::Part;
use crate::resolve::{Link, Page, ResolvedDocument, Route};
use crate::scan::LinkKind;

const STYLE: &str = "<style>.mhtml-tab,.mhtml-tabs{all:initial;position:fixed;left:0;bottom:0;width:100%;display:none}\
    .mhtml-tab{top:0;height:calc(100% - 36px);background:#fff;z-index:2147483646}\
    .mhtml-tab:target,.mhtml-tab:target~.mhtml-tabs,.mhtml-first,.mhtml-first~.mhtml-tabs{display:block}\
    .mhtml-first:not(:target){z-index:2147483645}\
    .mhtml-tabs{height:36px;background:#eaeef2;overflow-x:auto;white-space:nowrap;z-index:2147483647}\
    .mhtml-tabs a{all:initial;cursor:pointer;display:inline-block;padding:0 16px;white-space:nowrap;\
    font:14px/36px system-ui,sans-serif;border-right:1px solid #afb8c1}</style>";

#[derive(Default)]
pub(super) struct Tabs<'p> {
    pages: Vec<(String, &'p ResolvedDocument<'p>)>,
    keys: HashSet<usize>,
    /// The tabs are all there is to show, so the first is open from the start.
    pub(super) is_workbook: bool,
}

impl<'p> Tabs<'p> {
    pub(super) fn find(page: &'p Page<'p>) -> Self {
        let Some(root) = page.root().and_then(|root| page.document(root)) else { return Self::default() };
        let mut tabs = Self { pages: office::sheets(page, root), ..Self::default() };
        tabs.is_workbook = !tabs.pages.is_empty();
        tabs.keys = tabs.pages.iter().map(|(_, sheet)| sheet.part.key()).collect();
        if page.own_documents().iter().filter(|resolved| resolved.document.syntax.is_page()).count() < 2 {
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
        if !tabs.is_workbook && page.source_url().is_some_and(|url| crate::uri::is_remote(&url)) {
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
        let mut bar = String::from(if self.is_workbook { "" } else { "<a href=\"#\">Main page</a>" });
        let mut marks = String::new();
        out.write(STYLE)?;
        for (place, (name, resolved)) in self.pages.iter().enumerate() {
            let (id, name) = (format!("mhtml-part-{}", resolved.part.id()), html(name));
            let first = if place == 0 && self.is_workbook { " mhtml-first" } else { "" };
            out.write(&format!("\n<iframe class=\"mhtml-tab{first}\" id=\"{id}\" title=\"{name}\""))?;
            write_srcdoc(out, resolved)?;
            out.write("></iframe>")?;
            bar += &format!("<a href=\"#{id}\">{name}</a>");
            marks += &format!("[id=\"{id}\"]:target~nav [href=\"#{id}\"],");
        }
        marks += "body:not(:has(:target)) .mhtml-first~nav a:first-child{background:#fff;font-weight:600}";
        out.write(&format!("\n<nav class=\"mhtml-tabs\">{bar}</nav><style>{marks}</style>\n"))
    }
}
