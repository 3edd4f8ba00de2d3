//! Several programs behind one server, with one listing and one of each of our own tools.

mod lister;
mod listing;
mod programs;
mod routing;
mod search;
mod toolbox;

pub(crate) use programs::{Absent, Member, Programs};
pub(crate) use toolbox::{LEFT_OUT, ProgramSet};
