//! Starting a target with its clock moved ahead.

use std::ffi::OsString;
use std::path::PathBuf;

/// Tells a start or reset command how many seconds ahead the app's clock should be.
const OFFSET_VARIABLE: &str = "YARDSTICK_CLOCK_OFFSET";

/// Where Debian and its kin, Fedora, and a build from source put libfaketime.
fn libfaketime() -> Option<PathBuf> {
    let multiarch = format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH);
    let folders = [&multiarch, "/usr/lib64", "/usr/lib", "/usr/local/lib"].map(PathBuf::from);
    folders.into_iter().map(|folder| folder.join("faketime/libfaketimeMT.so.1")).find(|file| file.is_file())
}

/// The variables that move a program's clock `seconds` ahead. Only a program that yardstick starts itself is
/// given libfaketime, which takes hold of most that are not linked statically.
pub(crate) fn environment(seconds: i64, is_started: bool) -> Vec<(&'static str, OsString)> {
    let mut variables = vec![(OFFSET_VARIABLE, seconds.to_string().into())];
    if is_started && let Some(library) = libfaketime() {
        let mut preloaded = library.into_os_string();
        if let Some(others) = std::env::var_os("LD_PRELOAD") {
            preloaded.extend([":".into(), others]);
        }
        variables.extend([("LD_PRELOAD", preloaded), ("FAKETIME", format!("{seconds:+}").into())]);
    }
    variables
}

/// Removes the shared memory that libfaketime made for the process `id`, which it leaves when that is killed.
pub(crate) fn clean_up_after(id: u32) {
    for name in ["faketime_shm_", "sem.faketime_sem_"] {
        let _ = std::fs::remove_file(format!("/dev/shm/{name}{id}"));
    }
}
