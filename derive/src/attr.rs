//! Reads `#[mcp(...)]`.

use proc_macro2::Span;
use syn::meta::ParseNestedMeta;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Ident, Lit, LitBool, LitStr, Meta, Result, Token, Type};

const MAX_TOOL_NAME_BYTES: usize = 46;
const MAX_PARAMETER_NAME_BYTES: usize = 64;

/// Each key of a command, with an example of it.
const COMMAND_KEYS: &[(&str, &str)] = &[
    ("skip", "skip"),
    ("name", r#"name = "list_items""#),
    ("title", r#"title = "List items""#),
    ("description", r#"description = "Lists the items""#),
    ("read_only", "read_only"),
    ("destructive", "destructive"),
    ("idempotent", "idempotent"),
    ("open_world", "open_world"),
    ("confirm", "confirm"),
    ("output", "output = Vec<Item>"),
    ("success_codes", "success_codes = [0, 1]"),
    ("timeout", "timeout = 30"),
    ("pin", r#"pin = "--json""#),
    ("handler", "handler = list_items"),
];

/// Each key of a field, with an example of it.
const FIELD_KEYS: &[(&str, &str)] = &[
    ("skip", "skip"),
    ("config", "config"),
    ("name", r#"name = "file_path""#),
    ("description", r#"description = "The file to read""#),
    ("pin", r#"pin = "json""#),
    ("secret", "secret"),
    ("more_than_read", "more_than_read"),
    ("schema", "schema = u64"),
];

/// What an attribute stands on.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Command,
    Field,
}

/// One setting. Its key is kept so that an error can point at it.
pub struct Setting {
    pub key: Ident,
    pub value: Value,
}

pub enum Value {
    Skip,
    Config,
    Confirm,
    Secret,
    MoreThanRead,
    Name(LitStr),
    Title(Expr),
    Description(Expr),
    /// The annotation that the key names.
    Annotation(bool),
    Output(Type),
    SuccessCodes(Vec<Expr>),
    Timeout(f64),
    Pin(Option<LitStr>),
    Handler(Expr),
    Schema(Option<Type>),
}

impl Target {
    fn keys(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Command => COMMAND_KEYS,
            Self::Field => FIELD_KEYS,
        }
    }

    fn example(self, key: &str) -> Option<&'static str> {
        self.keys().iter().find(|(known, _)| *known == key).map(|(_, example)| *example)
    }

    fn unknown_key(self, key: &str) -> String {
        match self {
            Self::Command if Self::Field.example(key).is_some() => {
                return format!("`{key}` describes an argument: move it to a field");
            }
            Self::Field if Self::Command.example(key).is_some() => {
                return format!(
                    "`{key}` describes a command: move it to the variant or the struct"
                );
            }
            _ => {}
        }
        let similarity = |known: &str| strsim::jaro_winkler(&key.to_lowercase(), known);
        let known = self.keys().iter().map(|(known, _)| *known);
        match known.clone().max_by(|a, b| similarity(a).total_cmp(&similarity(b))) {
            Some(nearest) if similarity(nearest) > 0.8 => {
                format!("unknown setting `{key}`; did you mean `{nearest}`?")
            }
            _ => {
                let known = known.collect::<Vec<_>>().join(", ");
                format!("unknown setting `{key}`; the settings here are: {known}")
            }
        }
    }
}

/// The settings in all the `#[mcp]` attributes of one item.
pub fn read(attributes: &[Attribute], target: Target) -> Result<Vec<Setting>> {
    let mut settings = Vec::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("mcp")) {
        if !matches!(attribute.meta, Meta::List(_)) {
            let message = "write the settings in parentheses, as in `#[mcp(skip)]`";
            return Err(Error::new_spanned(&attribute.meta, message));
        }
        attribute.parse_nested_meta(|meta| {
            settings.push(read_setting(&meta, target)?);
            Ok(())
        })?;
    }
    Ok(settings)
}

fn read_setting(meta: &ParseNestedMeta<'_>, target: Target) -> Result<Setting> {
    let key = meta.path.require_ident()?.clone();
    let word = key.to_string();
    let Some(example) = target.example(&word) else {
        return Err(Error::new(key.span(), target.unknown_key(&word)));
    };
    let value = read_value(meta, &word, target)
        .ok()
        .filter(|_| meta.input.is_empty() || meta.input.peek(Token![,]))
        .ok_or_else(|| Error::new(key.span(), format!("write this as `#[mcp({example})]`")))?;
    check_value(&key, &value, target)?;
    Ok(Setting { key, value })
}

fn read_value(meta: &ParseNestedMeta<'_>, key: &str, target: Target) -> Result<Value> {
    let has_value = meta.input.peek(Token![=]);
    Ok(match key {
        "skip" => Value::Skip,
        "config" => Value::Config,
        "confirm" => Value::Confirm,
        "secret" => Value::Secret,
        "more_than_read" => Value::MoreThanRead,
        "name" => Value::Name(meta.value()?.parse()?),
        "title" => Value::Title(meta.value()?.parse()?),
        "description" => Value::Description(meta.value()?.parse()?),
        "output" => Value::Output(meta.value()?.parse()?),
        "handler" => Value::Handler(Expr::Path(meta.value()?.parse()?)),
        "schema" if has_value => Value::Schema(Some(meta.value()?.parse()?)),
        "schema" => Value::Schema(None),
        "pin" if !has_value && target == Target::Field => Value::Pin(None),
        "pin" => Value::Pin(Some(meta.value()?.parse()?)),
        "timeout" => Value::Timeout(match meta.value()?.parse()? {
            Lit::Int(seconds) if seconds.suffix().is_empty() => seconds.base10_parse()?,
            Lit::Float(seconds) if seconds.suffix().is_empty() => seconds.base10_parse()?,
            other => return Err(Error::new(other.span(), "not a number")),
        }),
        "success_codes" => {
            let (input, codes);
            input = meta.value()?;
            syn::bracketed!(codes in input);
            let codes = Punctuated::<Expr, Token![,]>::parse_separated_nonempty(&codes)?;
            Value::SuccessCodes(codes.into_iter().collect())
        }
        _ if has_value => Value::Annotation(meta.value()?.parse::<LitBool>()?.value),
        _ => Value::Annotation(true),
    })
}

fn check_value(key: &Ident, value: &Value, target: Target) -> Result<()> {
    let refuse = |span: Span, message: &str| Err(Error::new(span, message));
    match value {
        Value::Name(name) => {
            let longest = match target {
                Target::Command => MAX_TOOL_NAME_BYTES,
                Target::Field => MAX_PARAMETER_NAME_BYTES,
            };
            let text = name.value();
            let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
            if is_plain && (1..=longest).contains(&text.len()) {
                return Ok(());
            }
            refuse(name.span(), &format!("use 1 to {longest} letters, digits, `_` or `-`"))
        }
        Value::Pin(Some(flag)) if target == Target::Command && !flag.value().starts_with('-') => {
            refuse(flag.span(), r#"write the flag as it is typed: "--json" or "--format=json""#)
        }
        Value::Timeout(seconds) if *seconds <= 0.0 => {
            refuse(key.span(), "give a number of seconds above zero")
        }
        Value::Title(Expr::Lit(text)) | Value::Description(Expr::Lit(text))
            if !matches!(text.lit, Lit::Str(_)) =>
        {
            refuse(text.span(), "write this as a string")
        }
        _ => Ok(()),
    }
}
