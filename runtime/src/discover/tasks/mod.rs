//! A project's tasks as commands of the program that runs them.

mod justfile;
mod makefile;
mod package_json;
mod reading;
mod source;
mod task;

pub(crate) use source::TaskSource;
