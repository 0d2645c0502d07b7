//! The mail server's side of the milter protocol, as Postfix speaks it. The benchmark uses it too.

use std::io::{self, Read, Write};
use std::net::TcpStream;

/// What Postfix 3.7 offers.
pub const ALL_STEPS: u32 = 0x1f_ffff;
pub const LEADING_SPACE: u32 = 0x10_0000;

pub type Packet = (char, Vec<u8>);

pub struct Client {
    pub stream: TcpStream,
    /// The version, actions and steps that the milter chose.
    pub agreed: [u32; 3],
}

impl Client {
    pub fn connect(address: &str) -> Self {
        Self::offer(address, 6, ALL_STEPS).unwrap()
    }

    pub fn offer(address: &str, version: u32, steps: u32) -> io::Result<Self> {
        let mut client = Self { stream: TcpStream::connect(address.trim_start_matches("inet:"))?, agreed: [0; 3] };
        client.stream.set_nodelay(true)?;
        client.send('O', &[version, 0x1ff, steps].map(u32::to_be_bytes).concat())?;
        let (_, answer) = client.receive()?;
        client.agreed = [0, 4, 8].map(|at| u32::from_be_bytes(answer[at..at + 4].try_into().unwrap()));
        Ok(client)
    }

    pub fn send(&mut self, code: char, data: &[u8]) -> io::Result<()> {
        self.stream.write_all(&[&(data.len() as u32 + 1).to_be_bytes()[..], &[code as u8], data].concat())
    }

    pub fn receive(&mut self) -> io::Result<Packet> {
        let mut head = [0; 5];
        self.stream.read_exact(&mut head)?;
        let mut data = vec![0; u32::from_be_bytes(head[..4].try_into().unwrap()) as usize - 1];
        self.stream.read_exact(&mut data)?;
        Ok((head[4] as char, data))
    }

    fn step(&mut self, code: char, data: &[u8]) {
        self.send(code, data).unwrap();
        assert_eq!(self.receive().unwrap().0, 'c');
    }

    /// Sends all of a message with CRLF line ends but its end.
    pub fn begin(&mut self, message: &[u8]) {
        self.begin_with_envelope("a@example.org", &["b@example.org"], message);
    }

    pub fn begin_with_envelope(&mut self, sender: &str, recipients: &[&str], message: &[u8]) {
        self.step('M', format!("<{sender}>\0").as_bytes());
        recipients.iter().for_each(|address| self.step('R', format!("<{address}>\0").as_bytes()));
        let (header, body) = message.split_at(message.windows(4).position(|four| four == b"\r\n\r\n").unwrap() + 4);
        let header: Vec<u8> = header.iter().copied().filter(|&byte| byte != b'\r').collect();
        for field in header.trim_ascii_end().chunk_by(|&a, &b| a != b'\n' || b == b' ') {
            let (name, value) = field.split_at(field.iter().position(|&byte| byte == b':').unwrap());
            let value = &value[if self.agreed[2] & LEADING_SPACE == 0 { 2 } else { 1 }..];
            self.step('L', &[name, b"\0", value.strip_suffix(b"\n").unwrap_or(value), b"\0"].concat());
        }
        body.chunks(65_535).for_each(|chunk| self.step('B', chunk));
    }

    /// Ends the message, and returns the milter's packets up to its verdict.
    pub fn end(&mut self) -> Vec<Packet> {
        self.end_with(b"")
    }

    pub fn end_with(&mut self, last_bytes: &[u8]) -> Vec<Packet> {
        self.send('D', b"Ei\0QUEUE1\0").unwrap();
        self.send('E', last_bytes).unwrap();
        let mut packets = vec![self.receive().unwrap()];
        while !"cay".contains(packets[packets.len() - 1].0) {
            packets.push(self.receive().unwrap());
        }
        // The milter may be stopping, and have closed the connection.
        let _ = self.send('A', b"");
        packets
    }

    pub fn deliver(&mut self, message: impl AsRef<[u8]>) -> Vec<Packet> {
        self.begin(message.as_ref());
        self.end()
    }
}
