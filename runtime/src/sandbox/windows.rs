//! The sandbox of Windows, for probes alone: low integrity and no privileges. Such a process can
//! change only files, keys and processes that are labelled low too. It keeps the network.

use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{FromRawHandle, OwnedHandle};
use std::path::Path;
use std::process::Command;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{HANDLE, LocalFree};
use windows_sys::Win32::Security::Authorization::{
    ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1, SE_FILE_OBJECT,
    SetNamedSecurityInfoW,
};
use windows_sys::Win32::Security::{
    AdjustTokenPrivileges, CreateWellKnownSid, GetSecurityDescriptorSacl, GetTokenInformation,
    LABEL_SECURITY_INFORMATION, LUID_AND_ATTRIBUTES, SE_PRIVILEGE_ENABLED_BY_DEFAULT,
    SE_PRIVILEGE_REMOVED, SID_AND_ATTRIBUTES, SetTokenInformation, TOKEN_ADJUST_DEFAULT,
    TOKEN_ADJUST_PRIVILEGES, TOKEN_MANDATORY_LABEL, TOKEN_QUERY, TokenIntegrityLevel,
    TokenPrivileges, WinLowLabelSid,
};
use windows_sys::Win32::System::Threading::OpenProcessToken;
use windows_sys::core::{BOOL, w};

use super::{Purpose, Rules};

/// `SE_GROUP_INTEGRITY`.
const IS_INTEGRITY_LEVEL: u32 = 0x20;

pub(crate) struct Sandbox;

impl Sandbox {
    #[cfg(feature = "wrap")]
    pub(crate) const BARS_SOCKETS: bool = false;

    pub(crate) fn check(purpose: Purpose) -> io::Result<()> {
        match purpose {
            Purpose::Probe => Ok(()),
            _ => Err(io::Error::other("on Windows only requests for help can be confined")),
        }
    }

    pub(crate) fn new(rules: Rules) -> io::Result<Self> {
        Self::check(rules.purpose)?;
        for folder in &rules.writable {
            // Some file systems keep no labels, and most probes write nothing.
            label_low(folder).ok();
        }
        Ok(Self)
    }

    pub(crate) fn command(&self, executable: &Path) -> io::Result<Command> {
        Ok(Command::new(executable))
    }

    pub(crate) fn is_sealed(&self) -> bool {
        true
    }
}

/// Confines a process that is still suspended. Its children inherit that.
pub(crate) fn restrict(process: HANDLE) -> io::Result<()> {
    let access = TOKEN_QUERY | TOKEN_ADJUST_DEFAULT | TOKEN_ADJUST_PRIVILEGES;
    let mut token = null_mut();
    // SAFETY: on success the new handle is ours alone.
    let _closed_at_the_end = unsafe {
        checked(OpenProcessToken(process, access, &raw mut token))?;
        OwnedHandle::from_raw_handle(token)
    };
    remove_privileges(token)?;
    let mut low = [0u32; 17];
    let mut size = size_of_val(&low) as u32;
    // SAFETY: `low` has room for any SID, and outlives the label that points to it.
    unsafe {
        checked(CreateWellKnownSid(
            WinLowLabelSid,
            null_mut(),
            low.as_mut_ptr().cast(),
            &raw mut size,
        ))?;
        let label =
            SID_AND_ATTRIBUTES { Sid: low.as_mut_ptr().cast(), Attributes: IS_INTEGRITY_LEVEL };
        let label = TOKEN_MANDATORY_LABEL { Label: label };
        let size = size_of_val(&label) as u32 + size;
        checked(SetTokenInformation(token, TokenIntegrityLevel, (&raw const label).cast(), size))
    }
}

/// An administrator's would override any label. Those that are on by default, as for passing through folders, stay.
fn remove_privileges(token: HANDLE) -> io::Result<()> {
    /// `TOKEN_PRIVILEGES`, with room for more than Windows defines.
    #[repr(C)]
    struct Privileges {
        count: u32,
        all: [LUID_AND_ATTRIBUTES; 64],
    }
    let mut held = Privileges { count: 0, all: [LUID_AND_ATTRIBUTES::default(); 64] };
    let mut size = size_of_val(&held) as u32;
    // SAFETY: `held` has that size, and the layout that both functions expect.
    unsafe {
        checked(GetTokenInformation(
            token,
            TokenPrivileges,
            (&raw mut held).cast(),
            size,
            &raw mut size,
        ))?;
        for privilege in
            held.all.iter_mut().filter(|it| it.Attributes & SE_PRIVILEGE_ENABLED_BY_DEFAULT == 0)
        {
            privilege.Attributes = SE_PRIVILEGE_REMOVED;
        }
        checked(AdjustTokenPrivileges(
            token,
            0,
            (&raw const held).cast(),
            0,
            null_mut(),
            null_mut(),
        ))
    }
}

/// Lets a process of low integrity write in `folder`, and in all that it holds.
fn label_low(folder: &Path) -> io::Result<()> {
    let path: Vec<u16> = folder.as_os_str().encode_wide().chain([0]).collect();
    let (mut descriptor, mut label, mut is_present, mut is_default) =
        (null_mut(), null_mut(), 0, 0);
    // SAFETY: `label` points into `descriptor`, which is freed after its last use.
    unsafe {
        let low = w!("S:(ML;OICI;NW;;;LW)");
        checked(ConvertStringSecurityDescriptorToSecurityDescriptorW(
            low,
            SDDL_REVISION_1,
            &raw mut descriptor,
            null_mut(),
        ))?;
        GetSecurityDescriptorSacl(
            descriptor,
            &raw mut is_present,
            &raw mut label,
            &raw mut is_default,
        );
        let what = LABEL_SECURITY_INFORMATION;
        let status = SetNamedSecurityInfoW(
            path.as_ptr(),
            SE_FILE_OBJECT,
            what,
            null_mut(),
            null_mut(),
            null(),
            label,
        );
        LocalFree(descriptor);
        if status == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(status.cast_signed())) }
    }
}

pub(crate) fn checked(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
