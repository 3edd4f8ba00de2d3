//! Tests of the sandbox as a whole, with each means that this kernel offers.

use std::fs;
use std::os::unix::fs::symlink;

use super::*;

/// Every way to confine a probe that this kernel offers.
fn every_means() -> Vec<(c_long, Route)> {
    let with_landlock = ruleset::landlock_version().map(|version| (version, Route::Listener));
    let routes =
        [Route::Listener, Route::Tracer].into_iter().filter(|&route| works(NO_LANDLOCK, route));
    let all: Vec<_> = routes.map(|route| (NO_LANDLOCK, route)).chain(with_landlock).collect();
    assert!(!all.is_empty(), "nothing can confine here");
    all
}

#[test]
fn only_readable_and_writable_places_are_read_or_executed() {
    const SCRIPT: &str = "
        echo own > own/file; cat own/file shared/file single 2> /dev/null
        for hidden in private/file shared/link; do cat $hidden || echo unread; done
        private/true || echo unrun
        echo lost > shared/file || echo unwritten
        echo piped | cat /dev/stdin; echo private/*";
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().canonicalize().unwrap().join(name);
    for name in ["own", "shared", "private"] {
        fs::create_dir(at(name)).unwrap();
    }
    for name in ["shared/file", "private/file", "single"] {
        fs::write(at(name), format!("{name}\n")).unwrap();
    }
    fs::copy("/bin/true", at("private/true")).unwrap();
    symlink(at("private/file"), at("shared/link")).unwrap();
    symlink(at("shared"), at("alias")).unwrap();

    let listed = ["/usr", "/bin", "/lib", "/lib64", "alias", "single", "missing"];
    let rules = Rules {
        readable: Some(listed.map(at).into()),
        ..Rules::new(Purpose::Probe, vec![at("own")])
    };
    for (version, route) in every_means() {
        let sandbox = Sandbox::with(rules.clone(), version, route).unwrap();
        let mut shell = sandbox.command(Path::new("/bin/sh")).unwrap();
        shell.args(["-c", SCRIPT]).env_clear().env("PATH", "/usr/bin:/bin").current_dir(&folder);
        let output = shell.output().unwrap();
        assert_eq!(
            String::from_utf8_lossy(&output.stdout),
            "own\nshared/file\nsingle\nunread\nunread\nunrun\nunwritten\npiped\nprivate/file private/true\n",
            "Landlock {version}, {route:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn a_child_ends_with_its_own_status() {
    let rules = Rules::new(Purpose::Probe, vec![]);
    for (version, route) in every_means() {
        let sandbox = Sandbox::with(rules.clone(), version, route).unwrap();
        let run =
            |program, script| sandbox.command(Path::new(program))?.args(["-c", script]).status();
        assert_eq!(run("/bin/sh", "exit 7").unwrap().code(), Some(7));
        assert_eq!(run("/bin/sh", "kill $$").unwrap().code(), None);
        assert_eq!(run("/missing", "").unwrap_err().kind(), io::ErrorKind::NotFound);
    }
}
