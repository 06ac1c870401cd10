//! Tells whether a run used threads. Being linked with them is not enough: many programs can
//! start threads and never do.

use std::collections::BTreeSet;

use callsight_binary::{Call, CallDecoder, Kind, Linked, Program, SpanId};
use hashbrown::HashSet;

/// How the names of functions that start threads begin.
const STARTERS: [&str; 12] = [
    "pthread_create",
    "thrd_create",
    "_ZNSt6thread15_M_start_thread",
    "GOMP_parallel",
    "__kmpc_fork_call",
    "_ZN3tbb",
    "_ZN5boost6thread21start_thread",
    "_ZN7QThread5start",
    "g_thread_new",
    "_beginthread",
    "CreateThread",
    "__imp_CreateThread",
];

/// Where a new thread begins, in a statically linked program.
const RUNNERS: [&str; 3] = ["start_thread", "gomp_thread_start", "execute_native_thread_routine"];

pub fn is_starter(name: &[u8]) -> bool {
    STARTERS.iter().any(|starter| name.starts_with(starter.as_bytes()))
}

/// Whether the run seems to have started threads. `ran` holds every function with samples or arcs,
/// and `called` those with a recorded caller.
pub fn were_used(program: &Program, ran: &BTreeSet<SpanId>, called: &HashSet<SpanId>) -> bool {
    let spans = &program.spans;
    let is_named = |span, name: &str| spans.symbol(span).name == name.as_bytes();
    if ran.iter().any(|&span| RUNNERS.iter().any(|name| is_named(span, name))) {
        return true;
    }
    let starters: Vec<_> = program.landmarks.iter().filter(|(name, _)| is_starter(name)).collect();
    if starters.is_empty() {
        return false;
    }
    let is_imported = starters.iter().any(|(_, linked)| **linked == Linked::Imported);
    // A thread's first function is called from a shared library, which leaves no arc.
    let may_be_first = |&span: &SpanId| {
        let symbol = spans.symbol(span);
        symbol.kind == Kind::Function && !called.contains(&span) && !runs_anyway(symbol.name)
    };
    if is_imported && ran.iter().any(may_be_first) {
        return true;
    }
    let Some(decoder) = CallDecoder::of(&program.image) else { return is_imported };
    let linked_at: HashSet<_> = starters.iter().map(|(_, linked)| **linked).collect();
    let starts_thread = |address| match decoder.call_before(address) {
        Some(Call::To(target)) => is_starter(spans.symbol(spans.at(target)).name),
        Some(Call::Through(slot)) => {
            linked_at.contains(&Linked::At(slot))
                || program.slots.get(&slot).is_some_and(|name| is_starter(name))
        }
        _ => false,
    };
    let has_run = |&span: &SpanId| ran.contains(&spans.function(span)) || is_named(span, "main");
    (0..spans.count()).filter(|&span| !spans.is_gap(span)).filter(has_run).any(|span| {
        let ends = spans.range(span).skip(1);
        ends.take_while(|&end| program.image.code_before(end).is_some()).any(starts_thread)
    })
}

/// Whether the C library calls this in any program: `main`, or what makes or destroys a global.
fn runs_anyway(name: &[u8]) -> bool {
    let is_destructor = matches!(name, [b'_', b'Z', .., b'D', b'0'..=b'2', b'E', b'v']);
    name == b"main" || name.starts_with(b"_GLOBAL__") || is_destructor
}
