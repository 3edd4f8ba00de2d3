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
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::toolbox::{Roots, Toolbox};

/// How long a call waits for the answer.
const PATIENCE: Duration = Duration::from_secs(2);
/// How long a late answer still counts, for the calls that come after it.
const MAX_DELAY: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct RootsAsker(Mutex<Asking>);

#[derive(Default)]
struct Asking {
    state: State,
    has_answered: bool,
    /// A question that outlasted our patience.
    late: Option<JoinHandle<Option<Vec<PathBuf>>>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// A client of the 2026 era has no handshake, and no roots.
    #[default]
    Ungreeted,
    /// The client has none, or has never answered.
    Absent,
    /// They are to be asked for. A client that `tells` of changes is then not asked until it does.
    Due {
        tells: bool,
    },
    Current,
}

impl RootsAsker {
    pub async fn greet(&self, capabilities: &ClientCapabilities, toolbox: &dyn Toolbox) {
        let state = &mut self.0.lock().await.state;
        if let Some(roots) = capabilities.roots.as_ref().filter(|_| toolbox.wants_roots()) {
            *state = State::Due { tells: roots.list_changed == Some(true) };
            toolbox.set_roots(&Roots::Awaited);
        } else {
            *state = State::Absent;
            toolbox.set_roots(&Roots::Known(Vec::new()));
        }
    }

    pub async fn changed(&self) {
        let mut asking = self.0.lock().await;
        (asking.state, asking.late) = (State::Due { tells: true }, None);
    }

    /// Tells `toolbox` the roots, unless it knows them as they are. While an answer is missing, the
    /// last one stands.
    pub async fn update(&self, peer: &Peer<RoleServer>, toolbox: &dyn Toolbox) {
        let mut asking = self.0.lock().await;
        if let Some(late) = asking.late.take_if(|late| late.is_finished()) {
            asking.take_answer(late.await.ok().flatten(), toolbox);
        }
        if matches!(asking.state, State::Due { .. }) && asking.late.is_none() {
            let mut question = tokio::spawn(ask(peer.clone()));
            // A client that told of a change has left the folder that we know.
            let has_moved = asking.has_answered && asking.state == (State::Due { tells: true });
            match timeout(if has_moved { MAX_DELAY } else { PATIENCE }, &mut question).await {
                Ok(answer) => asking.take_answer(answer.ok().flatten(), toolbox),
                Err(_) => asking.late = Some(question),
            }
        }
        if !asking.has_answered {
            toolbox.set_roots(&Roots::Known(Vec::new()));
        }
    }
}

impl Asking {
    fn take_answer(&mut self, answer: Option<Vec<PathBuf>>, toolbox: &dyn Toolbox) {
        match answer {
            Some(roots) => {
                toolbox.set_roots(&Roots::Known(roots));
                self.has_answered = true;
                if self.state == (State::Due { tells: true }) {
                    self.state = State::Current;
                }
            }
            None if self.has_answered => {}
            None => self.state = State::Absent,
        }
    }
}

async fn ask(peer: Peer<RoleServer>) -> Option<Vec<PathBuf>> {
    let answer = timeout(MAX_DELAY, peer.list_roots()).await.ok()?.ok()?;
    Some(answer.roots.iter().filter_map(|root| path_of(&root.uri)).collect())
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
