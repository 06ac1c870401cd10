//! A call tree that is unfolded only as far as it is looked at.

use std::ops::Range;

use callsight_profile::FunctionId;
use hashbrown::HashMap;

use crate::derived::{Paths, Position, Step, TreeFrame, add_known};
use crate::sorting::heaviest_first;
use crate::state::Direction;

/// The node above the outermost frames.
pub(crate) const ROOT: u32 = 0;

/// A node of a call tree. Its `own` and its children's totals add up to its `total`. Cost whose
/// frames are unknown is a child too.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub frame: TreeFrame,
    pub parent: u32,
    /// 0 for the root.
    pub depth: u32,
    pub total: f64,
    /// The self cost. Bottom-up, it is the cost of stacks that have no further caller, and is known
    /// only once the node is unfolded.
    pub own: f64,
    /// In a comparison, the part of `total` that comes from the baseline.
    pub before: f64,
    /// The same for `own`.
    pub own_before: f64,
    pub calls: Option<f64>,
    /// Whether the reader had to guess the call between this node and its parent.
    pub guessed: bool,
    /// Whether the node can be unfolded.
    pub leads_on: bool,
    /// The range of the tree's `positions` that the children are unfolded from.
    positions: Range<u32>,
    children: Option<Range<u32>>,
}

impl Node {
    fn new(frame: TreeFrame, parent: u32, depth: u32) -> Self {
        Self {
            frame,
            parent,
            depth,
            total: 0.0,
            own: 0.0,
            before: 0.0,
            own_before: 0.0,
            calls: None,
            guessed: false,
            leads_on: false,
            positions: 0..0,
            children: None,
        }
    }

    /// In a comparison, its total before and after.
    pub fn totals(&self) -> [f64; 2] {
        sides(self.total, self.before)
    }

    /// In a comparison, its self cost before and after.
    pub fn own_costs(&self) -> [f64; 2] {
        sides(self.own, self.own_before)
    }

    fn absorb(&mut self, step: &Step) {
        self.total += step.total;
        self.own += step.own;
        self.before += step.before;
        self.own_before += step.own_before;
        self.calls = add_known(self.calls, step.calls);
        self.guessed |= step.guessed;
        self.leads_on |= step.leads_on;
        self.positions.end += u32::from(step.leads_on);
    }
}

/// Splits a sum into its two sides, without leaving a rounding error as a cost.
fn sides(sum: f64, before: f64) -> [f64; 2] {
    [before, sum - before].map(|cost| if cost > sum * 1e-12 { cost } else { 0.0 })
}

/// A top-down or bottom-up call tree. A node's children are made when they are first asked for.
pub(crate) struct CallTree {
    pub direction: Direction,
    nodes: Vec<Node>,
    positions: Vec<Position>,
    /// How many of `positions` no node needs any more.
    spent: usize,
    /// How many steps have been taken so far, as a measure of time.
    pub work: usize,
    scratch: Scratch,
}

/// Buffers that are reused each time a node is unfolded.
#[derive(Default)]
struct Scratch {
    steps: Vec<Step>,
    groups: Vec<Node>,
    group_of_step: Vec<u32>,
    group_of_frame: HashMap<TreeFrame, u32>,
}

impl CallTree {
    pub fn new(paths: &dyn Paths, direction: Direction) -> Self {
        let root = Node {
            total: paths.whole(),
            before: paths.whole_before(),
            leads_on: true,
            ..Node::new(TreeFrame::Unlisted, ROOT, 0)
        };
        Self {
            direction,
            nodes: vec![root],
            positions: Vec::new(),
            spent: 0,
            work: 0,
            scratch: Scratch::default(),
        }
    }

    pub fn node(&self, node: u32) -> &Node {
        &self.nodes[node as usize]
    }

    /// How many nodes have been made so far.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// Frees the nodes below `node`, in a top-down tree. Since `node` was unfolded, only its descendants may have
    /// been.
    pub fn forget_below(&mut self, node: u32) {
        let Some(children) = self.nodes[node as usize].children.take() else { return };
        let has_positions = |child: &&Node| !child.positions.is_empty();
        let positions = self.nodes[children.start as usize..]
            .iter()
            .filter(has_positions)
            .map(|child| child.positions.start);
        self.positions
            .truncate(positions.min().map_or(self.positions.len(), |start| start as usize));
        self.nodes.truncate(children.start as usize);
    }

    /// Returns a node's children, heaviest first, and makes them if need be.
    pub fn children(&mut self, paths: &dyn Paths, node: u32) -> Range<u32> {
        match self.node(node) {
            Node { children: Some(children), .. } => children.clone(),
            Node { leads_on: false, .. } => 0..0,
            _ => self.unfold(paths, node),
        }
    }

    /// A node and its ancestors, without the root.
    pub fn upwards(&self, node: u32) -> impl Iterator<Item = u32> {
        let ancestors = std::iter::successors(Some(node), |&node| Some(self.node(node).parent));
        ancestors.take_while(|&node| node != ROOT)
    }

    /// Whether a node's children have been made.
    pub fn is_unfolded(&self, node: u32) -> bool {
        self.node(node).children.is_some()
    }

    /// Finds a node of a function by following a heavy path. Bottom-up, that is its root or, if it has no
    /// cost of its own, its place above a function that has.
    pub fn find(&mut self, paths: &dyn Paths, function: FunctionId) -> Option<u32> {
        if self.direction == Direction::Down {
            return self.follow(paths, paths.path_to(function));
        }
        let root = self.follow(paths, vec![TreeFrame::Function(function)]);
        let spending = root.filter(|&root| self.node(root).total > 0.0);
        spending.or_else(|| self.follow(paths, path_from_below(paths, function)?)).or(root)
    }

