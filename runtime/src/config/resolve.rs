//! Turns the options as typed into settings, once.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use super::options::Options;
use super::settings::{
    CommandSettings, Environment, HttpSettings, JobSettings, KernelLimits, OwnerRules,
    ServerSettings, ToolSettings,
};
use crate::Error;
use crate::secrets::{Redactor, TOKEN_VARIABLE};

const DEFAULT_MAX_CALLS: usize = 32;
const DEFAULT_MAX_WAITING: usize = 128;
/// Many clients give up after a minute, and their cancellation would end a build halfway.
const DEFAULT_DETACH_AFTER: Duration = Duration::from_secs(50);
const DEFAULT_MAX_OUTPUT_CHARS: usize = 40_000;
const MAX_CALLS_OR_WAITING: usize = 1_000_000;
/// Masking a shorter token would garble ordinary output.
const MIN_TOKEN_BYTES: usize = 16;

/// The options that hold for tools from anywhere. Any other is refused for those, so a new limit
/// cannot be ignored in silence.
const FOR_ANY_SERVER: [&str; 9] = [
    "directory",
    "env",
    "max-calls",
    "max-queue",
    "audit",
    "http",
    "token-file",
    "allow-host",
    "allow-origin",
];

pub(crate) struct Resolved {
    pub server: ServerSettings,
    pub commands: CommandSettings,
    /// The first flag given that only a program's commands can honour.
    pub command_flag: Option<String>,
}

impl Options {
    #[deny(unused_variables)]
    pub(crate) fn resolve(&self) -> Result<Resolved, Error> {
        // No `..`, so that an option which reaches no consumer does not compile.
        let Self {
            name,
            tools,
            groups,
            no_inherit,
            no_escape_hatches,
            directory,
            env,
            timeout,
            detach_after,
            no_detach,
            max_output,
            max_calls,
            max_queue,
            exclude,
            deny_option,
            confirm,
            reads,
            hide,
            relative_hide,
            root,
            read_only,
            allow_network,
            clear_env,
            pass_env,
            redact_env,
            audit,
            http,
            token_file,
            allow_host,
            allow_origin,
        } = self.clone();
        needs(
            "--allow-network",
            allow_network,
            "--read-only or --reads",
            read_only || !reads.is_empty(),
        )?;
        needs("--pass-env", !pass_env.is_empty(), "--clear-env", clear_env)?;
        needs("--token-file", token_file.is_some(), "--http", http.is_some())?;
        needs("--allow-host", !allow_host.is_empty(), "--http", http.is_some())?;
        needs("--allow-origin", !allow_origin.is_empty(), "--http", http.is_some())?;
        if name.as_ref().is_some_and(|name| name.trim().is_empty()) {
            return Err(
                Error::new("--name is empty").hint("give a short name, or leave the option out")
            );
        }
        if max_output == Some(0) {
            return Err(Error::new("--max-output must be at least 1"));
        }
        let (max_calls, max_waiting) =
            (max_calls.unwrap_or(DEFAULT_MAX_CALLS), max_queue.unwrap_or(DEFAULT_MAX_WAITING));
        if max_calls == 0 || max_calls.max(max_waiting) > MAX_CALLS_OR_WAITING {
            return Err(Error::new("--max-calls or --max-queue is out of range").hint(format!(
                "--max-calls must be at least 1, and both at most {MAX_CALLS_OR_WAITING}"
            )));
        }
        let detach_after =
            seconds("--detach-after", detach_after, "give --no-detach to wait for ever")?;
        let redactor = Arc::new(redactor(&redact_env, &env)?);
        let own_secrets = token_file.iter().cloned().collect();
        let http = http.map(|address| HttpSettings {
            address,
            token_file,
            hosts: allow_host,
            origins: allow_origin,
        });
        let server =
            ServerSettings { max_calls, max_waiting, audit, redactor: redactor.clone(), http };
        let commands = CommandSettings {
            tools: ToolSettings {
                name,
                listing: tools.unwrap_or_default(),
                inherit: !no_inherit,
                has_hatches: !no_escape_hatches,
            },
            rules: OwnerRules {
                groups,
                exclude,
                confirm,
                deny_option,
                reads,
                declared_read_only: read_only && allow_network,
            },
            jobs: JobSettings {
                time_limit: seconds("--timeout", timeout, "leave it out for no limit")?,
                detach_after: (!no_detach).then_some(detach_after.unwrap_or(DEFAULT_DETACH_AFTER)),
                outlives_calls: true,
                max_output: max_output.unwrap_or(DEFAULT_MAX_OUTPUT_CHARS),
                limits: KernelLimits {
                    roots: root,
                    hidden: hide,
                    hidden_in_project: relative_hide,
                    read_only,
                    allow_network,
                    own_secrets,
                },
                masked_variables: redact_env,
                redactor,
            },
            environment: Environment { assigned: env, passed: pass_env, clear: clear_env },
            directory,
        };
        Ok(Resolved { server, commands, command_flag: self.first_for_commands() })
    }

    /// Options that were not given are not serialised.
    fn first_for_commands(&self) -> Option<String> {
        // A path that is not Unicode could not be serialised, and would hide every other option.
        let [root, hide] =
            [&self.root, &self.hide].map(|paths| vec![Default::default(); paths.len()]);
        let given = serde_json::to_value(Self {
            directory: None,
            audit: None,
            token_file: None,
            root,
            hide,
            ..self.clone()
        })
        .ok()?;
        let mut names = given.as_object()?.keys();
        names.find(|name| !FOR_ANY_SERVER.contains(&name.as_str())).map(|name| format!("--{name}"))
    }
}

fn needs(flag: &str, is_given: bool, other: &str, has_other: bool) -> Result<(), Error> {
    if is_given && !has_other {
        return Err(Error::new(format!("{flag} does nothing without {other}"))
            .hint(format!("add {other}, or leave {flag} out")));
    }
    Ok(())
}

fn seconds(flag: &str, value: Option<f64>, hint: &str) -> Result<Option<Duration>, Error> {
    let read = |secs| {
        Duration::try_from_secs_f64(secs).ok().filter(|time| !time.is_zero()).ok_or_else(|| {
            Error::new(format!("{flag} takes a number of seconds above 0, not {secs}")).hint(hint)
        })
    };
    value.map(read).transpose()
}

/// For the values of the variables with these `names`, as we have them and as the program gets them.
fn redactor(names: &[String], assignments: &[String]) -> Result<Redactor, Error> {
    if names.iter().any(|name| name.is_empty() || name.contains(['=', '\0'])) {
        return Err(Error::new("--redact-env takes a variable's name, without a value"));
    }
    // No child is given the token, but one could print the file that it came from.
    let token = std::env::var_os(TOKEN_VARIABLE).filter(|token| token.len() >= MIN_TOKEN_BYTES);
    let ours =
        names.iter().filter_map(std::env::var_os).chain(token).map(OsString::into_encoded_bytes);
    let assigned = assignments.iter().filter_map(|assignment| assignment.split_once('='));
    let assigned = assigned.filter(|(name, _)| names.iter().any(|it| it == name));
    Ok(Redactor::new(ours.chain(assigned.map(|(_, value)| value.into()))))
}
