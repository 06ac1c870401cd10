//! Summarises what each thread does, and groups similar threads into pools.

use callsight_profile::FunctionId;
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::derived::{FilteredProfile, Owners, pool_name, thread_label};
use crate::names::Wait;
use crate::sorting::heaviest_first;
use crate::text::rough_percent;

/// Threads are idle if they have something to do for less than this share of the time.
const IDLE_BELOW: f64 = 0.05;
/// Others are blocked if they cannot get on with it for this share of that time.
const BLOCKED_FROM: f64 = 0.3;

/// Why threads that are not simply working wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ThreadState {
    /// They queue on a lock, or wait for I/O or at a barrier.
    Blocked,
    /// They have nothing to do.
    Idle,
}

/// One thread.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThreadInfo {
    /// Its position, for [`crate::Scope::threads`].
    pub position: u32,
    /// Its number and name.
    pub label: String,
    /// Its whole cost.
    pub amount: String,
    /// Its hottest function and that function's share, such as `80% in read under fetch`.
    pub sits: String,
    /// Whether it is blocked or idle.
    pub state: Option<ThreadState>,
}

/// Threads whose names differ only in a trailing number. In a wall-clock profile where that is true
/// of all threads, they are grouped by their hottest function instead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pool {
    /// The shared name.
    pub name: String,
    /// The cost of all its threads.
    pub amount: String,
    /// Their hottest function and that function's share.
    pub sits: String,
    /// Whether they are blocked or idle.
    pub state: Option<ThreadState>,
    /// Its threads.
    pub threads: Vec<ThreadInfo>,
    /// Whether this is the pool of threads that have no samples.
    pub is_empty: bool,
}

/// What one or more threads spend their time on.
#[derive(Default)]
struct Summary {
    /// Self cost by function, with the heaviest node of each if there are stacks.
    places: HashMap<FunctionId, (f64, Option<usize>)>,
    whole: f64,
    blocked: f64,
    idle: f64,
}

impl Summary {
    fn add(&mut self, filtered: &FilteredProfile, thread: usize) {
        self.whole += filtered.thread_whole(thread);
        self.blocked += filtered.thread_waits(thread, |wait| !wait.is_idle());
        self.idle += filtered.thread_waits(thread, Wait::is_idle);
        let Some(stacks) = filtered.stack_tree().map(|tree| tree.stacks()) else {
            return filtered.thread_costs()[thread]
                .iter()
                .for_each(|(id, cost)| self.places.entry(id).or_default().0 += cost);
        };
        let own = &stacks.own[filtered.metric];
        for node in stacks.threads[thread]
            .nodes
            .clone()
            .map(|node| node as usize)
            .filter(|&node| own[node] > 0.0)
        {
            let (cost, heaviest) = self.places.entry(stacks.function[node]).or_default();
            *cost += own[node];
            *heaviest =
                Some(heaviest.filter(|&heaviest| own[heaviest] >= own[node]).unwrap_or(node));
        }
    }

    /// The hottest function's share, and its name with that of the caller it works for.
    fn hottest(&self, filtered: &FilteredProfile) -> Option<(String, String)> {
        let (&id, &(cost, node)) =
            self.places.iter().max_by(|a, b| a.1.0.total_cmp(&b.1.0).then(b.0.cmp(a.0)))?;
        let owner = node
            .zip(filtered.stack_tree())
            .and_then(|(node, tree)| Owners::new(tree.stacks(), &filtered.opened).above(node));
        let names = filtered.names();
        let under = owner
            .filter(|&owner| owner != id)
            .map_or_else(String::new, |owner| format!(" under {}", names.short(owner)));
        Some((rough_percent(cost / self.whole), format!("{}{under}", names.short(id))))
    }

    fn state(&self) -> Option<ThreadState> {
        let busy = self.whole - self.idle;
        match self.whole > 0.0 {
            true if busy < IDLE_BELOW * self.whole => Some(ThreadState::Idle),
            true if self.blocked >= BLOCKED_FROM * busy => Some(ThreadState::Blocked),
            _ => None,
        }
    }

    fn sits(&self, filtered: &FilteredProfile) -> String {
        self.hottest(filtered)
            .map_or_else(String::new, |(share, place)| format!("{share} in {place}"))
    }
}

/// Groups the threads into pools: the blocked first, then the busiest, and last those without samples.
/// `filtered` must have all the threads.
pub(crate) fn pools(filtered: &FilteredProfile) -> Vec<Pool> {
    let (threads, scale) = (filtered.threads(), filtered.scale());
    // A name that all threads have is the program's, and says nothing of a thread's job.
    let first = threads.first().map_or("", |&thread| pool_name(thread));
    let is_common = threads.iter().all(|&thread| pool_name(thread) == first);
    let mut pools: Vec<(String, Vec<ThreadInfo>, Summary)> = Vec::new();
    let mut positions: HashMap<(&str, String), usize> = HashMap::new();
    for (position, &thread) in threads.iter().enumerate() {
        let mut summary = Summary::default();
        summary.add(filtered, position);
        let key = match summary.hottest(filtered) {
            None => ("no samples", "\0".to_owned()),
            Some((_, place)) if is_common && filtered.opened.profile.source.wall_clock => {
                (first, place)
            }
            Some(_) => (pool_name(thread), String::new()),
        };
        let name = if key.0.is_empty() { "unnamed" } else { key.0 };
        let at = *positions.entry(key).or_insert_with(|| {
            pools.push((name.to_owned(), Vec::new(), Summary::default()));
            pools.len() - 1
        });
        pools[at].2.add(filtered, position);
        pools[at].1.push(ThreadInfo {
            position: position as u32,
            label: thread_label(thread),
            amount: scale.amount(summary.whole),
            sits: summary.sits(filtered),
            state: summary.state(),
        });
    }
    let finished = |at: usize| {
        let (name, threads, summary) = &pools[at];
        Pool {
            name: name.clone(),
            amount: scale.amount(summary.whole),
            sits: summary.sits(filtered),
            state: summary.state(),
            threads: threads.clone(),
            is_empty: summary.places.is_empty(),
        }
    };
    let weight = |(_, _, summary): &(_, _, Summary)| {
        let is_blocked = summary.state() == Some(ThreadState::Blocked);
        [summary.whole - summary.idle + if is_blocked { scale.whole } else { 0.0 }, summary.whole]
    };
    heaviest_first(&pools, weight).map(finished).collect()
}
