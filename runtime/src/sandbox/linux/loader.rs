//! The dynamic loader that a program names, which the kernel executes in its place. See elf(5).

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::mem::offset_of;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libc::{Elf64_Ehdr as Header, Elf64_Phdr as Segment};

/// `None` for a program that is linked statically, or is no 64-bit ELF file.
pub(super) fn loader_of(program: &Path) -> Option<PathBuf> {
    let file = File::open(program).ok()?;
    let number = |at: u64, offset: usize, size: usize| {
        let mut bytes = [0; 8];
        file.read_exact_at(&mut bytes[..size], at.checked_add(offset as u64)?).ok()?;
        Some(u64::from_le_bytes(bytes))
    };
    let (table, count) =
        (number(0, offset_of!(Header, e_phoff), 8)?, number(0, offset_of!(Header, e_phnum), 2)?);
    let segment = (0..count)
        .filter_map(|index| table.checked_add(index * size_of::<Segment>() as u64))
        .find(|at| number(*at, offset_of!(Segment, p_type), 4) == Some(libc::PT_INTERP.into()))?;
    let mut name = [0; libc::PATH_MAX as usize];
    file.read_at(&mut name, number(segment, offset_of!(Segment, p_offset), 8)?).ok()?;
    Some(OsStr::from_bytes(CStr::from_bytes_until_nul(&name).ok()?.to_bytes()).into())
}
