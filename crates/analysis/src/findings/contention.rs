//! Threads that queue for a lock, and who holds it meanwhile.

use callsight_profile::FunctionId;
use hashbrown::{HashMap, HashSet};

use super::Finding;
use crate::derived::{FilteredProfile, Owners, StackTree, Tally, lock_of};
use crate::names::Wait;
use crate::text::{counted, rough_percent};

/// The least share of the time that is not idle for which a queue is named.
const NOTABLE_SHARE: f64 = 0.1;
/// The least number of threads that queue on average.
const SHORTEST_QUEUE: f64 = 0.3;
const FEWEST_SAMPLES: f64 = 3.0;
/// A lock is named if this much of a function's waiting is for it.
const LOCK_PART: f64 = 0.6;
/// Only one thread holds a lock, so its holder is seen about once in each look at a queue.
const HOLDER_PRESENCE: std::ops::Range<f64> = 0.5..1.2;

/// The longest queue of a profile.
pub(crate) struct Convoy {
    /// The user's function in which most threads ask for the lock.
    pub function: FunctionId,
    /// The lock's name or address.
    lock: Option<String>,
    pub cost: f64,
    /// How many threads were ever in the queue.
    threads: usize,
    /// How many are in it on average, if the profile can tell.
    length: Option<f64>,
    /// The function that probably runs with the lock held.
    pub holder: Option<FunctionId>,
}

/// A node whose self cost waits for a lock.
struct Waiter {
    node: usize,
    owner: FunctionId,
    lock: Option<u32>,
    cost: f64,
}

fn waiters(filtered: &FilteredProfile, tree: &StackTree) -> Vec<Waiter> {
    let (stacks, owners) = (tree.stacks(), Owners::new(tree.stacks(), &filtered.opened));
    let waiter = |node: usize| {
        let lock = lock_of(stacks, [node].into_iter().chain(owners.wrappers(node)));
        Waiter { node, owner: owners.of(node), lock, cost: stacks.own[filtered.metric][node] }
    };
    let is_waiter = |&node: &usize| {
        filtered.wait(node) == Some(Wait::Lock) && stacks.own[filtered.metric][node] > 0.0
    };
    (0..filtered.waits().len()).filter(is_waiter).map(waiter).collect()
}

/// The cost of one thread that was there all along. pt-pmp merges the threads, of which one runs `main`.
fn one_thread(filtered: &FilteredProfile) -> Option<f64> {
    let recorded = filtered.untransformed();
    match recorded.recorded.profile.threads()[..] {
        [merged] if merged.id.is_none() => {
            let main = recorded.opened.profile.functions.find("main")?;
            recorded.busiest_thread().and(Some(recorded.weight(main))).filter(|&cost| cost > 0.0)
        }
        _ => recorded.busiest_thread(),
    }
}

impl Convoy {
    #[inline(never)]
    pub fn of(filtered: &FilteredProfile) -> Option<Self> {
        let (tree, scale) = (filtered.stack_tree()?, filtered.scale());
        let mut waiters = waiters(filtered, tree);
        let (function, own) = waiters
            .iter()
            .map(|waiter| (waiter.owner, waiter.cost))
            .collect::<Tally>()
            .heaviest()?;
        let mut by_lock: HashMap<u32, f64> = HashMap::new();
        for (lock, cost) in waiters
            .iter()
            .filter(|waiter| waiter.owner == function)
            .filter_map(|waiter| Some((waiter.lock?, waiter.cost)))
        {
            *by_lock.entry(lock).or_default() += cost;
        }
        let lock =
            by_lock.iter().find(|(_, cost)| **cost >= LOCK_PART * own).map(|(&lock, _)| lock);
        waiters.retain(
            |waiter| if lock.is_some() { waiter.lock == lock } else { waiter.owner == function },
        );

        let cost: f64 = waiters.iter().map(|waiter| waiter.cost).sum();
        let looks = one_thread(filtered);
        let length = looks.map(|looks| cost / looks);
        let is_notable = cost >= NOTABLE_SHARE * (filtered.whole() - super::idle_cost(filtered))
            && length.is_none_or(|length| length >= SHORTEST_QUEUE)
            && scale
                .samples()
                .is_none_or(|samples| samples * scale.share(cost) >= FEWEST_SAMPLES - 0.5);
        let threads = &tree.stacks().threads;
        let mut queued: Vec<usize> = waiters
            .iter()
            .map(|waiter| {
                threads.partition_point(|thread| thread.nodes.end as usize <= waiter.node)
            })
            .collect();
        queued.dedup();
        is_notable.then(|| Self {
            function,
            lock: lock.map(|lock| tree.stacks().locks.get(lock).to_owned()),
            cost,
            threads: queued.len(),
            length,
            // With several locks in one function, there is no one holder.
            holder: looks
                .filter(|_| lock.is_some() || by_lock.is_empty())
                .and_then(|looks| holder(filtered, tree, &waiters, looks)),
        })
    }

    /// The words before the function's name: `3 of 4 threads queue for index_mutex in `.
    pub fn opening(&self, filtered: &FilteredProfile) -> String {
        let lock = match &self.lock {
            Some(address) if address.starts_with("0x") => format!("the lock at {address}"),
            Some(name) => name.clone(),
            None => "a lock".to_owned(),
        };
        let Some(length) = self.length.map(|length| (length * 10.0).round() / 10.0) else {
            let threads = if self.threads > 1 {
                format!(" of {} threads", self.threads)
            } else {
                String::new()
            };
            return format!(
                "{} of the time{threads} goes to queueing for {lock} in ",
                rough_percent(filtered.scale().share(self.cost))
            );
        };
        match self.threads as f64 {
            threads if threads > length => format!(
                "On average {length} of {} queue for {lock} in ",
                counted(threads, "thread")
            ),
            _ if length == 1.0 => format!("1 thread queues for {lock} in "),
            _ => format!("{length} threads queue for {lock} in "),
        }
    }

