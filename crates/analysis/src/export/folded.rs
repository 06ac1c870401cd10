//! Folded stacks: `main;solve;step 42`.

use std::io::{self, Write};

use callsight_profile::Unit;

use crate::derived::{CallTree, FilteredProfile, ROOT, TreeFrame};
use crate::state::Direction;
use crate::text::printable;

/// Paths of a graph below this share are cut, because a graph can unfold into any number of them.
const SMALLEST_PATH: f64 = 1e-5;
/// Once this many nodes of a graph have been visited, all remaining paths are cut.
const MOST_NODES: usize = 1_000_000;
const CUT: &str = "[cut]";

pub(crate) fn folded(filtered: &FilteredProfile, out: &mut dyn Write) -> io::Result<()> {
    // Readers of the format want whole numbers.
    let per_unit = match filtered.measure().unit {
        Unit::Seconds => 1e6,
        Unit::Percent => 100.0,
        _ => 1.0,
    };
    let frame_text = |id| printable(filtered.names().full(id)).replace(';', ":");
    let texts: Vec<String> = filtered.names().ids().map(frame_text).collect();
    let paths = filtered.evidence();
    let is_graph = filtered.call_graph().is_some();
    let mut tree = CallTree::new(paths, Direction::Down);
    let mut line: Vec<u8> = Vec::new();
    // Rounding carries over from line to line, so that the counts add up to the total.
    let (mut exact, mut written) = (0.0, 0.0);
    let mut write = |line: &[u8], last: &str, cost: f64| -> io::Result<()> {
        if cost == 0.0 {
            return Ok(());
        }
        exact += cost * per_unit;
        let count = exact.round() - written;
        written += count;
        if count > 0.0 {
            out.write_all(line)?;
            out.write_all(last.as_bytes())?;
            writeln!(out, " {}", count as u64)?;
        }
        Ok(())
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
        let (total, own) = (node.total, node.own);
        if is_graph && (total < filtered.whole() * SMALLEST_PATH || visited > MOST_NODES) {
            let rest: f64 = siblings.map(|sibling| tree.node(sibling).total).sum();
            write(&line, CUT, total + rest)?;
            continue;
        }
        let cycle;
        let text = match node.frame {
            TreeFrame::Function(id) => &texts[id.index()],
            TreeFrame::Cycle(number) => {
                cycle = format!("<cycle {}>", number + 1);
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
        levels.push((index, tree.children(paths, index), line.len()));
    }
    Ok(())
}
