//! `parse` and `Message`.

use std::path::PathBuf;

use mhtml::embed::OwnedMessage;
use mhtml::{Composer, Converter, Page, Printer, Renderer, Repairer, Severity, WarcWriter};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;

use crate::arguments::{self, Files, Input, LimitsByName, Several, all, set};
use crate::errors::{detached, os_error};
use crate::records::{
    Address, Attachment, Defect, Field, Finding, Headers, Hyperlink, Link, Part, Repaired, Reply, View,
};

/// A saved page or a mail.
#[pyclass(frozen, module = "mhtml")]
pub struct Message {
    owned: OwnedMessage,
    /// Of its file.
    name: Option<String>,
}

/// Reads one message, in any format, from bytes or from a path. `limits` are named like the command's flags, as in
/// {"max-parts": 1000}.
#[pyfunction]
#[pyo3(signature = (source, *, r#match = "compatible", limits = None))]
pub fn parse(py: Python<'_>, source: Input, r#match: &str, limits: Option<LimitsByName>) -> PyResult<Message> {
    let (name, bytes) = match source {
        Input::Bytes(bytes) => (None, bytes.to_vec()),
        Input::Path(path) => {
            let bytes = py.detach(|| std::fs::read(&path)).map_err(|cause| os_error(&cause, &path))?;
            (Some(path.display().to_string()), bytes)
        }
    };
    let open = || {
        OwnedMessage::new(name.as_deref().unwrap_or("the message"), bytes, r#match.parse()?, arguments::limits(limits)?)
    };
    Ok(Message { owned: detached(py, name.as_deref(), open)?, name })
}

impl Message {
    fn with_message<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mhtml::Message<'_>) -> mhtml::Result<T> + Send,
    ) -> PyResult<T> {
        detached(py, self.name.as_deref(), || work(self.owned.message()))
    }

    fn with_page<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Page<'_>) -> mhtml::Result<T> + Send,
    ) -> PyResult<T> {
        detached(py, self.name.as_deref(), || work(self.owned.page()?))
    }

    fn with_part<T: Send>(
        &self,
        py: Python<'_>,
        name: &str,
        work: impl FnOnce(mhtml::Part<'_>) -> T + Send,
    ) -> PyResult<T> {
        let found = detached(py, self.name.as_deref(), || Ok(self.owned.find(name)?.map(work)))?;
        found.ok_or_else(|| PyKeyError::new_err(name.to_owned()))
    }

    fn written(
        &self,
        py: Python<'_>,
        write: impl FnOnce(&Page<'_>, &mut Vec<u8>) -> mhtml::Result<()> + Send,
    ) -> PyResult<Vec<u8>> {
        let mut out = Vec::new();
        self.with_page(py, |page| write(page, &mut out)).map(|()| out)
    }
}

fn as_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}

pub fn converter(safe: bool, allow_scripts: bool, allow_network: bool, header_block: Option<bool>) -> Converter {
    let converter = Converter::new().safe(safe).allow_scripts(allow_scripts).allow_network(allow_network);
    set(converter, header_block, Converter::header_block)
}

#[pymethods]
impl Message {
    /// The fields that a reader is shown, parsed.
    #[getter]
    fn headers(&self, py: Python<'_>) -> PyResult<Headers> {
        self.with_message(py, |message| Ok(message.headers().into()))
    }

    /// The first field of that name, decoded.
    fn header(&self, py: Python<'_>, name: &str) -> PyResult<Option<String>> {
        self.with_message(py, |message| Ok(message.header(name)))
    }

    /// Every field of the message's header in order, or of the header of `part`.
    #[pyo3(signature = (part = None))]
    fn fields(&self, py: Python<'_>, part: Option<&str>) -> PyResult<Vec<Field>> {
        match part {
            Some(name) => self.with_part(py, name, |part| part.fields().map(Field::from).collect()),
            None => self.with_message(py, |message| Ok(message.fields().map(Field::from).collect())),
        }
    }

    /// The addresses in all fields of that name.
    fn addresses(&self, py: Python<'_>, name: &str) -> PyResult<Vec<Address>> {
        self.with_message(py, |message| {
            let fields = message.fields().filter(|field| field.name().eq_ignore_ascii_case(name));
            Ok(fields.flat_map(|field| field.addresses()).map(Address::from).collect())
        })
    }

    /// Every part, containers before their contents.
    fn parts(&self, py: Python<'_>) -> PyResult<Vec<Part>> {
        self.with_message(py, |message| Ok(message.parts().map(Part::from).collect()))
    }

