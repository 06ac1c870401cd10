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
    /// Whether the open rows are as a saved page had them, and have not been looked through since.
    is_restored: bool,
}

/// An open row of a tree, as its depth and its name. Rows are listed from the top.
pub type OpenRow = (u32, String);

impl ExpandedTree {
    pub fn new(paths: &dyn Paths, direction: Direction) -> Self {
        let mut expanded = Self {
            tree: CallTree::new(paths, direction),
            rows: Vec::new(),
            open: HashSet::new(),
            is_restored: false,
        };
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
        let frame = TreeFrame::Function(function);
        let shown = self.rows.iter().position(|&node| self.tree.node(node).frame == frame);
        if std::mem::take(&mut self.is_restored) && shown.is_some() {
            return shown;
        }
        let Some(found) = self.tree.find(paths, function) else { return shown };
        self.open.extend(self.tree.upwards(found).skip(1));
        self.list_rows(paths);
        self.row_of(found)
    }

    /// The rows that are open. `name` says what a frame is called.
    pub fn open_rows(&self, name: &dyn Fn(TreeFrame) -> String) -> Vec<OpenRow> {
        let open =
            self.rows.iter().filter(|&&node| self.is_open(node)).map(|&node| self.tree.node(node));
        open.map(|node| (node.depth, name(node.frame))).collect()
    }

    /// Opens these rows, and no others.
    pub fn restore(
        &mut self,
        paths: &dyn Paths,
        rows: &[OpenRow],
        name: &dyn Fn(TreeFrame) -> String,
    ) {
        (self.open, self.is_restored) = (HashSet::new(), true);
        let mut path = vec![ROOT];
        for (depth, wanted) in rows {
            path.truncate(*depth as usize);
            let Some(&parent) = path.last().filter(|_| path.len() == *depth as usize) else {
                continue;
            };
            let mut children = self.tree.children(paths, parent);
            let found = children.find(|&child| {
                !self.is_open(child) && name(self.tree.node(child).frame) == *wanted
            });
            self.open.extend(found);
            path.extend(found);
        }
        self.list_rows(paths);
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
