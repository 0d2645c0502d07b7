//! The listening socket, TCP or Unix.

use std::io;

use tokio::io::{AsyncRead, AsyncWrite};

use crate::base::diag::{Error, Result};

pub(super) trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}

pub(super) struct Listener {
    pub(super) address: String,
    socket: Socket,
}

enum Socket {
    Tcp(std::net::TcpListener),
    #[cfg(unix)]
    Unix(std::os::unix::net::UnixListener, unix::SocketFile),
}

pub(super) enum Acceptor {
    Tcp(tokio::net::TcpListener),
    #[cfg(unix)]
    Unix {
        listener: tokio::net::UnixListener,
        _file: unix::SocketFile,
    },
}

impl Listener {
    #[cfg_attr(not(unix), allow(unused_variables, reason = "only a Unix socket has a mode"))]
    pub(super) fn bind(address: &str, mode: Option<u32>) -> Result<Self> {
        let bound = match address.split_once(':') {
            Some(("inet", host_and_port)) => std::net::TcpListener::bind(host_and_port).and_then(|listener| {
                Ok(Self { address: format!("inet:{}", listener.local_addr()?), socket: Socket::Tcp(listener) })
            }),
            #[cfg(unix)]
            Some(("unix", path)) if !path.is_empty() => unix::bind(path, mode)
                .map(|(listener, file)| Self { address: address.into(), socket: Socket::Unix(listener, file) }),
            _ => Err(io::Error::other("it must be inet:HOST:PORT or unix:PATH")),
        };
        bound.map_err(|cause| Error::invalid("address", format!("cannot listen on {address}: {cause}")))
    }

    pub(super) fn into_acceptor(self) -> io::Result<Acceptor> {
        match self.socket {
            Socket::Tcp(listener) => {
                listener.set_nonblocking(true)?;
                tokio::net::TcpListener::from_std(listener).map(Acceptor::Tcp)
            }
            #[cfg(unix)]
            Socket::Unix(listener, _file) => {
                listener.set_nonblocking(true)?;
                Ok(Acceptor::Unix { listener: tokio::net::UnixListener::from_std(listener)?, _file })
            }
        }
    }
}

impl Acceptor {
    pub(super) async fn accept(&self) -> io::Result<Box<dyn Duplex>> {
        match self {
            Self::Tcp(listener) => {
                let (stream, _) = listener.accept().await?;
                // Each reply is a few bytes that the other side waits for: 8 ms a message with this, 48 ms without.
                stream.set_nodelay(true)?;
                Ok(Box::new(stream))
            }
            #[cfg(unix)]
            Self::Unix { listener, .. } => Ok(Box::new(listener.accept().await?.0)),
        }
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt};
    use std::os::unix::net::{UnixListener, UnixStream};
    use std::{fs, io};

    /// Removes the socket's file when the milter stops listening.
    pub(in super::super) struct SocketFile(String);

    impl Drop for SocketFile {
        fn drop(&mut self) {
            let _ = fs::remove_file(&self.0);
        }
    }

    pub(super) fn bind(path: &str, mode: Option<u32>) -> io::Result<(UnixListener, SocketFile)> {
        let is_socket = fs::symlink_metadata(path).is_ok_and(|metadata| metadata.file_type().is_socket());
        if is_socket && UnixStream::connect(path).is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused) {
            fs::remove_file(path)?;
        }
        let bound = (UnixListener::bind(path)?, SocketFile(path.into()));
        if let Some(mode) = mode {
            fs::set_permissions(path, fs::Permissions::from_mode(mode))?;
        }
        Ok(bound)
    }
}
