//! The view as a URL fragment. `docs/sharing.md` lists the keys, which links in the wild rely on.

use crate::state::{Direction, Group, Pattern, ProfileId, Sort, SortKey, Tab, Transform, View};

/// What a link, and the command, call each view.
pub const TABS: [(&str, Tab); 6] = [
    ("functions", Tab::Functions),
    ("tree", Tab::Tree),
    ("flame", Tab::Flame),
    ("chart", Tab::Chart),
    ("graph", Tab::Graph),
    ("source", Tab::Source),
];
/// What a link, and the command, call each grouping of the table.
pub const GROUPS: [(&str, Group); 3] =
    [("thread", Group::Thread), ("module", Group::Module), ("file", Group::File)];
const SORT_KEYS: [(&str, SortKey); 6] = [
    ("self", SortKey::Own),
    ("total", SortKey::Total),
    ("calls", SortKey::Calls),
    ("self-per-call", SortKey::OwnPerCall),
    ("total-per-call", SortKey::TotalPerCall),
    ("name", SortKey::Name),
];

/// The contents of a URL fragment: a view, and the profiles to fetch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    /// What to show.
    pub view: View,
    /// Profiles to fetch.
    pub urls: Vec<String>,
}

fn word_for<T: PartialEq>(table: &[(&'static str, T)], value: &T) -> &'static str {
    table.iter().find(|(_, other)| other == value).map_or("", |(word, _)| word)
}

fn value_of<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|(other, _)| *other == word).map(|&(_, value)| value)
}

/// Joins positions with dots. A link counts them from 1.
fn write_positions(positions: impl Iterator<Item = u32>) -> String {
    positions.map(|position| (position + 1).to_string()).collect::<Vec<_>>().join(".")
}

fn read_positions(text: &str) -> impl Iterator<Item = u32> {
    text.split('.').filter_map(|number| number.parse::<u32>().ok()?.checked_sub(1))
}

fn write_transform(transform: &Transform) -> (&'static str, &str) {
    match transform {
        Transform::Focus(key) => ("focus", key),
        Transform::Hide(key) => ("hide", key),
        Transform::HideMatching(Pattern { text, regex: false }) => ("hide-text", text),
        Transform::HideMatching(Pattern { text, regex: true }) => ("hide-regex", text),
        Transform::Drop(key) => ("drop", key),
        Transform::CollapseRecursion => ("collapse-recursion", "1"),
        Transform::OnlyMine => ("only-mine", "1"),
        Transform::HideWaiting => ("hide-waiting", "1"),
        Transform::HideIdle => ("hide-idle", "1"),
    }
}

fn read_transform(name: &str, text: String) -> Option<Transform> {
    Some(match name {
        "focus" => Transform::Focus(text),
        "hide" => Transform::Hide(text),
        "hide-text" | "hide-regex" => {
            Transform::HideMatching(Pattern { text, regex: name == "hide-regex" })
        }
        "drop" => Transform::Drop(text),
        _ if !is_on(&text) => return None,
        "collapse-recursion" => Transform::CollapseRecursion,
        "only-mine" => Transform::OnlyMine,
        "hide-waiting" => Transform::HideWaiting,
        "hide-idle" => Transform::HideIdle,
        _ => return None,
    })
}

/// Zoom is multiplied by this and written as integers, so that reading it needs no decimal parser.
const ZOOM_PARTS: f64 = 1e12;

impl Link {
    /// Writes the link as a fragment, without the `#`. Default values are left out.
    pub fn to_fragment(&self) -> String {
        let (view, scope, default) = (&self.view, &self.view.scope, View::default());
        // In an address a `+` stands for itself, so a space is written the other way.
        let urls = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(self.urls.iter().map(|url| ("url", url)))
            .finish();
        let mut pairs = form_urlencoded::Serializer::for_suffix(urls.replace('+', "%20"), 0);
        let mut put = |is_set: bool, name: &str, value: &str| {
            if is_set {
                pairs.append_pair(name, value);
            }
        };
        let ids = |ids: &[ProfileId]| write_positions(ids.iter().map(|id| id.0));

        put(view.tab != default.tab, "view", word_for(&TABS, &view.tab));
        put(scope.profile.0 > 0, "profile", &ids(&[scope.profile]));
        put(!scope.baseline.is_empty(), "baseline", &ids(&scope.baseline));
        put(!scope.repeats.is_empty(), "repeats", &ids(&scope.repeats));
        scope.metric.iter().for_each(|metric| put(true, "metric", metric));
        scope.unit.iter().for_each(|unit| put(true, "unit", unit));
        scope
            .threads
            .iter()
            .for_each(|threads| put(true, "threads", &write_positions(threads.iter().copied())));
        scope.range.iter().for_each(|range| put(true, "range", &range.to_string()));
        scope
            .baseline_range
            .iter()
            .for_each(|range| put(true, "baseline-range", &range.to_string()));
        scope
            .transforms
            .iter()
            .map(write_transform)
            .for_each(|(name, value)| put(true, name, value));
        put(view.direction == Direction::Up, "inverted", "1");
        put(
            view.search != default.search,
            if view.search.regex { "regex" } else { "search" },
            &view.search.text,
        );
        view.selection.iter().for_each(|key| put(true, "select", key));
        if let Some(Sort { key, reversed }) = view.sort {
            put(
                true,
                "sort",
                &[if reversed { "-" } else { "" }, word_for(&SORT_KEYS, &key)].concat(),
            );
        }
        view.group.iter().for_each(|group| put(true, "by", word_for(&GROUPS, group)));
        put(view.full_names, "full-names", "1");
        let (left, right) = (view.zoom.0 * ZOOM_PARTS, view.zoom.1 * ZOOM_PARTS);
        put(
            view.zoom != default.zoom,
            "zoom",
            &format!("{}-{}", left.round() as u64, right.round() as u64),
        );
        view.graph_nodes.iter().for_each(|nodes| put(true, "nodes", &nodes.to_string()));
        view.graph_around.iter().for_each(|key| put(true, "around", key));
        put(view.by_inlined, "inlined", "1");
        put(view.assembly, "asm", "1");
        pairs.finish()
    }

    /// Reads a fragment, and ignores whatever it cannot understand.
    pub fn from_fragment(fragment: &str) -> Self {
        let Self { mut view, mut urls } = Self::default();
        // People paste addresses unescaped, so a `+` in one is no space.
        let escaped = |pair: &str| {
            if pair.starts_with("url=") { pair.replace('+', "%2B") } else { pair.to_owned() }
        };
        let fragment =
            fragment.trim_start_matches('#').split('&').map(escaped).collect::<Vec<_>>().join("&");
        for (name, value) in form_urlencoded::parse(fragment.as_bytes()) {
            let (scope, value) = (&mut view.scope, value.into_owned());
            let ids = || read_positions(&value).map(ProfileId);
            let is_on = is_on(&value);
            match &*name {
                "url" => urls.push(value),
                "view" => view.tab = value_of(&TABS, &value).unwrap_or_default(),
                "profile" => scope.profile = ids().next().unwrap_or_default(),
                "baseline" => scope.baseline = ids().collect(),
                "repeats" => scope.repeats = ids().collect(),
                "metric" => scope.metric = Some(value),
                "unit" => scope.unit = Some(value).filter(|unit| !unit.is_empty()),
                "threads" => scope.threads = Some(read_positions(&value).collect()),
                "range" => scope.range = value.parse().ok(),
                "baseline-range" => scope.baseline_range = value.parse().ok(),
                "by" => view.group = value_of(&GROUPS, &value),
                "inverted" => view.direction = if is_on { Direction::Up } else { Direction::Down },
                "search" | "regex" => view.search = Pattern { text: value, regex: name == "regex" },
                "select" => view.selection = Some(value),
                "sort" => {
                    let key = value_of(&SORT_KEYS, value.trim_start_matches('-'));
                    view.sort = key.map(|key| Sort { key, reversed: value.starts_with('-') });
                }
                "full-names" => view.full_names = is_on,
                "zoom" => view.zoom = read_zoom(&value).unwrap_or(view.zoom),
                "nodes" => view.graph_nodes = value.parse().ok(),
                "around" => view.graph_around = Some(value),
                "inlined" => view.by_inlined = is_on,
                "asm" => view.assembly = is_on,
                name => scope.transforms.extend(read_transform(name, value)),
            }
        }
        Self { view, urls }
    }
}

/// Whether the value of a switch turns it on. A key alone does.
fn is_on(value: &str) -> bool {
    !["0", "false", "no", "off"].iter().any(|word| word.eq_ignore_ascii_case(value))
}

fn read_zoom(text: &str) -> Option<(f64, f64)> {
    let (left, right) = text.split_once('-')?;
    let [left, right] =
        [left, right].map(|parts| parts.parse::<u64>().map(|parts| parts as f64 / ZOOM_PARTS));
    Some((left.ok()?, right.ok()?)).filter(|&(left, right)| left < right && right <= 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Links that people have saved must keep working, so this text never changes.
    const EVERYTHING: &str = "url=https%3A%2F%2Fexample.org%2Fa%2Bb.txt&view=flame&profile=2&baseline=1.4\
        &repeats=3&metric=calls&threads=1.7&focus=f%28int%26%29&hide=g&hide-text=std%3A%3A&hide-regex=%5Ea\
        &drop=h&collapse-recursion=1&only-mine=1&hide-waiting=1&inverted=1&regex=a.b&select=main\
        &sort=-total&full-names=1&zoom=250000000000-500000000000&nodes=40&around=f&inlined=1";

    #[test]
    fn every_key_is_read_and_written_back() {
        let link = Link::from_fragment(EVERYTHING);
        assert_eq!(link.urls, ["https://example.org/a+b.txt"]);
        assert_eq!(link.view.scope.transforms[0], Transform::Focus("f(int&)".to_owned()));
        assert_eq!(link.view.scope.threads, Some(vec![0, 6]));
        assert_eq!(link.view.zoom, (0.25, 0.5));
        assert_eq!(link.to_fragment(), EVERYTHING);
    }

    #[test]
    fn ranges_and_groups_are_read_and_written_back() {
        let text = "view=chart&range=1.5..4&baseline-range=7..&by=module";
        assert_eq!(Link::from_fragment(text).to_fragment(), text);
        assert_eq!(Link::from_fragment("range=..2").to_fragment(), "range=0..2");
        for nonsense in ["2..1", "1..1", "-1..2", "NaN..", "..inf", "3"] {
            assert_eq!(Link::from_fragment(&format!("range={nonsense}")), Link::default());
        }
    }

    #[test]
    fn defaults_and_nonsense_give_an_empty_fragment() {
        let link = Link::from_fragment("#view=pie&zoom=9-1&profile=0&nodes=x&what");
        assert_eq!(link, Link::default());
        assert_eq!(link.to_fragment(), "");
    }
}
