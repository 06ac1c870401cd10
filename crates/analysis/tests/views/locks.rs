//! Idle and blocked threads, and queues on locks.

use callsight_analysis::{ThreadState, Transform};

use crate::support::{Viewer, dumps, fixture, json_of, parse, timed};

const IDLE: &str = "spare;pthread_cond_wait;futex_wait";

fn queued(function: &str, lock: &str) -> String {
    format!("run;{function};my_mutex_lock;pthread_mutex_lock (mutex={lock});__lll_lock_wait")
}

fn contention(dump: &[&str]) -> Option<(String, String)> {
    Viewer::new(dumps(&[&*dump.join(" | "); 10])).finding("contention")
}

#[test]
fn a_planted_convoy_is_named_first_and_its_balanced_version_has_only_idle_threads() {
    for (tool, lock) in [("gdb", "index_mutex"), ("eu-stack", "a lock")] {
        let planted = fixture(&format!("parallel/lock-planted.{tool}.gz"));
        for profile in [parse(json_of(&planted)), planted] {
            let mut viewer = Viewer::new(profile);
            assert!(
                viewer.headline().ends_with(&format!(
                    "of 3 threads queue for {lock} in lookup, probably behind compact."
                )),
                "{}",
                viewer.headline()
            );
            assert_eq!(viewer.finding_kinds()[0], "contention");
            assert_eq!(viewer.finding("imbalance"), None);
            assert_eq!(viewer.finding("waiting").unwrap().0, "lookup");
        }
        let mut balanced = Viewer::new(fixture(&format!("parallel/lock-balanced.{tool}.gz")));
        assert_eq!([balanced.finding("contention"), balanced.finding("imbalance")], [None, None]);
        assert!(
            balanced.headline().starts_with("Idle threads aside")
                && balanced.headline().contains("in smooth")
        );
    }
}

#[test]
fn the_holder_is_what_only_one_thread_runs() {
    let waiter = queued("update", "0x10 <table_lock>");
    let (function, message) = contention(&[
        &waiter,
        &waiter,
        "run;update;flush;fsync",
        "run;update;encode",
        "run;update;encode",
        IDLE,
    ])
    .unwrap();
    assert_eq!(function, "update");
    assert!(
        message.contains("2 threads queue for table_lock in update")
            && message.contains("a thread that is in flush."),
        "{message}"
    );
}

#[test]
fn no_holder_is_named_among_equals() {
    let waiter = queued("get", "0x7f10");
    let (_, message) =
        contention(&[&waiter, &waiter, "a;encode", "b;decode", "main;sleep"]).unwrap();
    assert!(
        message.contains("the lock at 0x7f10") && message.contains("do not show who holds it"),
        "{message}"
    );
}

#[test]
fn one_lock_is_one_queue_across_functions_and_two_locks_are_not() {
    let [get, put, log] = [("get", "0x10 <map>"), ("put", "0x10 <map>"), ("log", "0x20 <file>")]
        .map(|(function, lock)| queued(function, lock));
    let (_, message) = contention(&[&get, &get, &put, &log]).unwrap();
    assert!(message.contains("3 threads queue for map in get"), "{message}");
}

#[test]
fn a_lock_built_on_a_futex_blocks_and_a_condition_variable_idles() {
    let waiter = "run;get;std::sys::Mutex::lock_contended;syscall";
    let mut viewer = Viewer::new(dumps(&[&*[IDLE, IDLE, IDLE, "run;work", waiter].join(" | "); 5]));
    let pools = viewer.workspace.pools(&viewer.view).unwrap();
    assert_eq!(
        pools.iter().map(|pool| pool.state).collect::<Vec<_>>(),
        [Some(ThreadState::Blocked), None, Some(ThreadState::Idle)]
    );
    let (function, message) = viewer.finding("waiting").unwrap();
    assert!(
        function == "get"
            && message.starts_with("Threads are blocked 20% of the time, and idle 60%"),
        "{message}"
    );
    assert_eq!(
        ["futex_wait", "syscall"].map(|name| viewer.row(name).badges[0].text.clone()),
        ["idle", "blocked"]
    );
    assert_eq!(
        viewer.with(Transform::HideIdle).folded(),
        "run;get;std::sys::Mutex::lock_contended;syscall 5, run;work 5"
    );
}

#[test]
fn a_brief_wait_is_no_queue_until_its_range_is_chosen() {
    let (waiter, mut all) = (queued("get", "0x10"), vec!["run;work | run;work | run;work"; 40]);
    let queue = [&*waiter, &waiter, "run;get;rehash"].join(" | ");
    all[20..23].fill(&queue);
    assert_eq!(Viewer::new(dumps(&all)).finding("contention"), None);
    assert!(
        Viewer::new(dumps(&all))
            .during("20..23")
            .headline()
            .ends_with("in get, probably behind rehash.")
    );
}

#[test]
fn perf_sees_threads_that_spin_on_a_lock() {
    for lock in ["pthread_spin_lock@libc.so.6", "SpinLock::lock", "spin_lock"] {
        let thread = &*format!("app run;push;{lock} 150, run;push 50");
        let (function, message) = Viewer::new(timed(&[thread; 3])).finding("contention").unwrap();
        assert!(
            function == "push" && message.contains("75% of the time of 3 threads"),
            "{message}"
        );
    }
}

#[test]
fn a_wait_stays_a_wait_when_its_frames_are_hidden() {
    let viewer = || Viewer::new(fixture("parallel/lock-planted.gdb.gz"));
    let mut mine = viewer().with(Transform::OnlyMine);
    assert_eq!(mine.headline(), viewer().headline());
    assert_eq!(mine.row("spare").badges[0].text, "idle");
    let hidden_first = viewer().with(Transform::HideWaiting).with(Transform::OnlyMine).folded();
    assert_eq!(mine.with(Transform::HideWaiting).folded(), hidden_first);
}

#[test]
fn a_planted_queue_for_a_java_monitor_is_named() {
    let planted = fixture("backtraces/jstack.txt");
    for profile in [parse(json_of(&planted)), planted] {
        let mut viewer = Viewer::new(profile);
        let (function, message) = viewer.finding("contention").unwrap();
        assert!(
            function == "Counter.addUp" && message.contains("java.lang.Class for Counter"),
            "{message}"
        );
        assert!(
            viewer.with(Transform::HideWaiting).folded().ends_with("Counter.clerk;Counter.addUp 3")
        );
    }
}

#[test]
fn waiting_is_known_on_other_systems() {
    for (wait, is_idle) in [
        ("WaitForSingleObjectEx;ntdll!ZwWaitForSingleObject", true),
        (
            "ntdll!RtlEnterCriticalSection;ntdll!RtlpWaitOnCriticalSection;ntdll!NtWaitForAlertByThreadId",
            false,
        ),
        ("mach_msg;mach_msg2_trap", true),
        ("_os_unfair_lock_lock_slow;__ulock_wait", false),
        ("cond_wait_queue;__lwp_park", true),
        ("sun.nio.ch.EPoll.wait", true),
    ] {
        let profile = || dumps(&[&*format!("main;{wait} | run;solve"); 5]);
        assert_eq!(
            Viewer::new(profile()).with(Transform::HideWaiting).folded(),
            "run;solve 5",
            "{wait}"
        );
        assert_eq!(
            Viewer::new(profile()).with(Transform::HideIdle).folded() == "run;solve 5",
            is_idle,
            "{wait}"
        );
    }
}
