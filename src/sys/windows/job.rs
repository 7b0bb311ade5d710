//! A Job Object: a process and everything that it starts, however that detaches. Windows ends them
//! all when the job's handle closes, which happens even if gpu-ci is killed.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::{from_mut, from_ref, null, null_mut};
use std::sync::{Arc, Mutex};
use std::thread;

use windows_sys::Win32::Foundation::{INVALID_HANDLE_VALUE, STILL_ACTIVE};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::IO::{CreateIoCompletionPort, GetQueuedCompletionStatus};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_ASSOCIATE_COMPLETION_PORT,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JOBOBJECTINFOCLASS, JobObjectAssociateCompletionPortInformation,
    JobObjectBasicAccountingInformation, JobObjectExtendedLimitInformation,
    QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, GetExitCodeProcess, OpenProcess, OpenThread,
    PROCESS_QUERY_LIMITED_INFORMATION, ResumeThread, THREAD_SUSPEND_RESUME,
};

use super::status::is_too_wide;
use super::win32::{owned, succeeded};

/// `JOB_OBJECT_MSG_NEW_PROCESS`.
const NEW_PROCESS: u32 = 6;

pub struct Job {
    handle: OwnedHandle,
    /// Its processes that run, or whose status bash cannot pass on, oldest first. Only an open
    /// handle keeps a status.
    members: Arc<Mutex<Vec<OwnedHandle>>>,
}

impl Job {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        // SAFETY: a job needs neither attributes nor a name.
        let handle = unsafe { owned(CreateJobObjectW(null(), null()))? };
        let members = Arc::default();
        let job = Self { handle, members };
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // A crash would otherwise wait for someone to close its dialog.
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        job.set(JobObjectExtendedLimitInformation, &limits)?;
        job.watch_members()?;

        // Suspended, it starts nothing before it is in the job. In a group of its own it is spared
        // the console's Ctrl-C, so that a cancel is not taken for its crash.
        let mut child =
            (command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP)).spawn()?;
        // SAFETY: both handles are open.
        let assigned =
            unsafe { AssignProcessToJobObject(job.handle.as_raw_handle(), child.as_raw_handle()) };
        if let Err(error) = succeeded(assigned).and_then(|()| resume(&child)) {
            let _ = child.kill();
            return Err(error);
        }
        Ok((child, job))
    }

    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.handle.as_raw_handle(), 1) };
    }

    pub fn is_empty(&self) -> bool {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: the class is that of the value, which is given with its size.
        let answered = unsafe {
            QueryInformationJobObject(
                self.handle.as_raw_handle(),
                JobObjectBasicAccountingInformation,
                from_mut(&mut counts).cast(),
                size_of_val(&counts) as u32,
                null_mut(),
            )
        };
        answered != 0 && counts.ActiveProcesses == 0
    }

    /// The first such status that is `wanted`, from the youngest process on.
    pub fn find_status(&self, wanted: impl Fn(u32) -> bool) -> Option<u32> {
        let members = self.members.lock().ok()?;
        (members.iter().rev().filter_map(exit_code)).find(|code| wanted(*code))
    }

    fn set<T>(&self, class: JOBOBJECTINFOCLASS, value: &T) -> io::Result<()> {
        let (job, size) = (self.handle.as_raw_handle(), size_of::<T>() as u32);
        // SAFETY: the value is given with its size, and is only read.
        succeeded(unsafe { SetInformationJobObject(job, class, from_ref(value).cast(), size) })
    }

    fn watch_members(&self) -> io::Result<()> {
        // SAFETY: it makes a port that belongs to no file.
        let port = unsafe {
            owned(CreateIoCompletionPort(
                INVALID_HANDLE_VALUE,
                null_mut(),
                0,
                1,
            ))?
        };
        let link = JOBOBJECT_ASSOCIATE_COMPLETION_PORT {
            CompletionKey: null_mut(),
            CompletionPort: port.as_raw_handle(),
        };
        self.set(JobObjectAssociateCompletionPortInformation, &link)?;
        let members = Arc::clone(&self.members);
        let watch = move || {
            while Arc::strong_count(&members) > 1 {
                if let Some(process) = next_member(&port)
                    && let Ok(mut members) = members.lock()
                {
                    members.retain(|member| exit_code(member).is_none_or(is_too_wide));
                    members.push(process);
                }
            }
        };
        thread::Builder::new().spawn(watch).map(drop)
    }
}

/// A process that joins the job within a second.
fn next_member(port: &OwnedHandle) -> Option<OwnedHandle> {
    let (mut message, mut key, mut pid) = (0, 0, null_mut());
    // SAFETY: it writes three live values. A job's messages carry a PID in place of a pointer.
    unsafe {
        let port = port.as_raw_handle();
        succeeded(GetQueuedCompletionStatus(
            port,
            &mut message,
            &mut key,
            &mut pid,
            1000,
        ))
        .ok()?;
        let pid = (message == NEW_PROCESS).then_some(pid.addr() as u32)?;
        owned(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, pid)).ok()
    }
}

fn exit_code(process: &OwnedHandle) -> Option<u32> {
    let mut code = 0;
    // SAFETY: it writes one integer.
    succeeded(unsafe { GetExitCodeProcess(process.as_raw_handle(), &mut code) }).ok()?;
    (code != STILL_ACTIVE as u32).then_some(code)
}

/// The standard library does not give out the handle of a child's first thread.
fn resume(child: &Child) -> io::Result<()> {
    let mut entry = THREADENTRY32 {
        dwSize: size_of::<THREADENTRY32>() as u32,
        ..Default::default()
    };
    let mut resumed = Err(io::Error::other("it ended before it began"));
    // SAFETY: the entry holds its own size, and each handle is open while it is used.
    unsafe {
        let threads = owned(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))?;
        let mut found = Thread32First(threads.as_raw_handle(), &mut entry);
        while found != 0 {
            // A scanner may have put a thread of its own in the process.
            if entry.th32OwnerProcessID == child.id()
                && let Ok(thread) = owned(OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID))
                && ResumeThread(thread.as_raw_handle()) == 1
            {
                resumed = Ok(());
            }
            found = Thread32Next(threads.as_raw_handle(), &mut entry);
        }
    }
    resumed
}
