//! Stacks in one metric, with the threads merged on demand.

mod transform;
mod weighed;

use std::rc::Rc;

use callsight_profile::{FunctionId, Marks, NO_PARENT, Profile, Samples, Stacks, Thread};
use hashbrown::HashMap;

use crate::derived::{Connection, Paths, Position, ProfileCosts, Relative, Step, Sums, TreeFrame};
use crate::state::Direction;
pub(crate) use transform::apply;

/// Stacks as the file gave them, or as a transform left them.
pub(crate) enum HeldStacks {
    Recorded(Rc<Profile>),
    Derived(Box<Stacks>),
}

impl HeldStacks {
    #[inline]
    pub fn get(&self) -> &Stacks {
        match self {
            Self::Recorded(profile) => profile.stacks().expect("only stacks are held"),
            Self::Derived(stacks) => stacks,
        }
    }
}

/// Stacks in one metric. Nodes are in depth-first order, so a subtree is a range of them.
pub(crate) struct StackTree {
    held: HeldStacks,
    metric: usize,
    functions: usize,
    /// Per node, where its subtree ends.
    pub end: Vec<u32>,
    /// Per node, the cost in and under it.
    pub total: Vec<f64>,
    /// Per thread, its whole cost.
    pub of_threads: Vec<f64>,
}

/// Cost on one caller-callee pair. A stack that has the pair twice counts once.
#[derive(Default)]
struct PairSum {
    cost: f64,
    counted_until: u32,
    direct: bool,
}

impl StackTree {
    pub fn new(held: HeldStacks, metric: usize, functions: usize) -> Self {
        let stacks = held.get();
        let mut total = stacks.node_totals(metric);
        // The cost of a hidden pruned frame stays in its callers' totals, with no frame of its own.
        for (total, _) in
            total.iter_mut().zip(&stacks.marks).filter(|(_, marks)| marks.has(Marks::HIDDEN))
        {
            *total = 0.0;
        }
        let mut end: Vec<u32> = (1..=total.len() as u32).collect();
        for (node, &parent) in stacks.parent.iter().enumerate().rev() {
            if parent != NO_PARENT {
                end[parent as usize] = end[parent as usize].max(end[node]);
            }
        }
        let of_threads =
            (0..stacks.threads.len()).map(|thread| stacks.thread_total(thread, metric)).collect();
        Self { held, metric, functions, end, total, of_threads }
    }

    #[inline]
    pub fn stacks(&self) -> &Stacks {
        self.held.get()
    }

    /// A node's self cost. It is 0 for a pruned node, whose cost includes frames that were left
    /// out.
    #[inline]
    pub fn own(&self, node: usize) -> f64 {
        self.own_costs()(node)
    }

    /// The same, for a loop over many nodes.
    #[inline]
    fn own_costs(&self) -> impl Fn(usize) -> f64 + Copy {
        let (marks, own) = (&self.stacks().marks[..], &self.stacks().own[self.metric][..]);
        move |node| if marks[node].has(Marks::PRUNED) { 0.0 } else { own[node] }
    }

    /// A thread's samples in this metric, if it has any in order.
    pub fn samples<'a>(&self, thread: &'a Thread) -> Option<&'a Samples> {
        thread
            .samples
            .iter()
            .find(|samples| samples.add_to(self.metric) && !samples.time.is_empty())
    }

    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        self.siblings(node as u32 + 1, self.end[node])
    }

    /// The roots of the subtrees that fill `start..end`.
    fn siblings(&self, start: u32, end: u32) -> impl Iterator<Item = usize> {
        let within = move |node: u32| (node < end).then_some(node as usize);
        std::iter::successors(within(start), move |&node| within(self.end[node]))
    }

    /// The nodes of the `targets` functions that have no such node above them.
    pub fn outermost(&self, targets: &[bool]) -> impl Iterator<Item = usize> {
        let mut covered_until = 0;
        (self.stacks().function.iter().enumerate()).filter_map(move |(node, function)| {
            let outermost = node >= covered_until && targets[function.index()];
            outermost.then(|| {
                covered_until = self.end[node] as usize;
                node
            })
        })
    }

    /// The total of each of `groups` groups of functions. A stack counts once for a group.
    pub fn totals_by(&self, group_of: impl Fn(FunctionId) -> usize, groups: usize) -> Vec<f64> {
        let (mut total, mut counted_until) = (vec![0.0; groups], vec![0; groups]);
        for (node, group) in self.stacks().function.iter().map(|&id| group_of(id)).enumerate() {
            if node as u32 >= counted_until[group] {
                total[group] += self.total[node];
                counted_until[group] = self.end[node];
            }
        }
        total
    }

    fn step_up(&self, node: usize, cost: f64, guessed: bool) -> Step {
        let stacks = self.stacks();
        let step = Step::new(
            TreeFrame::Function(stacks.function[node]),
            Position::new(node as u32, cost),
            cost,
        );
        Step { guessed, leads_on: stacks.parent[node] != NO_PARENT, ..step }
    }

    fn count_pair(&self, sum: &mut PairSum, node: usize, direct: bool) {
        sum.direct |= direct;
        if node as u32 >= sum.counted_until {
            sum.cost += self.total[node];
            sum.counted_until = self.end[node];
        }
    }
}

