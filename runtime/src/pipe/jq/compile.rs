//! From a filter's text to what jaq runs.

use jaq_core::compile::Undefined;
use jaq_core::load::parse::{Def, Term};
use jaq_core::load::{self, Arena, File, Lexer, Loader, Parser, lex::Token};
use jaq_core::{Compiler, Filter};

use super::functions::{self, Data};
use super::request::Request;
use super::rewrite::rewrite;
use crate::refusal::Refusal;
use crate::text::quoted;

/// The definitions of jaq's library that agree with jq's. `library.jq` has the others.
const FROM_JAQ: &str = "error not select tostring repeat recurse while until paths map \
    first last isempty all any to_entries add min_by max_by min max unique_by unique";
/// Those of jq that read the machine.
const OUTSIDE: &str =
    "env $ENV input_filename $__prog_args localtime strflocaltime get_search_list";
/// The filter becomes a definition, since jaq's loader takes only text otherwise.
const MAIN: &str = "_main";

pub(super) fn compile(request: &Request) -> Result<Filter<Data>, Refusal> {
    let mut body = parse(&request.filter)?;
    rewrite(&mut body).map_err(bad)?;
    let is_same = |def: &Def<&str>| FROM_JAQ.split(' ').any(|name| name == def.name);
    let own = load::parse(include_str!("library.jq"), |parser| parser.defs());
    let library = jaq_core::defs().chain(jaq_std::defs()).filter(is_same);
    let library =
        library.chain(own.expect("the library is well formed")).map(|def| def as Def<&str>);
    let arena = Arena::default();
    let modules = Loader::new(library.chain([Def { name: MAIN, args: Vec::new(), body }]))
        .load(&arena, File { code: MAIN, path: () })
        .expect("a name is well formed");
    Compiler::default()
        .with_funs(functions::all())
        .with_global_vars(request.variables.iter().map(|(name, _)| &**name))
        .compile(modules)
        .map_err(|errors| {
            let (name, kind) = &errors[0].1[0];
            match kind {
                _ if OUTSIDE.split(' ').any(|it| it == *name) => {
                    bad(format!("uses {name}, but a pipe reads no file or variable"))
                        .hint("Pass values with --arg.")
                }
                Undefined::Filter(count) => {
                    bad(format!("uses {name}/{count}, which is not defined here"))
                }
                _ => bad(format!("uses {name}, which is not defined here")),
            }
        })
}

fn parse(text: &str) -> Result<Term<&str>, Refusal> {
    let lacks = |wanted: &str, rest: &str| {
        let place = if rest.is_empty() { "its end".into() } else { quoted(rest) };
        bad(format!("cannot be read: expected {wanted} at {place}"))
            .hint("Put the whole filter in single quotes.")
    };
    let tokens =
        Lexer::new(text).lex().map_err(|errors| lacks(errors[0].0.as_str(), errors[0].1))?;
    match tokens.first() {
        None => Ok(Term::Id),
        Some(Token(word @ ("import" | "include" | "module"), _)) => {
            Err(bad(format!("uses {word}, but a pipe reads no file")))
        }
        Some(_) => Parser::new(&tokens).parse(|parser| parser.term()).map_err(|errors| {
            let (wanted, found) = &errors[0];
            lacks(
                wanted.as_str(),
                found.map_or("", |token| &text[load::span(text, token.0).start..]),
            )
        }),
    }
}

fn bad(why: impl std::fmt::Display) -> Refusal {
    Refusal::invalid(format!("gives jq a filter that {why}."))
}
