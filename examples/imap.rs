//! Prints the safe view of a message on an IMAP server, and fetches no picture and no attachment.
//!
//!     IMAP_PASSWORD=… cargo run --example imap -- 127.0.0.1:143 USER NUMBER > view.html
//!
//! It speaks no TLS, so it is for a server or a tunnel on this machine. A real client has an IMAP library for `Server`.

use std::error::Error;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use mhtml::{ImapMessage, Renderer};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, address, user, number] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: imap HOST:PORT USER NUMBER".into());
    };
    let number: u32 = number.parse()?;
    let mut server = Server(BufReader::new(TcpStream::connect(address)?));
    server.command(&format!("LOGIN {user:?} {:?}", std::env::var("IMAP_PASSWORD")?))?;
    server.command("EXAMINE INBOX")?;

    let structure = server.command(&format!("FETCH {number} BODYSTRUCTURE"))?;
    let mut mail = ImapMessage::new(structure.whole, server.section(number, "HEADER")?)?;
    while let sections @ [_, ..] = &mail.needed()?[..] {
        for section in sections {
            eprintln!("fetching {section}");
            mail.add(section, server.section(number, section)?);
        }
    }

    // When the browser asks for such a URL, fetch that section too, add it, and serve the part's body.
    let renderer = Renderer::new().part_url(|part| format!("/parts/{}", part.id()));
    let view = renderer.render_to(&mail.message()?.resolve()?, io::stdout())?;
    for file in view.attachments {
        eprintln!("attachment {}: {:?}, {} bytes", file.part, file.name, file.size);
    }
    Ok(())
}

struct Server(BufReader<TcpStream>);

#[derive(Default)]
struct Answer {
    whole: Vec<u8>,
    last_literal: Vec<u8>,
}

impl Server {
    fn section(&mut self, number: u32, section: &str) -> io::Result<Vec<u8>> {
        Ok(self.command(&format!("FETCH {number} BODY.PEEK[{section}]"))?.last_literal)
    }

    fn command(&mut self, command: &str) -> io::Result<Answer> {
        self.0.get_mut().write_all(format!("a {command}\r\n").as_bytes())?;
        let mut answer = Answer::default();
        loop {
            let start = answer.whole.len();
            self.0.read_until(b'\n', &mut answer.whole)?;
            let line = String::from_utf8_lossy(&answer.whole[start..]).into_owned();
            if line.starts_with("a OK") {
                return Ok(answer);
            } else if line.starts_with("a ") || line.is_empty() {
                return Err(io::Error::other(format!("the server says {line:?}")));
            } else if let Some(len) = line.strip_suffix("}\r\n").and_then(|line| line.rsplit('{').next()?.parse().ok())
            {
                answer.last_literal.clear();
                self.0.by_ref().take(len).read_to_end(&mut answer.last_literal)?;
                answer.whole.extend(&answer.last_literal);
            }
        }
    }
}
