//! The open message behind Python's `Message`. Options come as JSON.

use std::io::Cursor;
use std::path::PathBuf;

use mhtml::embed::{self, OwnedMessage};
use mhtml::source::Source;
use mhtml::{ImapMessage, Page, Printer, Repairer, WarcWriter};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::arguments::set;
use crate::errors::{MailboxError, NotAMessageError, detached, raise};
use crate::records;

#[pyclass(frozen, module = "mhtml._native")]
pub struct Opened {
    owned: OwnedMessage,
    /// Of its file.
    name: Option<String>,
}

/// What an IMAP server has sent: the BODYSTRUCTURE, the header, and each section with its name.
type Fetched = (PyBackedBytes, PyBackedBytes, Vec<(String, PyBackedBytes)>);

fn imap_message((structure, header, sections): &Fetched) -> mhtml::Result<ImapMessage> {
    let mut message = ImapMessage::new(structure, &**header)?;
    sections.iter().for_each(|(section, content)| message.add(section, &**content));
    Ok(message)
}

#[pyfunction]
pub fn needed_sections(py: Python<'_>, fetched: Fetched) -> PyResult<Vec<String>> {
    detached(py, None, || imap_message(&fetched)?.needed())
}

impl Opened {
    fn with_page<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Page<'_>) -> mhtml::Result<T> + Send,
    ) -> PyResult<T> {
        detached(py, self.name.as_deref(), || work(self.owned.page()?))
    }

    fn written(
        &self,
        py: Python<'_>,
        write: impl FnOnce(&Page<'_>, &mut Vec<u8>) -> mhtml::Result<()> + Send,
    ) -> PyResult<Vec<u8>> {
        let mut out = Vec::new();
        self.with_page(py, |page| write(page, &mut out)).map(|()| out)
    }

    fn part(&self, py: Python<'_>, name: &str) -> PyResult<mhtml::Part<'_>> {
        detached(py, self.name.as_deref(), || self.owned.find(name))?
            .ok_or_else(|| PyKeyError::new_err(name.to_owned()))
    }
}

/// Calls one of the caller's functions with a record.
fn call<T>(function: &Py<PyAny>, class: &str, json: mhtml::Result<Vec<u8>>) -> PyResult<T>
where
    T: for<'a, 'py> FromPyObject<'a, 'py, Error = PyErr>,
{
    let json = json.map_err(|error| raise(error, None))?;
    Python::attach(|py| function.call1(py, (records::from_json(py, class, &json, &[])?,))?.extract(py))
}

#[pymethods]
impl Opened {
    #[new]
    fn new(py: Python<'_>, bytes: PyBackedBytes, name: Option<String>, options: &str) -> PyResult<Self> {
        let called = name.as_deref().unwrap_or("the message");
        let opened = detached(py, name.as_deref(), || OwnedMessage::named(called, bytes.to_vec(), options));
        let is_mailbox =
            || Source::from_reader(called, Cursor::new(bytes.to_vec())).is_ok_and(|source| source.is_mailbox());
        match opened {
            Err(error)
                if embed::is_mailbox(&bytes) || (error.is_instance_of::<NotAMessageError>(py) && is_mailbox()) =>
            {
                Err(MailboxError::new_err(format!(
                    "{called} is a mailbox of several messages; read it with mhtml.read"
                )))
            }
            opened => Ok(Self { owned: opened?, name }),
        }
    }

    #[staticmethod]
    fn from_imap(py: Python<'_>, fetched: Fetched, options: &str) -> PyResult<Self> {
        let build = |limits| imap_message(&fetched)?.limits(limits).message();
        Ok(Self { owned: detached(py, None, || OwnedMessage::built(options, build))?, name: None })
    }

    fn mime(&self) -> &[u8] {
        self.owned.mime()
    }

    fn answer(&self, py: Python<'_>, question: &str, argument: &str) -> PyResult<Vec<u8>> {
        detached(py, self.name.as_deref(), || self.owned.answer(question.parse()?, argument))
    }

    fn body(&self, py: Python<'_>, part: &str) -> PyResult<Vec<u8>> {
        let part = self.part(py, part)?;
        detached(py, self.name.as_deref(), || Ok(part.body().into_owned()))
    }

    fn fields(&self, py: Python<'_>, part: Option<&str>) -> PyResult<Vec<Py<PyAny>>> {
        match part {
            Some(name) => self.part(py, name)?.fields().map(|field| records::field(py, field)).collect(),
            None => self.owned.message().fields().map(|field| records::field(py, field)).collect(),
        }
    }

    fn write_folder(&self, py: Python<'_>, folder: PathBuf, options: &str) -> PyResult<()> {
        self.with_page(py, |page| embed::converter(options)?.write_folder(page, folder))
    }

    fn to_mhtml(&self, py: Python<'_>, options: &str) -> PyResult<Vec<u8>> {
        self.written(py, |page, out| embed::converter(options)?.write_mhtml(page, out))
    }

    fn to_warc(&self, py: Python<'_>, gzip: bool) -> PyResult<Vec<u8>> {
        self.written(py, |page, out| WarcWriter::new(out).gzip(gzip).write(page).map(drop))
    }

    fn to_pdf(
        &self,
        py: Python<'_>,
        paper: Option<&str>,
        browser: Option<PathBuf>,
        embed: Option<&str>,
    ) -> PyResult<Vec<u8>> {
        self.written(py, |page, out| printer(paper, browser, embed)?.write_pdf(page, out))
    }

    /// The view as JSON.
    fn view(
        &self,
        py: Python<'_>,
        options: &str,
        part_url: Option<Py<PyAny>>,
        remote_url: Option<Py<PyAny>>,
        hyperlink: Option<Py<PyAny>>,
    ) -> PyResult<Vec<u8>> {
        self.written(py, |page, out| {
            let mut renderer = embed::renderer(options)?;
            if let Some(function) = part_url {
                renderer = renderer.try_part_url(move |part| call(&function, "Part", embed::part_record(part)));
            }
            if let Some(function) = remote_url {
                renderer =
                    renderer.try_remote_url(move |url| Python::attach(|py| function.call1(py, (url,))?.extract(py)));
            }
            if let Some(function) = hyperlink {
                renderer =
                    renderer.try_hyperlink(move |link| call(&function, "Hyperlink", embed::hyperlink_record(link)));
            }
            mhtml::json::write_view(&renderer.render(page)?, page.message(), out)
        })
    }

    fn repair(&self, py: Python<'_>, fix: Option<Vec<String>>, break_signatures: bool) -> PyResult<Py<PyAny>> {
        let repaired = detached(py, self.name.as_deref(), || {
            let fixes = fix
                .map(|names| names.iter().map(|name| name.parse()).collect::<mhtml::Result<Vec<_>>>())
                .transpose()?;
            set(Repairer::new(), fixes, Repairer::fixes).break_signatures(break_signatures).repair(self.owned.message())
        });
        records::repaired(py, repaired?)
    }
}

pub fn printer(paper: Option<&str>, browser: Option<PathBuf>, embed: Option<&str>) -> mhtml::Result<Printer> {
    let printer =
        set(set(Printer::new(), browser, Printer::browser), embed.map(str::parse).transpose()?, Printer::embed);
    Ok(set(printer, paper.map(str::parse).transpose()?, Printer::paper))
}

#[pyfunction]
pub fn pack(py: Python<'_>, page: Option<PathBuf>, root: Option<PathBuf>, options: &str) -> PyResult<Vec<u8>> {
    detached(py, None, || embed::pack_files(page.as_deref(), root.as_deref(), options))
}

#[pyfunction]
pub fn conversations(py: Python<'_>, messages: &str) -> PyResult<Vec<u8>> {
    detached(py, None, || embed::conversations(messages))
}
