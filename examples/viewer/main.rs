//! A small web mail viewer on loopback, over a folder of messages or an mbox.
//!
//!     cargo run --example viewer -- samples/mailbox.mbox 8025

mod pages;

use std::error::Error;
use std::fs;
use std::path::Path;

use mhtml::{Composer, Mbox, Message};
use pages::Answer;
use tiny_http::{Header, Request, Response, Server};

type Failure = Box<dyn Error + Send + Sync>;

fn main() -> Result<(), Failure> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().ok_or("usage: viewer FOLDER|MBOX [PORT]")?;
    let port: u16 = arguments.next().map_or(Ok(8025), |port| port.parse())?;
    let mut messages = Vec::new();
    load(Path::new(&path), &mut messages)?;
    let server = Server::http(("127.0.0.1", port))?;
    println!("{} messages at http://{}/", messages.len(), server.server_addr());
    for request in server.incoming_requests() {
        let answer = if is_for_us(&request) { route(&messages, request.url()) } else { Ok(None) };
        let response = match answer {
            Ok(Some(Answer { headers, body })) => {
                let headers = headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
                headers.fold(Response::from_data(body), Response::with_header)
            }
            Ok(None) => Response::from_string("not found").with_status_code(404),
            Err(error) => Response::from_string(error.to_string()).with_status_code(422),
        };
        // The browser may have gone away.
        let _ = request.respond(response);
    }
    Ok(())
}

fn load(path: &Path, messages: &mut Vec<Vec<u8>>) -> Result<(), Failure> {
    if path.is_dir() {
        let mut paths: Vec<_> =
            fs::read_dir(path)?.flatten().map(|entry| entry.path()).filter(|path| !path.is_symlink()).collect();
        paths.sort();
        return paths.iter().try_for_each(|path| load(path, messages));
    }
    let bytes = fs::read(path)?;
    if mhtml::is_mbox(&bytes) {
        messages.extend(Mbox::new(&bytes[..]).flatten().map(|entry| entry.bytes));
    } else if Message::parse(&bytes).is_ok() {
        messages.push(bytes);
    }
    Ok(())
}

/// A web page that points its own host name at 127.0.0.1 must not be able to read the mail.
fn is_for_us(request: &Request) -> bool {
    let host = request.headers().iter().find(|header| header.field.equiv("Host"));
    host.is_some_and(|host| matches!(host.value.as_str().split(':').next(), Some("127.0.0.1" | "localhost")))
}

fn route(messages: &[Vec<u8>], url: &str) -> Result<Option<Answer>, Failure> {
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    let field =
        |name: &str| url::form_urlencoded::parse(query.as_bytes()).find(|(own, _)| own == name).map(|(_, value)| value);
    let number =
        |text: &str| text.parse::<usize>().ok().filter(|&number| number < messages.len()).ok_or("no such message");
    let message = |text: &str| Ok::<_, Failure>(Message::parse(&messages[number(text)?])?);
    Ok(match path.split('/').skip(1).collect::<Vec<_>>()[..] {
        [""] => Some(pages::list(messages)),
        ["messages", numbers] => {
            let numbers = numbers.split(',').map(number).collect::<Result<Vec<usize>, _>>()?;
            Some(pages::conversation(messages, &numbers, field("remote").is_some(), field("plain").is_some())?)
        }
        ["messages", one, "parts", id] => message(one)?.part(id).map(pages::part),
        ["messages", one, "draft"] => {
            let [from, to, text, kind] = ["from", "to", "text", "kind"].map(|name| field(name).unwrap_or_default());
            Some(pages::draft(&message(one)?, Composer::new(from).to(to).text(text), &kind)?)
        }
        _ => None,
    })
}
