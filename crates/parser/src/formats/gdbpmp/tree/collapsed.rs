//! Recovers the depth of each line after a web page has collapsed its runs of spaces.
//! Where the text allows several parents, picks the likeliest and marks the line as guessed.

use hashbrown::HashSet;

use super::readings::{Level, Readings, Rules, STRICTEST_FIRST, Search, levels};
use super::run::{Node, Run, Scale};
use crate::formats::shared::samples::Callee;

/// Sets the parent of every line in the run.
pub(super) fn recover(run: &mut Run) {
    let levels: Vec<_> =
        run.threads.iter().map(|thread| levels(&run.nodes[thread.nodes.clone()])).collect();
    let rules = fitting_rules(run, &levels);
    let mut doubtful = Vec::new();
    for (thread, levels) in run.threads.iter().zip(levels) {
        let search = Search::new(run, thread, rules);
        let solved: Vec<_> = levels.iter().map(|level| search.readings(level)).collect();
        let scale = search.scale;
        let nodes = &mut run.nodes[thread.nodes.clone()];
        for (level, readings) in levels.into_iter().zip(solved) {
            if !readings.can_start[0] {
                guess_blindly(&level, nodes, scale);
            } else if settle(&level, &readings, nodes) {
                doubtful.push((thread.nodes.clone(), scale, level, readings));
            }
        }
    }
    if doubtful.is_empty() {
        return;
    }
    let known = certain_calls(run);
    for (range, scale, level, readings) in doubtful {
        choose(&level, &readings, &mut run.nodes[range], scale, &known);
    }
}

/// The strictest rules among those that leave the fewest levels without a reading.
fn fitting_rules(run: &Run, levels: &[Vec<Level>]) -> Rules {
    let mut best = (usize::MAX, STRICTEST_FIRST[0]);
    for rules in STRICTEST_FIRST {
        let unreadable = run.threads.iter().zip(levels).map(|(thread, levels)| {
            let search = Search::new(run, thread, rules);
            levels.iter().filter(|level| !search.readings(level).can_start[0]).count()
        });
        match unreadable.sum() {
            0 => return rules,
            count if count < best.0 => best = (count, rules),
            _ => {}
        }
    }
    best.1
}

/// Gives each line a possible parent, and marks it as guessed if it has several. Returns whether
/// any line was marked.
fn settle(level: &Level, readings: &Readings, nodes: &mut [Node]) -> bool {
    // Per position, the number of possible groups whose latest end is that position.
    let mut ending = vec![0u32; level.lines.len() + 1];
    let (mut covering, mut latest_start, mut is_doubtful) = (0, 0, false);
    for (position, &line) in level.lines.iter().enumerate() {
        if readings.can_start[position] && (position == 0 || covering > 0) {
            covering += 1;
            ending[readings.last_end[position] as usize] += 1;
            latest_start = position;
        }
        covering -= ending[position];
        let node = &mut nodes[line as usize];
        (node.parent, node.guessed) = (level.parent_of_group(latest_start), covering > 1);
        is_doubtful |= node.guessed;
    }
    is_doubtful
}

/// The caller-callee pairs that the run shows beyond doubt.
fn certain_calls(run: &Run) -> HashSet<(Callee, Callee)> {
    let mut calls = HashSet::new();
    for thread in &run.threads {
        let nodes = &run.nodes[thread.nodes.clone()];
        let certain = nodes.iter().filter(|node| !node.guessed);
        calls.extend(
            certain.filter_map(|node| {
                Some((nodes.get(node.parent as usize)?.function, node.function))
            }),
        );
    }
    calls
}

/// Picks the likeliest reading, a line at a time, among those that can be completed.
fn choose(
    level: &Level,
    readings: &Readings,
    nodes: &mut [Node],
    scale: Scale,
    known: &HashSet<(Callee, Callee)>,
) {
    let mut start = 0;
    for position in 1..level.lines.len() {
        let [above, node] = [position - 1, position].map(|at| nodes[level.lines[at] as usize]);
        let is_likelier_child = || {
            // Prefer another root, because the roots of a complete tree add up to the thread.
            let Some(parent) = nodes.get(level.parent_of_group(start) as usize) else {
                return false;
            };
            let calls = |caller: &Node| known.contains(&(caller.function, node.function));
            if calls(&above) != calls(parent) {
                return calls(&above);
            }
            // Equal figures suggest a wrapper or an inlined frame above its only callee.
            scale.value(&above) == scale.value(&node)
        };
        if position == readings.last_end[start] as usize
            || readings.can_start[position] && is_likelier_child()
        {
            start = position;
        }
        nodes[level.lines[position] as usize].parent = level.parent_of_group(start);
    }
}

/// Guesses parents in a level that no reading fits, as happens when lines were edited. Each line
/// becomes a sibling of the one before if their parent has room for it.
fn guess_blindly(level: &Level, nodes: &mut [Node], scale: Scale) {
    let (mut start, mut sum) = (0, 0);
    for (position, &line) in level.lines.iter().enumerate() {
        let least = scale.twice_least(&nodes[line as usize]);
        let fits_in = |start, sum| {
            sum + least <= scale.twice_most(nodes.get(level.parent_of_group(start) as usize))
        };
        if !level.is_owed(position) && !fits_in(start, sum) && fits_in(position, 0) {
            (start, sum) = (position, 0);
        }
        sum += least;
        let node = &mut nodes[line as usize];
        (node.parent, node.guessed) = (level.parent_of_group(start), position > 0);
    }
}
