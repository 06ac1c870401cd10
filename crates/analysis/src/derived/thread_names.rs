//! What threads are called.

use callsight_profile::ThreadName;

/// A thread's number and name.
pub(crate) fn thread_label(thread: ThreadName) -> String {
    match (thread.id, &*crate::text::printable(thread.name)) {
        (Some(id), "") => format!("thread {id}"),
        (Some(id), name) => format!("{name} ({id})"),
        (None, "") => "unnamed thread".to_owned(),
        (None, name) => name.to_owned(),
    }
}

/// The name of a thread's pool: its own name without trailing digits and separators.
pub(crate) fn pool_name(thread: ThreadName<'_>) -> &str {
    thread
        .name
        .trim_end_matches(|letter: char| letter.is_ascii_digit() || "-_#:/. ".contains(letter))
}

/// The positions of the threads that have one of `names` as their number, or within their name. The
/// number of a thread that was given none is the last in its name, as in `gmon.out.4711`.
pub fn threads_named(threads: &[ThreadName], names: &[String]) -> Vec<u32> {
    let is_named = |thread: &ThreadName| {
        let number = || {
            thread
                .name
                .rsplit(|letter: char| !letter.is_ascii_digit())
                .find_map(|digits| digits.parse().ok())
        };
        names.iter().any(|name| {
            name.parse().map_or_else(
                |_| thread.name.contains(name),
                |id| thread.id.or_else(number) == Some(id),
            )
        })
    };
    (0..)
        .zip(threads)
        .filter(|(_, thread)| is_named(thread))
        .map(|(position, _)| position)
        .collect()
}