impl PairSum {
    fn link(&self, function: FunctionId) -> Relative {
        Relative { function, cost: Some(self.cost), calls: None, direct: self.direct }
    }
}

impl Paths for StackTree {
    fn steps(&self, from: Option<&[Position]>, direction: Direction, steps: &mut Vec<Step>) {
        let stacks = self.stacks();
        let (nodes, own) = (self.total.len(), self.own_costs());
        let guessed = |node: usize| stacks.marks[node].has(Marks::GUESSED);
        let mut down = |start: u32, end: u32| {
            steps.extend(self.siblings(start, end).filter(|&node| self.total[node] > 0.0).map(
                |node| {
                    let frame = TreeFrame::Function(stacks.function[node]);
                    Step {
                        own: own(node),
                        guessed: guessed(node),
                        leads_on: self.total[node] > own(node),
                        ..Step::new(frame, Position::new(node as u32, 1.0), self.total[node])
                    }
                },
            ));
        };
        match (direction, from) {
            (Direction::Down, None) => down(0, nodes as u32),
            (Direction::Down, Some(from)) => {
                from.iter()
                    .for_each(|position| down(position.node + 1, self.end[position.node as usize]));
            }
            (Direction::Up, None) => {
                let spending = (0..nodes).filter(|&node| own(node) > 0.0);
                steps.extend(spending.map(|node| self.step_up(node, own(node), false)));
            }
            (Direction::Up, Some(from)) => steps.extend(from.iter().filter_map(|position| {
                let parent = stacks.parent[position.node as usize];
                (parent != NO_PARENT).then(|| {
                    self.step_up(parent as usize, position.weight, guessed(position.node as usize))
                })
            })),
        }
    }

    fn path_to(&self, function: FunctionId) -> Vec<TreeFrame> {
        let stacks = self.stacks();
        let nodes = (0..self.total.len()).rev().filter(|&node| stacks.function[node] == function);
        let heaviest = nodes.max_by(|&a, &b| self.total[a].total_cmp(&self.total[b]));
        let upwards = heaviest.into_iter().flat_map(|node| stacks.upwards(node));
        let mut path: Vec<_> =
            upwards.map(|node| TreeFrame::Function(stacks.function[node])).collect();
        path.reverse();
        path
    }

    fn whole(&self) -> f64 {
        self.of_threads.iter().fold(0.0, |sum, cost| sum + cost)
    }
}

impl ProfileCosts for StackTree {
    fn sums(&self) -> Sums {
        let (mut own, of_node) = (vec![0.0; self.functions], self.own_costs());
        for (node, function) in self.stacks().function.iter().enumerate() {
            own[function.index()] += of_node(node);
        }
        let total = self.totals_by(FunctionId::index, self.functions);
        Sums {
            own: own.into(),
            present: total.iter().map(|&total| total > 0.0).collect(),
            total: total.into(),
        }
    }

    fn cost_under(&self, targets: &[bool]) -> f64 {
        self.outermost(targets).fold(0.0, |sum, node| sum + self.total[node])
    }

    fn relatives(&self, function: FunctionId, direction: Direction) -> Vec<Relative> {
        let stacks = self.stacks();
        let mut sums: HashMap<FunctionId, PairSum> = HashMap::new();
        let mut count = |node: usize, far: FunctionId| {
            if self.total[node] > 0.0 {
                self.count_pair(sums.entry(far).or_default(), node, true);
            }
        };
        let own_nodes = stacks
            .function
            .iter()
            .enumerate()
            .filter(|(_, other)| **other == function)
            .map(|(node, _)| node);
        if direction == Direction::Up {
            for node in own_nodes.filter(|&node| stacks.parent[node] != NO_PARENT) {
                count(node, stacks.function[stacks.parent[node] as usize]);
            }
        } else {
            // Under recursion, a node's later children come after those of a node below it.
            let mut children: Vec<_> = own_nodes.flat_map(|node| self.children(node)).collect();
            children.sort_unstable();
            children.into_iter().for_each(|child| count(child, stacks.function[child]));
        }
        Relative::merged(sums.iter().map(|(&other, sum)| sum.link(other)).collect())
    }

    fn connections(&self, shown: &[bool]) -> Vec<Connection> {
        let stacks = self.stacks();
        let mut sums: HashMap<(FunctionId, FunctionId), PairSum> = HashMap::new();
        let mut shown_above: Vec<u32> = Vec::new();
        for (node, &callee) in stacks.function.iter().enumerate() {
            if !shown[callee.index()] || self.total[node] == 0.0 {
                continue;
            }
            while shown_above.pop_if(|above| self.end[*above as usize] as usize <= node).is_some() {
            }
            if let Some(&above) = shown_above.last() {
                let sum = sums.entry((stacks.function[above as usize], callee)).or_default();
                self.count_pair(sum, node, stacks.parent[node] == above);
            }
            shown_above.push(node as u32);
        }
        let mut connections: Vec<_> = (sums.iter())
            .map(|(&(caller, callee), sum)| Connection { caller, link: sum.link(callee) })
            .collect();
        // Sort them, because a hash table's order differs from run to run.
        connections.sort_unstable_by_key(|edge| (edge.caller, edge.link.function));
        connections
    }
}
