//! Connections that honour `https_proxy`, `http_proxy`, `no_proxy` and the system's CA store.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use anyhow::{Result, bail};
use http::{HeaderValue, Uri};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use rustls::{ClientConfig, RootCertStore};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tower_service::Service;

use super::runner::variable;
use crate::notice::Notice;

/// The way to one server.
#[derive(Clone)]
pub struct Route {
    proxy: Option<Intercept>,
    encrypted: bool,
}

impl Route {
    pub fn to(server: &Uri) -> Result<Self> {
        let proxy = Matcher::from_env().intercept(server);
        let scheme = proxy.as_ref().and_then(|proxy| proxy.uri().scheme_str());
        if let Some(scheme) = scheme.filter(|scheme| *scheme != "http") {
            bail!(
                Notice::new(format!("a {scheme}:// proxy is not supported"))
                    .fix("Set https_proxy to an http:// proxy, or add GitHub to no_proxy.")
            );
        }
        let encrypted = server.scheme_str() == Some("https");
        Ok(Self { proxy, encrypted })
    }

    /// What each request must show a proxy that reads it. A tunnel shows it once, when it opens.
    pub fn proxy_authorization(&self) -> Option<HeaderValue> {
        let proxy = self.proxy.as_ref().filter(|_| !self.encrypted)?;
        proxy.basic_auth().cloned()
    }

    pub fn connector(self) -> Result<HttpsConnector<Self>> {
        let mut roots = RootCertStore::empty();
        if self.encrypted {
            // GitHub's guides trust a private CA through Node's variable, so runners have it set.
            let extra = variable("NODE_EXTRA_CA_CERTS");
            let extra =
                rustls_native_certs::load_certs_from_paths(extra.as_ref().map(AsRef::as_ref), None);
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            roots.add_parsable_certificates(extra.certs);
            if roots.is_empty() {
                bail!(
                    Notice::new("this machine trusts no certificate authority")
                        .fix("Install ca-certificates, or point SSL_CERT_FILE at a bundle.")
                );
            }
        }
        #[allow(
            deprecated,
            reason = "for want of post-quantum ciphers; aws-lc is far larger"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots)
            .with_no_client_auth();
        let builder = HttpsConnectorBuilder::new().with_tls_config(config);
        Ok(builder.https_or_http().enable_http1().wrap_connector(self))
    }

    async fn connect(self, server: Uri) -> Result<TokioIo<Socket>> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        let forwarded = self.proxy.is_some() && !self.encrypted;
        let stream = match self.proxy {
            None => tcp.call(server).await?,
            Some(proxy) if forwarded => tcp.call(proxy.uri().clone()).await?,
            Some(proxy) => {
                let mut tunnel = Tunnel::new(proxy.uri().clone(), tcp);
                if let Some(credentials) = proxy.basic_auth() {
                    tunnel = tunnel.with_auth(credentials.clone());
                }
                tunnel.call(server).await?
            }
        };
        let stream = stream.into_inner();
        Ok(TokioIo::new(Socket { stream, forwarded }))
    }
}

impl Service<Uri> for Route {
    type Response = TokioIo<Socket>;
    type Error = anyhow::Error;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, server: Uri) -> Self::Future {
        Box::pin(self.clone().connect(server))
    }
}

/// Tells hyper whether a proxy reads the requests, which must then carry their whole URL.
pub struct Socket {
    stream: TcpStream,
    forwarded: bool,
}

impl Connection for Socket {
    fn connected(&self) -> Connected {
        self.stream.connected().proxy(self.forwarded)
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
