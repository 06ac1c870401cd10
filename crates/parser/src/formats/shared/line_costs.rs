//! Collects self cost by source line.

use callsight_profile::{Limit, Line, LineCosts, push_row};

const SLOTS: usize = 1 << 14;

/// Builds [`LineCosts`]. It merges only lines that are in a small cache of recent ones, since lines
/// may repeat in the result. Hashing every line would dominate the time to read a callgrind file.
pub struct LineCostsBuilder {
    pub table: LineCosts,
    /// The key and row of the last line that fell in each slot.
    recent: Vec<(u32, u32)>,
}

impl Default for LineCostsBuilder {
    fn default() -> Self {
        Self { table: LineCosts::default(), recent: vec![(0, u32::MAX); SLOTS] }
    }
}

impl LineCostsBuilder {
    #[inline]
    pub fn add(&mut self, line: Line, metric: usize, cost: f64) -> Result<(), Limit> {
        let row = self.row(line)?;
        if self.table.costs.len() <= metric {
            self.table.costs.resize(metric + 1, Vec::new());
        }
        let column = &mut self.table.costs[metric];
        if let Some(sum) = column.get_mut(row) {
            *sum += cost;
        } else {
            if column.len() < row {
                column.resize(row, 0.0);
            }
            push_row(column, cost);
        }
        Ok(())
    }

    #[inline]
    fn row(&mut self, line: Line) -> Result<usize, Limit> {
        let start = (line.function.0 ^ line.file.0.rotate_left(20)).wrapping_mul(0x9e37_79b1);
        let key = start.wrapping_add(line.number);
        let (recent_key, row) = &mut self.recent[key as usize % SLOTS];
        let lines = &mut self.table.lines;
        if *recent_key != key || lines.get(*row as usize) != Some(line) {
            if lines.len() >= Limit::NODES {
                return Err(Limit::Nodes);
            }
            (*recent_key, *row) = (key, lines.len() as u32);
            lines.push(line);
        }
        Ok(*row as usize)
    }

    pub fn finish(self, metrics: usize) -> LineCosts {
        let mut table = self.table;
        table.costs.resize(if table.lines.is_empty() { 0 } else { metrics }, Vec::new());
        table.costs.iter_mut().for_each(|column| column.resize(table.lines.len(), 0.0));
        table
    }
}
