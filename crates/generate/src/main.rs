//! `callsight-generate KIND SIZE_MB SEED`

use std::io::{ErrorKind, stdout};
use std::process::ExitCode;

use callsight_generate::{KINDS, Kind, kind};

fn main() -> ExitCode {
    let Some((kind, bytes, seed)) = parse(&std::env::args().skip(1).collect::<Vec<_>>()) else {
        eprintln!("Usage: callsight-generate KIND SIZE_MB SEED > FILE\n\nKinds:");
        KINDS.iter().for_each(|kind| eprintln!("  {:12}{}", kind.name, kind.about));
        return ExitCode::from(2);
    };
    match kind.write(bytes, seed, &mut stdout().lock()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            eprintln!("callsight-generate: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn parse(arguments: &[String]) -> Option<(&'static Kind, usize, u64)> {
    let [name, megabytes, seed] = arguments else { return None };
    let megabytes = megabytes.parse().ok().filter(|size: &f64| size.is_finite() && *size > 0.0)?;
    Some((kind(name)?, (megabytes * 1e6) as usize, seed.parse().ok()?))
}
