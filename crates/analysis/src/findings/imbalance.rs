//! A thread or rank that has more to do than its peers, so that they wait for it.

use callsight_profile::{FunctionId, ThreadKind, ThreadName};

use super::Finding;
use super::loads::Loads;
use crate::derived::{FilteredProfile, Owners, Tally, pool_name, thread_label};

use crate::sorting::heaviest_first;
use crate::text::{counted, rough_percent};

/// How many times the load of the median peer the slow thread must have.
const NOTABLE_RATIO: f64 = 1.25;
/// The same for runs that differ only in speed, which a busy machine can cause.
const NOTABLE_RATIO_OF_REPEATS: f64 = 1.7;
/// By how many standard errors of sampling the slow thread must stand out.
const STANDARD_ERRORS: f64 = 4.0;
/// A thread is a peer if the slow one does this much of its work too.
const SHARED_PART: f64 = 0.6;
/// Peers with less than this part of the slow thread's load are spare, unless they wait at a barrier.
const LEAST_PEER_LOAD: f64 = 0.1;
/// The least part of all the load that the pool must have.
const NOTABLE_POOL: f64 = 0.25;
/// A function is named if it holds this much of the extra load.
const CAUSE_PART: f64 = 0.7;
/// How many of the busiest threads are tried as the slow one of a pool.
const MOST_TRIED: usize = 16;

/// The slowest thread of an uneven pool.
pub(crate) struct Imbalance {
    /// What the slow thread is called.
    pub thread: String,
    /// The function that holds most of its extra load.
    pub function: FunctionId,
    /// The load of the slow thread, of its median peer, and the mean of them all.
    loads: [f64; 3],
    /// The extra load in and under `function`.
    extra: f64,
    peers: usize,
    peers_wait: bool,
}

impl Loads<'_> {
    /// Whether two threads do the same job at the same time, if `slow` has more of it.
    fn are_peers(&self, slow: usize, other: usize) -> bool {
        let (ours, theirs) = (&self.threads[slow], &self.threads[other]);
        let starts_with_it = |((start, end), (other, _)): ((f64, f64), (f64, f64))| {
            (other - start).abs() <= (end - start) / 2.0
        };
        let shared = || {
            theirs
                .by_function
                .iter()
                .map(|(id, cost)| cost.min(ours.by_function.of(id)))
                .sum::<f64>()
        };
        (self.filtered.call_graph().is_some()
            || pool_name(self.names[slow]) == pool_name(self.names[other]))
            && theirs.sum + theirs.at_barrier > 0.0
            && ours.lifetime.zip(theirs.lifetime).is_none_or(starts_with_it)
            && shared() >= SHARED_PART * theirs.sum
    }

    /// `peers` are sorted by falling load.
    fn judge(&self, slow: usize, peers: &[usize]) -> Option<Imbalance> {
        let lighter = peers.get(peers.len() / 2..).filter(|lighter| !lighter.is_empty())?;
        let (load, median) = (&self.threads[slow], &self.threads[lighter[0]]);
        let pool = peers.iter().fold(load.sum, |sum, &peer| sum + self.threads[peer].sum);
        let (extra, metric) = (load.sum - median.sum, self.filtered.measure());
        let error =
            (metric.sample_size.unwrap_or(0.0) * metric.spread * (load.sum + median.sum)).sqrt();
        let peers_wait = median.at_barrier - load.at_barrier >= extra / 2.0;
        let is_notable = load.sum >= NOTABLE_RATIO * median.sum
            && extra > STANDARD_ERRORS * error
            && pool >= NOTABLE_POOL * self.threads.iter().map(|load| load.sum).sum::<f64>()
            && (peers_wait || median.sum >= LEAST_PEER_LOAD * load.sum)
            // A thread with time to spare holds nobody up.
            && load.idle <= load.sum / 2.0;
        let (function, in_function) = is_notable.then(|| self.cause(slow, lighter))??;
        let shares = [load, median].map(|load| load.by_function.of(function) / load.sum);
        let calls =
            |thread: usize| self.filtered.graph_threads().get(thread).map(|part| &part.arcs);
        let may_be_repeat = !metric.is_exact()
            && calls(slow).is_some()
            && calls(slow) == calls(lighter[0])
            && (shares[0] - shares[1]).abs() < 0.1;
        (!may_be_repeat || peers_wait || load.sum >= NOTABLE_RATIO_OF_REPEATS * median.sum).then(
            || Imbalance {
                thread: match self.names[slow] {
                    thread @ ThreadName { name, id: Some(_) } if !name.is_empty() => {
                        format!("thread {}", thread_label(thread))
                    }
                    thread => thread_label(thread),
                },
                function,
                loads: [load.sum, median.sum, pool / (peers.len() + 1) as f64],
                extra: in_function,
                peers: peers.len(),
                peers_wait,
            },
        )
    }

    /// The function that holds most of what `slow` does beyond the mean of `others`, and how much.
    fn cause(&self, slow: usize, others: &[usize]) -> Option<(FunctionId, f64)> {
        let signed =
            || others.iter().map(|&other| (other, -1.0 / others.len() as f64)).chain([(slow, 1.0)]);
        let Some(tree) = self.filtered.stack_tree() else {
            let costs = signed().flat_map(|(thread, sign)| {
                self.threads[thread].by_function.iter().map(move |(id, cost)| (id, cost * sign))
            });
            return costs.collect::<Tally>().heaviest();
        };
        let (stacks, owners) = (tree.stacks(), Owners::new(tree.stacks(), &self.filtered.opened));
        let mut weights = vec![0.0; self.of_nodes.len()];
        for (thread, sign) in signed() {
            stacks.threads[thread]
                .nodes
                .clone()
                .for_each(|node| weights[node as usize] = sign * self.of_nodes[node as usize]);
        }
        let by_owner: Tally = (0..weights.len())
            .filter(|&node| weights[node] != 0.0)
            .map(|node| (owners.of(node), weights[node]))
            .collect();
        let weighed = tree.weigh(weights);
        let heaviest = by_owner.heaviest().filter(|&(_, cost)| cost >= CAUSE_PART * by_owner.sum());
        heaviest
            .or_else(|| {
                weighed.deepest(
                    weighed
                        .holding(CAUSE_PART * by_owner.sum())
                        .filter(|&(id, _)| owners.can_own(id)),
                )
            })
            .or(by_owner.heaviest())
    }
}

