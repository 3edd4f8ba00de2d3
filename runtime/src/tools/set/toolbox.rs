//! A set of programs as a toolbox. Each keeps its own learning, rules and limits.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::lister::Lister;
use super::programs::{Absent, Member, Programs, Started};
use super::routing::Router;
use super::search;
use crate::Error;
use crate::model::Command;
use crate::refusal::Refusal;
use crate::text::shorten;
use crate::toolbox::{About, Arguments, BoxFuture, Context, Reply, Roots, Tool, Toolbox};
use crate::tools::builtin::{BuiltIn, BuiltInNames, find_command};
use crate::tools::catalog::after_word;
use crate::tools::commands::Commands;
use crate::tools::names::joined;
use crate::tools::request::ToolRequest;
use crate::tools::serving::usage;
use crate::tools::toolset::Toolset;

const MAX_SEARCH_WAIT: Duration = Duration::from_secs(15);
const MAX_REASON_BYTES: usize = 120;

pub(crate) struct ProgramSet {
    name: String,
    pub(crate) built_in: BuiltInNames,
    members: Vec<Started>,
    absent: Vec<Absent>,
    lister: Arc<Lister>,
}

impl ProgramSet {
    /// Begins to learn every program. One that cannot start is reported, and left out.
    ///
    /// # Errors
    /// If none can.
    pub fn start(programs: Programs, works_ahead: bool) -> Result<Arc<Self>, Error> {
        let Programs { name, members: named, mut absent } = programs;
        let mut members: Vec<Started> = Vec::new();
        for Member { program, settings, declared_names } in named {
            let name = settings.tools.name.clone().unwrap_or_else(|| program.name.clone());
            let started =
                match members.iter().any(|it| joined([it.name()]) == joined([name.as_str()])) {
                    true => Err(Error::new("an earlier item has this name")
                        .hint("give one a `name` in its spec file's [options]")),
                    false => Commands::start(program, settings, works_ahead),
                };
            match started {
                Ok(commands) => members.push(Started { commands, declared_names }),
                Err(why) => absent.push(Absent { name, why }),
            }
        }
        absent.iter().for_each(report);
        if members.is_empty() {
            return Err(none_serves());
        }
        let built_in = BuiltInNames::new(&name, &Command::default());
        let lister =
            Lister::new(members.iter().map(|it| it.commands.clone()).collect(), !absent.is_empty());
        Ok(Arc::new(Self { name, built_in, members, absent, lister }))
    }

    pub fn names(&self) -> Vec<&str> {
        self.members.iter().map(Started::name).collect()
    }

    /// The program that `request` is for, with the arguments as it takes them.
    pub fn route(&self, request: ToolRequest<'_>) -> Result<(&Arc<Commands>, Arguments), Refusal> {
        let router = Router { members: &self.members, absent: &self.absent };
        let (member, arguments) = match self.built_in.find(request.name) {
            Some(BuiltIn::FindCommand | BuiltIn::ReadOutput) => {
                (&self.members[0], request.arguments.clone())
            }
            Some(tool) => router.built_in(tool, request.arguments)?,
            None => {
                let unknown = || router.absence(request.name).unwrap_or_else(Refusal::unknown_tool);
                (router.command(request.name).ok_or_else(unknown)?, request.arguments.clone())
            }
        };
        Ok((&member.commands, arguments))
    }

    /// Every program that was named, wholly learned, or why it is left out.
    pub async fn learned(&self) -> Vec<(String, Result<Arc<Toolset>, Error>)> {
        let whole = each(self.members.iter(), |it| async move { it.toolset_for(None).await }).await;
        let served = self.members.iter().map(|it| it.name().to_owned()).zip(whole);
        served.chain(self.absent.iter().map(|it| (it.name.clone(), Err(it.why.clone())))).collect()
    }

    async fn search(&self, name: &str, arguments: Arguments) -> Result<Reply, Refusal> {
        let query = find_command::query(&arguments)?;
        // `git status` asks for one program, and "make a chart" may not.
        let is_named = |member: &&Started| {
            let first = after_word(&query, member.name())
                .and_then(|rest| Some((rest, member.commands.listed_now()?)));
            first.is_some_and(|(rest, it)| {
                rest.split([' ', '.']).next().is_none_or(|word| {
                    word.is_empty() || it.catalog.program.root.subcommand(word).is_some()
                })
            })
        };
        let named: Vec<_> = self.members.iter().filter(is_named).collect();
        let members = if named.is_empty() { self.members.iter().collect() } else { named };
        let found = each(members.into_iter(), |member| {
            let (name, arguments) = (name.to_owned(), arguments.clone());
            async move {
                let request = ToolRequest { name: &name, arguments: &arguments };
                match timeout(MAX_SEARCH_WAIT, member.toolset_for(Some(request))).await {
                    Ok(toolset) => (toolset.ok(), None),
                    Err(_) => (member.listed_now(), Some(member.serving.app.clone())),
                }
            }
        });
        let (toolsets, late): (Vec<_>, Vec<_>) = found.await.into_iter().unzip();
        let mut answer = search::answer(&query, &Vec::from_iter(toolsets.into_iter().flatten()));
        let late = Vec::from_iter(late.into_iter().flatten()).join(", ");
        if !late.is_empty() {
            answer += &format!("\nStill being learned, so a later search may find more: {late}.");
        }
        Ok(Reply::text(self.redact(answer)))
    }

