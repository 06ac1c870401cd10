//! Finds the function on whose behalf a library works or waits.

use callsight_profile::{FunctionId, Stacks};

use super::OpenProfile;
use crate::names::{is_from_system, is_plumbing};

/// The most callers that are searched above a node.
const DEPTH: usize = 32;

/// Searches stacks for owners: the user's own functions, as against libraries, lock wrappers and waits.
pub(crate) struct Owners<'a> {
    stacks: &'a Stacks,
    opened: &'a OpenProfile,
}

impl<'a> Owners<'a> {
    pub fn new(stacks: &'a Stacks, opened: &'a OpenProfile) -> Self {
        Self { stacks, opened }
    }

    pub fn can_own(&self, id: FunctionId) -> bool {
        let known = &self.opened.can_own[id.index()];
        let can_own = known.get().unwrap_or_else(|| {
            let (scope, name) = self.opened.names.scope_and_name(id);
            !is_plumbing(scope, name) && !is_from_system(&self.opened.profile.functions, id)
        });
        known.set(Some(can_own));
        can_own
    }

    /// A node and its callers, up to but without the first owner.
    pub fn wrappers(&self, node: usize) -> impl Iterator<Item = usize> {
        self.stacks
            .upwards(node)
            .take(DEPTH)
            .take_while(|&node| !self.can_own(self.stacks.function[node]))
    }

    /// The nearest owner among the callers of `node`.
    pub fn above(&self, node: usize) -> Option<FunctionId> {
        let mut callers =
            self.stacks.upwards(node).skip(1).take(DEPTH).map(|node| self.stacks.function[node]);
        callers.find(|&id| self.can_own(id))
    }

    /// A node's function if that can be an owner or nothing above it can, and otherwise its owner.
    pub fn of(&self, node: usize) -> FunctionId {
        let function = self.stacks.function[node];
        if self.can_own(function) { function } else { self.above(node).unwrap_or(function) }
    }
}
