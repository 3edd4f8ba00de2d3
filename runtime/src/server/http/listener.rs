//! A listener that can close its port while the connections that came before are still served.

use std::net::SocketAddr;

use axum::serve::Listener;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;

pub(super) struct ClosingListener {
    listener: Option<TcpListener>,
    address: SocketAddr,
    closing: CancellationToken,
    /// Connections that the kernel had accepted when the port closed.
    backlog: Vec<(TcpStream, SocketAddr)>,
}

impl ClosingListener {
    pub async fn open(address: SocketAddr, closing: CancellationToken) -> std::io::Result<Self> {
        let listener = TcpListener::bind(address).await?;
        Ok(Self {
            address: listener.local_addr()?,
            listener: Some(listener),
            closing,
            backlog: Vec::new(),
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Closing would reset waiting connections, and a proxy could not tell whether their calls ran.
    fn close(&mut self) {
        let Some(Ok(listener)) = self.listener.take().map(TcpListener::into_std) else { return };
        let waiting: Vec<_> = std::iter::from_fn(|| listener.accept().ok()).collect();
        drop(listener);
        let adopt = |(stream, peer): (std::net::TcpStream, _)| {
            stream.set_nonblocking(true).ok()?;
            Some((TcpStream::from_std(stream).ok()?, peer))
        };
        self.backlog = waiting.into_iter().filter_map(adopt).collect();
    }
}

impl Listener for ClosingListener {
    type Io = TcpStream;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (TcpStream, SocketAddr) {
        if let Some(listener) = &mut self.listener {
            if let Some((stream, peer)) =
                self.closing.run_until_cancelled(Listener::accept(listener)).await
            {
                // An answer is several small writes, which must not wait for each other.
                let _ = stream.set_nodelay(true);
                return (stream, peer);
            }
            self.close();
        }
        match self.backlog.pop() {
            Some(connection) => connection,
            None => std::future::pending().await,
        }
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        Ok(self.address)
    }
}
