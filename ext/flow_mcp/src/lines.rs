//! Carries lines between the standard streams and the server, and answers those that are no JSON.

use std::io::Write;

use serde::de::IgnoredAny;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};

const PARSE_ERROR: &[u8] = br#"{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"Parse error"}}"#;

pub async fn from_client(mut server: DuplexStream) -> std::io::Result<()> {
    let mut lines = BufReader::new(tokio::io::stdin()).split(b'\n');
    while let Some(line) = lines.next_segment().await? {
        let text = String::from_utf8_lossy(&line);
        match text.trim_start_matches('\u{feff}').trim() {
            "" => {}
            json if serde_json::from_str::<IgnoredAny>(json).is_err() => print(PARSE_ERROR)?,
            json => server.write_all(format!("{json}\n").as_bytes()).await?,
        }
    }
    Ok(())
}

pub async fn to_client(server: DuplexStream) -> std::io::Result<()> {
    let mut lines = BufReader::new(server).split(b'\n');
    while let Some(line) = lines.next_segment().await? {
        print(&line)?;
    }
    Ok(())
}

/// A whole line at a time, so that no answer lands inside another.
fn print(line: &[u8]) -> std::io::Result<()> {
    let mut out = std::io::stdout().lock();
    out.write_all(&[line, b"\n"].concat())?;
    out.flush()
}
