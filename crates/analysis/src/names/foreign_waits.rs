//! The functions in which a thread waits on Windows, macOS and Solaris, and in Java.

use super::Wait::{self, Events, Io, Lock, Signal, Sleep, System};

/// Windows' system calls, without the `Nt` or `Zw` before each.
const WINDOWS_CALLS: &[(Wait, &str)] = &[
    (Signal, "WaitForSingleObject WaitForMultipleObjects SignalAndWaitForSingleObject"),
    (System, "WaitForAlertByThreadId WaitForKeyedEvent"),
    (
        Events,
        "RemoveIoCompletion RemoveIoCompletionEx WaitForWorkViaWorkerFactory UserGetMessage UserWaitMessage UserMsgWaitForMultipleObjectsEx AlpcSendWaitReceivePort",
    ),
    (Io, "ReadFile WriteFile FlushBuffersFile DeviceIoControlFile"),
    (Sleep, "DelayExecution"),
];

/// Functions of Windows, macOS and Solaris, without the underscores before them.
const NATIVE: &[(Wait, &str)] = &[
    (
        Lock,
        "RtlEnterCriticalSection RtlpWaitOnCriticalSection RtlpEnterCriticalSectionContended RtlAcquireSRWLockExclusive RtlAcquireSRWLockShared \
        psynch_rw_rdlock psynch_rw_wrlock os_unfair_lock_lock_slow mutex_lock_queue mutex_lock_impl lwp_mutex_timedlock",
    ),
    (
        Signal,
        "WaitForSingleObject WaitForSingleObjectEx WaitForMultipleObjects WaitForMultipleObjectsEx RtlSleepConditionVariableCS \
        RtlSleepConditionVariableSRW semaphore_wait_trap semaphore_timedwait_trap cond_wait_queue lwp_cond_wait lwp_wait",
    ),
    (System, "ulock_wait ulock_wait2 semwait_signal lwp_park KiFastSystemCallRet"),
    (Events, "mach_msg_trap mach_msg2_trap workq_kernreturn pollsys portfs door_return so_accept"),
    (Sleep, "SleepEx mach_wait_until"),
];

/// The last two parts of a Java method's name.
const JAVA: &[(Wait, &str)] = &[
    (Signal, "Object.wait Object.wait0 Unsafe.park Reference.waitForReferencePendingList"),
    (
        Events,
        "EPoll.wait EPollArrayWrapper.epollWait KQueue.poll KQueueArrayWrapper.kevent0 WEPoll.wait Net.accept Net.poll PlainSocketImpl.socketAccept \
        ServerSocketChannelImpl.accept0 Native.epollWait Native.epollWait0 ProcessHandleImpl.waitForProcessExit0",
    ),
    (
        Io,
        "SocketInputStream.socketRead0 SocketOutputStream.socketWrite0 SocketDispatcher.read0 SocketDispatcher.write0 FileInputStream.readBytes \
        FileOutputStream.writeBytes FileDispatcherImpl.read0 FileDispatcherImpl.write0 FileDispatcherImpl.force0 Net.connect0",
    ),
    (Sleep, "Thread.sleep Thread.sleep0 Thread.sleepNanos0"),
];

/// What a function of this name blocks on. gdb puts the library before a name on Windows: `ntdll!ZwReadFile`.
pub(super) fn foreign_wait(name: &str) -> Option<Wait> {
    let find = |table: &[(Wait, &str)], name: &str| {
        table
            .iter()
            .find(|(_, names)| names.split(' ').any(|listed| listed == name))
            .map(|&(wait, _)| wait)
    };
    let name = name.rsplit('!').next().unwrap_or(name).trim_start_matches('_');
    match (
        name.strip_prefix("Nt").or_else(|| name.strip_prefix("Zw")),
        name.rmatch_indices('.').nth(1),
    ) {
        (Some(call), _) => find(WINDOWS_CALLS, call),
        (_, Some((dot, _))) => find(JAVA, &name[dot + 1..]),
        _ => find(NATIVE, name),
    }
}
