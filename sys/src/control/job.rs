//! Ending a row's processes. This process joins a job object, and so does everything that it
//! starts.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::process::{Child, Command};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, IsProcessInJob, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectBasicProcessIdList, JobObjectExtendedLimitInformation, QueryInformationJobObject,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE, PROCESS_TERMINATE,
};

use crate::{check, open_process, owned, terminate};

/// Its handle closes only when this process ends, however it ends, and that kills the other
/// members.
static JOB: LazyLock<io::Result<OwnedHandle>> = LazyLock::new(join);

fn join() -> io::Result<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    // A sandbox that asks to leave the job, to make its own, must work as it does without us.
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_BREAKAWAY_OK;
    let class = JobObjectExtendedLimitInformation;
    let size = size_of_val(&limits) as u32;
    // SAFETY: the first call gives a new handle or null, and the struct is that of the class.
    unsafe {
        let job = owned(CreateJobObjectW(null(), null()))?;
        check(SetInformationJobObject(
            job.as_raw_handle(),
            class,
            (&raw const limits).cast(),
            size,
        ))?;
        check(AssignProcessToJobObject(
            job.as_raw_handle(),
            GetCurrentProcess(),
        ))
        .map(|()| job)
    }
}

/// Has the system kill the child when this process ends.
pub fn tie_to_parent(_: &mut Command) {
    LazyLock::force(&JOB);
}

/// Keeps every descendant in reach, whatever becomes of its parent.
pub fn adopt_orphans() -> io::Result<()> {
    match JOB.as_ref() {
        Ok(_) => Ok(()),
        Err(cause) => Err(io::Error::other(format!(
            "cannot join a job object: {cause}"
        ))),
    }
}

pub fn keep_track_of(_: &Child) {}

/// Kills this process's descendants, except `spared`, and waits until they are gone.
pub fn end_descendants(spared: &[u32]) {
    let Ok(job) = JOB.as_ref() else { return };
    let deadline = Instant::now() + Duration::from_secs(3);
    loop {
        let mut ended_any = false;
        for pid in members(job) {
            if pid != std::process::id() && !spared.contains(&pid) {
                ended_any |= end_member(job, pid).is_ok();
            }
        }
        if !ended_any || Instant::now() > deadline {
            return;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// The first members of the job and of the jobs nested in it.
fn members(job: &OwnedHandle) -> Vec<u32> {
    /// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room.
    #[repr(C)]
    struct List {
        assigned: u32,
        listed: u32,
        pids: [usize; 1024],
    }
    let mut list = List {
        assigned: 0,
        listed: 0,
        pids: [0; 1024],
    };
    let class = JobObjectBasicProcessIdList;
    let size = size_of::<List>() as u32;
    // SAFETY: the system writes at most `size` bytes. When more members exist it fails, but fills
    // the list.
    unsafe {
        QueryInformationJobObject(
            job.as_raw_handle(),
            class,
            (&raw mut list).cast(),
            size,
            null_mut(),
        )
    };
    list.pids
        .iter()
        .take(list.listed as usize)
        .map(|pid| *pid as u32)
        .collect()
}

/// The number may mean another process by now, so membership is asked of the handle.
fn end_member(job: &OwnedHandle, pid: u32) -> io::Result<()> {
    let process = open_process(
        pid,
        PROCESS_TERMINATE | PROCESS_SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION,
    )?;
    let mut inside = 0;
    // SAFETY: both handles are open, and the answer has its own variable.
    check(unsafe { IsProcessInJob(process.as_raw_handle(), job.as_raw_handle(), &mut inside) })?;
    if inside == 0 {
        Err(io::ErrorKind::NotFound.into())
    } else {
        terminate(&process)
    }
}
