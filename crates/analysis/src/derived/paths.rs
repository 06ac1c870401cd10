//! The one interface through which every view reads graphs, stacks and comparisons.

use std::rc::Rc;

use callsight_profile::FunctionId;

use crate::sorting::by_weight;
use crate::state::Direction;

/// What a row of a tree stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum TreeFrame {
    Function(FunctionId),
    /// A whole cycle, shown as a row above its members.
    Cycle(u32),
    /// A call to itself or back up its cycle. The cost is counted where the callee first appears.
    Recursion(FunctionId),
    /// A call to a member of a cycle, whose cost hangs under its dominator instead.
    Elsewhere(FunctionId),
    /// Cost whose frames the file leaves out.
    Unlisted,
}

impl TreeFrame {
    pub fn function(self) -> Option<FunctionId> {
        match self {
            Self::Function(id) | Self::Recursion(id) | Self::Elsewhere(id) => Some(id),
            Self::Cycle(_) | Self::Unlisted => None,
        }
    }
}

/// A place in a graph or in stacks from which a tree can be unfolded. Only the [`Paths`] that made
/// it knows what `node` and `weight` mean.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Position {
    pub node: u32,
    /// Which run of a comparison it lies in.
    pub run: u32,
    pub weight: f64,
}

impl Position {
    pub fn new(node: u32, weight: f64) -> Self {
        Self { node, run: 0, weight }
    }
}

/// A move to a neighbouring frame. Steps to the same frame make one row of a tree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub frame: TreeFrame,
    pub position: Position,
    pub total: f64,
    /// Downwards, the self cost within `total`.
    pub own: f64,
    /// In a comparison, the part of `total` that comes from the baseline.
    pub before: f64,
    /// The same for `own`.
    pub own_before: f64,
    pub calls: Option<f64>,
    /// Whether the reader had to guess this call.
    pub guessed: bool,
    /// Whether there may be further steps from `position`.
    pub leads_on: bool,
}

impl Step {
    pub fn new(frame: TreeFrame, position: Position, total: f64) -> Self {
        Self {
            frame,
            position,
            total,
            own: 0.0,
            before: 0.0,
            own_before: 0.0,
            calls: None,
            guessed: false,
            leads_on: false,
        }
    }
}

/// Something that a tree can be unfolded from.
pub(crate) trait Paths {
    /// Appends the steps onward from some positions, or from the root.
    fn steps(&self, from: Option<&[Position]>, direction: Direction, steps: &mut Vec<Step>);

    /// A heavy path from the root down to `function`; empty if there is none.
    fn path_to(&self, function: FunctionId) -> Vec<TreeFrame>;

    /// The cost at the root.
    fn whole(&self) -> f64;

    /// In a comparison, the part of the whole that comes from the baseline.
    fn whole_before(&self) -> f64 {
        0.0
    }
}

/// The self cost and the total of every function, indexed by function. A graph shares its own columns, which
/// go on past the functions.
pub(crate) struct Sums {
    pub own: Rc<Vec<f64>>,
    /// The cost in and under each function. Recursion is counted once.
    pub total: Rc<Vec<f64>>,
    /// Whether the function is left after threads are chosen and transforms applied.
    pub present: Vec<bool>,
}

/// A caller or callee of some function.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Relative {
    pub function: FunctionId,
    /// The cost of these calls, or `None` if it is counted elsewhere, as for recursion.
    pub cost: Option<f64>,
    pub calls: Option<f64>,
    /// False if every path passes through functions that are not shown.
    pub direct: bool,
}

impl Relative {
    /// Merges the links to the same function, and sorts them heaviest first.
    pub fn merged(mut links: Vec<Self>) -> Vec<Self> {
        links.sort_by_key(|link| link.function);
        links.dedup_by(|next, kept| {
            let same = next.function == kept.function;
            if same {
                kept.cost = add_known(kept.cost, next.cost);
                kept.calls = add_known(kept.calls, next.calls);
                kept.direct |= next.direct;
            }
            same
        });
        let weight = |link: &Self| [link.cost, link.calls].map(|x| x.unwrap_or(0.0));
        by_weight(&links, weight)
    }
}

/// Adds two figures, ignoring one that is unknown. The sum is `None` only if both are.
pub(crate) fn add_known(one: Option<f64>, other: Option<f64>) -> Option<f64> {
    one.zip(other).map(|(one, other)| one + other).or(one).or(other)
}

/// An edge of the call graph.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Connection {
    pub caller: FunctionId,
    pub link: Relative,
}

/// What views ask of one profile, whether it holds a graph or stacks. A set of functions is a slice
/// with a flag per function.
pub(crate) trait ProfileCosts: Paths {
    fn sums(&self) -> Sums;

    /// The cost in or under any of `targets`, counted once.
    fn cost_under(&self, targets: &[bool]) -> f64;

    /// The callers (up) or callees (down) of a function, heaviest first.
    fn relatives(&self, function: FunctionId, direction: Direction) -> Vec<Relative>;

    /// The edges between `shown` functions, passing through the others.
    fn connections(&self, shown: &[bool]) -> Vec<Connection>;
}
