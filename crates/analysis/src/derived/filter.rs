//! A transform as it applies to one profile.

use crate::Error;
use crate::derived::OpenProfile;
use crate::names::{Wait, is_from_system, is_library};
use crate::state::Transform;

/// What a transform does to one profile. Each list has a flag per function.
pub(crate) enum Filter {
    Focus(Vec<bool>),
    Hide(Vec<bool>),
    Drop(Vec<bool>),
    CollapseRecursion,
    /// Drops the waits that the function accepts. The flags are for a graph, since stacks say more.
    DropWaits(Vec<bool>, fn(Wait) -> bool),
}

impl Transform {
    /// Works out which functions of a profile this transform applies to.
    pub(crate) fn resolve(&self, opened: &OpenProfile) -> Result<Filter, Error> {
        let names = &opened.names;
        let is_foreign = |id| {
            let (scope, name) = names.scope_and_name(id);
            is_library(scope, name) || is_from_system(&opened.profile.functions, id)
        };
        let drop_waits = |is_dropped: fn(Wait) -> bool| {
            // What a runtime calls may be the program's work.
            let flag =
                |id| opened.wait(id).is_some_and(|wait| is_dropped(wait) && wait != Wait::Runtime);
            Filter::DropWaits(names.ids().map(flag).collect(), is_dropped)
        };
        Ok(match self {
            Self::Focus(key) => Filter::Focus(names.meant_by(key)),
            Self::Hide(key) => Filter::Hide(names.meant_by(key)),
            Self::HideMatching(pattern) => Filter::Hide(pattern.matches(names)?),
            Self::Drop(key) => Filter::Drop(names.meant_by(key)),
            Self::CollapseRecursion => Filter::CollapseRecursion,
            Self::OnlyMine => Filter::Hide(names.ids().map(is_foreign).collect()),
            Self::HideWaiting => drop_waits(|_| true),
            Self::HideIdle => drop_waits(Wait::is_idle),
        })
    }
}
