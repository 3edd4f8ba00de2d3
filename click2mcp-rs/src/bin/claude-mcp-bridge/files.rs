//! The files that a call names, confined to its working directory.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

const MAX_FILES: usize = 20;
const MAX_TEXT_MB: u64 = 1;
const MAX_IMAGE_MB: u64 = 5;

pub enum Attachment {
    Text {
        name: String,
        text: String,
    },
    /// Claude opens an image itself.
    Image(PathBuf),
}

impl Attachment {
    pub fn is_image(&self) -> bool {
        matches!(self, Self::Image(_))
    }

    fn section(&self) -> String {
        match self {
            Self::Text { name, text } => quoted(name, text),
            Self::Image(path) => {
                format!("Look at this image with the Read tool: {}", path.display())
            }
        }
    }
}

/// A file's text, marked off from the rest of a prompt.
pub fn quoted(name: &str, text: &str) -> String {
    format!("<file path={name:?}>\n{text}\n</file>")
}

/// The files, and then the prompt that refers to them.
pub fn with_prompt(files: &[Attachment], prompt: String) -> String {
    files.iter().map(Attachment::section).chain([prompt]).collect::<Vec<_>>().join("\n\n")
}

/// Loads the named files. `root` has had its symlinks resolved.
pub async fn attach(root: &Path, names: Vec<String>) -> Result<Vec<Attachment>> {
    ensure!(names.len() <= MAX_FILES, "Too many files: {}. The limit is {MAX_FILES}.", names.len());
    let root = root.to_owned();
    let load = move |name: &String| load(&root, name).with_context(|| format!("Cannot use {name}"));
    tokio::task::spawn_blocking(move || names.iter().map(load).collect()).await?
}

fn load(root: &Path, name: &str) -> Result<Attachment> {
    let path = root.join(name).canonicalize()?;
    ensure!(path.starts_with(root), "it is outside the working directory, {}", root.display());
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    match extension.to_str() {
        Some("png" | "jpg" | "jpeg" | "gif" | "webp") => {
            check_size(&path, MAX_IMAGE_MB)?;
            Ok(Attachment::Image(path))
        }
        Some("bmp") => bail!("Claude Code cannot read BMP images; convert it to PNG"),
        _ => Ok(Attachment::Text { name: name.into(), text: read_text(&path)? }),
    }
}

/// The text of a regular file. A symlink is not followed.
pub fn read_text(path: &Path) -> Result<String> {
    check_size(path, MAX_TEXT_MB)?;
    text_from(File::open(path)?)
}

pub fn text_from(source: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    let size = source.take((MAX_TEXT_MB << 20) + 1).read_to_end(&mut bytes)? as u64;
    ensure!(size <= MAX_TEXT_MB << 20, "it is too large: the limit is {MAX_TEXT_MB} MB");
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.context("it is binary, or text that is not saved as UTF-8")?;
    Ok(text.trim_start_matches('\u{feff}').into())
}

fn check_size(path: &Path, max_mb: u64) -> Result<()> {
    let metadata = path.symlink_metadata()?;
    ensure!(metadata.is_file(), "it is not a regular file");
    let size = metadata.len();
    ensure!(size <= max_mb << 20, "it is too large: {size} bytes, and the limit is {max_mb} MB");
    Ok(())
}
