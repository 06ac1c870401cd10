//! Transforms from stacks to stacks. Each takes one pass, and keeps every metric.

use callsight_profile::{
    Cursor, FunctionId, HotLoop, Limit, Marks, NO_PARENT, Stacks, StacksBuilder,
};

use crate::derived::{Filter, lock_of};
use crate::names::Wait;

/// Copies the stacks with a filter applied. `functions` is how many the profile has, and `waits` says
/// what each node waits for.
pub(crate) fn apply(
    stacks: &Stacks,
    filter: &Filter,
    functions: usize,
    waits: &[Option<Wait>],
) -> Result<Stacks, Limit> {
    let mut copy = Copy::new(stacks);
    let is = |targets: &[bool], node: usize| targets[stacks.function[node].index()];
    let mut owns =
        vec![false; if matches!(filter, Filter::Hide(_)) { stacks.parent.len() } else { 0 }];
    for own in stacks.own.iter().filter(|_| matches!(filter, Filter::Hide(_))) {
        own.costs().for_each(|(node, _)| owns[node as usize] = true);
    }
    let has_own = |node: usize| owns[node];
    match filter {
        Filter::Focus(targets) => copy.each_node(false, |copy, node, under| {
            let outside = copy.builder.function(under).is_none() && !is(targets, node);
            if outside { Ok(Some(under)) } else { copy.keep(node, under).map(Some) }
        }),
        Filter::Drop(targets) => copy.each_node(true, |copy, node, under| {
            if is(targets, node) { Ok(None) } else { copy.keep(node, under).map(Some) }
        }),
        Filter::DropWaits(_, is_dropped) => {
            let is_wait = |node: usize| waits.get(node).copied().flatten().is_some_and(is_dropped);
            let mut leads_to_work = vec![false; stacks.parent.len()];
            for (node, &parent) in
                stacks.parent.iter().enumerate().rev().filter(|(_, parent)| **parent != NO_PARENT)
            {
                leads_to_work[parent as usize] |= leads_to_work[node] || !is_wait(node);
            }
            copy.each_node(true, |copy, node, under| match is_wait(node) {
                false => copy.keep(node, under).map(Some),
                true => leads_to_work[node]
                    .then(|| copy.builder.push_copy(under, stacks, node))
                    .transpose(),
            })
        }
        Filter::Hide(targets) => copy.each_node(true, |copy, node, under| {
            if !is(targets, node) {
                return copy.keep(node, under).map(Some);
            }
            if stacks.marks[node].has(Marks::PRUNED) && copy.builder.function(under).is_some() {
                // What lay under a pruned frame is unknown, and must not become its caller's self cost.
                let kept = copy.keep(node, under)?;
                copy.builder.mark(kept, Marks::HIDDEN);
            } else if let Some(&Some(wait)) =
                waits.get(node).filter(|_| has_own(node) && copy.builder.function(under).is_some())
            {
                // A wait that is folded into its caller stays a wait, in a node apart from the caller's work.
                let twin = copy.builder.push_twin(
                    under,
                    lock_of(
                        stacks,
                        stacks.upwards(node).take(32).take_while(|&node| is(targets, node)),
                    ),
                )?;
                copy.builder.mark(twin, wait.marks());
                copy.add_own(node, twin);
            } else if copy.builder.function(under).is_some() {
                copy.add_own(node, under);
            } else if has_own(node) {
                // No caller is left to take the cost, so the frame stays for that alone.
                copy.keep(node, under)?;
            }
            Ok(Some(under))
        }),
        Filter::CollapseRecursion => {
            let mut path = Path::new(stacks, functions);
            copy.each_node(true, |copy, node, under| path.enter(copy, node, under).map(Some))
        }
    }?;
    copy.builder.copy_costs(stacks, |node| copy.moved[node as usize]);
    copy.builder.finish()
}

/// Builds new stacks from existing ones, node by node.
struct Copy<'a> {
    from: &'a Stacks,
    builder: StacksBuilder,
    /// Per node, where its self cost went. Its samples go there too.
    moved: Vec<Option<Cursor>>,
}

