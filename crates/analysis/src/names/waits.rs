//! The functions in which a thread waits, and what for.

use callsight_profile::Marks;

use super::foreign_waits::foreign_wait;
use super::kinds::starts_with_any;

/// What a thread waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Wait {
    Lock,
    /// A read or a write that it started.
    Io,
    /// The other threads or ranks, at a barrier or in a spin loop.
    Barrier,
    /// The same in code, such as OpenMP's or MPI's, that may call back into the program meanwhile.
    Runtime,
    /// Work or word from another thread.
    Signal,
    /// A connection, a request, or the end of I/O that other threads started.
    Events,
    Sleep,
    System,
}

impl Wait {
    /// The marks of a node that a hidden wait was folded into.
    pub fn marks(self) -> Marks {
        Marks::tagged(self as u8 + 1)
    }

    /// The inverse of [`Wait::marks`].
    pub fn in_marks(marks: Marks) -> Option<Self> {
        let all = [
            Self::Lock,
            Self::Io,
            Self::Barrier,
            Self::Runtime,
            Self::Signal,
            Self::Events,
            Self::Sleep,
            Self::System,
        ];
        all.get(usize::from(marks.tag()).checked_sub(1)?).copied()
    }

    /// Whether the thread has nothing to do, as against work that it cannot get on with.
    pub fn is_idle(self) -> bool {
        matches!(self, Self::Signal | Self::Events | Self::Sleep | Self::System)
    }

    /// Whether it waits for its peers to finish their share.
    pub fn is_barrier(self) -> bool {
        matches!(self, Self::Barrier | Self::Runtime)
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Lock => "on a lock",
            Self::Io => "on I/O",
            Self::Barrier | Self::Runtime => "at a barrier",
            Self::Signal => "for another thread",
            Self::Events => "for events",
            Self::Sleep => "in a sleep",
            Self::System => "in a system call",
        }
    }
}

/// What an unscoped function of this name blocks on. Common words such as `read` could also name an
/// inlined method, so they count only if the function `is_leaf` or is spelled like a libc symbol.
pub(crate) fn wait_of(name: &str, is_leaf: bool) -> Option<Wait> {
    const STARTS: &[(Wait, &[&str])] = &[
        (
            Wait::Lock,
            &[
                "lll_lock_wait",
                "lll_mutex_lock_wait",
                "lll_timedlock_wait",
                "lll_clocklock_wait",
                "L_lock_",
                "psynch_mutexwait",
                "pthread_spin_lock",
                "gomp_mutex_lock_slow",
            ],
        ),
        (Wait::Barrier, &["pthread_barrier_wait"]),
        (
            Wait::Signal,
            &[
                "pthread_cond_wait",
                "pthread_cond_timedwait",
                "pthread_cond_clockwait",
                "pthread_join",
                "pthread_clockjoin",
                "pthread_timedjoin",
                "sem_wait",
                "sem_timedwait",
                "new_sem_wait",
                "do_futex_wait",
                "psynch_cvwait",
            ],
        ),
        (
            Wait::Events,
            &[
                "epoll_wait",
                "epoll_pwait",
                "kevent",
                "io_getevents",
                "io_pgetevents",
                "io_uring_wait",
            ],
        ),
        (
            Wait::Sleep,
            &[
                "nanosleep",
                "clock_nanosleep",
                "usleep",
                "sigwait",
                "do_sigwait",
                "sigtimedwait",
                "sigsuspend",
            ],
        ),
        (
            Wait::System,
            &[
                "futex_wait",
                "futex_abstimed_wait",
                "futex_reltimed_wait",
                "syscall_cancel",
                "internal_syscall_cancel",
                "kernel_vsyscall",
            ],
        ),
    ];
    const WORDS: &[(Wait, &str)] = &[
        (
            Wait::Io,
            "read write pread pwrite readv writev preadv pwritev recv recvfrom recvmsg send sendto sendmsg connect fsync fdatasync sync_file_range",
        ),
        (Wait::Events, "accept accept4 poll ppoll select pselect"),
        (Wait::Sleep, "sleep pause wait4 waitpid"),
        (Wait::Lock, "flock pthread_rwlock_rdlock pthread_rwlock_wrlock"),
        (Wait::System, "syscall"),
    ];
    if let Some(wait) = foreign_wait(name) {
        return Some(wait);
    }
    let from_libc = name.starts_with("__") || name.contains('@');
    let mut bare = name.split('@').next().unwrap_or(name);
    for prefix in ["GI_", "libc_"] {
        bare = bare.trim_start_matches('_');
        bare = bare.strip_prefix(prefix).unwrap_or(bare).trim_start_matches('_');
    }
    let word = bare.trim_end_matches("_nocancel").trim_end_matches("64");
    let by_start =
        STARTS.iter().find(|(_, starts)| starts_with_any(bare, starts)).map(|&(wait, _)| wait);
    let by_word = || {
        WORDS
            .iter()
            .find(|(_, words)| (is_leaf || from_libc) && is_in(words, word))
            .map(|&(wait, _)| wait)
    };
    by_start.or_else(by_word)
}

