//! Asks the one client on stdio which folders it has open. Over HTTP those are another machine's.
#![expect(
    deprecated,
    reason = "roots are deprecated in the 2026 era, and still part of the older one"
)]

use std::path::PathBuf;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ClientCapabilities;
use rmcp::service::Peer;
use tokio::sync::Mutex;

use crate::toolbox::{Roots, Toolbox};

const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct RootsAsker(Mutex<State>);

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// A client of the 2026 era has no handshake, and no roots.
    #[default]
    Ungreeted,
    /// The client has none, or did not answer.
    Absent,
    /// They are to be asked for. A client that `tells` of changes is then not asked until it does.
    Due {
        tells: bool,
    },
    Current,
}

impl RootsAsker {
    pub async fn greet(&self, capabilities: &ClientCapabilities, toolbox: &dyn Toolbox) {
        if let Some(roots) = capabilities.roots.as_ref().filter(|_| toolbox.wants_roots()) {
            *self.0.lock().await = State::Due { tells: roots.list_changed == Some(true) };
            toolbox.set_roots(&Roots::Awaited);
        } else {
            *self.0.lock().await = State::Absent;
            toolbox.set_roots(&Roots::Known(Vec::new()));
        }
    }

    pub async fn changed(&self) {
        *self.0.lock().await = State::Due { tells: true };
    }

    /// Tells `toolbox` the roots, unless it knows them as they are.
    pub async fn update(&self, peer: &Peer<RoleServer>, toolbox: &dyn Toolbox) {
        let mut state = self.0.lock().await;
        if *state == State::Ungreeted {
            toolbox.set_roots(&Roots::Known(Vec::new()));
        }
        let State::Due { tells } = *state else { return };
        let answer =
            tokio::time::timeout(PATIENCE, peer.list_roots()).await.ok().and_then(Result::ok);
        *state = match &answer {
            None => State::Absent,
            Some(_) if tells => State::Current,
            Some(_) => *state,
        };
        let roots = answer.iter().flat_map(|answer| &answer.roots);
        toolbox.set_roots(&Roots::Known(roots.filter_map(|root| path_of(&root.uri)).collect()));
    }
}

/// The path of a `file:` URI on this machine.
fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file://")?;
    let path = percent_encoding::percent_decode_str(rest.strip_prefix("localhost").unwrap_or(rest))
        .decode_utf8()
        .ok()?;
    // `/C:/project`
    let path = if cfg!(windows) { path.strip_prefix('/')? } else { &path };
    Some(PathBuf::from(path)).filter(|path| path.is_absolute())
}
