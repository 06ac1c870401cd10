//! What a reader says about the profiler behind a profile.

use serde::{Deserialize, Serialize};

/// The profiler behind a profile. Analysis goes by these fields and never by a format's name, so a
/// new format needs no change outside the parser.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// The format's key, such as `gprof`. It is saved with the profile, and tells tools apart.
    pub format: String,
    /// What to call the format, such as `gprof report`.
    pub title: String,
    /// Samples were taken whether a thread ran or waited.
    pub wall_clock: bool,
    /// An innermost frame names a lock exactly when its thread is queued for that lock.
    pub marks_lock_waits: bool,
    /// The profiler counts calls, so a profile without counts means the program was built wrongly.
    pub counts_calls: bool,
    /// The call counts run low, because the program starts threads and counting is not thread-safe.
    pub loses_calls: bool,
    /// The profiler leaves out some symbols, and charges their cost to the symbol before them.
    pub drops_symbols: bool,
    /// Every sample should have its callers, so a stack of one frame means that unwinding failed.
    pub records_callers: bool,
    /// One sentence on what the profiler cannot see.
    pub blind_spots: String,
    /// How to record better with it.
    pub advice: Advice,
}

/// Whole sentences about how to record better with one profiler.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Advice {
    /// Why a profile may have no samples.
    pub why_no_samples: String,
    /// What to do about having none.
    pub for_no_samples: String,
    /// What to do about having few.
    pub for_few_samples: String,
}

impl Source {
    /// A profiler of which nothing special is known.
    pub fn new(format: &str) -> Self {
        Self {
            format: format.to_owned(),
            title: format.to_owned(),
            wall_clock: false, marks_lock_waits: false,
            counts_calls: false,
            loses_calls: false,
            drops_symbols: false,
            records_callers: false,
            blind_spots: "The file does not say what its profiler could see. Most cannot see waiting or the kernel.".into(),
            advice: Advice {
                why_no_samples: "The profile holds no samples.".into(),
                for_no_samples: "Record for longer, while the program is busy.".into(),
                for_few_samples: "Record for longer: 1,000 samples give shares to about 3 points."
                    .into(),
            },
        }
    }

    /// Whether both profiles come from one tool, and so spell names alike.
    pub fn is_same_tool(&self, other: &Self) -> bool {
        self.format == other.format
    }
}
