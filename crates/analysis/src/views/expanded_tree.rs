//! The rows of a call tree that are open.

use callsight_profile::FunctionId;
use hashbrown::HashSet;
use serde::{Deserialize, Serialize};

use crate::derived::{CallTree, Paths, ROOT, TreeFrame};
use crate::state::Direction;

/// The hottest path is opened no deeper than this.
const HOT_PATH_ROWS: usize = 80;

/// What to do to a row of a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fold {
    /// Open it or, if it is open, move to its first child.
    Open,
    /// Close it or, if it is closed, move to its parent.
    Close,
    /// Open it if closed, and close it if open.
    Toggle,
    /// Open the hottest path below it.
    HotPath,
}

/// A call tree, with which of its nodes are open and the rows that result.
pub(crate) struct ExpandedTree {
    pub tree: CallTree,
    /// The node on each row.
    pub rows: Vec<u32>,
    open: HashSet<u32>,
}

impl ExpandedTree {
    pub fn new(paths: &dyn Paths, direction: Direction) -> Self {
        let mut expanded =
            Self { tree: CallTree::new(paths, direction), rows: Vec::new(), open: HashSet::new() };
        expanded.open_hot_path(paths, ROOT);
        expanded.list_rows(paths);
        expanded
    }

    pub fn is_open(&self, node: u32) -> bool {
        self.open.contains(&node)
    }

    /// Opens or closes a row, and returns the row to move to.
    pub fn fold(&mut self, paths: &dyn Paths, row: usize, how: Fold) -> Option<usize> {
        let &node = self.rows.get(row)?;
        let children = self.tree.children(paths, node);
        match (how, self.is_open(node)) {
            (Fold::Open, true) => return self.row_of(children.start),
            (Fold::Close, false) => return self.row_of(self.tree.node(node).parent).or(Some(row)),
            _ if children.is_empty() => return Some(row),
            (Fold::HotPath, _) => self.open_hot_path(paths, node),
            (_, true) => drop(self.open.remove(&node)),
            (_, false) => drop(self.open.insert(node)),
        }
        self.list_rows(paths);
        Some(row)
    }

    /// Opens the path to a function and returns its row. If the tree finds no path, it returns the
    /// first row that already shows the function.
    pub fn reveal(&mut self, paths: &dyn Paths, function: FunctionId) -> Option<usize> {
        let Some(found) = self.tree.find(paths, function) else {
            let frame = TreeFrame::Function(function);
            return self.rows.iter().position(|&node| self.tree.node(node).frame == frame);
        };
        self.open.extend(self.tree.upwards(found).skip(1));
        self.list_rows(paths);
        self.row_of(found)
    }

    fn row_of(&self, node: u32) -> Option<usize> {
        self.rows.iter().position(|&row| row == node)
    }

    fn open_hot_path(&mut self, paths: &dyn Paths, mut node: u32) {
        for _ in 0..HOT_PATH_ROWS {
            let Some(hottest) = self.tree.children(paths, node).next() else { break };
            self.open.insert(node);
            let is_cold = self.tree.node(hottest).total <= self.tree.node(node).own;
            if is_cold && node != ROOT {
                break;
            }
            node = hottest;
        }
    }

    fn list_rows(&mut self, paths: &dyn Paths) {
        self.rows.clear();
        let mut levels = vec![self.tree.children(paths, ROOT)];
        while let Some(siblings) = levels.last_mut() {
            let Some(node) = siblings.next() else {
                levels.pop();
                continue;
            };
            self.rows.push(node);
            if self.tree.node(node).leads_on && self.is_open(node) {
                levels.push(self.tree.children(paths, node));
            }
        }
    }
}
