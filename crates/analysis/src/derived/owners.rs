//! Finds the function on whose behalf a library works or waits.

use callsight_profile::{FunctionId, Stacks};

use crate::names::{Names, is_plumbing, wait_of};

/// The most callers that are searched above a node.
const DEPTH: usize = 32;

/// Searches stacks for owners: callers that are not library code, lock wrappers or waits.
pub(crate) struct Owners<'a> {
    stacks: &'a Stacks,
    names: &'a Names,
    /// Per function, a cache of whether it can be an owner.
    can_own: Vec<Option<bool>>,
}

impl<'a> Owners<'a> {
    pub fn new(stacks: &'a Stacks, names: &'a Names) -> Self {
        Self { stacks, names, can_own: vec![None; names.ids().len()] }
    }

    /// The nearest owner among the callers of `node`.
    pub fn above(&mut self, node: usize) -> Option<FunctionId> {
        let mut callers =
            self.stacks.upwards(node).skip(1).take(DEPTH).map(|node| self.stacks.function[node]);
        callers.find(|&id| {
            *self.can_own[id.index()].get_or_insert_with(|| {
                let (scope, name) = self.names.scope_and_name(id);
                !is_plumbing(scope, name) && wait_of(name, true).is_none()
            })
        })
    }
}
