//! Links the functions that a server usually runs side by side. Linux maps code in pieces of 64 kB or
//! more, so scattered among the rest they make nearly all of the executable resident.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const HOT_FUNCTIONS: &str = include_str!("hot-functions.txt");
/// A `*` would skip on to other names.
const USUAL_HASH: &str = "Cs???????????_";
/// That of one crate in twenty.
const SHORT_HASH: &str = "Cs??????????_";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if variable("CARGO_CFG_TARGET_OS") != "linux" || variable("PROFILE") != "release" {
        return Ok(());
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    let script = folder.join("hot-functions.ld");
    fs::write(&script, linker_script())?;
    let argument = format!("-T{}", script.display());
    if links_with(&argument, &folder)? {
        println!("cargo::rustc-link-arg-bin=cli2mcp={argument}");
    }
    Ok(())
}

fn linker_script() -> String {
    let prefixes = HOT_FUNCTIONS.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let rule = |pattern| format!("*(.text.{pattern}* .text.unlikely.{pattern}*)\n");
    let rules: String = prefixes.flat_map(patterns).map(rule).collect();
    // The C start-up code is in a plain `.text`.
    format!("SECTIONS {{ .text.hot : {{\n*(.text .text.main)\n{rules}}} }} INSERT BEFORE .text;\n")
}

/// `prefix` with a crate's hash for each `@`, of which at most one is short.
fn patterns(prefix: &str) -> impl Iterator<Item = String> {
    let short_at = |(at, _)| [&prefix[..at], SHORT_HASH, &prefix[at + 1..]].concat();
    let variants = prefix.match_indices('@').map(short_at).chain([prefix.to_owned()]);
    variants.map(|variant| variant.replace('@', USUAL_HASH))
}

/// Whether this build's linker takes `argument`. gold and mold read no such script.
fn links_with(argument: &str, folder: &Path) -> io::Result<bool> {
    fs::write(folder.join("trial.rs"), "fn main() {}")?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(folder.join("trial.rs")).arg("--out-dir").arg(folder);
    rustc.args(["--target", &variable("TARGET"), &format!("-Clink-arg={argument}")]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    Ok(rustc.output()?.status.success())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
