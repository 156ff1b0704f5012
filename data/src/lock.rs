//! Files and folders that one process owns.

use crate::{Error, InFile, Result};
use gridsmith_puzzles::text::printable;
use procfs_core::FromRead;
use procfs_core::process::{MountInfo, MountInfos};
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Once};

const LOCK: &str = ".gridsmith-lock";
/// How the name of a file ends while it is written.
pub(crate) const PARTIAL: &str = ".gridsmith-partial";

/// A file that this process alone holds. It goes when it is dropped, with any folders that were made for it alone.
pub struct Lock {
    pub(crate) path: PathBuf,
    pub(crate) file: File,
    /// The innermost first.
    new_folders: Vec<PathBuf>,
}

#[derive(Clone, Copy)]
pub(crate) enum IfBusy {
    Refuse,
    Wait,
}

impl Lock {
    /// `guarded` is what the user is told is busy.
    pub(crate) fn take(folder: &Path, name: &str, guarded: &Path, if_busy: IfBusy) -> Result<Lock> {
        let new_folders = folder.ancestors().take_while(|folder| !folder.exists()).map(PathBuf::from).collect();
        fs::create_dir_all(folder).in_file(folder)?;
        let path = folder.join(name);
        let file = File::options().create(true).write(true).truncate(false).open(&path).in_file(guarded)?;
        let locked = match if_busy {
            IfBusy::Refuse => file.try_lock(),
            IfBusy::Wait => file.lock().map_err(TryLockError::Error),
        };
        match locked {
            Ok(()) if holds_on_one_node(&file) => warn_once(guarded, "has a flock that holds on this node only"),
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Err(Error::new(guarded, "another gridsmith is writing it")),
            Err(TryLockError::Error(error)) if has_no_locks(&error) => warn_once(guarded, "has no flock"),
            Err(TryLockError::Error(error)) => return Err(Error::new(guarded, format!("cannot lock it: {error}"))),
        }
        // Its last holder may have removed the file between our opening and our locking it.
        match if_busy {
            _ if is_at(&file, &path) => Ok(Lock { path, file, new_folders }),
            IfBusy::Refuse => Err(Error::new(guarded, "another gridsmith has just been writing it: try again")),
            IfBusy::Wait => Lock::take(folder, name, guarded, if_busy),
        }
    }

    /// Takes a folder that is new, empty, or ours because it holds one of `marks`.
    pub fn folder(folder: &Path, marks: &[&str]) -> Result<Lock> {
        Lock::take_folder(folder, marks, IfBusy::Refuse)
    }

    /// The same, but it waits for any other process that holds the folder.
    pub fn folder_when_free(folder: &Path, marks: &[&str]) -> Result<Lock> {
        Lock::take_folder(folder, marks, IfBusy::Wait)
    }

    fn take_folder(folder: &Path, marks: &[&str], if_busy: IfBusy) -> Result<Lock> {
        if is_standard_output(folder) {
            return Err(Error::new(folder, "this writes a folder, which cannot go to standard output: name one"));
        }
        let lock = Lock::take(folder, LOCK, folder, if_busy)?;
        if !marks.iter().any(|mark| folder.join(mark).exists()) {
            for entry in fs::read_dir(folder).in_file(folder)? {
                let name = entry.in_file(folder)?.file_name().to_string_lossy().into_owned();
                if name != LOCK && name != "lost+found" && !name.ends_with(PARTIAL) {
                    let cause = format!(
                        "it already holds '{name}', which this command did not make: choose a new or empty folder"
                    );
                    return Err(Error::new(folder, cause));
                }
            }
        }
        Ok(lock)
    }
}

/// Whether a path is `-`, which stands for standard output wherever one file is written.
pub fn is_standard_output(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// As on some Lustre and NFS mounts.
fn has_no_locks(error: &io::Error) -> bool {
    let lacks_them = [libc::ENOSYS, libc::ENOLCK, libc::EOPNOTSUPP, libc::EINVAL];
    error.raw_os_error().is_some_and(|number| lacks_them.contains(&number))
}

fn holds_on_one_node(file: &File) -> bool {
    static DEVICES: LazyLock<Vec<String>> = LazyLock::new(|| {
        let mounts = MountInfos::from_file("/proc/self/mountinfo").into_iter().flatten();
        mounts.filter(has_local_locks).map(|mount| mount.majmin).collect()
    });
    let device = file.metadata().map_or(0, |metadata| metadata.dev());
    DEVICES.contains(&format!("{}:{}", libc::major(device), libc::minor(device)))
}

/// Lustre's `localflock`, and NFS's `nolock` and `local_lock`.
fn has_local_locks(mount: &MountInfo) -> bool {
    mount.super_options.iter().any(|(option, value)| {
        matches!((&**option, value.as_deref()), ("localflock" | "nolock", _) | ("local_lock", Some("all" | "flock")))
    })
}

/// Every file that is written takes a lock, so this says it once for the process.
fn warn_once(path: &Path, lack: &str) {
    static WARNED: Once = Once::new();
    let path = printable(&path.to_string_lossy());
    let risk = "so nothing keeps a second gridsmith in the cluster from writing here at the same time";
    WARNED.call_once(|| _ = writeln!(io::stderr(), "warning: {path}: this file system {lack}, {risk}"));
}

fn is_at(file: &File, path: &Path) -> bool {
    matches!((file.metadata(), fs::metadata(path)), (Ok(held), Ok(named)) if held.ino() == named.ino())
}

impl Drop for Lock {
    fn drop(&mut self) {
        if is_at(&self.file, &self.path) {
            // A file left behind does no harm: the next command takes it over.
            _ = fs::remove_file(&self.path);
        }
        // This fails, as it should, on a folder that holds anything.
        _ = self.new_folders.iter().try_for_each(fs::remove_dir);
    }
}

#[test]
fn locks_that_hold_on_one_node_are_known_by_their_mounts() {
    let is_local = |options: &str| {
        has_local_locks(&MountInfo::from_line(&format!("36 35 0:53 / /work rw - nfs server:/work {options}")).unwrap())
    };
    assert!(["rw,localflock", "rw,nolock,local_lock=all", "rw,local_lock=flock"].into_iter().all(is_local));
    assert!(!["rw,flock", "rw,local_lock=none", "rw,local_lock=posix"].into_iter().any(is_local));
}