    pub fn finding(&self, filtered: &FilteredProfile) -> Finding {
        let names = filtered.names();
        let is_wall_clock = filtered.opened.profile.source.wall_clock;
        let holder = match self.holder {
            Some(holder) => {
                format!("It is probably held by a thread that is in {}.", names.short(holder))
            }
            None if is_wall_clock => "The backtraces do not show who holds it.".to_owned(),
            None => "This profiler sees only the part of a wait that uses the CPU.".to_owned(),
        };
        let next_step = match is_wall_clock {
            true => "Do less with the lock held, or split the lock.",
            false => "Sample the threads with eu-stack or gdb to see who holds the lock.",
        };
        let evidence =
            format!("{}{}. {holder}", self.opening(filtered), names.short(self.function));
        Finding::new("contention", "A lock is contended", evidence, next_step)
            .about(filtered, self.function)
    }
}

/// Per node, how many threads are in it on average while there is a queue, and while there is none.
fn presence(tree: &StackTree, is_queued: &[bool], looks: f64, metric: usize) -> [Vec<f64>; 2] {
    let stacks = tree.stacks();
    let samples = || {
        let events = stacks
            .threads
            .iter()
            .filter_map(|thread| tree.samples(thread))
            .filter(|_| !stacks.has_clock);
        events
            .flat_map(|samples| samples.node.iter().zip(&samples.time))
            .map(|(&node, round)| (node as usize, round.to_bits()))
    };
    let with_queue: HashSet<u64> = samples()
        .filter(|&(node, _)| is_queued.get(node) == Some(&true))
        .map(|(_, round)| round)
        .collect();
    let mut both = [vec![0.0; is_queued.len()], vec![0.0; is_queued.len()]];
    // Without rounds in which several threads were seen, the sums have to do.
    if with_queue.is_empty() || stacks.threads.len() == 1 {
        let queued: f64 = stacks.own[metric]
            .iter()
            .zip(is_queued)
            .filter(|(_, is_queued)| **is_queued)
            .map(|(cost, _)| cost)
            .sum();
        let looks = if stacks.threads.len() == 1 { looks } else { looks.min(2.0 * queued) };
        both[0] = stacks.own[metric].iter().map(|cost| cost / looks).collect();
        return both;
    }
    let rounds = [with_queue.len() as f64, (looks - with_queue.len() as f64).max(5.0)];
    for (node, round) in samples().filter(|&(node, _)| node < is_queued.len()) {
        let side = usize::from(!with_queue.contains(&round));
        both[side][node] += 1.0 / rounds[side];
    }
    both
}

/// The function that one thread is in whenever others queue. One under a function that asks for the lock
/// is preferred. Any other must be the only one that fits.
fn holder(
    filtered: &FilteredProfile,
    tree: &StackTree,
    waiters: &[Waiter],
    looks: f64,
) -> Option<FunctionId> {
    let (stacks, owners) = (tree.stacks(), Owners::new(tree.stacks(), &filtered.opened));
    let (mut is_queued, mut asks) =
        (vec![false; stacks.parent.len()], vec![false; filtered.names().ids().len()]);
    for waiter in waiters {
        (is_queued[waiter.node], asks[waiter.owner.index()]) = (true, true);
    }
    let under = |functions: &[bool]| {
        let mut flags = vec![false; is_queued.len()];
        tree.outermost(functions).for_each(|node| flags[node..tree.end[node] as usize].fill(true));
        flags
    };
    let [during, apart] = presence(tree, &is_queued, looks, filtered.metric);
    let best = |counts: &dyn Fn(usize) -> bool| {
        let [during, apart] = [&during, &apart].map(|presence| {
            tree.weigh(
                (0..presence.len())
                    .map(|node| if !is_queued[node] && counts(node) { presence[node] } else { 0.0 })
                    .collect(),
            )
        });
        let fit = |id: FunctionId, total: f64| {
            1.0 - (total - 1.0).abs() - 0.25 * apart.totals[id.index()].min(1.0)
        };
        let fitting = || {
            let present = during
                .holding(HOLDER_PRESENCE.start)
                .filter(|&(id, total)| total < HOLDER_PRESENCE.end && owners.can_own(id));
            present.map(|(id, total)| (id, fit(id, total)))
        };
        let best = fitting().map(|(_, fit)| fit).reduce(f64::max)?;
        during.deepest(fitting().filter(|&(_, fit)| fit >= best - 0.15))
    };
    let under_askers = under(&asks);
    best(&|node| under_askers[node]).map(|(id, _)| id).or_else(|| {
        // A thread that sleeps in `main` is the program's own idle one.
        let is_active = |node: usize| match filtered.wait(node) {
            None | Some(Wait::Io) => true,
            Some(Wait::Sleep) => filtered.names().full(owners.of(node)) != "main",
            Some(_) => false,
        };
        let (id, fit) = best(&is_active)?;
        let under_it = under(&filtered.names().ids().map(|other| other == id).collect::<Vec<_>>());
        best(&|node| is_active(node) && !under_it[node])
            .is_none_or(|(_, next)| next < fit - 0.15)
            .then_some(id)
    })
}