    /// The files that the body does not show.
    fn attachments(&self, py: Python<'_>) -> PyResult<Vec<Attachment>> {
        self.with_page(py, |page| Ok(page.attachments().into_iter().map(Attachment::from).collect()))
    }

    /// The decoded body of the part with an id, a label or a cid: URL.
    fn body(&self, py: Python<'_>, part: &str) -> PyResult<Vec<u8>> {
        self.with_part(py, part, |part| part.body().into_owned())
    }

    /// Every link, with the part that it reaches.
    fn links(&self, py: Python<'_>) -> PyResult<Vec<Link>> {
        self.with_page(py, |page| Ok(page.links().map(Link::from).collect()))
    }

    /// The damage that was read past.
    fn defects(&self, py: Python<'_>) -> PyResult<Vec<Defect>> {
        self.with_message(py, |message| Ok(message.defects().into_iter().map(Defect::from).collect()))
    }

    /// What is wrong; with `notes`, also what is usual and harmless.
    #[pyo3(signature = (*, notes = false))]
    fn check(&self, py: Python<'_>, notes: bool) -> PyResult<Vec<Finding>> {
        let is_wanted = |finding: &mhtml::Finding| notes || finding.severity > Severity::Note;
        self.with_page(py, |page| Ok(page.check()?.into_iter().filter(is_wanted).map(Finding::from).collect()))
    }

    /// The body as plain text, or without the earlier mail that it quotes.
    #[pyo3(signature = (*, quotes = true))]
    fn text(&self, py: Python<'_>, quotes: bool) -> PyResult<String> {
        self.with_page(py, |page| Ok(if quotes { page.text() } else { page.new_text() }))
    }

    /// The header fields, the body and the names of the attachments, as text.
    fn to_text(&self, py: Python<'_>) -> PyResult<String> {
        self.written(py, |page, out| Converter::new().write_text(page, out)).map(as_text)
    }

    /// The same as Markdown.
    fn to_markdown(&self, py: Python<'_>) -> PyResult<String> {
        self.written(py, |page, out| Converter::new().write_markdown(page, out)).map(as_text)
    }

    /// One HTML page with the resources inside it. Save it as UTF-8.
    #[pyo3(signature = (*, safe = false, allow_scripts = false, allow_network = false, header_block = None))]
    fn to_html(
        &self,
        py: Python<'_>,
        safe: bool,
        allow_scripts: bool,
        allow_network: bool,
        header_block: Option<bool>,
    ) -> PyResult<String> {
        let converter = converter(safe, allow_scripts, allow_network, header_block);
        self.written(py, |page, out| converter.write_html(page, out)).map(as_text)
    }

    /// Writes index.html into `folder`, with the resources beside it.
    #[pyo3(signature = (folder, *, safe = false, allow_scripts = false, allow_network = false, header_block = None))]
    fn write_folder(
        &self,
        py: Python<'_>,
        folder: PathBuf,
        safe: bool,
        allow_scripts: bool,
        allow_network: bool,
        header_block: Option<bool>,
    ) -> PyResult<()> {
        self.with_page(py, |page| {
            converter(safe, allow_scripts, allow_network, header_block).write_folder(page, folder)
        })
    }

    /// A WARC file. Several may be joined as they are.
    #[pyo3(signature = (*, gzip = true))]
    fn to_warc(&self, py: Python<'_>, gzip: bool) -> PyResult<Vec<u8>> {
        self.written(py, |page, out| WarcWriter::new(out).gzip(gzip).write(page).map(drop))
    }

    /// A PDF, made by an installed Chromium, Chrome or Edge. For many messages `convert` is faster.
    #[pyo3(signature = (*, paper = None, browser = None, embed = None))]
    fn to_pdf(
        &self,
        py: Python<'_>,
        paper: Option<&str>,
        browser: Option<PathBuf>,
        embed: Option<&str>,
    ) -> PyResult<Vec<u8>> {
        self.written(py, |page, out| printer(paper, browser, embed)?.write_pdf(page, out))
    }

