//! The flame chart: each thread's stacks in time order, one thread below the other.

use std::ops::Range;

use callsight_profile::{FunctionId, Samples, Thread};

use super::flame_painter::Painter;
use super::timeline::thread_order;
use super::{Flame, ProfileOrDiff, Window};
use crate::derived::{FilteredProfile, StackTree, Timing, TreeFrame, thread_label};
use crate::state::{TimeRange, View};

/// A box reaches across a gap in which this many samples are missing.
const BRIDGED_SAMPLES: f64 = 10.0;

/// Where the rows of the chosen threads lie. Each thread has a row for its name, and then its frames.
pub(crate) struct ChartRows {
    /// Per node, its row.
    of_nodes: Vec<u32>,
    /// The threads that have samples, each with its rows.
    threads: Vec<(usize, Range<u32>)>,
}

impl ChartRows {
    pub fn new(filtered: &FilteredProfile) -> Self {
        let mut rows = Self { of_nodes: Vec::new(), threads: Vec::new() };
        let Some(tree) = filtered.stack_tree() else { return rows };
        rows.of_nodes = vec![0; tree.total.len()];
        for position in thread_order(filtered, tree.stacks()) {
            let thread = &tree.stacks().threads[position];
            let (first, mut last) = (rows.end(), rows.end());
            for node in thread.nodes.clone().map(|node| node as usize) {
                let row =
                    rows.of_nodes.get(tree.stacks().parent[node] as usize).unwrap_or(&first) + 1;
                rows.of_nodes[node] = row;
                last = if tree.total[node] > 0.0 { last.max(row) } else { last };
            }
            rows.threads.extend(tree.samples(thread).map(|_| (position, first..last + 1)));
        }
        rows
    }

    fn end(&self) -> u32 {
        self.threads.last().map_or(0, |(_, rows)| rows.end)
    }
}

/// The positions that the chart's whole width stands for.
fn bounds(filtered: &FilteredProfile, timing: &Timing) -> Range<f64> {
    let TimeRange { from, to } = filtered.range.unwrap_or(TimeRange::WHOLE);
    from..to.min(timing.axis.length)
}

/// Lays out the boxes that lie in `window` at the view's zoom.
pub(crate) fn flame_chart(
    shown: &ProfileOrDiff,
    rows: &ChartRows,
    view: &View,
    matches: Option<&[bool]>,
    window: Window,
) -> Option<Flame> {
    let filtered = &shown.filtered;
    let (tree, timing) = filtered.stack_tree().zip(filtered.opened.timing())?;
    let whole = bounds(filtered, timing);
    let length = whole.end - whole.start;
    let mut painter = Painter::new(shown, view, matches, length);
    (painter.flame.rows, painter.flame.time) = (rows.end(), Some((timing.axis, whole.start)));
    let visible = whole.start + view.zoom.0 * length..whole.start + view.zoom.1 * length;
    let wanted = window.first_row..window.first_row.saturating_add(window.rows);
    // A thread that was briefly off the CPU is still in the same call. A transform's gaps are real.
    let pixels = (visible.end - visible.start) / f64::from(window.width.max(1)) * 3.0;
    let is_sampled =
        timing.axis.has_clock && filtered.scale().samples().is_some() && !filtered.has_transforms();
    let bridged =
        if is_sampled { pixels.max(BRIDGED_SAMPLES * timing.interval) } else { pixels / 30.0 };
    let (stacks, names) = (tree.stacks(), tree.stacks().thread_names());
    for (thread, own_rows) in
        rows.threads.iter().filter(|(_, own)| own.start < wanted.end && own.end > wanted.start)
    {
        painter.add_heading(thread_label(names[*thread]), own_rows.start);
        let samples = tree.samples(&stacks.threads[*thread])?;
        // The boxes that the last sample reached, outermost first, each with its function.
        let mut open: Vec<(FunctionId, Option<usize>)> = Vec::new();
        let (mut path, mut end) = (Vec::new(), f64::MIN);
        for (at, extent, is_exact) in seen_samples(samples, timing, &visible, window.width) {
            painter.flame.is_rough |= !is_exact;
            path.clear();
            let node = samples.node[at] as usize;
            path.extend(
                (node < stacks.parent.len())
                    .then(|| stacks.upwards(node))
                    .into_iter()
                    .flatten()
                    .filter(|&node| rows.of_nodes[node] < wanted.end),
            );
            let follows = extent.start <= std::mem::replace(&mut end, extent.end) + bridged;
            let shared = open
                .iter()
                .zip(path.iter().rev())
                .take_while(|&(open, &node)| follows && open.0 == stacks.function[node])
                .count();
            open.truncate(shared);
            let [from, to] = [extent.start, extent.end]
                .map(|position| ((position - whole.start) / length).clamp(0.0, 1.0));
            for &node in path.iter().rev().skip(shared) {
                let (function, row) = (stacks.function[node], rows.of_nodes[node]);
                let frame = TreeFrame::Function(
                    shown
                        .comparison
                        .as_ref()
                        .map_or(function, |both| both.shown()[function.index()]),
                );
                let position = painter.flame.boxes.len();
                open.push((
                    function,
                    wanted
                        .contains(&row)
                        .then(|| painter.add(Some(frame), row, from, 0.0))
                        .map(|_| position),
                ));
            }
            for position in open.iter().rev().map_while(|&(_, position)| position) {
                let part = &mut painter.flame.boxes[position];
                part.width = to - part.start;
            }
        }
    }
    Some(painter.finish())
}

