//! Signals whose inherited or default handling would hang gpu-ci, or end it without a word.
#![allow(unsafe_code)]

extern "C" fn do_nothing(_signal: libc::c_int) {}

/// Called once, before any thread or child starts.
pub fn settle() {
    let handler = do_nothing as extern "C" fn(libc::c_int) as libc::sighandler_t;
    // SAFETY: neither the default action nor an empty handler touches any memory.
    unsafe {
        // While it is ignored, the kernel throws every child's exit status away.
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        // A write past `ulimit -f` then fails as on a full disk. Unlike ignoring the signal, a
        // handler is not passed on to the eval.
        if libc::signal(libc::SIGXFSZ, handler) == libc::SIG_IGN {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        }
    }
}
