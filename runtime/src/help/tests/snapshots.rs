//! Each file in `tests/pages` is the help of `shop`, and has a snapshot of its model. Its name is
//! `FRAMEWORK[_VARIANT][.COMMAND]...txt`. `INSTA_UPDATE=always cargo test` writes the snapshots.

use std::collections::BTreeSet;
use std::fs;

use super::read;
use crate::frameworks::{ALL, Marks};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pages");

/// Each page's name, without its ending, and its text.
pub(super) fn pages() -> Vec<(String, String)> {
    let files: BTreeSet<_> =
        fs::read_dir(FOLDER).unwrap().map(|file| file.unwrap().path()).collect();
    let texts = files.iter().filter(|file| file.extension().is_some_and(|ending| ending == "txt"));
    texts
        .map(|file| {
            (file.file_stem().unwrap().to_str().unwrap().into(), fs::read_to_string(file).unwrap())
        })
        .collect()
}

#[test]
fn every_framework_is_told_from_its_page_and_read_as_before() {
    let mut told = BTreeSet::new();
    for (name, text) in pages() {
        let (variant, path) = name.split_once('.').unwrap_or((&name, ""));
        let command = read(&path.replace('.', " "), &text).command;
        let framework = command.framework.clone().unwrap_or("handwritten".into());
        assert_eq!(variant.split('_').next(), Some(&*framework), "{name}");
        told.insert(framework);
        insta::with_settings!({snapshot_path => FOLDER, prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(&*name, toml_edit::ser::to_string_pretty(&command).unwrap());
        });
    }
    let has_marks = ALL.iter().filter(|it| !matches!(it.marks, Marks::None));
    let untold: Vec<_> = has_marks.map(|it| it.name).filter(|name| !told.contains(*name)).collect();
    assert!(untold.is_empty(), "write a page for {untold:?}");
}
