//! Turns pprof's tables into a profile.

use callsight_profile::{
    Cursor, Evidence, Frame, FrameId, FunctionId, Limit, Metric, Problem, Profile, ScaledMetric,
    Stacks, StacksBuilder, Unit,
};
use hashbrown::HashMap;

use super::messages::{Line, Location, ValueType};
use super::tables::Tables;
use super::{malformed, pruning};
use crate::Error;
use crate::formats::shared::{Place, PlacedFunctions, UNKNOWN};
use crate::formats::source_of;

/// What `drop_frames` makes of a stack so far. Its outermost frames stay even if they match, or nothing would be left.
#[derive(Clone, Copy)]
enum Path {
    AllMatch,
    Kept,
    Dropped,
}

/// Builds the profile by replacing each location in `draft` with its frames. Sample types that have
/// negative values are left out.
pub fn profile(tables: &Tables, draft: &Stacks, is_negative: &[bool]) -> Result<Profile, Error> {
    let (negative, columns): (Vec<_>, Vec<_>) = default_first(tables)
        .into_iter()
        .partition(|&column| is_negative.get(column) == Some(&true));
    let metrics: Option<Vec<_>> = columns.iter().map(|&column| metric(tables, column)).collect();
    let metrics = metrics.filter(|metrics| !metrics.is_empty());
    let metrics = metrics.ok_or_else(|| malformed("it ends before it says what was measured"))?;

    let mut resolver = Resolver {
        tables,
        functions: Default::default(),
        known: HashMap::new(),
        any_missing: false,
    };
    let mut stacks = StacksBuilder::new(columns.len());
    let frames = tables
        .locations
        .rows
        .iter()
        .map(|location| resolver.frames(location.as_ref(), &mut stacks));
    let frames = frames.collect::<Result<Vec<_>, _>>()?;
    let Resolver { mut functions, any_missing, .. } = resolver;

    // A location stands for one frame, or for several if functions were inlined there.
    let thread = stacks.thread("")?;
    let has_address: Vec<bool> = tables
        .locations
        .rows
        .iter()
        .map(|row| row.as_ref().is_some_and(|location| location.address != 0))
        .collect();
    let pruning = pruning::dropped(tables, &functions.table);
    let dropped = pruning.as_deref().unwrap_or_default();
    let mut copies: Vec<(Cursor, Path)> = Vec::with_capacity(draft.parent.len());
    for (&parent, location) in draft.parent.iter().zip(&draft.function) {
        let (mut at, mut path) =
            copies.get(parent as usize).copied().unwrap_or((thread, Path::AllMatch));
        for &frame in frames[location.index()].iter().rev() {
            path = match (
                path,
                frame.is_some_and(|(_, function)| dropped.get(function.index()) == Some(&true)),
            ) {
                (Path::Dropped, _) | (Path::Kept, true) => {
                    path = Path::Dropped;
                    break;
                }
                (_, false) => Path::Kept,
                (Path::AllMatch, true) => Path::AllMatch,
            };
            at = match frame {
                // Its address already tells this frame from its siblings.
                Some((frame, _)) if has_address[location.index()] => stacks.push(at, frame),
                Some((frame, _)) => stacks.child(at, frame),
                None => stacks.child(at, functions.table.unknown(UNKNOWN, stacks.function(at))?),
            }?;
        }
        copies.push((at, path));
    }
    for (metric, &column) in columns.iter().enumerate() {
        stacks.add(thread, metric, draft.threads[0].frameless[column]);
        draft.own[column]
            .costs()
            .for_each(|(node, cost)| stacks.add(copies[node as usize].0, metric, cost));
    }
    drop(copies);

    let stacks = stacks.finish()?;
    let evidence = Evidence::Stacks(stacks);
    let mut profile =
        Profile::new(source_of("pprof"), Vec::new(), functions.table.finish(), evidence);

    ScaledMetric::apply(metrics, &mut profile);
    if tables.string(tables.period_type.unit) == Some("bytes") && tables.period.cast_signed() > 1 {
        set_heap_sample_sizes(&mut profile, tables.period as f64);
    }
    profile.problems.extend(pruning.err());
    for name in
        negative.into_iter().filter_map(|column| tables.string(tables.sample_types[column].name))
    {
        profile.problems.push(Problem::Missing(format!("The metric {name} has negative values, which have no share of a whole, so it is left out.")));
    }
    if any_missing {
        profile.problems.push(Problem::Missing(
            "The file does not list some of the frames that it refers to, so they have no name."
                .into(),
        ));
    }
    Ok(profile)
}

