//! `doctor`: what this machine can enforce, and whether the cache and the clients' entries are sound.

use std::path::Path;
use std::process::ExitCode;

use clap::Args;

use super::print::print;
use crate::Error;
use crate::config::{Environment, cache_folder, current_folder};
use crate::discover::{cache_usage, unconfined_notice};
use crate::install::{Installed, Started, installed, is_writable};
use crate::jobs::{obstacle, obstacle_to_roots};
use crate::process::{EntryPoint, Launcher, program_name, why_unconfined};
use crate::sandbox::Sandbox;
use crate::text::visible;
use crate::toolbox::Context;
use crate::tools::LEFT_OUT;

#[derive(Args)]
pub(super) struct DoctorArgs {
    /// A program to try too. Only its entries are then checked
    program: Option<String>,
    /// Also start the entries of the project in this folder. They can run anything, so trust it first
    #[arg(long)]
    start_project: bool,
}

#[derive(Default)]
struct Report {
    faults: usize,
}

impl Report {
    fn line(&self, mark: &str, text: &str) {
        let lines: Vec<_> = text.lines().map(visible).collect();
        print(&format!("  {mark:6} {}\n", lines.join("\n         ")));
    }

    fn fine(&self, text: &str) {
        self.line("ok", text);
    }

    /// Something to know, and nothing that is broken.
    fn limit(&self, text: &str) {
        self.line("note", text);
    }

    fn fault(&mut self, what: &str, remedy: &str) {
        self.faults += 1;
        self.line("fault", &format!("{what}\nfix: {remedy}"));
    }
}

impl DoctorArgs {
    /// Exits with 1 if it found a fault.
    pub fn run(self) -> Result<ExitCode, Error> {
        let scratch = tempfile::tempdir().map_err(|error| {
            Error::new(format!("no scratch folder: {error}"))
                .hint("point TMPDIR at a folder that you can write to")
        })?;
        let (here, mut report) = (current_folder()?, Report::default());
        check_system(&report);
        check_cache(&mut report);
        let (report, scratch) = (&mut report, scratch.path());
        let faults = crate::server::block_on(|context| async move {
            if let Some(program) = &self.program {
                check_program(report, program, scratch, &context).await;
            }
            self.check_clients(report, &here, scratch, &context).await;
            (!context.is_cancelled()).then_some(report.faults)
        });
        let Some(faults) = faults else { return Ok(ExitCode::from(130)) };
        print(&match faults {
            0 => "\nNo faults.\n".into(),
            1 => "\n1 fault.\n".into(),
            _ => format!("\n{faults} faults.\n"),
        });
        Ok(ExitCode::from(u8::from(faults > 0)))
    }

    async fn check_clients(
        &self,
        report: &mut Report,
        here: &Path,
        scratch: &Path,
        context: &Context,
    ) {
        let (name, mut is_empty) = (self.program.as_deref().map(program_name), true);
        for file in installed(here).into_iter().take_while(|_| !context.is_cancelled()) {
            let entries = file.entries.map(|mut entries| {
                entries.retain(|entry| name.as_ref().is_none_or(|name| entry.serves(name)));
                entries
            });
            if entries.as_ref().is_ok_and(Vec::is_empty) {
                continue;
            }
            is_empty = false;
            print(&format!("\n{}: {}\n", file.client, visible(&file.path.to_string_lossy())));
            match entries {
                Ok(entries) => {
                    for entry in &entries {
                        self.check_entry(report, entry, scratch, context).await;
                    }
                }
                Err(why) => report.fault(
                    &format!("the file cannot be read: {why}"),
                    "mend it, since the client may ignore all of it",
                ),
            }
        }
        if is_empty && !context.is_cancelled() {
            print("\nClients\n");
            let program = self.program.as_deref().unwrap_or("PROGRAM");
            report.limit(&format!(
                "none has an entry; `cli2mcp install {program} --client NAME` adds one"
            ));
        }
    }

