//! The `callsight` command: arguments and printing only.

mod args;
mod binaries;
mod browser;
mod failure;
mod files;
mod folders;
mod input;
mod memory;
mod session;
mod show;
mod viewer;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use callsight_analysis::{Error, Export, Format, Tab, View, Workspace, counted, printable};
use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use args::{Cli, Command, Diff, ExportArgs, Open, Show, Top};
use failure::Failure;
use session::Session;

fn main() -> ExitCode {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    // Leak the session, because the system frees a large profile faster than its destructors do.
    let session = Box::leak(Box::default());
    let result = match Cli::parse().command {
        Command::Open(args) => open(session, &args, &mut out),
        Command::Top(args) => top(session, &args, &mut out),
        Command::Show(args) => show(session, &args, &mut out),
        Command::Export(args) => export(session, &args, &mut out),
        Command::Diff(args) => diff(session, &args, &mut out),
        Command::Completions { shell } => completions(shell, &mut out),
    };
    let flushed = out.flush();
    result.and(flushed.map_err(Failure::from)).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn open(session: &mut Session, args: &Open, out: &mut dyn Write) -> Result<(), Failure> {
    let mut export = prepare(Format::Html)?;
    // This page is for the user alone, unlike one that is exported.
    export.page.has_machine_code = true;
    let mut opened = match &args.files[..] {
        [] => vec![session.compare(&args.sides.before, &args.sides.after, &args.view, true)?],
        files => session.open(files, &args.view, true)?,
    };
    // The view belongs to the first profile. The page offers the others in its switcher.
    session.check(&opened[0])?;
    let view = View { tab: args.tab.unwrap_or_default(), ..opened.remove(0).view };
    export.others = opened.into_iter().map(|other| other.view).collect();

    // The file is created so that only its owner can read it, since others may share the folder.
    let mut file = tempfile::Builder::new().prefix("callsight-").suffix(".html").tempfile()?;
    let mut page = BufWriter::new(&mut file);
    session.export(&view, export, &mut page)?;
    page.into_inner().map_err(io::Error::from)?;
    let (_, path) = file.keep().map_err(io::Error::from)?;
    writeln!(out, "{}", path.display())?;
    out.flush()?;
    if !browser::show(&path) {
        failure::warn("no browser could be started. Open that file in one, or set BROWSER.");
    }
    Ok(())
}

/// Prepares an export. HTML fails here if the viewer is missing, before any profile is read.
fn prepare(format: Format) -> Result<Export, Error> {
    let mut export = Export::from(format);
    if format == Format::Html {
        export.page.viewer = viewer::files()?;
    }
    Ok(export)
}

fn completions(shell: Shell, out: &mut dyn Write) -> Result<(), Failure> {
    // Write to a buffer first, because `clap_complete` panics if a write fails, as on a closed
    // pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "callsight", &mut script);
    Ok(out.write_all(&script)?)
}

fn top(session: &mut Session, args: &Top, out: &mut dyn Write) -> Result<(), Failure> {
    for (position, mut opened) in
        session.open(&args.files, &args.view, args.lines)?.into_iter().enumerate()
    {
        session.check(&opened)?;
        opened.view.tab = if args.lines { Tab::Source } else { Tab::Functions };
        let overview = session.workspace.overview(&opened.view)?;
        if args.lines && !overview.has_lines {
            let advice = "it has no costs by line. Build with -g, and give perf.data, or gmon.out with its executable";
            return Err(Failure::Input(format!("{}: {advice}.", opened.label)));
        }
        let gap = if position > 0 { "\n" } else { "" };
        writeln!(
            out,
            "{gap}{}",
            printable(&format!("{}: {}", opened.label, overview.facts.join(", ")))
        )?;
        print_table(&mut session.workspace, &opened.view, args.rows, out)?;
    }
    Ok(())
}

fn show(session: &mut Session, args: &Show, out: &mut dyn Write) -> Result<(), Failure> {
    let recorded = args.files.iter().filter_map(|path| path.metadata().ok()?.modified().ok()).max();
    let mut printer = show::Printer { out, rows: args.rows, recorded, sources: Default::default() };
    let (mut is_found, all) = (false, session.open(&args.files, &args.view, true)?);
    for opened in &all {
        session.check(opened)?;
        session.warn_of_problems(&opened.view)?;
        for key in session.workspace.functions_named(&opened.view, &args.function)? {
            let view = View { selection: Some(key), ..opened.view.clone() };
            let gap = if std::mem::replace(&mut is_found, true) { "\n" } else { "" };
            write!(
                printer.out,
                "{gap}{}",
                if all.len() > 1 {
                    format!("{}: ", printable(&opened.label))
                } else {
                    String::new()
                }
            )?;
            session.workspace.panel(&view)?.iter().try_for_each(|panel| printer.panel(panel))?;
            if args.asm {
                let advice = "Give perf.data or gmon.out, with a binary for x86 or AArch64";
                let lacks = || {
                    Failure::Input(format!(
                        "{}: it has no machine code for {}. {advice}.",
                        opened.label, args.function
                    ))
                };
                printer.instructions(
                    &session
                        .workspace
                        .assembly(&view)?
                        .ok_or_else(lacks)?
                        .instructions(callsight_parser::disassemble),
                )?;
            }
        }
    }
    match is_found {
        true => Ok(()),
        false => Err(Failure::Input(format!(
            "{}: no function is named {}. Look for it with top --search.",
            all[0].label, args.function
        ))),
    }
}

/// Prints the headline, the table, the findings and what the profiler cannot see.
fn print_table(
    workspace: &mut Workspace,
    view: &View,
    rows: usize,
    out: &mut dyn Write,
) -> Result<(), Error> {
    let overview = workspace.overview(view)?;
    let headline: String = overview.headline.iter().map(|phrase| &*phrase.text).collect();
    let page = workspace.rows(view, 0, rows)?;
    writeln!(out, "{}", printable(&headline))?;
    let phases = workspace.phases(view)?;
    if !phases.is_empty() {
        writeln!(out, "Phases: {}.", printable(&phases.join(", ")))?;
    }
    write!(out, "\n{}", page.to_terminal())?;
    if page.length > page.rows.len() {
        writeln!(out, "and {}", counted((page.length - page.rows.len()) as f64, "more row"))?;
    }
    for finding in overview.findings.iter() {
        writeln!(out, "\n! {}", printable(&finding.message()))?;
    }
    Ok(writeln!(out, "\n{}", printable(&overview.blind_spots))?)
}

fn export(session: &mut Session, args: &ExportArgs, out: &mut dyn Write) -> Result<(), Failure> {
    let mut export = prepare(args.to)?;
    let mut opened = session.open(&args.files, &args.view, args.to.stores_profiles())?;
    let holds = format!("the input holds {}", counted(opened.len() as f64, "profile"));
    match args.profile.map(|number| number as usize) {
        Some(number) if number <= opened.len() => opened = vec![opened.swap_remove(number - 1)],
        Some(number) => {
            return Err(Failure::Usage(format!("{holds}, so there is no --profile {number}.")));
        }
        None if opened.len() > 1 && !args.to.stores_profiles() => {
            return Err(Failure::Usage(format!(
                "{holds}, and this format one. Choose with --profile N."
            )));
        }
        None => {}
    }
    opened.iter().try_for_each(|opened| session.check(opened))?;
    let view = opened.remove(0).view;
    export.others = opened.into_iter().map(|other| other.view).collect();
    if !args.to.stores_profiles() {
        session.warn_of_problems(&view)?;
    }
    Ok(session.export(&view, export, out)?)
}

fn diff(session: &mut Session, args: &Diff, out: &mut dyn Write) -> Result<(), Failure> {
    let export = args.to.map(prepare).transpose()?;
    let (before, after) = match &args.pair[..] {
        [] => (&args.sides.before[..], &args.sides.after[..]),
        [_] if args.view.baseline_range.is_none() => {
            return Err(Failure::Usage(
                "give two profiles, or one with --baseline-range and --range.".to_owned(),
            ));
        }
        files => files.split_at(files.len() - 1),
    };
    let shown = session.compare(before, after, &args.view, args.to == Some(Format::Html))?;
    session.check(&shown)?;
    let view = &shown.view;
    let printed = match export {
        None => print_table(&mut session.workspace, view, args.rows, out),
        Some(Export { format: Format::Json, .. }) => session.workspace.export_changes(view, out),
        Some(export) => session.export(view, Export { rows: Some(args.rows), ..export }, out),
    };
    // The gate is judged even if the output was closed early, as by `| head`.
    if let Some(limit) = args.fail_over
        && let Some(growth) = session.workspace.slowdown(view)?.map(|growth| growth * 100.0)
        && growth > limit * (1.0 + 1e-9)
    {
        return Err(Failure::Regression(format!(
            "slower by {growth:.1}%, which is over --fail-over {limit}."
        )));
    }
    Ok(printed?)
}
