//! The system's table of processes.

/// One process that has not ended.
pub(super) struct Row {
    pub pid: i32,
    pub parent: i32,
    pub group: i32,
    pub session: i32,
    /// When it started, where the system tells. With `pid`, this survives the reuse of numbers.
    pub started: u64,
    /// Its environment holds the entry that was asked for.
    pub marked: bool,
}

#[cfg(target_os = "linux")]
pub(super) fn read(entry: &str) -> Vec<Row> {
    use std::fs;

    let read_row = |pid: i32| {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        // The name comes first, and may hold anything. See proc_pid_stat(5) for the rest.
        let fields: Vec<&str> = stat.rsplit_once(')')?.1.split_whitespace().collect();
        let threads: u32 = fields.get(17)?.parse().ok()?;
        if matches!(fields[0], "Z" | "X") && threads <= 1 {
            return None;
        }
        Some(Row {
            pid,
            parent: fields[1].parse().ok()?,
            group: fields[2].parse().ok()?,
            session: fields[3].parse().ok()?,
            started: fields.get(19)?.parse().ok()?,
            marked: false,
        })
    };
    // A /proc of another PID namespace would have us signal strangers.
    let us = std::process::id();
    if !fs::read_link("/proc/self").is_ok_and(|link| link.as_os_str() == &*us.to_string()) {
        return Vec::new();
    }
    let our_start = read_row(us.cast_signed()).map_or(0, |row| row.started);
    let pids = fs::read_dir("/proc").into_iter().flatten().flatten();
    pids.filter_map(|folder| read_row(folder.file_name().to_str()?.parse().ok()?))
        .filter(|row| row.started >= our_start)
        .map(|row| {
            let environment = fs::read(format!("/proc/{}/environ", row.pid)).unwrap_or_default();
            Row { marked: environment.split(|&b| b == 0).any(|e| e == entry.as_bytes()), ..row }
        })
        .collect()
}

#[cfg(not(target_os = "linux"))]
pub(super) fn read(entry: &str) -> Vec<Row> {
    let with_environment = if cfg!(target_os = "macos") { "-E" } else { "-e" };
    let listing = std::process::Command::new("/bin/ps")
        .args(["-axww", with_environment, "-o", "pid,ppid,pgid,stat,command"])
        .output()
        .map(|output| output.stdout)
        .unwrap_or_default();
    let read_row = |line: &str| {
        let mut fields = line.split_whitespace();
        let mut number = || fields.next()?.parse().ok();
        let (pid, parent, group) = (number()?, number()?, number()?);
        let ended = fields.next()?.starts_with('Z');
        // SAFETY: getsid takes no pointer.
        let session = unsafe { libc::getsid(pid) };
        let marked = fields.any(|word| word == entry);
        (!ended).then_some(Row { pid, parent, group, session, started: 0, marked })
    };
    String::from_utf8_lossy(&listing).lines().filter_map(read_row).collect()
}