    async fn check_entry(
        &self,
        report: &mut Report,
        entry: &Installed,
        scratch: &Path,
        context: &Context,
    ) {
        let Installed { name, remedy, doubt, .. } = entry;
        if let Some(why) = doubt {
            return report.limit(&format!("`{name}` was not started, as {why}"));
        }
        let outcome = match entry.executable() {
            Ok(_) if entry.is_project && !self.start_project => {
                return report.limit(&format!("`{name}` was not started, as a project's file can run anything; --start-project does"));
            }
            Ok(_) => entry.start(scratch, context).await,
            Err(why) => Err(why),
        };
        match outcome {
            _ if context.is_cancelled() => {}
            Ok(Started { tools, warnings }) => {
                report.fine(&format!("`{name}` starts, and lists {} tools", tools.len()));
                for warning in warnings {
                    match warning.contains(LEFT_OUT) {
                        true => {
                            report.fault(&warning, &format!("bring that program back, or {remedy}"))
                        }
                        false => report.limit(&warning),
                    }
                }
            }
            Err(why) => report.fault(&format!("`{name}` does not start: {why}"), remedy),
        }
    }
}

fn check_system(report: &Report) {
    print("This machine\n");
    match why_unconfined() {
        Some(why) => report.limit(&unconfined_notice(&why)),
        None if Sandbox::BARS_SOCKETS => report.fine("programs are asked for help in a sandbox"),
        None => report
            .limit("programs are asked for help at low integrity, which bars most writes, and keep the network"),
    }
    let local = Launcher::default();
    let instead = "For that, run the server in a container or on a newer Linux";
    match (obstacle(&local), obstacle_to_roots(&local)) {
        (Some(why), _) => report.limit(&format!(
            "--read-only, --root and --hide stop the start, and reads need approval: {why}. {instead}"
        )),
        (None, Some(why)) => {
            report.fine("--read-only, --hide and reads without approval are enforced");
            report.limit(&format!("--root stops the start: {why}. {instead}"));
        }
        (None, None) => report.fine("--read-only, --root, --hide and reads without approval are enforced"),
    }
}

fn check_cache(report: &mut Report) {
    print("\nCache\n");
    let remedy =
        "set XDG_CACHE_HOME to a folder of yours; until then, each start learns the program again";
    let Some(folder) = cache_folder() else {
        return report.fault("there is no home folder to keep one in", remedy);
    };
    let nearest = folder.ancestors().find(|it| it.exists()).unwrap_or(&folder);
    if !(nearest.is_dir() && is_writable(nearest)) {
        return report.fault(
            &format!("{} is not a folder that you can write to", nearest.display()),
            remedy,
        );
    }
    let (learned, bytes) = cache_usage(&folder);
    let megabytes = bytes as f64 / 1e6;
    report.fine(&format!(
        "{} holds {learned} learned programs in {megabytes:.1} MB, and is safe to delete",
        folder.display()
    ));
}

async fn check_program(report: &mut Report, program: &str, scratch: &Path, context: &Context) {
    print(&format!("\n{}\n", visible(program)));
    let path = match Launcher::find(program, None, &Environment::default()) {
        Ok(launcher) => launcher.executable,
        Err(why) => return report.fault(&why.to_string(), "name it as you would in a shell here"),
    };
    // An entry point is imported from here.
    let (verb, entry) = match EntryPoint::read(program) {
        Some(_) => ("runs under", Installed::plain(program.into(), Some(".".into()))),
        None => ("is", Installed::plain(path.to_string_lossy().into_owned(), None)),
    };
    report.fine(&format!("it {verb} {}", path.display()));
    let inspect = format!("`cli2mcp inspect {program}`");
    match async { entry?.start(scratch, context).await }.await {
        _ if context.is_cancelled() => {}
        Ok(Started { tools, .. }) => report.fine(&format!(
            "started as a client would, it lists {} tools; {inspect} shows them",
            tools.len()
        )),
        Err(why) => report.fault(
            &format!("it does not start as a client would start it: {why}"),
            &format!(
                "see what {inspect} says, and carry the variables that it needs with --env NAME"
            ),
        ),
    }
}
