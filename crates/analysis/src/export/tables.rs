//! A table as CSV, as Markdown and for a terminal.

use std::io::{self, Write};

use crate::text::printable;
use crate::views::{Cell, Column, ColumnKind, Overview, Page, Row, Trend};

fn name_of(row: &Row) -> String {
    printable(&row.function.label.text()).into_owned()
}

/// Puts an apostrophe before text that a spreadsheet would otherwise run as a formula.
fn as_text(text: String) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

/// Formats a number, rounding fractions to twelve significant digits to drop floating-point noise.
fn number(value: Option<f64>) -> String {
    value.map_or_else(String::new, |value| match value.fract() == 0.0 {
        true => format!("{}", value + 0.0),
        false => format!("{value:.11e}").parse().unwrap_or(value).to_string(),
    })
}

pub(crate) fn csv(page: &Page, out: &mut dyn Write) -> io::Result<()> {
    let has_range = |at: usize| page.rows.iter().any(|row| row.cells[at].range.is_some());
    let ranged: Vec<bool> = (0..page.columns.len()).map(has_range).collect();
    let mut heads = vec![page.subject.clone()];
    heads.extend(page.rows.first().and_then(|row| row.nesting).map(|_| "Depth".to_owned()));
    heads
        .extend(page.rows.first().and_then(|row| row.location.as_ref()).map(|_| "Line".to_owned()));
    for (Column { title, unit, kind, .. }, &ranged) in page.columns.iter().zip(&ranged) {
        let title = title.replace('Δ', "Change in");
        heads.push(if unit.is_empty() {
            title.clone()
        } else {
            format!("{title} ({})", printable(unit))
        });
        heads.extend((*kind == ColumnKind::Cost).then(|| format!("{title} %")));
        heads.extend(
            ["least", "most"].iter().filter(|_| ranged).map(|end| format!("{title} % at {end}")),
        );
    }
    heads.push("Notes".to_owned());
    let sampled: Vec<usize> = (0..page.columns.len())
        .filter(|&at| page.rows.iter().any(|row| row.cells[at].error.is_some()))
        .collect();
    heads.extend(sampled.iter().map(|&at| format!("{} % ±", page.columns[at].title)));

    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(&heads)?;
    for row in &page.rows {
        let mut fields = vec![as_text(name_of(row))];
        fields.extend(row.nesting.map(|nesting| nesting.depth.to_string()));
        fields.extend(
            row.location.iter().map(|at| as_text(format!("{}:{}", printable(&at.file), at.line))),
        );
        let mut notes: Vec<String> =
            row.badges.iter().map(|badge| printable(&badge.text).into_owned()).collect();
        for ((cell, column), &ranged) in row.cells.iter().zip(&page.columns).zip(&ranged) {
            let percent = |share: f64| number(Some(share * 100.0));
            fields.push(number(cell.value));
            if column.kind == ColumnKind::Cost {
                fields.push(cell.value.map_or_else(String::new, |_| percent(cell.share)));
            }
            let title = || column.title.replace('Δ', "change in").to_ascii_lowercase();
            notes.extend(cell.estimate.then(|| format!("{} is estimated", title())));
            let (least, most) = cell.range.unwrap_or((cell.share, cell.share));
            fields.extend([least, most].into_iter().filter(|_| ranged).map(percent));
            notes.extend(cell.trend.map(|_| format!("{} is significant", title())));
        }
        fields.push(as_text(notes.join("; ")));
        fields.extend(
            sampled.iter().map(|&at| number(row.cells[at].error.map(|error| error * 100.0))),
        );
        writer.write_record(&fields)?;
    }
    writer.flush()
}

/// Escapes any character that could be markup as an HTML entity.
fn markdown_text(text: &str) -> String {
    let is_plain = |letter: char| {
        letter.is_ascii_alphanumeric() || " ,.%~".contains(letter) || !letter.is_ascii()
    };
    text.chars()
        .map(|c| if is_plain(c) { c.to_string() } else { format!("&#{};", u32::from(c)) })
        .collect()
}

/// Formats text as a code span. Text with a backtick, pipe or backslash is escaped instead, because
/// renderers disagree on those inside a table.
fn markdown_code(text: &str) -> String {
    if text.is_empty() || text.contains(['`', '|', '\\']) {
        markdown_text(text)
    } else {
        format!("`{text}`")
    }
}

