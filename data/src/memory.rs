//! Refusing work that this machine's memory cannot hold, before any is taken.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// `what` needs about so many bytes, and `flags` are those that would make it need less.
pub fn check(bytes: u64, what: &str, flags: &str) -> Result<(), String> {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()));
    let total = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    // A system that does not tell has a total of 0.
    if total == 0 || bytes <= total {
        return Ok(());
    }
    let [needed, total] = [bytes, total].map(|bytes| bytes as f64 / 1e9);
    Err(format!("{what} needs about {needed:.1} GB of memory, and this machine has {total:.1} GB: lower {flags}"))
}
