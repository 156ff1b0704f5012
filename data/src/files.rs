//! Writing that survives a crash.

use crate::lock::{IfBusy, PARTIAL};
pub use crate::lock::{Lock, is_standard_output};
use crate::{Error, InFile, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

/// Far above the manifest of a billion boards.
const MAX_JSON_BYTES: u64 = 256 << 20;

/// What to do about a file that is already there with other contents. One with the same contents is left alone.
#[derive(Clone, Copy)]
pub enum Existing {
    /// It is in a folder of ours, under a name of ours.
    Replace,
    /// It may be the user's.
    Refuse,
    /// It is ours only if it holds this mark.
    ReplaceMarked(&'static str),
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

pub fn sha256_of_file(path: &Path) -> Result<String> {
    sha256_of_stream(File::open(path).in_file(path)?).in_file(path)
}

pub(crate) fn sha256_of_stream(mut stream: impl Read) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut stream, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}

/// Writes a file under a temporary name, syncs it and renames it, so that it is whole or absent.
pub fn write_with<T>(path: &Path, existing: Existing, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    if is_standard_output(path) {
        let mut out = BufWriter::new(io::stdout().lock());
        let result = fill(&mut out)?;
        return out.flush().in_file(path).map(|()| result);
    }
    let name =
        path.file_name().filter(|_| !path.is_dir()).ok_or("this is a folder, where a file is wanted").in_file(path)?;
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let partial = Lock::take(folder, &format!(".{}{PARTIAL}", name.to_string_lossy()), path, IfBusy::Refuse)?;
    partial.file.set_len(0).in_file(path)?;
    let mut out = BufWriter::with_capacity(1 << 16, &partial.file);
    let result = fill(&mut out)?;
    out.flush().in_file(path)?;

    if let Ok(old) = fs::metadata(path) {
        let same_length = old.is_file() && old.len() == partial.file.metadata().in_file(path)?.len();
        if same_length && sha256_of_file(path)? == sha256_of_file(&partial.path)? {
            return Ok(result);
        }
        let ours = match existing {
            Existing::Replace => true,
            Existing::Refuse => false,
            Existing::ReplaceMarked(mark) => old.is_file() && has_mark(path, mark).in_file(path)?,
        };
        if !ours {
            return Err(Error::new(path, "a different file is already there: remove it, or choose another name"));
        }
    }
    partial.file.sync_all().in_file(path)?;
    fs::rename(&partial.path, path).in_file(path)?;
    File::open(folder).and_then(|folder| folder.sync_all()).in_file(folder)?;
    Ok(result)
}

/// Whether a file has this text near its start or its end.
pub fn has_mark(path: &Path, mark: &str) -> io::Result<bool> {
    const NEAR: u64 = 1024;
    let (mut file, mut ends) = (File::open(path)?, Vec::new());
    Read::by_ref(&mut file).take(NEAR).read_to_end(&mut ends)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(NEAR)))?;
    file.take(NEAR).read_to_end(&mut ends)?;
    Ok(ends.windows(mark.len()).any(|window| window == mark.as_bytes()))
}

pub fn write(path: &Path, existing: Existing, bytes: &[u8]) -> Result<()> {
    write_with(path, existing, |out| out.write_all(bytes).in_file(path))
}

pub fn write_json(path: &Path, existing: Existing, value: &impl Serialize) -> Result<()> {
    write(path, existing, (serde_json::to_string_pretty(value).in_file(path)? + "\n").as_bytes())
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&fs::read(path).in_file(path)?).0.into())
}

/// Reads a JSON file whose `format` number must be at most `newest`.
pub fn read_versioned<T: DeserializeOwned>(path: &Path, newest: u32) -> Result<T> {
    let metadata = fs::metadata(path).in_file(path)?;
    if !metadata.is_file() || metadata.len() > MAX_JSON_BYTES {
        return Err(Error::new(path, format!("this is not a file of at most {MAX_JSON_BYTES} bytes")));
    }
    let text = &read_text(path)?;
    #[derive(serde::Deserialize)]
    struct Version {
        format: u64,
    }
    let Version { format } = serde_json::from_str(text).in_file(path)?;
    if !(1..=u64::from(newest)).contains(&format) {
        let cause = format!("it is in format {format}, and this gridsmith reads up to {newest}: use a newer one");
        return Err(Error::new(path, cause));
    }
    serde_json::from_str(text).in_file(path)
}

/// Puts a checksum before the bytes, for files that no manifest lists.
pub fn sealed(bytes: &[u8]) -> Vec<u8> {
    [&Sha256::digest(bytes)[..], bytes].concat()
}

/// The bytes that [`sealed`] was given, or `None` if they are damaged.
pub fn unsealed(file: &[u8]) -> Option<&[u8]> {
    file.split_at_checked(32).filter(|(seal, bytes)| Sha256::digest(bytes)[..] == **seal).map(|(_, bytes)| bytes)
}

/// Refuses work whose output plainly cannot fit on the disk that holds `path`.
pub(crate) fn check_space(path: &Path, bytes: u64) -> Result<()> {
    let existing = path.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
    match fs4::available_space(existing) {
        Ok(free) if free < bytes => {
            let [needed, free] = [bytes, free].map(|bytes| bytes as f64 / 1e6);
            let cause = format!("this needs at least {needed:.1} MB of disk space, and {free:.1} MB are free");
            Err(Error::new(path, cause))
        }
        _ => Ok(()),
    }
}

/// Removes the temporary files that a killed process left in a folder, which the caller must hold.
pub fn remove_partials(folder: &Path) -> Result<()> {
    let paths = fs::read_dir(folder).in_file(folder)?.flatten().map(|entry| entry.path());
    for path in paths.filter(|path| path.to_string_lossy().ends_with(PARTIAL)) {
        fs::remove_file(&path).in_file(&path)?;
    }
    Ok(())
}
