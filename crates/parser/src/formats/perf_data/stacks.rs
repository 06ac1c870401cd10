//! Adds samples up in a tree of locations, which have no names yet.

use callsight_profile::{Cursor, FunctionId, Limit, Sample, Stacks, StacksBuilder};
use hashbrown::HashMap;

use super::maps::Location;
use super::modules::{KERNEL, Kind, Modules};
use super::processes::Processes;

/// Whose addresses a frame has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    User,
    Kernel,
    /// A hypervisor's, or a guest's.
    Other,
}

/// An address inside the instruction that a frame is at.
pub type Address = (u64, Space);

struct Thread {
    top: Cursor,
    name: String,
    /// The [`Processes::revision`] at which `name` and `last` were worked out.
    revision: u64,
    /// The last stack, outermost frame first. The next one usually starts in the same way.
    last: Vec<(Address, Cursor)>,
}

pub struct Draft {
    /// Each frame's function is a position in `locations`.
    stacks: StacksBuilder,
    locations: Vec<Option<Location>>,
    positions: HashMap<Option<Location>, FunctionId>,
    threads: HashMap<i32, Thread>,
    /// A thread that changes its name counts as another, as it does in perf's text.
    tops: HashMap<(i32, String), Cursor>,
    /// The module of kernel addresses that no mapping covers.
    kernel: Option<u32>,
}

impl Draft {
    pub fn new() -> Self {
        let (locations, positions, threads, tops, kernel) = Default::default();
        Self { stacks: StacksBuilder::new(1), locations, positions, threads, tops, kernel }
    }

    /// The thread and the innermost frame of a stack, which is listed innermost first.
    #[inline]
    pub fn place(
        &mut self,
        (process, id): (i32, i32),
        stack: &[Address],
        processes: &Processes,
        modules: &mut Modules,
    ) -> Result<(Cursor, Cursor), Limit> {
        let thread = match self.threads.get_mut(&id) {
            Some(thread) if thread.revision == processes.revision => thread,
            known => {
                let name = processes.name(id);
                let top = match known
                    .filter(|thread| thread.name == name)
                    .map(|thread| thread.top)
                    .or_else(|| self.tops.get(&(id, name.clone())).copied())
                {
                    Some(top) => top,
                    None => *self
                        .tops
                        .entry((id, name.clone()))
                        .or_insert(self.stacks.numbered_thread(&name, id.try_into().ok())?),
                };
                self.threads
                    .entry(id)
                    .insert(Thread { top, name, revision: processes.revision, last: Vec::new() })
                    .into_mut()
            }
        };
        let shared = thread
            .last
            .iter()
            .zip(stack.iter().rev())
            .take_while(|(last, next)| last.0 == **next)
            .count();
        thread.last.truncate(shared);
        let mut at = thread.last.last().map_or(thread.top, |&(_, cursor)| cursor);
        let maps = processes.maps(process);
        for &(address, space) in stack.iter().rev().skip(shared) {
            let location = match space {
                Space::User => maps.locate(address),
                Space::Kernel => processes.kernel.locate(address).or_else(|| {
                    let known = || {
                        modules
                            .all
                            .iter()
                            .position(|module| module.path == KERNEL)
                            .map(|at| at as u32)
                    };
                    self.kernel = self
                        .kernel
                        .or_else(known)
                        .or_else(|| Some(modules.position(KERNEL.to_owned(), None, Kind::Kernel)));
                    self.kernel.map(|kernel| (kernel, address))
                }),
                Space::Other => None,
            };
            let position = *self.positions.entry(location).or_insert_with(|| {
                self.locations.push(location);
                FunctionId(self.locations.len() as u32 - 1)
            });
            at = self.stacks.child(at, position)?;
            thread.last.push(((address, space), at));
        }
        Ok((thread.top, at))
    }

    #[inline]
    pub fn add(&mut self, (thread, at): (Cursor, Cursor), sample: Sample) {
        self.stacks.add_sample(thread, at, sample);
    }

    /// The stacks in this many metrics, and the location that each of their functions stands for.
    pub fn finish(mut self, metrics: usize) -> Result<(Stacks, Vec<Option<Location>>), Limit> {
        self.tops.values().take(1).for_each(|&top| self.stacks.add(top, metrics - 1, 0.0));
        Ok((self.stacks.finish()?, self.locations))
    }
}
