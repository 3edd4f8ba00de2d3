//! The part of the rules that Landlock enforces.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, AccessFs, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope, path_beneath_rules,
};
use libc::{c_long, c_ulong};

use super::loader::loader_of;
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
    // Landlock can only allow, and knows a file by its inode. Where files come and go, the broker hides.
    let hides = !rules.hidden.is_empty() && !rules.hides_among_writable();
    let mut handled = if rules.readable.is_some() { writes | reads } else { writes };
    if hides {
        handled |= AccessFs::ReadFile;
    }
    if rules.programs.is_some() {
        handled |= AccessFs::Execute;
    }
    let mut ruleset = Ruleset::default().handle_access(handled)?;
    if !rules.allows_signals() {
        ruleset = ruleset.scope(Scope::Signal)?;
    }
    // A device node in a writable folder would open the whole disk to root.
    let mut in_folders = handled & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    if rules.programs.is_some() {
        in_folders &= !AccessFs::Execute;
    }
    if rules.own_sockets {
        ruleset = ruleset.handle_access(AccessFs::ResolveUnix)?.scope(Scope::AbstractUnixSocket)?;
        in_folders |= AccessFs::ResolveUnix;
    }
    let programs = rules.programs.iter().flatten().flat_map(|it| [Some(it.clone()), loader_of(it)]);
    let mut ruleset = ruleset
        .create()?
        .add_rules(path_beneath_rules(&rules.writable, in_folders))?
        .add_rules(path_beneath_rules(SINKS, handled))?
        .add_rules(path_beneath_rules(programs.flatten(), AccessFs::Execute))?;

    let everything = [PathBuf::from("/")];
    let (places, access) = match &rules.readable {
        Some(readable) => (&readable[..], reads),
        None if hides => (&everything[..], AccessFs::ReadFile.into()),
        None => return Ok(ruleset.into()),
    };
    for place in places.iter().chain(&rules.shown).filter(|place| !rules.hides(place)) {
        for file in around_hidden(place, rules) {
            ruleset = ruleset.add_rule(PathBeneath::new(file, access))?;
        }
    }
    Ok(ruleset.into())
}

/// The largest parts of `top` that hold nothing hidden. A link is left out, since its target decides.
fn around_hidden<'a>(top: &Path, rules: &'a Rules) -> impl Iterator<Item = File> + 'a {
    let hidden: HashSet<&Path> = rules.hidden.iter().map(PathBuf::as_path).collect();
    let above: HashSet<&Path> = hidden.iter().flat_map(|path| path.ancestors()).collect();
    let mut pending = vec![top.to_owned()];
    std::iter::from_fn(move || {
        loop {
            let place = pending.pop()?;
            if !above.contains(&*place) {
                // Were it swapped for a link meanwhile, the rule would be on the link.
                if let Ok(file) = File::options()
                    .read(true)
                    .custom_flags(libc::O_PATH | libc::O_NOFOLLOW)
                    .open(&place)
                {
                    return Some(file);
                }
            } else if !hidden.contains(&*place) {
                let entries = fs::read_dir(&place).into_iter().flatten().flatten();
                pending.extend(
                    entries
                        .filter(|it| it.file_type().is_ok_and(|kind| !kind.is_symlink()))
                        .map(|it| it.path()),
                );
            }
        }
    })
}
