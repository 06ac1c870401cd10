//! Finds the function on whose behalf a library works or waits.

use callsight_profile::{FunctionId, Stacks};

use crate::names::{Names, is_plumbing, wait_of};

/// How far up to look.
const DEPTH: usize = 32;

pub(crate) struct Owners<'a> {
    stacks: &'a Stacks,
    names: &'a Names,
    /// Per function, once known: whether it does more than pass a call along.
    can_own: Vec<Option<bool>>,
}

impl<'a> Owners<'a> {
    pub fn new(stacks: &'a Stacks, names: &'a Names) -> Self {
        Self { stacks, names, can_own: vec![None; names.ids().len()] }
    }

    /// The nearest such function above `node`.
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
