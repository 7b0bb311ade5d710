//! Writing files so that a failure leaves the old one whole.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Result;

use crate::notice::Notice;

pub fn write_atomically(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    stream_atomically(path, |out| out.write_all(content.as_ref()))
}

/// Writes beside `path` and renames over it, creating its folder. A link is written through, and
/// an existing file keeps its permissions.
pub fn stream_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    replace(path, write).map_err(|error| {
        Notice::new(format!("{}: cannot write: {error}", path.display()))
            .fix("Check that its folder is writable and that the disk has room.")
            .into()
    })
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let existing = fs::metadata(&target).ok();
    if existing.as_ref().is_some_and(|old| !old.is_file()) {
        // Renaming over a device such as /dev/stdout would replace it.
        return write(&mut fs::OpenOptions::new().write(true).open(path)?);
    }
    let folder = target.parent().unwrap_or(&target);
    fs::create_dir_all(folder)?;
    let draft = tempfile::Builder::new()
        .prefix(".gpu-ci-")
        .permissions(fs::Permissions::from_mode(0o666))
        .tempfile_in(folder)?;
    let mut out = BufWriter::with_capacity(1 << 16, draft.as_file());
    write(&mut out)?;
    out.flush()?;
    drop(out);
    if let Some(old) = existing {
        draft.as_file().set_permissions(old.permissions())?;
        // Only a file that is being replaced has something to lose in a power cut.
        draft.as_file().sync_data()?;
    }
    draft.persist(&target).map_err(|failed| failed.error)?;
    Ok(())
}

/// For a file of the user's where one of ours would go under `--out`.
pub fn not_ours(path: &Path) -> Notice {
    Notice::new(format!(
        "{} is not gpu-ci's, and would be overwritten",
        path.display()
    ))
    .fix("Give --out a folder of its own.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_whole_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("baseline.json");
        write_atomically(&path, "old").unwrap();
        let failed = stream_atomically(&path, |out| {
            out.write_all(&[b'x'; 1 << 17])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(failed.unwrap_err().to_string().contains("baseline.json"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
