//! A tab that prints one page after another. A page is handed over as text into `about:blank`, from where no file can be read.

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Instant;

use serde_json::{Value, json};

use super::browser::{Browser, Failure, receive};
use crate::base::codec::base64;

/// The browser's own footer would be a second page to lay out for each.
const PAGE_NUMBERS: &str =
    "<style>@page{@bottom-center{content:counter(page) '/' counter(pages);font:9pt sans-serif;color:#555}}</style>";
const MARGIN_INCHES: f64 = 0.6;

pub(super) struct Tab {
    pub(super) browser: Arc<Browser>,
    target: Value,
    session: String,
    events: Receiver<Value>,
}

impl Tab {
    pub(super) fn open(browser: Arc<Browser>, deadline: Instant) -> Result<Self, Failure> {
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }), deadline)?["targetId"].take();
        let attached =
            browser.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }), deadline)?;
        let session = attached["sessionId"].as_str().unwrap_or_default().to_owned();
        let tab = Self { events: browser.events(&session), browser, target, session };
        tab.call("Emulation.setScriptExecutionDisabled", json!({ "value": true }), deadline)?;
        // Whether the page has been drawn for a screen in the meantime would show in the PDF's octets.
        tab.call("Emulation.setEmulatedMedia", json!({ "media": "print" }), deadline)?;
        tab.call("Inspector.enable", json!({}), deadline)?;
        Ok(tab)
    }

    fn call(&self, method: &str, parameters: Value, deadline: Instant) -> Result<Value, Failure> {
        let id = self.browser.send(Some(&self.session), method, parameters);
        loop {
            let mut message = receive(&self.events, deadline)?;
            if message["id"] == id {
                return Ok(message["result"].take());
            }
        }
    }

    /// `size` is the paper's width and height in inches.
    pub(super) fn print(&self, html: String, size: (f64, f64), deadline: Instant) -> Result<Vec<u8>, Failure> {
        let mut content = json!({ "frameId": self.target });
        content["html"] = (html + PAGE_NUMBERS).into();
        self.call("Page.setDocumentContent", content, deadline)?;
        self.wait_until_loaded(deadline)?;
        let settings = json!({
            "paperWidth": size.0,
            "paperHeight": size.1,
            "marginTop": MARGIN_INCHES,
            "marginBottom": MARGIN_INCHES,
            "marginLeft": MARGIN_INCHES,
            "marginRight": MARGIN_INCHES,
            "printBackground": true,
            // Tags are numbered on from the tab's earlier pages.
            "generateTaggedPDF": false,
        });
        let mut pdf = Vec::new();
        base64::decode(
            self.call("Page.printToPDF", settings, deadline)?["data"].as_str().unwrap_or_default().as_bytes(),
            &mut pdf,
        );
        Ok(pdf)
    }

    /// No handler of an event runs in the tab, so it has to be asked.
    fn wait_until_loaded(&self, deadline: Instant) -> Result<(), Failure> {
        const IS_LOADED: &str = "document.documentElement.offsetHeight, document.readyState == 'complete' \
            && document.fonts.status == 'loaded' && [...document.images].every(image => image.complete)";
        while self.call("Runtime.evaluate", json!({ "expression": IS_LOADED }), deadline)?["result"]["value"] == false {
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        Ok(())
    }
}

impl Drop for Tab {
    /// This ends a page that hangs, too.
    fn drop(&mut self) {
        self.browser.send(None, "Target.closeTarget", json!({ "targetId": self.target }));
    }
}
