//! The command line.

use std::path::PathBuf;

use callsight_analysis::{FORMATS, Format, FormatInfo, GROUPS, Group, TABS, Tab, TimeRange};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;

/// Summarise, convert and compare profiles from gprof, gdbpmp, gdb, perf, callgrind and others.
#[derive(Parser)]
#[command(name = "callsight", version)]
#[command(
    after_help = "Exit status: 0 success, 1 unusable input, 2 wrong usage, 3 over --fail-over."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show profiles in your browser, as a page that is written to a temporary file
    Open(Open),
    /// Print the hottest functions, and how far to trust them
    Top(Top),
    /// Print one function: its callers, its callees, its hot lines and its instructions
    Show(Show),
    /// Write a profile, its table or one of its graphs in another format
    Export(ExportArgs),
    /// Print what changed from one profile to another
    Diff(Diff),
    /// Print the script that completes this command's options in a shell
    Completions {
        /// The shell that will run the script
        shell: Shell,
    },
}

#[derive(Args)]
pub struct Open {
    /// Profiles, or an executable and its gmon.out files; - is standard input
    #[arg(value_name = "FILE", required_unless_present = "before", conflicts_with_all = ["before", "after"])]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub sides: Sides,
    /// The view to show first
    #[arg(long = "view", value_name = "VIEW", value_parser = one_of(&TABS))]
    pub tab: Option<Tab>,
    #[command(flatten)]
    pub view: ViewArgs,
}

/// The two sides of a comparison.
#[derive(Args)]
pub struct Sides {
    /// The baseline: one run, several to average, or an executable and its gmon.out files
    #[arg(long, num_args = 1.., value_name = "FILE", requires = "after")]
    pub before: Vec<PathBuf>,
    /// The runs to compare with it, in the same way
    #[arg(long, num_args = 1.., value_name = "FILE", requires = "before")]
    pub after: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Top {
    /// Profiles, or an executable and its gmon.out files; - is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// How many rows to print
    #[arg(short = 'n', long, default_value_t = 20)]
    pub rows: usize,
    /// List source lines in place of functions
    #[arg(long, conflicts_with = "by")]
    pub lines: bool,
    #[command(flatten)]
    pub view: ViewArgs,
}

#[derive(Args)]
pub struct Show {
    /// The function's name, with or without its scope
    pub function: String,
    /// Profiles, or an executable and its gmon.out files; - is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// How many callers, callees and lines to print
    #[arg(short = 'n', long, default_value_t = 20)]
    pub rows: usize,
    /// Print its instructions too, with the cost of each
    #[arg(long)]
    pub asm: bool,
    #[command(flatten)]
    pub view: ViewArgs,
}

#[derive(Args)]
pub struct ExportArgs {
    /// Profiles, or an executable and its gmon.out files; - is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The format to write
    #[arg(long, value_name = "FORMAT", default_value = "json", value_parser = formats())]
    pub to: Format,
    /// Which of several profiles to write, counted from 1 [default: all, which only JSON and HTML can hold]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub profile: Option<u32>,
    #[command(flatten)]
    pub view: ViewArgs,
}

#[derive(Args)]
pub struct Diff {
    /// The baseline, then the profile to compare with it. With --baseline-range, one profile is enough
    #[arg(num_args = 1..=2, value_names = ["BEFORE", "AFTER"], required_unless_present = "before", conflicts_with_all = ["before", "after"])]
    pub pair: Vec<PathBuf>,
    #[command(flatten)]
    pub sides: Sides,
    /// How many rows to print as text or Markdown
    #[arg(short = 'n', long, default_value_t = 20)]
    pub rows: usize,
    /// Write this format in place of text
    #[arg(long, value_name = "FORMAT", value_parser = formats())]
    pub to: Option<Format>,
    /// Exit with 3 if the verdict is slower and the whole cost, or that of --focus, grew by more than this
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub fail_over: Option<f64>,
    #[command(flatten)]
    pub view: ViewArgs,
}

/// Transforms apply in the order in which they are listed here.
#[derive(Args)]
#[command(next_help_heading = "View")]
pub struct ViewArgs {
    /// The metric to show, such as calls
    #[arg(long, value_name = "NAME")]
    pub metric: Option<String>,
    /// What the weights of folded stacks or a speedscope file are: samples, bytes, ns, us, ms, s or any other word
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub unit: Option<String>,
    /// Only the threads with this number, or whose name contains this
    #[arg(long, value_name = "NAME")]
    pub thread: Vec<String>,
    /// Only the samples in this range, such as 1.5..4: seconds from the first sample or, without a clock, samples from 0
    #[arg(long, value_name = "FROM..TO")]
    pub range: Option<TimeRange>,
    /// In a comparison, the baseline's range. Given one profile, compare --range of it with this range
    #[arg(long, value_name = "FROM..TO", requires = "range")]
    pub baseline_range: Option<TimeRange>,
    /// Only what runs in or under this function
    #[arg(long, value_name = "FUNCTION")]
    pub focus: Vec<String>,
    /// Leave out this function and what runs under it
    #[arg(long, value_name = "FUNCTION")]
    pub drop: Vec<String>,
    /// Leave out the time that threads spent idle, blocked or spinning
    #[arg(long)]
    pub hide_waiting: bool,
    /// Leave out only the time in which threads had nothing to do
    #[arg(long)]
    pub hide_idle: bool,
    /// Give this function's cost to its callers
    #[arg(long, value_name = "FUNCTION")]
    pub hide: Vec<String>,
    /// Hide every function that matches
    #[arg(long, value_name = "REGEX")]
    pub hide_matching: Vec<String>,
    /// Hide standard libraries and runtimes
    #[arg(long)]
    pub only_mine: bool,
    /// Fold recursive calls into the first
    #[arg(long)]
    pub collapse_recursion: bool,
    /// Only the rows whose name contains this
    #[arg(long, value_name = "TEXT")]
    pub search: Option<String>,
    /// List threads, modules or source files in place of functions
    #[arg(long, value_name = "GROUP", value_parser = one_of(&GROUPS))]
    pub by: Option<Group>,
    /// The column to sort rows by
    #[arg(long, value_enum)]
    pub sort: Option<SortBy>,
    /// Draw the flame graph from self cost up to callers
    #[arg(long)]
    pub inverted: bool,
    /// How many functions the call graph shows [default: 80, or in a page as many as fit]
    #[arg(long, value_name = "N")]
    pub nodes: Option<u32>,
    /// Print template and argument lists
    #[arg(long)]
    pub full_names: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SortBy {
    #[value(name = "self")]
    Own,
    Total,
    Calls,
    Name,
}

fn formats() -> impl TypedValueParser<Value = Format> {
    let value = |info: FormatInfo| PossibleValue::new(info.name).aliases(info.alias);
    PossibleValuesParser::new(FORMATS.map(value)).try_map(|name| {
        let is_named = |info: &&FormatInfo| info.name == name || info.alias == Some(&name);
        FORMATS.iter().find(is_named).map(|info| info.format).ok_or("there is no such format")
    })
}

fn one_of<T: Copy + Send + Sync>(
    table: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(table.iter().map(|&(word, _)| word)).try_map(|name| {
        table
            .iter()
            .find(|(word, _)| *word == name)
            .map(|&(_, value)| value)
            .ok_or("there is no such value")
    })
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok();
    percent
        .filter(|percent| (0.0..f64::INFINITY).contains(percent))
        .ok_or("give a number from 0 up")
}
