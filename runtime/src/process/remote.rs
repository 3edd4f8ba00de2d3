//! Launchers that run the program elsewhere: `ssh`, `docker exec` and `kubectl exec`.
//!
//! None of these clients ends the far process when it is killed. So the far side runs `sh`, which
//! reads the call from its input as a script, and ends the program when that input closes. No
//! value of a call is ever on the client's command line, or read by a login shell.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use super::launcher::Start;
use super::tree;
use crate::Error;
use crate::text::quote;

/// What the clients need in order to connect, which `--clear-env` leaves them.
pub(super) const CLIENT_VARIABLES: &[&str] = &[
    "HOME",
    "SSH_AUTH_SOCK",
    "KUBECONFIG",
    "DOCKER_HOST",
    "DOCKER_CONTEXT",
    "DOCKER_CONFIG",
    "DOCKER_CERT_PATH",
    "DOCKER_TLS_VERIFY",
    "XDG_RUNTIME_DIR",
];

/// The options before a client's subcommand whose value may be any word.
const NAMING_OPTIONS: [&str; 9] = [
    "-c",
    "--context",
    "--connection",
    "-n",
    "--namespace",
    "-p",
    "--project-name",
    "--profile",
    "--cluster",
];
/// How the options of a client are spelled, as far as finding its target takes.
struct Client {
    short_with_value: &'static str,
    long_with_value: &'static [&'static str],
    /// Options that allocate a terminal, or that close or detach the input.
    short_refused: &'static str,
}

const SSH: Client = Client {
    short_with_value: "BbcDEeFIiJLlmOoPpQRSWw",
    long_with_value: &[],
    short_refused: "tnfN",
};
const DOCKER: Client = Client {
    short_with_value: "euw",
    long_with_value: &["env", "env-file", "user", "workdir", "detach-keys", "index"],
    short_refused: "td",
};
const KUBECTL: Client =
    Client { short_with_value: "cfnsv", long_with_value: &[], short_refused: "t" };

impl Client {
    /// The index of the first word, from `at` on, that is neither an option nor its value.
    fn skip_options(&self, words: &[String], mut at: usize) -> Result<usize, Error> {
        while let Some(word) = words.get(at).filter(|word| word.starts_with('-')) {
            at += 1;
            let refused = || {
                Error::new(format!(
                    "`{word}` in --launcher would change or cut off a call's streams"
                ))
                .hint("remove it; calls need pipes, and no terminal")
            };
            if let Some(name) = word.strip_prefix("--") {
                if ["tty", "detach"].contains(&name) {
                    return Err(refused());
                }
                at += usize::from(self.long_with_value.contains(&name));
                continue;
            }
            for (index, letter) in word.char_indices().skip(1) {
                if self.short_refused.contains(letter) {
                    return Err(refused());
                }
                if self.short_with_value.contains(letter) {
                    at += usize::from(index + 1 == word.len());
                    break;
                }
            }
        }
        Ok(at)
    }
}

/// What a launcher has a client do.
enum Action {
    /// `ssh`, or `exec` in a container that is running. Its options start at this word.
    Enters {
        client: &'static str,
        options_at: usize,
    },
    StartsContainer,
}

impl Action {
    fn of(words: &[String]) -> Option<Self> {
        // The client may stand behind a wrapper, as in `sudo docker exec`.
        // No list of wrappers is whole, and taking `ssh` for local would hand values to a shell.
        let is_folder = |at: usize| {
            let is_value = at > 0
                && (words[at].contains(std::path::is_separator) || words[at - 1].starts_with("--"));
            is_value && Path::new(&words[at]).is_dir()
        };
        let (at, client) =
            words.iter().enumerate().filter(|(at, _)| !is_folder(*at)).find_map(|(at, word)| {
                match Path::new(word).file_name()?.to_str()?.trim_end_matches(".exe") {
                    "ssh" => Some((at, "ssh")),
                    "docker" | "docker-compose" | "podman" | "nerdctl" => Some((at, "docker")),
                    "kubectl" | "oc" => Some((at, "kubectl")),
                    _ => None,
                }
            })?;
        if client == "ssh" {
            return Some(Self::Enters { client, options_at: at + 1 });
        }
        // Only the first counts, as in `docker run IMAGE bundle exec rake`, and not as a context's name.
        let is_name = |at: usize| NAMING_OPTIONS.contains(&&*words[at - 1]);
        (at + 1..words.len()).filter(|at| !is_name(*at)).find_map(|at| match &*words[at] {
            "exec" => Some(Self::Enters { client, options_at: at + 1 }),
            "run" | "start" | "attach" => Some(Self::StartsContainer),
            _ => None,
        })
    }
}

