//! What a report lacks, and which totals must then come from its printed figures.

use callsight_profile::{Inclusive, Problem};

use super::report::{FlatRow, Report, Symbol, Table};

/// The per-call unit that gprof falls back on when no called function has any time.
const UNIT_OF_NO_TIME: f64 = 1e12;
/// A total worked out from a per-call figure is kept if rounding can move it by this share at most.
const TOLERANCE: f64 = 0.05;

/// Whether these rows are gprof's, and not a table of figures from some other program.
pub(super) fn is_credible(report: &Report) -> bool {
    let adds_up = |pair: &[FlatRow]| {
        let (above, row) = (pair[0].figures, pair[1].figures);
        row.percent <= above.percent
            && row
                .own
                .is_some_and(|own| own > 0 && row.cumulative.abs_diff(above.cumulative + own) <= 1)
    };
    report.has_flat_heading()
        || report.graph_table != Table::Absent
        || report.flat.iter().any(|row| {
            row.figures.per_call.is_some() && row.figures.own <= Some(row.figures.cumulative)
        })
        || report.flat.windows(2).any(adds_up)
}

/// Whether the flat profile stops while time remains. Call it before the tables are joined.
pub(super) fn flat_is_short(report: &Report) -> bool {
    let Some(last) = report.flat.last() else { return false };
    // Samples outside every function make even a whole table fall a little short.
    let listed = report.flat.iter().fold(0.0, |sum, row| sum + row.figures.percent as f64 + 0.5);
    report.flat_table == Table::Open && last.figures.percent > 0 && listed < 9900.0
}

/// Whether a symbol should have an entry in the call graph and has none. gprof gives one to every
/// function with calls or time, unless an option says otherwise.
fn lacks_entry(symbol: &Symbol) -> bool {
    symbol.entry.is_none()
        && (symbol.stated_calls().is_some_and(|calls| calls > 0)
            || symbol.own() > 0
            || symbol.has_busy_callee)
}

/// Lists what is cut off, missing or inconsistent in the report.
#[inline(never)]
pub(super) fn problems(report: &mut Report, flat_is_short: bool, by_line: bool) -> Vec<Problem> {
    let Report { symbols, last_line, .. } = &*report;
    let mut problems = Vec::new();
    let cut_off = |part: &str| Problem::CutOff { line: *last_line, part: part.to_owned() };
    let missing = |sentence: &str| Problem::Missing(sentence.to_owned());
    // With `-l`, only the first line of a function has an entry.
    let is_left_out = |symbol: &&Symbol| {
        lacks_entry(symbol) && !symbol.hidden && (!by_line || symbol.stated_calls().is_some())
    };
    let left_out = symbols.iter().filter(is_left_out).count();
    let ends_in_damage = report.unread.last() == Some(*last_line);
    let is_headless = report.flat_table == Table::Open && report.per_call_unit.is_none();

    if report.graph_table == Table::Open
        && (left_out > 0 || report.ends_inside_entry || ends_in_damage)
    {
        problems.push(cut_off("the call graph"));
    } else if flat_is_short
        || report.flat_table == Table::Open && ends_in_damage
        || is_headless && symbols.is_empty()
    {
        problems.push(cut_off("the flat profile"));
    } else if symbols.is_empty() {
        problems.push(missing(
            "The report's tables are empty: the run recorded no calls and no samples. Pass -pg \
             when compiling as well as when linking, add -no-pie on MinGW or an older Linux, and \
             run the program again.",
        ));
    } else if report.graph_table == Table::Closed && left_out > 0 {
        problems.push(Problem::Missing(format!(
            "The call graph has no entry for {left_out} of the functions, so their callees are \
             not known. Run gprof without options that select functions."
        )));
    }
    if report.has_nan {
        problems.push(missing(
            "The report has call counts but prints nan for times, as gprof does when gmon.out \
             holds no samples. Record again with the profiling timer running.",
        ));
    }
    if tables_disagree(symbols) {
        problems.push(missing(
            "The flat profile and the call graph give different figures for most functions, and \
             may be of different runs. Self times and calls are those of the flat profile.",
        ));
    }
    problems.extend(std::mem::take(&mut report.unread).into_problem());
    problems
}

