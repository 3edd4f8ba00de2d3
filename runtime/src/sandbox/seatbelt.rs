//! [`Rules`] as a profile for macOS's `sandbox-exec`, in which the last rule that matches decides.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;

use super::{Purpose, Rules};

/// What any program needs. Launch Services, Apple events and writes to preferences stay denied,
/// since through them another process would act for it.
const BASE: &str = r#"(version 1)
(deny default)
(deny process-info* nvram*)
(allow process-fork process-exec file-read* file-map-executable)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow sysctl-write (sysctl-name "kern.grade_cputype"))
(allow ipc-posix-sem user-preference-read)
(allow ipc-posix-shm-read* (ipc-posix-name-prefix "apple."))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup (global-name
  "com.apple.bsd.dirhelper" "com.apple.cfprefsd.agent" "com.apple.cfprefsd.daemon" "com.apple.logd"
  "com.apple.PowerManagement.control" "com.apple.system.logger" "com.apple.system.notification_center"
  "com.apple.system.opendirectoryd.libinfo" "com.apple.system.opendirectoryd.membership"))
"#;
/// Sockets, and the services for names, proxies, certificates and the keychain.
const NETWORK: &str = r#"(allow network* system-socket)
(allow mach-lookup (global-name
  "com.apple.dnssd.service" "com.apple.networkd" "com.apple.ocspd" "com.apple.SecurityServer"
  "com.apple.SystemConfiguration.configd" "com.apple.SystemConfiguration.DNSConfiguration"
  "com.apple.trustd" "com.apple.trustd.agent"))
"#;
/// They come after the rules that hide, since a read hides `/dev`.
const DEVICES: &str = r#"(allow file-write-data file-ioctl (literal "/dev/null" "/dev/zero" "/dev/dtracehelper") (subpath "/dev/fd"))
"#;
const ONLY_LISTED_FILES: &str = r#"(deny file-read-data process-exec)
(allow file-read-data (vnode-type DIRECTORY) (subpath "/dev" "/private/var/db/dyld" "/private/var/db/timezone"))
"#;

/// What `sandbox-exec` takes in front of the program. Paths are parameters, and so need no escaping.
pub(super) fn arguments(rules: &Rules) -> Vec<OsString> {
    let mut profile = Profile { text: BASE.to_owned(), args: Vec::new() };
    for folder in &rules.writable {
        profile.add("allow file-write*", "subpath", folder);
    }
    if let Some(readable) = &rules.readable {
        profile.text += ONLY_LISTED_FILES;
        for path in readable.iter().chain(&rules.writable) {
            profile.add("allow file-read-data process-exec", "subpath", path);
        }
    }
    let mut exceptions: Vec<_> = rules.shown.iter().chain(&rules.hidden).collect();
    exceptions.sort_by_key(|path| path.as_os_str().len());
    for path in exceptions {
        let rule = match (rules.hides(path), rules.allows_writing(path)) {
            // With no writing, it cannot be given another name.
            (true, _) => "deny file-read-data file-write*",
            (false, true) => "allow file-read-data file-write*",
            (false, false) => "allow file-read-data",
        };
        profile.add(rule, "subpath", path);
    }
    for cache in rules
        .writable
        .iter()
        .filter(|it| rules.hidden.iter().any(|store| it.starts_with(store)) && !rules.hides(it))
    {
        profile.add("allow file-write*", "subpath", cache);
    }
    profile.text += DEVICES;
    // Rules know a file by its path, which renaming a folder above it would change.
    let above: BTreeSet<_> =
        rules.hidden.iter().flat_map(|path| path.ancestors().skip(1)).collect();
    for folder in above.into_iter().filter(|folder| rules.allows_writing(folder)) {
        profile.add("deny file-write-unlink", "literal", folder);
    }
    if let Some(programs) = &rules.programs {
        profile.text += "(deny process-exec)\n";
        programs.iter().for_each(|program| profile.add("allow process-exec", "literal", program));
    }
    if rules.allows_sockets() {
        profile.text += NETWORK;
    }
    if rules.purpose == Purpose::Root {
        profile.text += "(allow signal process-info* ipc-posix-shm* ipc-sysv*)\n";
    }
    [profile.args, vec!["-p".into(), profile.text.into()]].concat()
}

struct Profile {
    text: String,
    args: Vec<OsString>,
}