impl Imbalance {
    #[inline(never)]
    pub fn of(filtered: &FilteredProfile) -> Option<Self> {
        let is_in_turn = filtered
            .opened
            .profile
            .graph()
            .is_some_and(|graph| graph.thread_kind == ThreadKind::Periods);
        if filtered.threads().len() < 2
            || is_in_turn
            || filtered.measure().unit == callsight_profile::Unit::Bytes
        {
            return None;
        }
        // This settles most profiles without a look at their functions.
        let wholes = (0..filtered.threads().len()).map(|thread| filtered.thread_whole(thread));
        let (least, most) = wholes
            .fold((f64::MAX, 0.0), |(least, most), whole| (whole.min(least), whole.max(most)));
        if most < NOTABLE_RATIO * least && filtered.opened.waits().is_empty() {
            return None;
        }
        let loads = Loads::of(filtered);
        let mut left: Vec<usize> = heaviest_first(&loads.threads, |load| [load.sum, 0.0]).collect();
        (0..MOST_TRIED).find_map(|_| {
            let (&slow, others) = left.split_first()?;
            let peers: Vec<usize>;
            (peers, left) = others.iter().partition(|&&other| loads.are_peers(slow, other));
            loads.judge(slow, &peers)
        })
    }

    pub fn finding(&self, filtered: &FilteredProfile) -> Finding {
        let (scale, function) = (filtered.scale(), filtered.names().short(self.function));
        let [slow, median, mean] = self.loads;
        let are_runs = filtered
            .opened
            .profile
            .graph()
            .is_some_and(|graph| graph.thread_kind == ThreadKind::Runs);
        let peers = match self.peers {
            1 => "its peer".to_owned(),
            peers => format!("the median of its {}", counted(peers as f64, "peer")),
        };
        let evidence = format!(
            "It works for {}, against {} for {peers}{}, and {} of the difference is in {function}. {} would save about {}, or {} of its time.",
            scale.amount(slow),
            scale.amount(median),
            if self.peers_wait { " (who then wait at a barrier)" } else { "" },
            scale.amount(self.extra.min(slow - median)),
            if are_runs {
                "If these are ranks of one job, evening them out"
            } else {
                "Evening them out"
            },
            scale.amount(slow - mean),
            rough_percent(1.0 - mean / slow),
        );
        let next_step = "Share that work out more evenly, or in smaller pieces.";
        let title = format!("{function} makes {} slower than the others", self.thread);
        Finding::new("imbalance", title, evidence, next_step).about(filtered, self.function)
    }
}
