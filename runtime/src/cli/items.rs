//! From the items of `serve` to a request for each program, with the flags that concern it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::request::{Item, Request, names_specs};
use crate::Error;
use crate::config::Options;
use crate::process::program_name;
use crate::server_config::ServerConfig;
use crate::spec::Spec;
use crate::text::did_you_mean;
use crate::toolbox::with_home;

/// What a set is called, unless `--name` says.
pub(super) const SET_NAME: &str = "cli";

/// The programs that `words` name, under the `flags` of the whole server.
pub(super) fn read(words: &[String], flags: &Request) -> Result<Vec<Item>, Error> {
    let ServerConfig { fixed_args, wrap, .. } = &flags.typed;
    let for_one = [
        ("--spec", flags.spec.is_some()),
        ("--launcher", wrap.launcher.is_some()),
        ("what follows `--`", !fixed_args.is_empty()),
    ];
    if let Some((what, _)) = for_one.iter().find(|(_, is_given)| *is_given) {
        return Err(Error::new(format!("{what} is for one program, and several are named"))
            .hint("put it in a spec file, and name that file as an item"));
    }
    let mut items: Vec<_> = words.iter().flat_map(|word| own_requests(word)).collect();
    // A program that has a file is served by that, even a broken one, and never without its limits.
    let is_bare = |item: &Item| item.request.as_ref().is_ok_and(|it| it.spec.is_none());
    let with_file: Vec<_> =
        items.iter().filter(|it| !is_bare(it)).map(|it| it.name.clone()).collect();
    items.retain(|it| !(is_bare(it) && with_file.contains(&it.name)));
    let names: Vec<_> = items.iter().map(|it| it.name.clone()).collect();
    check_rules(&flags.typed.options, &names)?;
    let complete = |Item { name, request }| Item {
        request: request.and_then(|own| with_flags(own, &name, flags)),
        name,
    };
    Ok(items.into_iter().map(complete).collect())
}

fn own_requests(word: &str) -> Vec<Item> {
    if !names_specs(word) {
        let mut setup = ServerConfig { program: Some(word.to_owned()), ..ServerConfig::default() };
        setup.anchor(&std::env::current_dir().unwrap_or_default());
        return vec![Item {
            name: program_name(word),
            request: Ok(Request { setup, ..Request::default() }),
        }];
    }
    let path = with_home(Path::new(word));
    if !path.is_dir() {
        return vec![from_spec(&path)];
    }
    let files = spec_files(&path);
    if files.is_empty() {
        return vec![Item {
            name: word.to_owned(),
            request: Err(Error::new("this folder has no .toml file")),
        }];
    }
    files.iter().map(|file| from_spec(file)).collect()
}

pub(super) fn spec_files(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    files.retain(|file| {
        file.extension().is_some_and(|it| it == "toml")
            && !file.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."))
    });
    files.sort();
    files
}

fn from_spec(path: &Path) -> Item {
    let request = Spec::load(path).and_then(|spec| {
        let setup = spec.beneath(ServerConfig::default())?;
        if setup.program.is_none() {
            return Err(Error::new(format!("{} names no program", path.display()))
                .hint("add `program = \"NAME\"`"));
        }
        Ok(Request { setup, spec: Some(Arc::new(spec)), ..Request::default() })
    });
    let named = match &request {
        Ok(Request { setup, .. }) => {
            setup.options.name.clone().or_else(|| setup.program.as_deref().map(program_name))
        }
        Err(_) => Spec::program_in_broken(path).as_deref().map(program_name),
    };
    Item {
        name: named
            .unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into_owned()),
        request,
    }
}

fn rules(options: &mut Options) -> [(&'static str, &mut Vec<String>); 5] {
    let Options { groups, exclude, confirm, deny_option, reads, .. } = options;
    [
        ("--groups", groups),
        ("--exclude", exclude),
        ("--confirm", confirm),
        ("--deny-option", deny_option),
        ("--reads", reads),
    ]
}

/// What `rule` says of the program called `name`, if it concerns that one.
fn rule_for(rule: &str, name: &str) -> Option<String> {
    let rest = if rule.trim() == "." { "" } else { rule.trim().strip_prefix(name)? };
    if rest.is_empty() {
        Some(".".into())
    } else {
        rest.strip_prefix([' ', '.']).map(str::to_owned)
    }
}

fn check_rules(options: &Options, names: &[String]) -> Result<(), Error> {
    for (flag, rules) in rules(&mut options.clone()) {
        if let Some(rule) =
            rules.iter().find(|rule| names.iter().all(|name| rule_for(rule, name).is_none()))
        {
            let first = rule.split([' ', '.']).next().unwrap_or_default();
            let advice = did_you_mean(first, names.iter().map(String::as_str));
            return Err(Error::new(format!(
                "{flag} `{rule}` does not start with one of the programs.{advice}"
            ))
            .hint(format!("write it as '{} {rule}'", names[0])));
        }
    }
    Ok(())
}

/// Adds the server's flags to an item's own. Where both limit one thing, both limits hold.
fn with_flags(mut own: Request, name: &str, flags: &Request) -> Result<Request, Error> {
    let item = own.setup.options.clone();
    let shared = [
        ("audit", item.audit.is_some()),
        ("http", item.http.is_some()),
        ("max-calls", item.max_calls.is_some()),
        ("max-queue", item.max_queue.is_some()),
    ];
    if let Some((key, _)) = shared.iter().find(|(_, is_given)| *is_given) {
        return Err(Error::new(format!(
            "`{key}` in its spec file cannot hold for one program alone"
        ))
        .hint(format!("remove it there, and give --{key} to the whole server")));
    }
    let mut above = flags.setup.clone();
    above.anchor(&crate::config::current_folder()?);
    let mut given = Options {
        name: None,
        audit: None,
        http: None,
        allow_host: vec![],
        allow_origin: vec![],
        token_file: None,
        ..above.options
    };
    for (_, rules) in rules(&mut given) {
        *rules = rules.iter().filter_map(|rule| rule_for(rule, name)).collect();
    }
    own.setup = own.setup.beneath(ServerConfig { options: given.clone(), ..above })?;
    let merged = &mut own.setup.options;
    merged.directory = item.directory.clone().or(given.directory.clone());
    merged.timeout = item.timeout.into_iter().chain(given.timeout).reduce(f64::min);
    merged.max_output = item.max_output.into_iter().chain(given.max_output).min();
    merged.allow_network &=
        [(item.read_only, item.allow_network), (given.read_only, given.allow_network)]
            .iter()
            .all(|(read_only, allows)| !read_only || *allows)
            && (merged.read_only || !merged.reads.is_empty());
    for limit in [&item, &given].into_iter().filter(|it| it.clear_env) {
        merged.pass_env.retain(|name| limit.pass_env.contains(name));
    }
    if !item.root.is_empty() && !given.root.is_empty() {
        merged.root = [within(&item.root, &given.root), within(&given.root, &item.root)].concat();
        if merged.root.is_empty() {
            return Err(Error::new("its `root` and the server's --root have no folder in common"));
        }
    }
    Ok(own)
}

fn within(folders: &[PathBuf], others: &[PathBuf]) -> Vec<PathBuf> {
    let real =
        |paths: &[PathBuf]| paths.iter().flat_map(|it| it.canonicalize()).collect::<Vec<_>>();
    let others = real(others);
    real(folders)
        .into_iter()
        .filter(|folder| others.iter().any(|other| folder.starts_with(other)))
        .collect()
}
