//! `completions` and `man`, both generated from the clap definitions.

use clap::Command;

#[cfg(feature = "completions")]
pub(super) fn script(shell: clap_complete::Shell, mut command: Command) -> String {
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut command, &name, &mut script);
    // For a name with hyphens, clap_complete 4.6's bash script spells its own labels in two ways,
    // and completes nothing below the root.
    String::from_utf8_lossy(&script)
        .replace(&name.replace('-', "__subcmd__"), &name.replace('-', "__"))
}

/// The main page; or, having written every page to `folder`, a line that says so.
#[cfg(feature = "man")]
pub(super) fn manual(
    command: Command,
    folder: Option<&std::path::Path>,
) -> Result<String, crate::Error> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let written = match folder {
        Some(folder) => std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(command, folder))
            .map(|()| format!("Wrote the man pages to {}\n", folder.display())),
        None => {
            let mut page = Vec::new();
            let rendered = clap_mangen::Man::new(command).render(&mut page);
            rendered.map(|()| String::from_utf8_lossy(&page).into_owned())
        }
    };
    written.map_err(|error| crate::Error::new(format!("cannot write the man pages: {error}")))
}
