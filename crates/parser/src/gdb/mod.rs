//! Wall-clock stacks that were sampled with gdb.

mod tree;

use callsight_profile::{
    Cursor, Evidence, FunctionId, FunctionsBuilder, Limit, Metric, Problem, Profile, StacksBuilder,
};

pub(crate) use tree::Trees;

/// What a frame without a name is called in a tree or a saved file.
const UNKNOWN: &[u8] = b"???";

/// Whether this is how gdb or a tool built on it prints a frame without a name.
fn is_unknown(name: &[u8]) -> bool {
    matches!(name, b"???" | b"??" | b"None" | b"")
}

/// The functions and stacks of one run.
struct Samples {
    functions: FunctionsBuilder,
    stacks: StacksBuilder,
}

impl Default for Samples {
    fn default() -> Self {
        Self { functions: FunctionsBuilder::default(), stacks: StacksBuilder::new(1) }
    }
}

impl Samples {
    /// The function of a frame without a name that `parent` calls.
    fn unknown(&mut self, name: &[u8], parent: Cursor) -> Result<FunctionId, Limit> {
        self.functions.unknown(name, self.stacks.function(parent))
    }

    fn into_profile(self, format: &str, metric: Metric) -> Result<Profile, Limit> {
        let evidence = Evidence::Stacks(self.stacks.finish()?);
        let profile = Profile::new(format, vec![metric], self.functions.finish(), evidence);
        Ok(Profile { wall_clock: true, ..profile })
    }
}

fn no_samples() -> Problem {
    Problem::Missing(
        "No thread has any samples. Check gdbpmp's -m and -x options, which choose the threads."
            .to_owned(),
    )
}