impl Profile {
    fn add(&mut self, rule: &str, filter: &str, path: &Path) {
        let name = format!("PATH{}", self.args.len() / 2);
        let mut definition = OsString::from(format!("{name}="));
        definition.push(path);
        self.args.extend(["-D".into(), definition]);
        self.text += &format!("({rule} ({filter} (param \"{name}\")))\n");
    }
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use super::*;

    /// Whether the last rule for `operation` that has no filter, or has one for `path`, allows it.
    fn allows(rules: &Rules, operation: &str, path: &str) -> bool {
        let args: Vec<_> =
            arguments(rules).into_iter().map(|it| it.into_string().unwrap()).collect();
        let decision = |line: &str| {
            let (head, filter) = line.strip_prefix('(')?.split_once(['(', ')'])?;
            let (verdict, operations) = head.split_once(' ')?;
            let covers = |it: &str| {
                it == "default"
                    || it == operation
                    || it.strip_suffix('*').is_some_and(|it| operation.starts_with(it))
            };
            let value =
                |name: &str| args.iter().find_map(|it| it.strip_prefix(&format!("{name}=")));
            let matches = match filter.split('"').collect::<Vec<_>>()[..] {
                [""] => true,
                ["subpath (param ", name, _] => Path::new(path).starts_with(value(name).unwrap()),
                ["literal (param ", name, _] => value(name) == Some(path),
                ["literal ", ref literals @ ..] => !path.is_empty() && literals.contains(&path),
                _ => false,
            };
            (matches && operations.split_whitespace().any(covers)).then_some(verdict == "allow")
        };
        args.last().unwrap().lines().rev().find_map(decision).unwrap()
    }

    fn paths(paths: &[&str]) -> Vec<PathBuf> {
        paths.iter().map(PathBuf::from).collect()
    }

    #[test]
    fn what_no_rule_names_is_denied_for_every_purpose() {
        for purpose in [
            Purpose::Probe,
            Purpose::ReadOnly { network: false },
            Purpose::ReadOnly { network: true },
            Purpose::Root,
        ] {
            let rules = Rules::new(purpose, paths(&["/a \"b\") (allow default"]));
            for operation in [
                "lsopen",
                "appleevent-send",
                "user-preference-write",
                "mach-lookup",
                "file-write-data",
            ] {
                assert!(!allows(&rules, operation, "/home/file"), "{purpose:?} {operation}");
            }
            assert!(allows(&rules, "file-write-create", "/a \"b\") (allow default/new"));
            assert_eq!(allows(&rules, "network-outbound", ""), rules.allows_sockets());
            assert_eq!(allows(&rules, "signal", ""), rules.allows_signals());
            let profile = arguments(&rules).pop().unwrap().into_string().unwrap();
            assert_eq!(profile.matches('(').count(), profile.matches(')').count());
        }
    }

    #[test]
    fn the_null_device_takes_writes_while_devices_are_hidden() {
        let rules = Rules {
            hidden: paths(&["/dev"]),
            shown: paths(&["/dev/null"]),
            ..Rules::new(Purpose::ReadOnly { network: false }, Vec::new())
        };
        assert!(allows(&rules, "file-write-data", "/dev/null"));
        assert!(!allows(&rules, "file-write-data", "/dev/disk0"));
    }

    #[test]
    fn files_are_read_and_written_as_the_rules_say() {
        let rules = Rules {
            hidden: paths(&["/home/.cloud", "/home/.cloud/own/key", "/work/deep/.env"]),
            shown: paths(&["/home/.cloud/own"]),
            programs: Some(paths(&["/bin/tool"])),
            ..Rules::new(Purpose::Root, paths(&["/work", "/home/.cloud/own/cache"]))
        };
        for path in [
            "/home/x",
            "/home/.cloud/x",
            "/home/.cloud/own/x",
            "/home/.cloud/own/key",
            "/home/.cloud/own/cache/x",
            "/work/x",
            "/work/deep/.env",
        ] {
            let place = Path::new(path);
            assert_eq!(
                allows(&rules, "file-read-data", path),
                rules.allows_reading(place),
                "{path}"
            );
            assert_eq!(
                allows(&rules, "file-write-data", path),
                rules.allows_writing(place) && !rules.hides(place),
                "{path}"
            );
        }
        assert!(
            !allows(&rules, "file-write-unlink", "/work/deep")
                && allows(&rules, "file-write-unlink", "/work/other")
        );
        assert!(
            allows(&rules, "process-exec", "/bin/tool")
                && !allows(&rules, "process-exec", "/bin/sh")
        );
    }
}
