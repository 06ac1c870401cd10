//! Folded stacks: `main;solve;step 42`. A comparison has two counts a line, before and after.

use std::io::{self, Write};

use callsight_profile::Unit;

use crate::derived::{CallTree, ROOT, TreeFrame};
use crate::state::Direction;
use crate::text::printable;
use crate::views::ProfileOrDiff;

/// Paths of a graph below this share are cut, because a graph can unfold into any number of them.
const SMALLEST_PATH: f64 = 1e-5;
/// Once this many nodes of a graph have been visited, all remaining paths are cut.
const MOST_NODES: usize = 1_000_000;
/// After this many steps through a graph, only paths above [`HEAVY_PATH`] are unfolded. A hidden function with
/// thousands of callers and callees takes as many steps as their product.
const MOST_STEPS: usize = 3_000_000;
const HEAVY_PATH: f64 = 1e-2;
const CUT: &str = "[cut]";

pub(crate) fn folded(shown: &ProfileOrDiff, out: &mut dyn Write) -> io::Result<()> {
    let (filtered, names) = (&shown.filtered, shown.names());
    // Readers of the format want whole numbers.
    let per_unit = match filtered.measure().unit {
        Unit::Seconds => 1e6,
        Unit::Percent => 100.0,
        _ => 1.0,
    };
    let frame_text = |id| printable(names.full(id)).replace(';', ":");
    let texts: Vec<String> = names.ids().map(frame_text).collect();
    let paths = shown.paths();
    let is_graph = filtered.call_graph().is_some();
    let mut tree = CallTree::new(paths, Direction::Down);
    let mut line: Vec<u8> = Vec::new();
    // Rounding carries over from line to line, so that the counts add up to the total.
    let (mut exact, mut written) = ([0.0; 2], [0.0; 2]);
    let mut write = |line: &[u8], last: &str, costs: [f64; 2]| -> io::Result<()> {
        if costs == [0.0; 2] {
            return Ok(());
        }
        let counts = [0, 1].map(|side| {
            exact[side] += costs[side] * per_unit;
            let count = exact[side].round() - written[side];
            written[side] += count;
            count as u64
        });
        if counts == [0; 2] {
            return Ok(());
        }
        out.write_all(line)?;
        out.write_all(last.as_bytes())?;
        match (counts, &shown.comparison) {
            ([before, after], Some(_)) => writeln!(out, " {before} {after}"),
            ([_, count], None) => writeln!(out, " {count}"),
        }
    };
    let mut levels = vec![(ROOT, tree.children(paths, ROOT), 0)];
    let mut visited = 0;
    while let Some((parent, siblings, length)) = levels.last_mut() {
        line.truncate(*length);
        let Some(index) = siblings.next() else {
            tree.forget_below(*parent);
            levels.pop();
            continue;
        };
        visited += 1;
        let node = tree.node(index);
        let (total, own) = (node.totals(), node.own_costs());
        if is_graph && (node.total < tree.node(ROOT).total * SMALLEST_PATH || visited > MOST_NODES)
        {
            let rest = siblings.map(|sibling| tree.node(sibling).totals());
            write(&line, CUT, rest.fold(total, |sum, more| [sum[0] + more[0], sum[1] + more[1]]))?;
            continue;
        }
        let cycle;
        let text = match node.frame {
            TreeFrame::Function(id) => &texts[id.index()],
            TreeFrame::Cycle(number) => {
                let graph = filtered.call_graph().filter(|_| shown.comparison.is_none());
                cycle = graph.map_or("<cycle>".to_owned(), |graph| {
                    format!("<cycle {}>", graph.cycles[number as usize].number)
                });
                &cycle
            }
            TreeFrame::Unlisted | TreeFrame::Recursion(_) | TreeFrame::Elsewhere(_) => {
                write(&line, CUT, total)?;
                continue;
            }
        };
        write(&line, text, own)?;
        line.extend_from_slice(text.as_bytes());
        line.push(b';');
        if is_graph
            && tree.work > MOST_STEPS
            && total[0] + total[1] < tree.node(ROOT).total * HEAVY_PATH
        {
            write(&line, CUT, [0, 1].map(|side| total[side] - own[side]))?;
            continue;
        }
        levels.push((index, tree.children(paths, index), line.len()));
    }
    Ok(())
}
