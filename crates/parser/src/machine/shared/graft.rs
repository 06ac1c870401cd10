//! For files that list their stacks before the frames that the stacks refer to.

use callsight_profile::{Cursor, Stacks, StacksBuilder};

use crate::Error;

/// Adds the frames that one frame number stands for under a cursor, and gives the innermost.
type Expand<'a> = dyn FnMut(&mut StacksBuilder, Cursor, usize) -> Result<Cursor, Error> + 'a;

/// Copies `draft`, one thread that has frame numbers in place of functions, under `thread`.
/// `columns` lists the draft's metrics in the order wanted.
pub fn graft(
    draft: &Stacks,
    columns: &[usize],
    stacks: &mut StacksBuilder,
    thread: Cursor,
    expand: &mut Expand,
) -> Result<(), Error> {
    let mut copies = Vec::with_capacity(draft.parent.len());
    for (&parent, frame) in draft.parent.iter().zip(&draft.function) {
        let under = copies.get(parent as usize).copied().unwrap_or(thread);
        copies.push(expand(stacks, under, frame.index())?);
    }
    for (metric, &column) in columns.iter().enumerate() {
        stacks.add(thread, metric, draft.threads[0].frameless[column]);
        for (&copy, &cost) in copies.iter().zip(&draft.own[column]) {
            stacks.add(copy, metric, cost);
        }
    }
    Ok(())
}