/// Whether these words start a new container. Its client runs as a local program does, but no
/// sandbox reaches past it.
pub(super) fn starts_container(words: &[String]) -> bool {
    matches!(Action::of(words), Some(Action::StartsContainer))
}

/// Whether these words run the program on another machine, or in a container.
pub(super) fn runs_elsewhere(words: &[String]) -> bool {
    Action::of(words).is_some()
}

/// The two halves of a remote launcher.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Remote {
    /// The client's arguments, up to the far command.
    client_args: Vec<String>,
    /// The far command, as shell text.
    program: String,
    joins_arguments: bool,
    /// Variables for the far side.
    pub(super) env: Vec<(OsString, OsString)>,
}

impl Remote {
    /// Reads a launcher's `words`. If they name a target but no command, `program` is added.
    pub(super) fn recognise(words: &mut Vec<String>, program: &str) -> Result<Option<Self>, Error> {
        let (client, options_at) = match Action::of(words) {
            Some(Action::Enters { client, options_at }) => (client, options_at),
            Some(Action::StartsContainer) | None => return Ok(None),
        };
        let command_at = match client {
            // ssh takes options on both sides of the host.
            "ssh" => SSH.skip_options(words, SSH.skip_options(words, options_at)? + 1)?,
            "docker" => DOCKER.skip_options(words, options_at)? + 1,
            _ => after_kubectl_separator(words, options_at)?,
        };
        if command_at > words.len() {
            // With no target, the client is itself the program.
            return Ok(None);
        }
        let joins_arguments = client == "ssh";
        if command_at == words.len() {
            words.push(if joins_arguments { quote(program) } else { program.to_owned() });
        }
        let mut client_args = words[1..command_at].to_vec();
        if !joins_arguments {
            client_args.insert(options_at - 1, "-i".to_owned());
        }
        // What the owner wrote after an ssh host is shell text, as ssh itself would take it.
        let spell = |word: &String| if joins_arguments { word.clone() } else { quote(word) };
        let program = words[command_at..].iter().map(spell).collect::<Vec<_>>().join(" ");
        Ok(Some(Self { client_args, program, joins_arguments, env: Vec::new() }))
    }

    /// Whether the client hands its arguments to a shell as one line.
    pub(super) fn joins_arguments(&self) -> bool {
        self.joins_arguments
    }

    /// The arguments that make the client run `script` from its input.
    pub(super) fn client_args(&self, script: &str) -> Vec<String> {
        let reader = format!(
            "eval \"$(head -c {})\"; echo the call did not arrive through the launcher >&2; exit 125",
            script.len()
        );
        let far_command = if self.joins_arguments {
            // In the login shell's place, `sh` leads the process group.
            vec![format!("exec sh -c {}", quote(&reader))]
        } else {
            vec!["sh".into(), "-c".into(), reader]
        };
        [self.client_args.clone(), far_command].concat()
    }

