//! The part of the rules that Landlock enforces.

use std::io;
use std::os::fd::OwnedFd;

use landlock::{
    ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope, path_beneath_rules,
};
use libc::{c_long, c_ulong};

use super::system::{SINKS, checked};
use crate::sandbox::Rules;

pub(super) fn landlock_version() -> io::Result<c_long> {
    const ASK_FOR_VERSION: c_ulong = 1;
    // SAFETY: with this flag the kernel wants a null pointer, and reads nothing.
    checked(unsafe {
        libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_FOR_VERSION)
    })
    .map_err(|_| io::Error::other("Landlock is off or missing; it needs Linux 5.13 or later"))
}

/// What an older kernel lacks is left out here, and made up for in the filter.
pub(super) fn build(rules: &Rules) -> Result<Option<OwnedFd>, landlock::RulesetError> {
    let writes = AccessFs::from_write(ABI::V5);
    let reads = AccessFs::ReadFile | AccessFs::Execute;
    let handled = if rules.readable.is_some() { writes | reads } else { writes };
    let mut ruleset = Ruleset::default().handle_access(handled)?;
    if !rules.allows_signals() {
        ruleset = ruleset.scope(Scope::Signal)?;
    }
    // A device node in a writable folder would open the whole disk to root.
    let mut in_folders = handled & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    if rules.own_sockets {
        ruleset = ruleset.handle_access(AccessFs::ResolveUnix)?.scope(Scope::AbstractUnixSocket)?;
        in_folders |= AccessFs::ResolveUnix;
    }
    let ruleset = ruleset
        .create()?
        .add_rules(path_beneath_rules(&rules.writable, in_folders))?
        .add_rules(path_beneath_rules(SINKS, handled))?
        .add_rules(path_beneath_rules(rules.readable.iter().flatten(), reads))?;
    Ok(ruleset.into())
}