    fn redact(&self, text: String) -> String {
        self.members.iter().fold(text, |text, member| member.commands.serving.runner.redact(&text))
    }
}

impl Toolbox for ProgramSet {
    fn about(&self) -> About {
        let servings = || self.members.iter().map(|it| &it.commands.serving);

        let place = Some(self.members[0].commands.serving.place())
            .filter(|first| servings().all(|it| it.place() == *first));
        let mut text = format!(
            "These tools run {}{}. A command is named with its program. {}",
            self.names().join(", "),
            place.unwrap_or_default(),
            usage(true, servings().any(|it| it.has_hatches()))
        );
        for serving in servings() {
            text.extend(
                serving.served.instructions.iter().map(|own| format!("\n{}: {own}", serving.app)),
            );
        }
        for Absent { name, why } in &self.absent {
            text += &format!(
                "\n{name} is not available: {}",
                shorten(&why.to_string(), MAX_REASON_BYTES)
            );
        }
        About {
            name: self.name.clone(),
            version: self.members[0].commands.serving.served.version.clone(),
            instructions: Some(self.redact(text)),
        }
    }

    fn set_roots(&self, roots: &Roots) {
        self.members.iter().for_each(|it| it.commands.set_roots(roots));
    }

    fn wants_roots(&self) -> bool {
        self.members.iter().any(|it| it.commands.wants_roots())
    }

    fn list(&self) -> BoxFuture<'_, Result<Arc<[Tool]>, String>> {
        Box::pin(async { self.lister.list().await.ok_or_else(|| none_serves().to_string()) })
    }

    fn call<'a>(
        &'a self,
        name: &'a str,
        arguments: Arguments,
        context: Context,
    ) -> BoxFuture<'a, Option<Reply>> {
        Box::pin(async move {
            self.answer(name, arguments, context).await.map_or_else(Refusal::into_reply, Some)
        })
    }

    fn answer<'a>(
        &'a self,
        name: &'a str,
        arguments: Arguments,
        context: Context,
    ) -> BoxFuture<'a, Result<Reply, Refusal>> {
        Box::pin(async move {
            if self.built_in.find(name) == Some(BuiltIn::FindCommand) {
                return self.search(name, arguments).await;
            }
            let routed = self.route(ToolRequest { name, arguments: &arguments });
            // Only a program can tell which of a call's arguments are secret.
            let (member, arguments) =
                routed.inspect_err(|_| drop(context.record().withhold_arguments()))?;
            member.answer(name, arguments, context).await
        })
    }

    fn skips_queue(&self, name: &str) -> bool {
        self.built_in.find(name) == Some(BuiltIn::ReadOutput)
    }

    fn changes(&self) -> Option<watch::Receiver<()>> {
        Some(self.lister.changes.subscribe())
    }

    fn checked(&self) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async {
            let attend = |member: Arc<Commands>| {
                let changes = self.lister.changes.clone();
                async move {
                    if let Some(mut own) = member.changes() {
                        tokio::spawn(async move {
                            while own.changed().await.is_ok() {
                                changes.send_replace(());
                            }
                        });
                    }
                    let verdict = member.checked().await;
                    verdict.clone().unwrap_or_else(|why| {
                        report(&Absent { name: member.serving.app.clone(), why })
                    });
                    tokio::spawn(async move { member.background("").await });
                    verdict.is_ok()
                }
            };
            each(self.members.iter(), attend)
                .await
                .contains(&true)
                .then_some(())
                .ok_or_else(none_serves)
        })
    }

    fn close(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            drop(each(self.members.iter(), |it| async move { it.close().await }).await)
        })
    }
}

/// Does `work` for all `members` at once, and gives the results in their order.
async fn each<'a, T: Send + 'static, F: Future<Output = T> + Send + 'static>(
    members: impl Iterator<Item = &'a Started>,
    work: impl Fn(Arc<Commands>) -> F,
) -> Vec<T> {
    let mut tasks = JoinSet::new();
    for (index, member) in members.enumerate() {
        let work = work(member.commands.clone());
        tasks.spawn(async move { (index, work.await) });
    }
    let mut results = tasks.join_all().await;
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Stands between a program's name and the reason, in the warning that `doctor` looks for.
pub(crate) const LEFT_OUT: &str = " is left out: ";

fn report(Absent { name, why }: &Absent) {
    eprintln!("warning: {name}{LEFT_OUT}{why}");
}

fn none_serves() -> Error {
    Error::new("none of the programs can be served")
}
