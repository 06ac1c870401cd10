//! Finds the total that a report states.
//!
//! Each row is rounded to a hundredth, so the rows need not add up to the total. And people often
//! paste only the top rows, whose percents still say how large the whole was.

use super::report::Report;

/// Percents add up to a little more or less than 100 even in a whole table.
const PERCENT_SLACK: f64 = 0.003;
/// The percents of one table never add up to more than this.
const MOST_PERCENT: f64 = 1.02;

/// The total in hundredths, if the report shows it. Call this before the tables are joined.
pub(super) fn stated(report: &Report) -> Option<f64> {
    let of_graph = report.granularity.total.filter(|&total| total > 0.0);
    let rows = || report.flat.iter().map(|row| row.figures);
    let listed: f64 = rows().map(|row| row.own.unwrap_or(0) as f64).sum();
    let share: f64 = rows().map(|row| row.percent as f64 / 1e4).sum();
    if report.flat.is_empty() {
        let (percent, time) = report.largest_entry;
        // Near 100%, a percent with one decimal is less exact than the sum of the rows.
        let implied =
            (1..9990).contains(&percent).then(|| (time as f64 * 1e4 / percent as f64).round());
        return of_graph.or(implied);
    }
    // The last cumulative figure is the unrounded sum of the rows, unless some were left out between.
    let cumulative = rows().map(|row| row.cumulative).max()? as f64;
    let with_time = rows().filter(|row| row.percent > 0 || row.own > Some(0)).count() as f64;
    let is_unbroken = (cumulative - listed).abs() <= 0.5 * (with_time + 1.0)
        && rows().next()?.own >= Some(rows().next()?.cumulative);
    let listed = if is_unbroken { cumulative } else { listed };
    if listed == 0.0 || share == 0.0 || share > MOST_PERCENT {
        return None;
    }
    let percent_error = PERCENT_SLACK + with_time.sqrt() * 0.5e-4;
    if share >= 1.0 - percent_error {
        return Some(listed);
    }
    let implied = listed / share;
    let tolerance =
        implied * (PERCENT_SLACK + 0.5e-4 * with_time / share) + 0.5 * with_time / share;
    let agrees = |&total: &f64| (total - implied).abs() <= tolerance || total == listed;
    Some(of_graph.filter(agrees).unwrap_or(implied.round()))
}
