//! The sheets of a workbook: tabs on a screen, with no script, and one after another on paper.

use crate::base::codec::escape::html;

/// A closed sheet is only clipped, so that its text can still be found.
const STYLE: &str = "<style>@media screen{\
[data-mhtml=sheet]:not(:has(:target)){height:0;overflow:hidden}[data-mhtml=sheet]>h2{display:none}\
[data-mhtml=sheet] :target{scroll-margin:100vh}\
:not(:has(:target))>[data-mhtml=sheet]:first-of-type{height:auto}}\
[data-mhtml=tabs]{position:sticky;bottom:0;background:#eaeef2;overflow-x:auto;white-space:nowrap}\
[data-mhtml=tabs] a{display:inline-block;padding:0 16px;border-right:1px solid #afb8c1;color:#1f2328;\
font:14px/36px system-ui,sans-serif;text-decoration:none}\
@media print{[data-mhtml=tabs]{display:none}[data-mhtml=sheet]+[data-mhtml=sheet]{break-before:page}}</style>";

pub(crate) const SHEET_END: &str = "</section>";

pub(crate) fn sheet_start(name: &str) -> String {
    format!("<section data-mhtml=sheet><h2>{}</h2>", html(name))
}

/// Goes after the sheets, which are given by their names and the ids of their boxes.
pub(crate) fn tab_bar(sheets: &[(String, String)]) -> String {
    let (mut bar, mut open_tab) = (String::new(), String::new());
    for (name, id) in sheets {
        bar += &format!("<a href=\"#{id}\">{}</a>", html(name));
        open_tab += &format!("section:has(#{id}:target,#{id} :target)~nav [href=\"#{id}\"],");
    }
    open_tab += ":not(:has(:target))>[data-mhtml=tabs] a:first-child{background:#fff;font-weight:600}";
    format!("<nav data-mhtml=tabs>{bar}</nav>{STYLE}<style>{open_tab}</style>")
}
