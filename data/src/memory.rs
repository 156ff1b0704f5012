//! Refusing work that this machine's memory cannot hold, before any is taken.

use procfs_core::{FromRead, ProcessCGroup, ProcessCGroups};
use std::fs;
use std::path::Path;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// `what` needs about so many bytes, and `flags` are those that would make it need less.
pub fn check(bytes: u64, what: &str, flags: &str) -> Result<(), String> {
    let total = total();
    if bytes <= total {
        return Ok(());
    }
    let [needed, total] = [bytes, total].map(|bytes| bytes as f64 / 1e9);
    Err(format!("{what} needs about {needed:.1} GB of memory, and this process may have {total:.1} GB: lower {flags}"))
}

/// The machine's memory in bytes, or the less that a container or a scheduler allows this process.
pub fn total() -> u64 {
    let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let machine = System::new_with_specifics(ram).total_memory();
    // A system that does not tell has a total of 0.
    let machine = if machine == 0 { u64::MAX } else { machine };
    let cgroups = ProcessCGroups::from_file("/proc/self/cgroup").map_or_else(|_| Vec::new(), |cgroups| cgroups.0);
    machine.min(cgroup_limit(&cgroups, Path::new("/sys/fs/cgroup")))
}

/// The lowest limit of these cgroups and of those above them: Slurm sets its own on a job, and runs a task further down.
fn cgroup_limit(cgroups: &[ProcessCGroup], mount: &Path) -> u64 {
    let mut lowest = u64::MAX;
    for cgroup in cgroups {
        let (root, file) = match &*cgroup.controllers.concat() {
            "" => (mount.to_path_buf(), "memory.max"),
            "memory" => (mount.join("memory"), "memory.limit_in_bytes"),
            _ => continue,
        };
        for folder in Path::new(cgroup.pathname.trim_start_matches('/')).ancestors() {
            let limit = fs::read_to_string(root.join(folder).join(file)).unwrap_or_default();
            lowest = lowest.min(limit.trim().parse().unwrap_or(u64::MAX));
        }
    }
    lowest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jobs_limit_holds_for_its_tasks_in_both_versions_of_cgroups() {
        let mount = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("slurm/job_7/memory.max", "4000\n"),
            ("slurm/job_7/step_0/task_0/memory.max", "max\n"),
            ("slurm/job_8/memory.max", "10\n"),
            ("memory/slurm/job_7/memory.limit_in_bytes", "3000\n"),
            ("memory/slurm/job_7/step_0/memory.limit_in_bytes", "9223372036854771712\n"),
        ] {
            let path = mount.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, limit).unwrap();
        }
        let limit = |text: &str| cgroup_limit(&ProcessCGroups::from_read(text.as_bytes()).unwrap().0, mount.path());
        assert_eq!(limit("0::/slurm/job_7/step_0/task_0\n"), 4000);
        assert_eq!(limit("5:cpu:/slurm/job_8\n4:memory:/slurm/job_7/step_0\n0::/\n"), 3000);
        assert_eq!(limit("0::/\n"), u64::MAX);
    }
}