    fn follow(&mut self, paths: &dyn Paths, path: Vec<TreeFrame>) -> Option<u32> {
        let found = path.into_iter().try_fold(ROOT, |node, frame| {
            self.children(paths, node).find(|&child| self.node(child).frame == frame)
        });
        found.filter(|&node| node != ROOT)
    }

    /// Frees the positions of an unfolded node. Bottom-up, each level can have one for every stack, which deep
    /// stacks would multiply.
    fn release_positions(&mut self, node: u32) {
        self.spent += std::mem::take(&mut self.nodes[node as usize].positions).len();
        if self.spent > self.positions.len() / 2 + self.nodes.len() {
            let mut kept = Vec::with_capacity(self.positions.len() - self.spent);
            for Node { positions, .. } in &mut self.nodes {
                let start = kept.len() as u32;
                kept.extend_from_slice(
                    &self.positions[positions.start as usize..positions.end as usize],
                );
                *positions = start..kept.len() as u32;
            }
            (self.positions, self.spent) = (kept, 0);
        }
    }

    /// Makes the children of `parent`, and accounts for any cost that they leave over.
    fn unfold(&mut self, paths: &dyn Paths, parent: u32) -> Range<u32> {
        let Node { depth, total, own, before, own_before, positions, .. } =
            self.node(parent).clone();
        let from = (parent != ROOT)
            .then(|| &self.positions[positions.start as usize..positions.end as usize]);
        self.scratch.steps.clear();
        paths.steps(from, self.direction, &mut self.scratch.steps);
        self.work += self.scratch.steps.len();
        if self.direction == Direction::Up {
            self.release_positions(parent);
        }
        let start = self.nodes.len() as u32;
        self.add_children(parent, depth + 1);
        let groups = &self.nodes[start as usize..];
        let rest = groups.iter().fold(total - own, |rest, group| rest - group.total);
        if rest > total * 1e-9 {
            if self.direction == Direction::Up && parent != ROOT {
                self.nodes[parent as usize].own = rest;
            } else {
                let before =
                    groups.iter().fold(before - own_before, |rest, group| rest - group.before);
                self.nodes.push(Node {
                    total: rest,
                    before: before.clamp(0.0, rest),
                    ..Node::new(TreeFrame::Unlisted, parent, depth + 1)
                });
            }
        }
        let children = start..self.nodes.len() as u32;
        self.nodes[parent as usize].children = Some(children.clone());
        children
    }

    /// Adds a node for each frame that the steps lead to, heaviest first.
    #[inline]
    fn add_children(&mut self, parent: u32, depth: u32) {
        let mut free = self.positions.len() as u32;
        // Most nodes have one child, which needs no grouping.
        if let [step] = &self.scratch.steps[..] {
            let child = Node { positions: free..free, ..Node::new(step.frame, parent, depth) };
            self.nodes.push_mut(child).absorb(step);
            return self.positions.extend(step.leads_on.then_some(step.position));
        }
        self.scratch.group(parent, depth);
        let Scratch { steps, groups, group_of_step, .. } = &mut self.scratch;
        for group in groups.iter_mut() {
            let positions = group.positions.end;
            group.positions = free..free;
            free += positions;
        }
        self.positions.resize(free as usize, Position::new(0, 0.0));
        for (step, &group) in steps.iter().zip(&*group_of_step).filter(|(step, _)| step.leads_on) {
            let positions = &mut groups[group as usize].positions;
            self.positions[positions.end as usize] = step.position;
            positions.end += 1;
        }
        if let [only] = &groups[..] {
            self.nodes.push(only.clone());
        } else {
            let order = heaviest_first(&*groups, |group| [group.total, group.calls.unwrap_or(0.0)]);
            self.nodes.extend(order.map(|group| groups[group].clone()));
        }
    }
}

/// The frames from the nearest self cost on the heaviest path below a function, up to that function.
fn path_from_below(paths: &dyn Paths, function: FunctionId) -> Option<Vec<TreeFrame>> {
    let mut down = CallTree::new(paths, Direction::Down);
    let mut node = down.find(paths, function)?;
    let mut path = vec![down.node(node).frame];
    while down.node(node).own <= 0.0 {
        node = down.children(paths, node).next()?;
        path.push(down.node(node).frame);
    }
    path.reverse();
    Some(path)
}

impl Scratch {
    /// Merges the steps that lead to the same frame into one node in `groups`. For now a node's
    /// `positions` is only a count, `0..n`; `add_children` gives it its real range.
    fn group(&mut self, parent: u32, depth: u32) {
        /// Below this many steps, a scan is quicker than a hash table.
        const FEW: usize = 12;
        self.groups.clear();
        self.group_of_step.clear();
        for step in &self.steps {
            let new = self.groups.len() as u32;
            let group = if self.steps.len() <= FEW {
                self.groups
                    .iter()
                    .position(|group| group.frame == step.frame)
                    .map_or(new, |at| at as u32)
            } else {
                *self.group_of_frame.entry(step.frame).or_insert(new)
            };
            if group == new {
                self.groups.push(Node::new(step.frame, parent, depth));
            }
            self.groups[group as usize].absorb(step);
            self.group_of_step.push(group);
        }
        if self.steps.len() > FEW {
            // Clearing takes time in proportion to the capacity, so the table is kept small.
            self.group_of_frame.clear();
            self.group_of_frame.shrink_to(1024);
        }
    }
}