/// The samples to draw within `visible`, each with its extent. Where several share a pixel, the first
/// stands for them all, and its flag is false.
fn seen_samples<'a>(
    samples: &'a Samples,
    timing: &'a Timing,
    visible: &'a Range<f64>,
    pixels: u32,
) -> impl Iterator<Item = (usize, Range<f64>, bool)> + 'a {
    let pixel = (visible.end - visible.start) / f64::from(pixels.max(1));
    let first_from =
        move |position: f64| samples.time.partition_point(|&time| time < timing.time_at(position));
    let (mut next, end) = (first_from(visible.start).saturating_sub(1), first_from(visible.end));
    std::iter::from_fn(move || {
        let at = (next < end).then_some(next)?;
        let from = timing.extent(samples, at).start;
        next = first_from(from + pixel).max(at + 1);
        // A long span gets a box of its own, even if it starts within this pixel.
        next -=
            usize::from(next > at + 1 && timing.extent(samples, next - 1).end > from + 2.0 * pixel);
        Some((at, from..timing.extent(samples, next - 1).end, next == at + 1))
    })
}

/// The row, left edge and width of the longest stretch in which a function is on a thread's stack.
pub(crate) fn find_stretch(
    filtered: &FilteredProfile,
    rows: &ChartRows,
    key: &str,
) -> Option<(u32, f64, f64)> {
    let (tree, timing) = filtered.stack_tree().zip(filtered.opened.timing())?;
    let function = filtered.names().find(key)?;
    let is_it: Vec<bool> = filtered.names().ids().map(|id| id == function).collect();
    let nodes: Vec<usize> = tree.outermost(&is_it).collect();
    let longest = |thread| longest_stretch(tree, timing, thread, &nodes);
    let (node, extent) = tree
        .stacks()
        .threads
        .iter()
        .filter_map(longest)
        .max_by(|a, b| (a.1.end - a.1.start).total_cmp(&(b.1.end - b.1.start)))?;
    let whole = bounds(filtered, timing);
    Some((
        rows.of_nodes[node],
        (extent.start - whole.start) / (whole.end - whole.start),
        (extent.end - extent.start) / (whole.end - whole.start),
    ))
}

/// The longest run of a thread's samples that lie under one of `nodes`, with that node.
fn longest_stretch(
    tree: &StackTree,
    timing: &Timing,
    thread: &Thread,
    nodes: &[usize],
) -> Option<(usize, Range<f64>)> {
    let samples = tree.samples(thread)?;
    let above = |&leaf: &u32| {
        let node = *nodes[..nodes.partition_point(|&node| node <= leaf as usize)].last()?;
        (leaf < tree.end[node]).then_some(node)
    };
    let mut first = 0;
    let stretches = samples.node.chunk_by(|a, b| above(a) == above(b)).filter_map(|run| {
        first += run.len();
        Some((
            above(&run[0])?,
            timing.extent(samples, first - run.len()).start..timing.extent(samples, first - 1).end,
        ))
    });
    stretches.max_by(|a, b| (a.1.end - a.1.start).total_cmp(&(b.1.end - b.1.start)))
}