    /// The script for one start. It is a single block, so none of it runs unless all has arrived.
    pub(super) fn script(
        &self,
        start: &Start<'_>,
        defaults: &[(&str, &str)],
    ) -> io::Result<String> {
        let mark = tree::new_mark();
        let mut steps = String::new();
        if let Some(folder) = start.working_dir {
            // With `./` in front, `cd` takes it neither as an option nor from CDPATH.
            let folder = folder.to_string_lossy();
            let prefix = if folder.starts_with('/') { "" } else { "./" };
            steps += &format!("cd {prefix}{} || exit 125\n", quote(&folder));
        }
        let defaults = defaults.iter().map(|(name, value)| format!("{name}={value}"));
        let set = self.env.iter().chain(start.env);
        let set = set.map(|(name, value)| format!("{}={}", name.display(), value.display()));
        for assignment in defaults.chain(set).chain([format!("{}={mark}", tree::MARK_VARIABLE)]) {
            steps += &format!("export {}\n", quote(&assignment));
        }
        steps += &self.program;
        steps.extend(start.args.iter().map(|arg| format!(" {}", quote(arg))));
        if steps.contains('\0') {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "an argument contains NUL"));
        }
        let program = match start.stdin {
            Some(text) => {
                let escaped = text.replace('\\', r"\\").replace('\0', r"\0000");
                format!("printf %b {} 2>/dev/null | (\n{steps}\n)", quote(&escaped))
            }
            None => format!("(\n{steps}\n) </dev/null"),
        };
        Ok(format!("{{\nmark={mark}\nprogram() {{\n{program}\n}}\n{}}}", include_str!("remote.sh")))
    }
}

/// The index after the `--` that ends kubectl's own arguments, which is added if it is missing.
fn after_kubectl_separator(words: &mut Vec<String>, options_at: usize) -> Result<usize, Error> {
    let separator = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let mut at = options_at;
    while at < separator {
        at = KUBECTL.skip_options(&words[..separator], at)? + 1;
    }
    if separator == words.len() && separator > options_at {
        words.push("--".to_owned());
    }
    Ok(separator.max(options_at) + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn halves(launcher: &str) -> Result<Option<(String, String)>, Error> {
        let remote = Remote::recognise(&mut shlex::split(launcher).unwrap(), "app")?;
        Ok(remote.map(|remote| (remote.client_args.join(" "), remote.program)))
    }

    #[test]
    fn the_far_command_is_told_from_the_clients_arguments() {
        for (launcher, client, program) in [
            ("ssh host", "host", "app"),
            (
                "ssh -p 22 -oA=t -qi key host -l me ~/x -t",
                "-p 22 -oA=t -qi key host -l me",
                "~/x -t",
            ),
            ("sudo docker exec -u me --env A=b box", "docker exec -i -u me --env A=b box", "app"),
            ("docker compose exec web python 'a b'", "compose exec -i web", "python 'a b'"),
            ("kubectl -n x exec pod -c test", "-n x exec -i pod -c test --", "app"),
            ("docker -c run exec box bundle exec rake", "-c run exec -i box", "bundle exec rake"),
            ("kubectl exec pod -- tool -t", "exec -i pod --", "tool -t"),
        ] {
            assert_eq!(halves(launcher), Ok(Some((client.into(), program.into()))), "{launcher}");
        }
    }

    #[test]
    fn a_client_with_no_target_is_a_local_program() {
        for launcher in ["ssh", "ssh -v", "docker", "docker exec", "kubectl exec", "python -m app"]
        {
            assert_eq!(halves(launcher), Ok(None), "{launcher}");
        }
    }

    #[test]
    fn a_new_container_is_not_taken_for_a_running_one() {
        for launcher in [
            "docker run -i ruby bundle exec rake",
            "sudo podman run box ssh host",
            "docker compose run web exec",
        ] {
            assert_eq!(halves(launcher), Ok(None), "{launcher}");
            assert!(starts_container(&shlex::split(launcher).unwrap()), "{launcher}");
        }
    }

    #[test]
    fn a_terminal_is_refused() {
        for launcher in ["ssh -t h", "ssh h -n x", "docker exec -it c", "kubectl exec p --tty -- x"]
        {
            assert!(halves(launcher).is_err(), "{launcher}");
        }
    }
}
