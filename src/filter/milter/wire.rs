//! The packets on a connection: each is its length in four octets, a letter, and data.

use std::io;

use bytes::{Buf, BufMut, BytesMut};
use miltr_common::encoding::{ServerMessage, Writable};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::listener::Duplex;

/// Room for the longest header field that a mail server passes on.
const LONGEST_PACKET: usize = (1 << 20) + 1024;

/// A mail server sends next to nothing while it waits for our verdict.
const READ_AHEAD: usize = 4096;

/// Replies are sent when there are this many bytes of them, so that a new body is not copied whole.
const WRITE_AHEAD: usize = 64 << 10;

pub(super) struct Wire {
    stream: Box<dyn Duplex>,
    incoming: BytesMut,
}

/// The protocol's own errors quote the packet, which may be body text.
pub(super) fn protocol_error() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the client broke the milter protocol")
}

impl Wire {
    pub(super) fn new(stream: Box<dyn Duplex>) -> Self {
        Self { stream, incoming: BytesMut::new() }
    }

    /// The next packet from its letter on, or `None` if the client has closed the connection between two.
    pub(super) async fn receive(&mut self) -> io::Result<Option<BytesMut>> {
        loop {
            let len = self.incoming.first_chunk().map(|&len| u32::from_be_bytes(len) as usize);
            match len {
                Some(len) if len > LONGEST_PACKET => return Err(protocol_error()),
                Some(len) if self.incoming.len() >= 4 + len => {
                    self.incoming.advance(4);
                    return Ok(Some(self.incoming.split_to(len)));
                }
                Some(len) => self.incoming.reserve(4 + len - self.incoming.len()),
                None => self.incoming.reserve(READ_AHEAD),
            }
            if self.stream.read_buf(&mut self.incoming).await? == 0 {
                return if self.incoming.is_empty() { Ok(None) } else { Err(io::ErrorKind::UnexpectedEof.into()) };
            }
        }
    }

    pub(super) async fn send(&mut self, replies: Vec<ServerMessage>) -> io::Result<()> {
        let mut outgoing = BytesMut::new();
        for reply in replies {
            outgoing.put_u32(reply.len() as u32 + 1);
            outgoing.put_u8(reply.code());
            reply.write(&mut outgoing);
            if outgoing.len() >= WRITE_AHEAD {
                self.stream.write_all_buf(&mut outgoing).await?;
            }
        }
        self.stream.write_all_buf(&mut outgoing).await
    }

    /// Ends when the connection has. What comes meanwhile is kept.
    pub(super) async fn closed(&mut self) {
        while self.incoming.len() < READ_AHEAD {
            if matches!(self.stream.read_buf(&mut self.incoming).await, Ok(0) | Err(_)) {
                return;
            }
        }
        std::future::pending().await
    }
}