impl<'a> Copy<'a> {
    fn new(from: &'a Stacks) -> Self {
        Self {
            from,
            builder: StacksBuilder::with_frames_of(from),
            moved: vec![None; from.parent.len()],
        }
    }

    /// Visits the nodes, parents first. `visit` gets a node and the place
    /// in the copy to put it under. It returns the place for the node's children, or `None` to drop
    /// them.
    #[inline(never)]
    fn each_node(
        &mut self,
        keep_frameless: bool,
        mut visit: impl FnMut(&mut Self, usize, Cursor) -> Result<Option<Cursor>, Limit>,
    ) -> Result<(), Limit> {
        let mut open: Vec<(u32, Option<Cursor>)> = Vec::new();
        for thread in &self.from.threads {
            let top = self.builder.numbered_thread(&thread.name, thread.id)?;
            for (metric, &cost) in thread.frameless.iter().enumerate().filter(|_| keep_frameless) {
                self.builder.add(top, metric, cost);
            }
            thread.nodes.clone().hot_try_for_each(|node| {
                let parent = self.from.parent[node as usize];
                while open.pop_if(|(above, _)| *above != parent).is_some() {}
                let under = open.last().map_or(Some(top), |&(_, under)| under);
                let below = under.map(|under| visit(self, node as usize, under)).transpose()?;
                open.push((node, below.flatten()));
                Ok(())
            })?;
            let place = |node: u32| {
                self.moved.get(node as usize).copied().unwrap_or(keep_frameless.then_some(top))
            };
            self.builder.copy_samples(top, thread, place);
        }
        Ok(())
    }

    #[inline(always)]
    fn keep(&mut self, node: usize, under: Cursor) -> Result<Cursor, Limit> {
        self.builder.push_copy(under, self.from, node).inspect(|&kept| self.add_own(node, kept))
    }

    #[inline(always)]
    fn add_own(&mut self, node: usize, to: Cursor) {
        self.moved[node] = Some(to);
        if self.from.marks[node].has(Marks::PRUNED) {
            self.builder.mark(to, Marks::PRUNED);
        }
    }
}

/// The path to the current node, with recursion collapsed. A call to a function that is already on
/// the path goes back to that frame.
struct Path<'a> {
    from: &'a Stacks,
    /// The path's frames by depth. Entries past the current depth belong to paths that may resume.
    frames: Vec<(FunctionId, Cursor)>,
    /// Per function, where it was last put in `frames`.
    depth_of: Vec<u32>,
    /// One entry for each input node from the root down to the current one.
    visits: Vec<Visit>,
}

struct Visit {
    node: u32,
    /// The length of the collapsed path at this node.
    length: usize,
    /// What to restore on leaving, if the node added a frame.
    replaced: Option<((FunctionId, Cursor), u32)>,
}

impl<'a> Path<'a> {
    fn new(from: &'a Stacks, functions: usize) -> Self {
        Self { from, frames: Vec::new(), depth_of: vec![NO_PARENT; functions], visits: Vec::new() }
    }

    fn enter(&mut self, copy: &mut Copy, node: usize, under: Cursor) -> Result<Cursor, Limit> {
        let parent = self.from.parent[node];
        while let Some(left) = self.visits.pop_if(|visit| visit.node != parent) {
            if let Some((frame, depth)) = left.replaced {
                self.frames[left.length - 1] = frame;
                self.depth_of[self.from.function[left.node as usize].index()] = depth;
            }
        }
        let function = self.from.function[node];
        let length = self.visits.last().map_or(0, |visit| visit.length);
        let depth = self.depth_of[function.index()];
        let earlier = self.frames[..length].get(depth as usize).filter(|frame| frame.0 == function);
        let (cursor, length, replaced) = if let Some(&(_, cursor)) = earlier {
            copy.add_own(node, cursor);
            (cursor, depth as usize + 1, None)
        } else {
            let frame = (function, copy.keep(node, under)?);
            if self.frames.len() == length {
                self.frames.push(frame);
            }
            self.depth_of[function.index()] = length as u32;
            (frame.1, length + 1, Some((std::mem::replace(&mut self.frames[length], frame), depth)))
        };
        self.visits.push(Visit { node: node as u32, length, replaced });
        Ok(cursor)
    }
}
