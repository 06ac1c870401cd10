//! `perf.data`, which only perf itself can resolve to names.

use crate::Error;

/// Whether `head` starts with perf's magic number, in either byte order.
pub(crate) fn claims(head: &[u8]) -> bool {
    [b"PERFILE2", b"2ELIFREP", b"PERFFILE"].iter().any(|magic| head.starts_with(*magic))
}

pub(crate) fn refusal() -> Error {
    Error::Unusable(
        "this is perf's binary recording, which holds addresses and no names. On the machine that \
         recorded it, run `perf script -i perf.data > perf.txt`, and open perf.txt."
            .into(),
    )
}