    /// The view for a mail client. `part_url` gives each part's URL, `remote_url` allows or proxies a remote one,
    /// `hyperlink` says where a link leads, and `fragment` is the prefix for a view that is embedded in a page.
    #[pyo3(signature = (
        *, part_url = None, remote_url = None, hyperlink = None, fragment = None, color_scheme = None,
        fold_quotes = false, prefer_text = false, header_block = false, attachment_list = false
    ))]
    fn safe_view(
        &self,
        py: Python<'_>,
        part_url: Option<Py<PyAny>>,
        remote_url: Option<Py<PyAny>>,
        hyperlink: Option<Py<PyAny>>,
        fragment: Option<String>,
        color_scheme: Option<&str>,
        fold_quotes: bool,
        prefer_text: bool,
        header_block: bool,
        attachment_list: bool,
    ) -> PyResult<View> {
        let mut renderer = Renderer::new().fold_quotes(fold_quotes).prefer_text(prefer_text);
        renderer =
            set(renderer.header_block(header_block).attachment_list(attachment_list), fragment, Renderer::fragment);
        if let Some(callback) = part_url {
            renderer = renderer
                .try_part_url(move |part| Python::attach(|py| callback.call1(py, (Part::from(part),))?.extract(py)));
        }
        if let Some(callback) = remote_url {
            renderer = renderer.try_remote_url(move |url| Python::attach(|py| callback.call1(py, (url,))?.extract(py)));
        }
        if let Some(callback) = hyperlink {
            renderer = renderer.try_hyperlink(move |link| {
                Python::attach(|py| callback.call1(py, (Hyperlink::from(link.clone()),))?.extract(py))
            });
        }
        self.with_page(py, |page| {
            set(renderer, color_scheme.map(str::parse).transpose()?, Renderer::color_scheme)
                .render(page)
                .map(View::from)
        })
    }

    /// A reply that quotes this message, to its sender or to `all`. What the author writes is `text`, or trusted `html`.
    #[pyo3(signature = (
        from_, text = None, *, html = None, all = false, to = None, cc = None, attachments = Vec::new(), keep_remote = false, date = None
    ))]
    fn reply(
        &self,
        py: Python<'_>,
        from_: String,
        text: Option<String>,
        html: Option<String>,
        all: bool,
        to: Option<Several<String>>,
        cc: Option<Several<String>>,
        attachments: Files,
        keep_remote: bool,
        date: Option<Bound<'_, PyAny>>,
    ) -> PyResult<Reply> {
        let composer = composer(from_, text, html, to, cc, attachments, date)?.keep_remote(keep_remote);
        let mut data = Vec::new();
        let left_out = self.with_page(py, |page| {
            if all { composer.reply_all(page, &mut data) } else { composer.reply(page, &mut data) }
        })?;
        Ok(Reply::new(data, left_out))
    }

    /// A message that forwards this one with its attachments.
    #[pyo3(signature = (from_, to, text = None, *, html = None, cc = None, attachments = Vec::new(), keep_remote = false, date = None))]
    fn forward(
        &self,
        py: Python<'_>,
        from_: String,
        to: Several<String>,
        text: Option<String>,
        html: Option<String>,
        cc: Option<Several<String>>,
        attachments: Files,
        keep_remote: bool,
        date: Option<Bound<'_, PyAny>>,
    ) -> PyResult<Vec<u8>> {
        let composer = composer(from_, text, html, Some(to), cc, attachments, date)?.keep_remote(keep_remote);
        self.written(py, |page, out| composer.forward(page, out))
    }

    /// The message mended, by the fixes "labels" and "cid" or those in `fix`.
    #[pyo3(signature = (*, fix = None, break_signatures = false))]
    fn repair(&self, py: Python<'_>, fix: Option<Vec<String>>, break_signatures: bool) -> PyResult<Repaired> {
        self.with_message(py, |message| {
            let fixes = fix
                .map(|names| names.iter().map(|name| name.parse()).collect::<mhtml::Result<Vec<_>>>())
                .transpose()?;
            set(Repairer::new(), fixes, Repairer::fixes)
                .break_signatures(break_signatures)
                .repair(message)
                .map(Repaired::from)
        })
    }
}

pub fn printer(paper: Option<&str>, browser: Option<PathBuf>, embed: Option<&str>) -> mhtml::Result<Printer> {
    let printer =
        set(set(Printer::new(), browser, Printer::browser), embed.map(str::parse).transpose()?, Printer::embed);
    Ok(set(printer, paper.map(str::parse).transpose()?, Printer::paper))
}

fn composer(
    from: String,
    text: Option<String>,
    html: Option<String>,
    to: Option<Several<String>>,
    cc: Option<Several<String>>,
    attachments: Files,
    date: Option<Bound<'_, PyAny>>,
) -> PyResult<Composer> {
    if text.is_some() && html.is_some() {
        return Err(pyo3::exceptions::PyValueError::new_err("give text or html, not both"));
    }
    let mut composer = set(set(Composer::new(from), text, Composer::text), html, Composer::html);
    composer = set(set(composer, all(to), Composer::to), all(cc), Composer::cc);
    composer = set(composer, attachments, |composer, (name, content)| composer.attach(name, &*content));
    Ok(set(composer, arguments::date(date)?, Composer::date))
}
