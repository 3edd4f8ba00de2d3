//! Finds and signals a process group, and whatever else can be traced to it.

use std::collections::HashSet;

use super::{MARK_VARIABLE, Mark, table};

/// Bounds the chase after a tree that forks while it is being killed.
const MAX_ROUNDS: usize = 20;

pub(super) struct Members {
    /// The first process, until it has been waited for.
    pub leader: Option<i32>,
    /// The leader's process group, until it is known to be empty and its number free for reuse.
    pub group: Option<i32>,
    /// No process can leave the group, so there is nothing to trace.
    pub sealed: bool,
    mark: Mark,
    /// Members seen before, which stay members when their parents die.
    known: HashSet<(i32, u64)>,
}

impl Members {
    pub fn new(mark: Mark, group: Option<i32>) -> Self {
        Self { leader: None, group, sealed: false, mark, known: HashSet::new() }
    }

    pub fn forget_leader(&mut self) {
        self.leader = None;
        self.group = self.group.filter(|group| send(-group, 0));
    }

    /// Asks every member to end.
    pub fn terminate(&mut self) {
        // Each gets one signal: many programs take a second as leave to skip their clean-up.
        let mut strays = self.find();
        // SAFETY: getpgid takes no pointer.
        strays.retain(|&pid| Some(unsafe { libc::getpgid(pid) }) != self.group);
        for target in strays.into_iter().chain(self.group.map(|group| -group)) {
            send(target, libc::SIGTERM);
            // A stopped process handles no signal until it runs again.
            send(target, libc::SIGCONT);
        }
    }

    pub fn kill(&mut self) {
        if !self.sealed {
            // Stopped processes neither fork nor orphan their children, so the search settles.
            let mut stopped = HashSet::new();
            for _ in 0..MAX_ROUNDS {
                let before = stopped.len();
                stopped.extend(self.find().into_iter().filter(|&pid| send(pid, libc::SIGSTOP)));
                if stopped.len() == before {
                    break;
                }
            }
            for pid in stopped {
                send(pid, libc::SIGKILL);
            }
        }
        if let Some(group) = self.group {
            send(-group, libc::SIGKILL);
        }
    }

    pub fn has_ended(&mut self) -> bool {
        self.find().is_empty()
    }

    fn find(&mut self) -> HashSet<i32> {
        let rows = table::read(&format!("{MARK_VARIABLE}={}", self.mark));
        let mut members: HashSet<i32> = self.leader.into_iter().collect();
        loop {
            let before = members.len();
            for row in &rows {
                let belongs = row.marked
                    || self.known.contains(&(row.pid, row.started))
                    || [row.parent, row.group, row.session]
                        .iter()
                        .any(|id| members.contains(id) || self.group == Some(*id));
                if belongs {
                    members.insert(row.pid);
                    self.known.insert((row.pid, row.started));
                }
            }
            if members.len() == before {
                return members;
            }
        }
    }
}

fn send(target: i32, signal: i32) -> bool {
    // SAFETY: kill takes no pointer.
    unsafe { libc::kill(target, signal) == 0 }
}
