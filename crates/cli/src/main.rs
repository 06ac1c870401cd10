//! The `callsight` command: arguments and printing only.

mod args;
mod failure;
mod input;
mod memory;
mod session;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use callsight_analysis::{Error, Export, Tab, View, Workspace, counted, printable, write_json};
use clap::Parser;

use args::{Cli, Command, Diff, DiffFormat, ExportArgs, Format, Top};
use failure::Failure;
use session::{Opened, Session};

fn main() -> ExitCode {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    // The system frees a large profile faster than its destructors do.
    let session = Box::leak(Box::default());
    let result = match Cli::parse().command {
        Command::Top(args) => top(session, &args, &mut out),
        Command::Export(args) => export(session, &args, &mut out),
        Command::Diff(args) => diff(session, &args, &mut out),
    };
    let flushed = out.flush();
    result.and(flushed.map_err(Failure::from)).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn top(session: &mut Session, args: &Top, out: &mut dyn Write) -> Result<(), Failure> {
    for (position, mut opened) in
        session.open(&args.files, &args.view, args.lines)?.into_iter().enumerate()
    {
        session.check(&opened)?;
        opened.view.tab = if args.lines { Tab::Source } else { Tab::Functions };
        let overview = session.workspace.overview(&opened.view)?;
        if args.lines && !overview.has_lines {
            let advice = "it has no costs by line. Give gmon.out with an executable built with -g";
            return Err(Failure::Input(format!("{}: {advice}.", opened.label)));
        }
        let gap = if position > 0 { "\n" } else { "" };
        writeln!(
            out,
            "{gap}{}",
            printable(&format!("{}: {}", opened.label, overview.facts.join(", ")))
        )?;
        print_table(&mut session.workspace, &opened.view, args.rows, out)?;
        for finding in overview.findings.iter() {
            writeln!(out, "\n! {}", printable(&finding.message()))?;
        }
    }
    Ok(())
}

fn print_table(
    workspace: &mut Workspace,
    view: &View,
    rows: usize,
    out: &mut dyn Write,
) -> Result<(), Error> {
    let headline: String =
        workspace.overview(view)?.headline.iter().map(|phrase| &*phrase.text).collect();
    let page = workspace.rows(view, 0, rows)?;
    write!(out, "{}\n\n{}", printable(&headline), page.to_terminal())?;
    if page.length > page.rows.len() {
        writeln!(out, "and {}", counted((page.length - page.rows.len()) as f64, "more row"))?;
    }
    Ok(())
}

fn export(session: &mut Session, args: &ExportArgs, out: &mut dyn Write) -> Result<(), Failure> {
    let mut opened = session.open(&args.files, &args.view, args.to == Format::Json)?;
    let holds = format!("the input holds {}", counted(opened.len() as f64, "profile"));
    match args.profile.map(|number| number as usize) {
        Some(number) if number <= opened.len() => opened = vec![opened.swap_remove(number - 1)],
        Some(number) => {
            return Err(Failure::Usage(format!("{holds}, so there is no --profile {number}.")));
        }
        None if opened.len() > 1 && args.to != Format::Json => {
            return Err(Failure::Usage(format!(
                "{holds}, and this format one. Choose with --profile N."
            )));
        }
        None => {}
    }
    opened.iter().try_for_each(|opened| session.check(opened))?;
    let views: Vec<View> = opened.into_iter().map(|opened| opened.view).collect();
    let workspace = &mut session.workspace;
    let kind = match args.to {
        Format::Json => {
            let profiles = views.iter().map(|view| workspace.profile(view));
            return Ok(write_json(&profiles.collect::<Result<Vec<_>, _>>()?, out)?);
        }
        Format::GraphSvg => {
            return Ok(out.write_all(workspace.diagram(&views[0])?.0.draw().svg.as_bytes())?);
        }
        Format::Folded => Export::Folded,
        Format::Csv => Export::Csv,
        Format::Markdown => Export::Markdown,
        Format::FlameSvg => Export::FlameSvg,
        Format::Dot => Export::Dot,
    };
    for problem in workspace.problems(&views[0])? {
        eprintln!("callsight: {}", printable(&problem.message()));
    }
    Ok(workspace.export(&views[0], kind, out)?)
}

fn diff(session: &mut Session, args: &Diff, out: &mut dyn Write) -> Result<(), Failure> {
    let (before, after) = args.pair.split_at_checked(1).unwrap_or((&args.before, &args.after));
    let before = session.open(before, &args.view, false)?;
    let mut after = session.open(after, &args.view, false)?;
    for Opened { label, view } in before.iter().chain(&after) {
        for problem in session.workspace.problems(view)? {
            eprintln!("callsight: {}", printable(&format!("{label}: {}", problem.message())));
        }
    }
    let mut shown = after.remove(0);
    shown.view.scope.baseline = before.iter().map(|run| run.view.scope.profile).collect();
    shown.view.scope.repeats = after.iter().map(|run| run.view.scope.profile).collect();
    session.check(&shown)?;
    let view = &shown.view;
    let regressions =
        args.fail_over.map(|points| session.workspace.regressions(view, points / 100.0));
    let workspace = &mut session.workspace;
    let printed = match args.to {
        None => print_table(workspace, view, args.rows, out),
        Some(DiffFormat::Json) => workspace.export_changes(view, out),
        Some(DiffFormat::Csv) => workspace.export(view, Export::Csv, out),
        Some(DiffFormat::Markdown) => workspace.export(view, Export::Markdown, out),
        Some(DiffFormat::FlameSvg) => workspace.export(view, Export::FlameSvg, out),
    };
    let grown = regressions.transpose()?.unwrap_or_default();
    if grown.is_empty() {
        return Ok(printed?);
    }
    let list: Vec<_> = grown
        .iter()
        .map(|(name, share)| format!("{name} (+{:.1} points)", share * 100.0))
        .collect();
    Err(Failure::Regression(format!("these shares grew past --fail-over: {}", list.join(", "))))
}