/// A heap profile samples one allocation in every `period` bytes, and scales up what it saw. Its
/// metrics come in pairs that rest on the same samples, such as `alloc_space` and `alloc_objects`.
fn set_heap_sample_sizes(profile: &mut Profile, period: f64) {
    let kind =
        |metric: &Metric| metric.name.rsplit_once('_').map_or("", |(kind, _)| kind).to_owned();
    for position in 0..profile.metrics.len() {
        let is_its_space = |other: &Metric| {
            other.unit == Unit::Bytes && kind(other) == kind(&profile.metrics[position])
        };
        let Some(space) = profile.metrics.iter().position(is_its_space) else { continue };
        let per_byte =
            if space == position { 1.0 } else { profile.total(position) / profile.total(space) };
        profile.metrics[position].sample_size =
            Some((period * per_byte).max(1.0)).filter(|size| size.is_finite());
    }
}

/// The sample types, starting with the one that the file prefers, or else its last.
fn default_first(tables: &Tables) -> Vec<usize> {
    let types = &tables.sample_types;
    let preferred =
        types.iter().position(|&ValueType { name, .. }| name != 0 && name == tables.default_type);
    let default = preferred.or(types.len().checked_sub(1));
    default.into_iter().chain((0..types.len()).filter(|&other| Some(other) != default)).collect()
}

fn metric(tables: &Tables, column: usize) -> Option<ScaledMetric> {
    let ValueType { name, unit } = tables.sample_types[column];
    let mut scaled = ScaledMetric::new(tables.string(name)?, tables.string(unit)?);
    if tables.period_type == tables.sample_types[column] && tables.period.cast_signed() > 0 {
        scaled.metric.sample_size = Some(tables.period as f64);
    }
    Some(scaled)
}

struct Resolver<'a> {
    tables: &'a Tables,
    functions: PlacedFunctions,
    /// The functions resolved so far, by the file's function id and mapping id.
    known: HashMap<(u64, u64), Option<FunctionId>>,
    any_missing: bool,
}

impl<'a> Resolver<'a> {
    /// The frames of a location, innermost first. There is at least one, and it is `None` if it has
    /// neither name nor module.
    fn frames(
        &mut self,
        location: Option<&Location>,
        stacks: &mut StacksBuilder,
    ) -> Result<Vec<Option<(FrameId, FunctionId)>>, Limit> {
        self.any_missing |= location.is_none();
        let Some(Location { mapping, address, lines, .. }) = location else {
            return Ok(vec![None]);
        };
        let without_symbols = [Line::default()];
        let lines = if lines.is_empty() { &without_symbols[..] } else { lines };
        let frame = |(position, line): (usize, &Line)| {
            let Some(function) = self.function(line.function, *mapping)? else { return Ok(None) };
            let line = self.functions.place_of(function).file.zip(line.number.try_into().ok());
            let address = Some(*address).filter(|&address| address != 0);
            stacks
                .frame(Frame {
                    function,
                    line,
                    address,
                    is_inlined: position + 1 < lines.len(),
                    inlining: None,
                    lock: None,
                })
                .map(|frame| Some((frame, function)))
        };
        lines.iter().enumerate().map(frame).collect()
    }

    fn function(&mut self, id: u64, mapping: u64) -> Result<Option<FunctionId>, Limit> {
        if let Some(&function) = self.known.get(&(id, mapping)) {
            return Ok(function);
        }
        let mapped = self.tables.mappings.get(mapping).copied().unwrap_or_default();
        let module = self.text(mapped.file);
        if !module.is_empty() {
            let build_id = self.tables.string(mapped.build_id).filter(|id| !id.is_empty());
            self.functions.table.module(module, build_id)?;
        }
        let listed = self.tables.functions.get(id);
        self.any_missing |= id != 0 && listed.is_none();
        let (name, file) = listed.map_or((0, 0), |function| {
            (if function.name == 0 { function.symbol } else { function.name }, function.file)
        });
        let function = match (self.text(name), self.text(file)) {
            (b"", _) if module.is_empty() => None,
            (b"", _) => Some(self.functions.unnamed_in(module)?),
            (name, file) => {
                let (file, module) = (self.functions.place(file)?, self.functions.module(module)?);
                Some(self.functions.intern(name, Place { file, module, position: (0, 0) })?)
            }
        };
        self.known.insert((id, mapping), function);
        Ok(function)
    }

    fn text(&mut self, index: u64) -> &'a [u8] {
        let text = self.tables.string(index);
        self.any_missing |= text.is_none();
        text.unwrap_or_default().as_bytes()
    }
}
