//! A tab that prints one page after another. A page is handed over as text into `about:blank`, from where no file can be read.

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Instant;

use serde_json::{Value, json};

use super::browser::{Browser, Failure, receive};
use crate::base::codec::base64;

/// They run in a page that can run no script of its own.
const SCRIPTS: [&str; 3] = [include_str!("web/screen.js"), include_str!("web/release.js"), include_str!("web/fit.js")];
const MARGIN_INCHES: f64 = 0.6;
const PIXELS_PER_INCH: f64 = 96.0;
/// In pixels: the screen on which a page is looked at, and the least width that a site's columns are given.
const SCREEN: (f64, f64) = (1280.0, 900.0);
const NARROW_SCREEN: f64 = 1024.0;

/// How a page is printed.
#[derive(Clone, Copy)]
pub(super) struct Job {
    /// The paper's width and height in inches.
    pub(super) size: (f64, f64),
    pub(super) is_mail: bool,
    /// Without the sender's layout.
    pub(super) is_plain: bool,
}

pub(super) struct Printed {
    pub(super) pdf: Vec<u8>,
    /// What the screen showed.
    pub(super) text: String,
    /// How many pieces of it reach past the paper's edge.
    pub(super) off_paper: usize,
}

/// The browser's own footer would be a second page to lay out for each. Word names its page, which would leave the header
/// block alone on the first.
fn paper_rules(scale: f64) -> String {
    format!(
        "@page{{@bottom-center{{content:counter(page) '/' counter(pages);font:{}pt sans-serif;color:#555}}}}\
         *{{page:auto!important;transition:none!important}}[data-mhtml=sheet]+[data-mhtml=sheet]{{break-before:page}}",
        9.0 / scale
    )
}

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
        // The record is of what the screen showed, whatever the sender meant for print.
        tab.call("Emulation.setEmulatedMedia", json!({ "media": "screen" }), deadline)?;
        tab.call("Emulation.setScrollbarsHidden", json!({ "hidden": true }), deadline)?;
        tab.call("Inspector.enable", json!({}), deadline)?;
        tab.evaluate(&SCRIPTS.concat(), deadline)?;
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

    fn evaluate(&self, expression: &str, deadline: Instant) -> Result<Value, Failure> {
        let mut answer =
            self.call("Runtime.evaluate", json!({ "expression": expression, "returnByValue": true }), deadline)?;
        match answer["exceptionDetails"]["exception"]["description"].as_str() {
            Some(cause) => Err(Failure::Other(cause.lines().next().unwrap_or_default().into())),
            None => Ok(answer["result"]["value"].take()),
        }
    }

    fn resize(&self, (width, height): (f64, f64), deadline: Instant) -> Result<(), Failure> {
        let size = json!({ "width": width as u32, "height": height as u32, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", size, deadline).map(drop)
    }

    pub(super) fn print(
        &self,
        html: &str,
        Job { size, is_mail, is_plain }: Job,
        deadline: Instant,
    ) -> Result<Printed, Failure> {
        self.resize(SCREEN, deadline)?;
        self.call("Page.setDocumentContent", json!({ "frameId": self.target, "html": html }), deadline)?;
        self.wait_until_loaded(deadline)?;
        let seen = self.evaluate("look()", deadline)?;
        let [width, height] = [size.0, size.1].map(|inches| (inches - 2.0 * MARGIN_INCHES) * PIXELS_PER_INCH);
        // Columns would run into each other on paper, and a site of several layouts has been held to that screen's.
        let keeps_screen = !is_mail && !is_plain && seen["needsScreen"] == true;
        let scale = if keeps_screen { (width / NARROW_SCREEN).min(1.0) } else { 1.0 };
        self.resize((width / scale, height / scale), deadline)?;
        let how = json!({ "isPlain": is_plain, "scale": scale, "rules": paper_rules(scale) });
        let off_paper = self.evaluate(&format!("layOut({how})"), deadline)?.as_u64().unwrap_or(0) as usize;
        self.wait_until_loaded(deadline)?;
        let settings = json!({
            "paperWidth": size.0,
            "paperHeight": size.1,
            "marginTop": MARGIN_INCHES,
            "marginBottom": MARGIN_INCHES,
            "marginLeft": MARGIN_INCHES,
            "marginRight": MARGIN_INCHES,
            "scale": scale,
            "printBackground": true,
            // Tags are numbered on from the tab's earlier pages.
            "generateTaggedPDF": false,
        });
        let mut pdf = Vec::new();
        base64::decode(
            self.call("Page.printToPDF", settings, deadline)?["data"].as_str().unwrap_or_default().as_bytes(),
            &mut pdf,
        );
        Ok(Printed { pdf, text: seen["text"].as_str().unwrap_or_default().into(), off_paper })
    }

    /// No handler of an event runs in the tab, so it has to be asked.
    fn wait_until_loaded(&self, deadline: Instant) -> Result<(), Failure> {
        const IS_LOADED: &str = "document.documentElement.offsetHeight, document.readyState == 'complete' \
            && document.fonts.status == 'loaded' && [...document.images].every(image => image.complete)";
        while self.evaluate(IS_LOADED, deadline)? == false {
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
