//! What a shell pipes into a command.

use std::convert::Infallible;
use std::io::{IsTerminal, stdin};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::time::sleep;

use crate::{Call, files};

/// After this long, a person is told what the command is waiting for.
const QUIET_WAIT: Duration = Duration::from_secs(3);
const IF_NONE: &str = "If there is no input, add `< /dev/null`.";

/// All of standard input, unless it is blank, a terminal or a client's connection.
pub async fn input(limit: Duration, call: &Call) -> Result<Option<String>> {
    if !call.is_from_shell() || stdin().is_terminal() {
        return Ok(None);
    }
    // A slow writer cannot be told from none, and a question without its input would be paid for.
    let notice = async {
        sleep(QUIET_WAIT).await;
        eprintln!("Waiting for standard input to end. {IF_NONE}");
        std::future::pending::<Infallible>().await
    };
    let text = tokio::select! {
        text = tokio::task::spawn_blocking(|| files::text_from(stdin())) => text?,
        () = call.cancelled() => bail!("The call was cancelled."),
        never = notice => match never {},
        () = sleep(limit) => bail!(
            "Standard input did not end in {} ms, so Claude was not asked. Raise --timeout. \
             {IF_NONE}",
            limit.as_millis()
        ),
    };
    Ok(Some(text.context("Cannot use the piped input")?).filter(|text| !text.trim().is_empty()))
}
