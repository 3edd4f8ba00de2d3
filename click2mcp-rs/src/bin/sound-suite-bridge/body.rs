//! What the backend sent, kept as text so that no key moves and no number is rounded.

use std::collections::HashMap;

use cli2mcp::Reply;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

pub struct Body(pub String);

impl Body {
    pub fn new(bytes: &[u8]) -> Self {
        Self(String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').to_owned())
    }

    pub fn is_json(&self) -> bool {
        serde_json::from_str::<&RawValue>(&self.0).is_ok()
    }

    pub fn starts_as_html(&self) -> bool {
        let start = self.0.trim_start();
        ["<!doctype html", "<html"]
            .iter()
            .any(|tag| start.get(..tag.len()).is_some_and(|head| head.eq_ignore_ascii_case(tag)))
    }

    /// One field of an object. The others are not interpreted, so they cannot make this fail.
    pub fn field<'a, T: Deserialize<'a>>(&'a self, name: &str) -> Option<T> {
        serde_json::from_str(self.fields()?.get(name)?.get()).ok()
    }

    fn fields(&self) -> Option<HashMap<String, &RawValue>> {
        serde_json::from_str(&self.0).ok()
    }

    /// `[CODE] message`, if this is the API's error object. Whatever else came follows it.
    pub fn coded_error(&self) -> Option<String> {
        let error: HashMap<String, &RawValue> = self.field("error")?;
        let text = |name| serde_json::from_str::<String>(error.get(name)?.get()).ok();
        let summary = format!("[{}] {}", text("code")?, text("message")?);
        let has_more = error.len() > 2 || self.fields()?.len() > 1;
        Some(if has_more { format!("{summary}\n{}", indent(&self.0)) } else { summary })
    }

    /// The text of a failure that came with a successful status. A job's status is not one: its
    /// `error` describes the job.
    pub fn reported_error(&self) -> Option<String> {
        // A backend that lists its tools in MCP's shape may fail in that shape too.
        if self.field("isError") == Some(true) && self.field::<Vec<&RawValue>>("content").is_some()
        {
            return Some(indent(&self.0));
        }
        let error = self.field::<&RawValue>("error")?.get();
        let is_falsy = ["null", "false", "0", r#""""#].contains(&error);
        let has = |name| self.field::<String>(name).is_some();
        let is_job_status = || has("error") && has("status") && (has("id") || has("jobId"));
        (!is_falsy && !is_job_status())
            .then(|| self.coded_error().unwrap_or_else(|| indent(&self.0)))
    }

    /// A successful result: the text, and an object also as data if that changes no number.
    pub fn into_reply(self) -> Reply {
        if !self.is_json() {
            return Reply::text(self.0);
        }
        let structured = match cli2mcp::exact_json(&self.0) {
            Some(Value::Object(object)) => Some(object),
            _ => None,
        };
        Reply { structured, ..Reply::text(indent(&self.0)) }
    }
}

impl From<&RawValue> for Body {
    fn from(json: &RawValue) -> Self {
        Self(json.get().to_owned())
    }
}

/// Lays out valid JSON with two spaces a level, changing nothing but the space between tokens.
fn indent(json: &str) -> String {
    // Without a cap, the output would grow with the square of the nesting.
    const MAX_DEPTH: usize = 128;
    let mut out = String::with_capacity(json.len() * 2);
    let (mut depth, mut in_string, mut escaped) = (0, false, false);
    for c in json.chars() {
        if in_string {
            (in_string, escaped) = (escaped || c != '"', !escaped && c == '\\');
            out.push(c);
            continue;
        }
        if c.is_ascii_whitespace() {
            continue;
        }
        let (follows_opening, closes) = (out.ends_with(['{', '[']), matches!(c, '}' | ']'));
        depth = depth + usize::from(follows_opening) - usize::from(closes);
        if follows_opening != closes || out.ends_with(',') {
            out.push('\n');
            out.extend(std::iter::repeat_n(' ', 2 * depth.min(MAX_DEPTH)));
        }
        out.push(c);
        if c == ':' {
            out.push(' ');
        }
        in_string = c == '"';
    }
    out
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_layout_is_the_usual_one() {
        for value in [
            json!({"z": [], "a": {}, "m": [1, [2, {"k": null}], {}], "s": "{[,: \\\" \\"}),
            json!([[], [[]], "\\", ",", "é\n"]),
            json!("a, b"),
            json!(1.5),
        ] {
            let pretty = serde_json::to_string_pretty(&value).unwrap();
            assert_eq!(indent(&value.to_string()), pretty);
            assert_eq!(indent(&pretty), pretty);
        }
    }

    #[test]
    fn tokens_keep_their_spelling() {
        assert_eq!(indent(r#"[1e400,1.10,"\ud800"]"#), "[\n  1e400,\n  1.10,\n  \"\\ud800\"\n]");
    }
}
