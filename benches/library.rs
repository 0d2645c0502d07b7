//! The library beside mail-parser, lol_html and ammonia, on the messages under a folder. `benches/run` runs it.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

use mhtml::{Message, Renderer};

fn read_messages(folder: PathBuf) -> Vec<Vec<u8>> {
    let (mut messages, mut pending) = (Vec::new(), vec![folder]);
    while let Some(path) = pending.pop() {
        match std::fs::read_dir(&path) {
            Ok(entries) => pending.extend(entries.flatten().map(|entry| entry.path())),
            Err(_) => messages.extend(std::fs::read(path)),
        }
    }
    messages
        .retain(|bytes| !mhtml::is_mbox(bytes) && Message::parse(bytes).is_ok_and(|message| message.resolve().is_ok()));
    messages
}

/// Prints the best times of both, taken in turns so that a busy moment hits them alike.
fn compare(work: &str, ours: impl Fn(), peer: &str, theirs: impl Fn()) {
    let milliseconds = |run: &dyn Fn()| {
        let start = Instant::now();
        run();
        start.elapsed().as_secs_f64() * 1e3
    };
    let (mut our_best, mut their_best) = (f64::MAX, f64::MAX);
    for _ in 0..25 {
        our_best = our_best.min(milliseconds(&ours));
        their_best = their_best.min(milliseconds(&theirs));
    }
    println!("| {work} | {our_best:.2} ms | {peer}: {their_best:.2} ms | {:.2} |", our_best / their_best);
}

fn attribute_spans(html: &str) {
    let handler = lol_html::element!("*", |element| {
        element.attributes().iter().for_each(|attribute| _ = black_box(attribute.value_source_location()));
        Ok(())
    });
    let settings = lol_html::Settings::new().append_element_content_handler(handler);
    let mut rewriter = lol_html::HtmlRewriter::new(settings, |_: &[u8]| {});
    black_box(rewriter.write(html.as_bytes()).and_then(|()| rewriter.end()).is_ok());
}

fn main() -> mhtml::Result<()> {
    let folder = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let messages = read_messages(folder.unwrap_or("samples".into()).into());
    let decode_all = |bytes: &Vec<u8>| {
        let Ok(message) = Message::parse(bytes) else { return };
        message.parts().filter(|part| !part.is_container()).for_each(|part| _ = black_box(part.body()));
    };
    let parser = mail_parser::MessageParser::new();
    let parse_all = || messages.iter().for_each(|bytes| _ = black_box(parser.parse(bytes)));
    compare("parse and decode every body", || messages.iter().for_each(decode_all), "mail-parser", parse_all);

    // Each root page as UTF-8, its message, and whether that is mail.
    let mut pages = Vec::new();
    for bytes in &messages {
        let message = Message::parse(bytes)?;
        let root = message.resolve()?.root().filter(|root| root.media_type() == "text/html");
        pages.extend(root.map(|root| (String::from_utf8_lossy(&root.body()).into_owned(), bytes, message.is_mail())));
    }
    let alone: Vec<String> =
        pages.iter().map(|page| format!("Content-Type: text/html; charset=utf-8\n\n{}", page.0)).collect();
    let scan = |text: &String| {
        _ = black_box(Message::parse(text.as_bytes()).and_then(|message| Ok(message.resolve()?.links().count())))
    };
    let spans = || pages.iter().for_each(|page| attribute_spans(&page.0));
    compare("find and match the links of every page", || alone.iter().for_each(scan), "lol_html, spans only", spans);

    let (ammonia, renderer) =
        (ammonia::Builder::default(), Renderer::new().part_url(|part| format!("/parts/{}", part.id())));
    for (work, is_mail) in [("safe view of every message", None), ("safe view of the mails alone", Some(true))] {
        let chosen = || pages.iter().filter(|page| is_mail.is_none_or(|is_mail| page.2 == is_mail));
        let parsed = chosen().map(|page| Message::parse(page.1)).collect::<mhtml::Result<Vec<_>>>()?;
        let resolved = parsed.iter().map(Message::resolve).collect::<mhtml::Result<Vec<_>>>()?;
        // The view also shows a page's frames and a mail's attached messages, so ammonia gets every HTML part.
        let parts = parsed.iter().flat_map(Message::parts).filter(|part| part.media_type() == "text/html");
        let html: Vec<String> = parts.map(|part| part.text()).collect();
        let ours = || resolved.iter().for_each(|page| _ = black_box(renderer.render(page)));
        compare(work, ours, "ammonia alone", || {
            html.iter().for_each(|html| _ = black_box(ammonia.clean(html).to_string()))
        });
    }
    Ok(())
}
