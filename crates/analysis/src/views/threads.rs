//! Summarises what each thread does, and groups similar threads into pools.

use callsight_profile::{FunctionId, Stacks, Thread};
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::derived::{OpenProfile, Owners, pool_name, thread_label};
use crate::names::Names;
use crate::sorting::heaviest_first;
use crate::text::{Scale, rough_percent};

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
    /// Its threads.
    pub threads: Vec<ThreadInfo>,
    /// Whether this is the pool of threads that have no samples.
    pub is_empty: bool,
}

/// Self cost by function, with the heaviest node of each.
#[derive(Default)]
struct Places(HashMap<FunctionId, (f64, usize)>);

impl Places {
    fn add(&mut self, stacks: &Stacks, thread: &Thread, own: &[f64]) {
        for node in thread.nodes.clone().map(|node| node as usize).filter(|&node| own[node] > 0.0) {
            let (cost, heaviest) = self.0.entry(stacks.function[node]).or_insert((0.0, node));
            *cost += own[node];
            if own[node] > own[*heaviest] {
                *heaviest = node;
            }
        }
    }

    /// The hottest function's share, and its name with that of the caller it works for.
    fn hottest(&self, owners: &mut Owners, names: &Names, whole: f64) -> Option<(String, String)> {
        let by_cost = |a: &(&FunctionId, &(f64, usize)), b: &(&FunctionId, &(f64, usize))| {
            a.1.0.total_cmp(&b.1.0).then(b.0.cmp(a.0))
        };
        let (&id, &(cost, node)) = self.0.iter().max_by(by_cost)?;
        let under = owners.above(node).filter(|&owner| owner != id);
        let under =
            under.map_or_else(String::new, |owner| format!(" under {}", names.short(owner)));
        Some((rough_percent(cost / whole), format!("{}{under}", names.short(id))))
    }
}

/// Groups the threads into pools. The busiest come first, and the threads without samples last.
pub(crate) fn pools(opened: &OpenProfile, metric: usize) -> Vec<Pool> {
    let Some(stacks) = opened.profile.stacks() else { return Vec::new() };
    let (names, own) = (&opened.names, &stacks.own[metric]);
    let scale = Scale::new(&opened.metrics[metric], opened.profile.total(metric));
    let sits = |hottest: Option<(String, String)>| {
        hottest.map_or_else(String::new, |(share, place)| format!("{share} in {place}"))
    };
    // A name that all threads have is the program's, and says nothing of a thread's job.
    let first = stacks.threads.first().map_or("", pool_name);
    let is_common = stacks.threads.iter().all(|thread| pool_name(thread) == first);
    let (waits, mut owners) = (opened.waits(), Owners::new(stacks, names));
    let mut pools: Vec<(Pool, Places, f64)> = Vec::new();
    let mut positions: HashMap<(String, String), usize> = HashMap::new();
    for (position, thread) in stacks.threads.iter().enumerate() {
        let whole = stacks.thread_total(position, metric);
        let mut places = Places::default();
        places.add(stacks, thread, own);
        let hottest = places.hottest(&mut owners, names, whole);
        let key = match &hottest {
            None => ("no samples".to_owned(), "\0".to_owned()),
            Some((_, place)) if is_common && opened.profile.source.wall_clock => {
                (first.to_owned(), place.clone())
            }
            Some(_) => (pool_name(thread).to_owned(), String::new()),
        };
        let at = *positions.entry(key.clone()).or_insert_with(|| {
            let name = if key.0.is_empty() { "unnamed".to_owned() } else { key.0 };
            let (amount, sits, threads) = Default::default();
            pools.push((
                Pool { name, amount, sits, threads, is_empty: hottest.is_none() },
                Places::default(),
                0.0,
            ));
            pools.len() - 1
        });
        let (pool, places, sum) = &mut pools[at];
        places.add(stacks, thread, own);
        *sum += whole;
        let (label, amount) = (thread_label(thread), scale.amount(whole));
        pool.threads.push(ThreadInfo {
            position: position as u32,
            label,
            amount,
            sits: sits(hottest),
        });
    }
    let busy = |places: &Places| {
        places
            .0
            .iter()
            .filter(|(id, _)| waits[id.index()].is_none())
            .map(|(_, place)| place.0)
            .sum()
    };
    let finished = |at: usize| {
        let (pool, places, sum) = &pools[at];
        Pool {
            amount: scale.amount(*sum),
            sits: sits(places.hottest(&mut owners, names, *sum)),
            ..pool.clone()
        }
    };
    heaviest_first(&pools, |(_, places, sum)| [busy(places), *sum]).map(finished).collect()
}