/// Writes the verdict of a comparison and the findings about its sides.
pub(crate) fn markdown_summary(overview: &Overview, out: &mut dyn Write) -> io::Result<()> {
    for (position, phrase) in overview.headline.iter().enumerate() {
        let text = printable(&phrase.text);
        match (position, &phrase.key) {
            (0, _) => write!(out, "**{}** ", text.trim_end())?,
            (_, Some(_)) => write!(out, "{}", markdown_code(&text))?,
            (_, None) => write!(out, "{}", markdown_sentence(&text))?,
        }
    }
    writeln!(out, "\n")?;
    for finding in overview.findings.iter() {
        writeln!(out, "> {}\n", markdown_sentence(&printable(&finding.message())))?;
    }
    Ok(())
}

/// Escapes a sentence, but leaves the punctuation that no renderer takes for markup in one.
fn markdown_sentence(text: &str) -> String {
    let plain = [
        ("~", "≈"),
        ("&#40;", "("),
        ("&#41;", ")"),
        ("&#43;", "+"),
        ("&#45;", "-"),
        ("&#58; ", ": "),
        ("&#39;", "'"),
    ];
    plain.iter().fold(markdown_text(text), |text, (from, to)| text.replace(from, to))
}

pub(crate) fn markdown(page: &Page, out: &mut dyn Write) -> io::Result<()> {
    let titles: String = page.columns.iter().map(|column| format!(" {} |", column.title)).collect();
    writeln!(out, "|{titles} {} |\n|{} :-- |", page.subject, " --: |".repeat(page.columns.len()))?;
    for row in &page.rows {
        // Two tildes in one cell would strike out what is between them.
        let cells: String = row
            .cells
            .iter()
            .map(|cell| format!(" {} |", cell_text(cell).replace('~', "≈").replace('<', "&lt;")))
            .collect();
        let indent = "· ".repeat(row.nesting.map_or(0, |nesting| nesting.depth.min(100) as usize));
        let place = row.location.iter().map(|at| markdown_code(&printable(&at.short())) + " ");
        let badges =
            row.badges.iter().map(|badge| format!(" ({})", markdown_text(&printable(&badge.text))));
        let name: String = place.chain([markdown_code(&name_of(row))]).chain(badges).collect();
        writeln!(out, "|{cells} {indent}{name} |")?;
    }
    Ok(())
}

/// Splits a cell into its share and its figure, which the terminal aligns separately.
fn cell_parts(cell: &Cell) -> [String; 2] {
    let mark = match cell.trend {
        Some(Trend::Up) => "▲ ",
        Some(Trend::Down) => "▼ ",
        None if cell.estimate && cell.percent.is_empty() && cell.value.is_some() => "~",
        None => "",
    };
    [cell.percent.clone(), format!("{mark}{}", cell.text)]
}

fn cell_text(cell: &Cell) -> String {
    let [share, figure] = cell_parts(cell);
    [share, cell.note.clone(), figure]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

impl Page {
    /// The rows in aligned columns.
    pub fn to_terminal(&self) -> String {
        let mut lines = vec![String::new(); self.rows.len() + 1];
        for (at, column) in self.columns.iter().enumerate() {
            let parts: Vec<_> = self.rows.iter().map(|row| cell_parts(&row.cells[at])).collect();
            let [left, right] = [0, 1]
                .map(|part| parts.iter().map(|both| both[part].chars().count()).max().unwrap_or(0));
            let gap = if left > 0 { " " } else { "" };
            let width = (left + gap.len() + right).max(column.title.chars().count());
            let texts = parts.iter().map(|[share, figure]| format!("{share}{gap}{figure:>right$}"));
            for (line, text) in
                lines.iter_mut().zip([column.title.clone()].into_iter().chain(texts))
            {
                *line += &format!("{text:>width$}  ");
            }
        }
        lines[0] += &self.subject;
        for (line, row) in lines[1..].iter_mut().zip(&self.rows) {
            line.extend(row.location.iter().map(|at| format!("{}  ", printable(&at.short()))));
            *line += &name_of(row);
            line.extend(row.badges.iter().map(|badge| format!("  [{}]", printable(&badge.text))));
        }
        lines.join("\n") + "\n"
    }
}