/// Whether the flat profile and the call graph give different figures for most symbols.
fn tables_disagree(symbols: &[Symbol]) -> bool {
    let votes = symbols.iter().filter_map(|symbol| {
        let (flat, entry) = (symbol.flat?, symbol.entry?);
        let agrees = flat.calls.unwrap_or(0) == symbol.calls.unwrap_or(0)
            && flat.own?.abs_diff(entry.own) <= 1;
        Some(if agrees { -1i64 } else { 1 })
    });
    votes.sum::<i64>() > 0
}

/// Per symbol, where its total comes from. Empty if the arcs give them all.
#[inline(never)]
pub(super) fn inclusive(report: &Report) -> Vec<Inclusive> {
    let symbols = &report.symbols;
    let has_graph = symbols.iter().any(|symbol| symbol.entry.is_some());
    let is_open = |symbol: &Symbol| !has_graph || lacks_entry(symbol);
    if !symbols.iter().any(is_open) || symbols.iter().all(|symbol| symbol.own() == 0) {
        return Vec::new();
    }
    let mut doubtful: Vec<bool> = symbols.iter().map(is_open).collect();
    spread_to_callers(report, &mut doubtful);
    let whole: f64 = symbols.iter().map(|symbol| symbol.own() as f64).sum();
    // Each figure is rounded separately, so a total can be just above the sum of all self times.
    let rounded_whole = whole..=whole + 0.5 * (symbols.len() + 1) as f64;
    let stated = |total: f64| {
        Inclusive::Stated(if rounded_whole.contains(&total) { whole } else { total } / 100.0)
    };
    let total = |(symbol, doubtful): (&Symbol, bool)| {
        if !doubtful || symbol.cycle.is_some() && symbol.entry.is_some() {
            return Inclusive::FromArcs;
        }
        let children = children(symbol, report.per_call_unit).filter(|_| symbol.cycle.is_none());
        children.map_or(Inclusive::Unknown, |children| stated(symbol.own() as f64 + children))
    };
    symbols.iter().zip(doubtful).map(total).collect()
}

/// Marks every direct or indirect caller of a doubtful symbol as doubtful too. The links must be
/// sorted by callee.
fn spread_to_callers(report: &Report, doubtful: &mut [bool]) {
    let mut work: Vec<u32> =
        (0..doubtful.len() as u32).filter(|&id| doubtful[id as usize]).collect();
    while let Some(callee) = work.pop() {
        let first = report.links.partition_point(|link| link.callee < callee);
        for link in report.links[first..].iter().take_while(|link| link.callee == callee) {
            if !std::mem::replace(&mut doubtful[link.caller as usize], true) {
                work.push(link.caller);
            }
        }
    }
}

/// The time of a symbol's callees in hundredths, where the printed figures give it.
fn children(symbol: &Symbol, per_call_unit: Option<f64>) -> Option<f64> {
    if let Some(entry) = symbol.entry {
        return Some(entry.children as f64);
    }
    let calls = symbol.stated_calls().filter(|&calls| calls > 0)?;
    if symbol.received_calls == calls {
        return Some(symbol.received.children as f64);
    }
    let ((own, total), unit) = (symbol.flat?.per_call?, per_call_unit?);
    if total == 0 && unit >= UNIT_OF_NO_TIME * 0.5 {
        return Some(0.0);
    }
    let last_digit = unit * calls as f64;
    let children = total.saturating_sub(own) as f64 * last_digit;
    // Always allow one hundredth, which is the precision of the self column.
    let allowed = (TOLERANCE * (symbol.own() as f64 + children)).max(1.0);
    (last_digit <= allowed).then_some(children)
}
