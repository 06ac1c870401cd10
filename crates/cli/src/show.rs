//! Prints one function: its figures, its callers and callees, its lines and its instructions.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::time::SystemTime;

use callsight_analysis::{
    Cell, Instruction, Listed, Location, Neighbour, Panel, PanelLine, counted, printable,
};

/// A larger file is not taken for source code.
const LARGEST_SOURCE: u64 = 64 << 20;

pub struct Printer<'a> {
    pub out: &'a mut dyn Write,
    /// The most callers, callees and lines.
    pub rows: usize,
    /// When the profile was written. Source code that has changed since is not shown.
    pub recorded: Option<SystemTime>,
    pub sources: HashMap<String, Vec<String>>,
}

/// A share and its figure, in columns of their own.
fn cost(cell: Option<&Cell>) -> String {
    let (percent, text) = cell.map_or(("", ""), |cell| (&cell.percent, &cell.text));
    format!("{percent:>7} {text:>9}")
}

impl Printer<'_> {
    fn line(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.out, "{}", printable(text.trim_end()))
    }

    pub fn panel(&mut self, panel: &Panel) -> io::Result<()> {
        self.line(&panel.full_name)?;
        for (title, text) in &panel.origins {
            self.line(&format!("  {title}: {text}"))?;
        }
        for (column, cell) in &panel.figures {
            let about = if cell.estimate && cell.percent.is_empty() { "~" } else { "" };
            let figures = [&*cell.percent, &format!("{about}{}", cell.text)].join(" ");
            self.line(&format!("  {}: {}", column.title, figures.trim()))?;
        }
        let neighbour = |_: &mut Self, Neighbour { function, cost: share, calls }: &Neighbour| {
            let calls =
                calls.as_ref().map(|calls| format!("  ({}×)", calls.text)).unwrap_or_default();
            format!("{}  {}{calls}", cost(Some(share)), function.label.text())
        };
        self.list("Callers, by their share of its total", &panel.callers, neighbour)?;
        self.list("Callees, by their share of its total", &panel.callees, neighbour)?;
        let has_totals = panel.lines.items.iter().any(|line| line.total.is_some());
        let title = format!(
            "{:>17}{}  Line",
            "Self",
            if has_totals { format!("{:>18}", "Total") } else { String::new() }
        );
        self.list(&title, &panel.lines, |printer, PanelLine { location, inlined, own, total }| {
            let inlined =
                inlined.as_ref().map(|name| format!("  [inlined {name}]")).unwrap_or_default();
            let total =
                total.as_ref().map(|total| format!(" {}", cost(Some(total)))).unwrap_or_default();
            format!("{}{total}  {}{inlined}", cost(Some(own)), printer.source_line(location))
        })
    }

    fn list<T>(
        &mut self,
        title: &str,
        list: &Listed<T>,
        text: impl Fn(&mut Self, &T) -> String,
    ) -> io::Result<()> {
        if list.length == 0 {
            return Ok(());
        }
        writeln!(self.out, "\n{title}")?;
        for item in list.items.iter().take(self.rows) {
            let text = text(self, item);
            self.line(&text)?;
        }
        match list.length - list.items.len().min(self.rows) {
            0 => Ok(()),
            more => self.line(&format!("and {}", counted(more as f64, "more row"))),
        }
    }

    pub fn instructions(&mut self, instructions: &[Instruction]) -> io::Result<()> {
        writeln!(self.out, "\n{:>17} {:>17}  Instruction", "Self", "In calls")?;
        let mut last = None;
        for Instruction { address, text, callee, location, own, in_calls } in instructions {
            if let Some(location) =
                location.as_ref().filter(|&location| last.replace(location) != Some(location))
            {
                let source = self.source_line(location);
                self.line(&format!("{:37}{source}", ""))?;
            }
            let callee = callee.as_ref().map(|name| format!(" <{name}>")).unwrap_or_default();
            self.line(&format!(
                "{} {}    {address:x}  {text}{callee}",
                cost(own.as_ref()),
                cost(in_calls.as_ref())
            ))?;
        }
        Ok(())
    }

    /// A line's place and, if its file is on this machine, its text.
    fn source_line(&mut self, location: &Location) -> String {
        let lines = self.sources.entry(location.file.clone()).or_insert_with_key(|path| {
            let is_fit = fs::metadata(path).is_ok_and(|about| {
                about.is_file()
                    && (1..LARGEST_SOURCE).contains(&about.len())
                    && about.modified().ok() <= self.recorded
            });
            let bytes = if is_fit { fs::read(path).unwrap_or_default() } else { Vec::new() };
            String::from_utf8_lossy(&bytes)
                .lines()
                .map(|line| line.trim().replace('\t', " ").chars().take(120).collect())
                .collect()
        });
        let text = lines.get((location.line as usize).wrapping_sub(1)).map_or("", String::as_str);
        format!("{}  {text}", location.short()).trim_end().to_owned()
    }
}