/// The wait that a function stands for if it is a barrier, a spin lock or a spin loop, which use the CPU.
pub(crate) fn spin_of(scope: &str, name: &str) -> Option<Wait> {
    const RUNTIMES: &[&str] = &[
        "gomp_barrier_wait",
        "gomp_team_barrier_wait",
        "gomp_simple_barrier_wait",
        "GOMP_barrier",
        "kmp_wait",
        "kmp_barrier",
        "kmp_fork_barrier",
        "kmp_join_barrier",
        "kmp_hyper_barrier",
        "kmpc_barrier",
        "MPI_Barrier",
        "PMPI_Barrier",
        "MPI_Wait",
        "PMPI_Wait",
        "opal_progress",
        "MPIDI_progress",
        "MPID_Progress",
    ];
    /// With any other word, a barrier is more likely one of finance, optimisation or garbage collection.
    const BESIDE_BARRIER: &str = "barrier spin busy wait await arrive and at for on sync until do enter reach end \
        thread threads rank ranks all team group node world global local shared shm my simple central tree sense mpi omp";
    if scope.is_empty() && starts_with_any(name.trim_start_matches('_'), RUNTIMES) {
        return Some(Wait::Runtime);
    }
    let has = |word: &str| words(name).any(|other| other.eq_ignore_ascii_case(word));
    if is_lock_call(scope, name)
        && words(class_of(scope)).chain(words(name)).any(|word| is_in("spin spinlock", word))
    {
        return Some(Wait::Lock);
    }
    let is_barrier = (has("barrier") || ends_in(class_of(scope), "barrier"))
        && words(name).all(|word| is_in(BESIDE_BARRIER, word));
    let is_loop = (has("wait") || has("until")) && (has("spin") || has("busy"))
        || name.ends_with("sched_yield");
    (is_barrier || is_loop).then_some(Wait::Barrier)
}

/// Whether the kernel halts a CPU that has nothing to run in a function of this name.
pub(crate) fn is_idle_loop(name: &str) -> bool {
    name.ends_with("safe_halt")
        || starts_with_any(
            name,
            &[
                "intel_idle",
                "mwait_idle",
                "poll_idle",
                "default_idle",
                "acpi_idle",
                "cpuidle_",
                "io_idle",
            ],
        )
        || matches!(name, "do_idle" | "arch_cpu_idle" | "cpu_do_idle")
}

/// Whether a function says by its name that it waits, like `wait_for_others`. CPU time in it is spinning.
pub(crate) fn says_it_waits(name: &str) -> bool {
    words(name).next().is_some_and(|word| is_in("wait await", word))
}

/// Whether an executable or library of this name is an OpenMP or MPI runtime. They often lack symbols,
/// and nearly all their own time is spent waiting.
pub(crate) fn is_parallel_runtime(module: &str) -> bool {
    starts_with_any(
        module,
        &["libgomp", "libomp.", "libiomp", "libmpi.", "libmpich", "libopen-pal", "mca_"],
    )
}

/// Whether a function does nothing but take a lock, like `Mutex::Lock` or `my_mutex_lock`.
pub(crate) fn is_lock_call(scope: &str, name: &str) -> bool {
    const LOCKS: &str = "mutex rwlock spinlock lock locker guard";
    const TAKES: &str = "lock rdlock wrlock enter acquire";
    let has = |listed: &str| words(name).any(|word| is_in(listed, word));
    let class = class_of(scope);
    let is_constructor = class == name;
    match has("with under without") {
        true => false,
        false if ends_in(class, LOCKS) => is_constructor || has(TAKES),
        false => ends_in(name, "lock rdlock wrlock") || has("mutex rwlock spinlock") && has(TAKES),
    }
}

/// The last name of a scope, as `Mutex` of `base::Mutex<int>::`.
fn class_of(scope: &str) -> &str {
    let plain = scope.trim_end_matches(':').split('<').next().unwrap_or("");
    plain.rsplit(':').next().unwrap_or("")
}

fn ends_in(name: &str, listed: &str) -> bool {
    words(name).last().is_some_and(|word| is_in(listed, word))
}

fn is_in(listed: &str, word: &str) -> bool {
    listed
        .as_bytes()
        .split(|&byte| byte == b' ')
        .any(|other| other.eq_ignore_ascii_case(word.as_bytes()))
}

/// The words of a name in snake case or camel case.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|letter: char| !letter.is_ascii_alphabetic());
        let is_end = |pair: &[u8]| {
            !pair[1].is_ascii_alphabetic()
                || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()
        };
        let word;
        (word, rest) = rest
            .split_at(rest.as_bytes().windows(2).position(is_end).map_or(rest.len(), |at| at + 1));
        Some(word).filter(|word| !word.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn which(names: &str, test: impl Fn(&str, &str) -> bool) -> Vec<&str> {
        let split = |name: &&str| name.rfind("::").map_or(0, |at| at + 2);
        names.split(' ').filter(|name| test(&name[..split(name)], &name[split(name)..])).collect()
    }

    #[test]
    fn lock_calls_are_told_from_functions_that_use_a_lock() {
        let calls = "base::Mutex::Lock MutexLock::MutexLock my_mutex_lock mutex_enter __pthread_rwlock_rdlock_full64 std::sys::Mutex::lock_contended";
        assert_eq!(which(calls, is_lock_call).join(" "), calls);
        assert_eq!(
            which(
                "insert_locked read_block insert_with_lock lock_table Mutex::unlock Clock::Clock é",
                is_lock_call
            ),
            [""; 0]
        );
    }

    #[test]
    fn barriers_are_told_from_other_uses_of_the_word() {
        let is_spin = |scope: &str, name: &str| spin_of(scope, name).is_some();
        let spins = "global_barrier spin_until_done spin_barrier wait_at_barrier SpinBarrier::wait busyWait gomp_team_barrier_wait_end PMPI_Barrier";
        assert_eq!(which(spins, is_spin).join(" "), spins);
        assert_eq!(which("log_barrier gcWriteBarrier Barrier::price spin wait", is_spin), [""; 0]);
    }
}
