//! Ranks commands for a plainly worded request: BM25 over weighted fields, corrected for how well
//! the request as a whole fits a command's name, its summary or one passage of its help.

mod document;
mod field;
mod index;
mod rank;
mod readings;
mod request;
mod synonyms;
mod terms;
mod twins;

pub(crate) use document::Document;
pub(crate) use index::Index;
