//! What threads are called.

use callsight_profile::Thread;

/// A thread's number and name.
pub(crate) fn thread_label(thread: &Thread) -> String {
    match (thread.id, &*thread.name) {
        (Some(id), "") => format!("thread {id}"),
        (Some(id), name) => format!("{name} ({id})"),
        (None, "") => "unnamed thread".to_owned(),
        (None, name) => name.to_owned(),
    }
}

/// The name of a thread's pool: its own name without trailing digits and separators.
pub(crate) fn pool_name(thread: &Thread) -> &str {
    thread
        .name
        .trim_end_matches(|letter: char| letter.is_ascii_digit() || "-_#:/. ".contains(letter))
}
