//! Decides which of the user's files stands for each source file that a profile names.
//!
//! The folders above a project differ from machine to machine, so paths are compared from their ends.

use std::collections::HashMap;

/// What the offered files have for one path of the profile. Files are given by their positions.
#[derive(Debug, Default, PartialEq)]
pub struct Match {
    /// The one file that its path speaks for.
    pub file: Option<usize>,
    /// Every file of its name.
    pub namesakes: Vec<usize>,
}

/// The parts of a path, the last first.
fn parts(path: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." { _ = parts.pop() } else { parts.push(part) }
    }
    parts.reverse();
    parts
}

fn shared(one: &[&str], other: &[&str]) -> usize {
    one.iter().zip(other).take_while(|(one, other)| one == other).count()
}

/// Whether one path is the end of the other.
fn agree(one: &[&str], other: &[&str]) -> bool {
    shared(one, other) == one.len().min(other.len())
}

fn by_name<'a>(paths: &[Vec<&'a str>]) -> HashMap<&'a str, Vec<usize>> {
    let mut positions: HashMap<_, Vec<_>> = HashMap::new();
    for (position, name) in
        paths.iter().enumerate().filter_map(|(at, path)| Some((at, *path.first()?)))
    {
        positions.entry(name).or_default().push(position);
    }
    positions
}

/// Matches each of the profile's `paths`. A file that fits several equally well goes only to `asked_for`.
pub fn matches(paths: &[&str], offered: &[&str], asked_for: Option<&str>) -> Vec<Match> {
    let [wanted, files] =
        [paths, offered].map(|all| all.iter().map(|path| parts(path)).collect::<Vec<_>>());
    let [wanted_by_name, files_by_name] = [&wanted, &files].map(|paths| by_name(paths));
    let named = |all: &HashMap<&str, Vec<usize>>, path: &[&str]| {
        path.first().and_then(|name| all.get(name)).cloned().unwrap_or_default()
    };
    // A project may have moved: from the folders above what two paths share, to those of the file.
    let move_of = |path: &[&str], file: &[&str]| {
        [path, file].map(|parts| parts[shared(path, file)..].join("/"))
    };
    let mut moves: HashMap<_, u32> = HashMap::new();
    for path in &wanted {
        for file in named(&files_by_name, path) {
            *moves.entry(move_of(path, &files[file])).or_default() += 1;
        }
    }
    let find = |(path, spelling): (&Vec<&str>, &&str)| {
        let (namesakes, others) = (named(&files_by_name, path), named(&wanted_by_name, path));
        let fits = |&file: &usize| {
            let (file, same) = (&files[file], shared(path, &files[file]));
            let is_rival = |other: &Vec<&str>| {
                !agree(path, other)
                    && shared(other, file) >= same + usize::from(asked_for == Some(spelling))
            };
            // The dropped folder itself may have any name, if a folder in it agrees. Any other move takes two files.
            (agree(path, file)
                || same >= 2 && same + 1 == file.len()
                || moves[&move_of(path, file)] >= 2)
                && !others.iter().any(|&other| is_rival(&wanted[other]))
        };
        let fitting: Vec<usize> = namesakes.iter().copied().filter(fits).collect();
        let score = |&file: &usize| shared(path, &files[file]);
        let best = fitting.iter().copied().max_by_key(score);
        let is_clear = |best: &usize| {
            fitting
                .iter()
                .all(|other| score(other) < score(best) || agree(&files[*other], &files[*best]))
        };
        Match { file: best.filter(is_clear), namesakes }
    };
    wanted.iter().zip(paths).map(find).collect()
}

#[cfg(test)]
mod tests {
    use super::matches;

    fn matched<'a>(paths: &[&str], offered: &[&'a str], asked_for: Option<&str>) -> Vec<&'a str> {
        matches(paths, offered, asked_for)
            .iter()
            .map(|found| found.file.map_or("", |at| offered[at]))
            .collect()
    }

    #[test]
    fn a_file_whose_folders_disagree_is_not_taken() {
        for offered in ["net/util.c", "app/net/util.c", "app/other/disk/util.c"] {
            assert_eq!(matched(&["/ci/app/disk/util.c"], &[offered], None), [""], "{offered}");
        }
        for offered in ["util.c", "disk/util.c", "clone/disk/util.c", "home/ci/app/disk/util.c"] {
            assert_eq!(matched(&["/ci/app/build/../disk/util.c"], &[offered], None), [offered]);
        }
    }

    #[test]
    fn a_project_that_moved_is_known_by_two_files() {
        let offered = ["mine/main.c", "mine/util.c"];
        assert_eq!(matched(&[r"C:\ci\main.c", r"C:\ci\util.c"], &offered, None), offered);
    }

    #[test]
    fn namesakes_are_not_mixed_up() {
        let paths = ["/app/disk/util.c", "/app/net/util.c"];
        assert_eq!(matched(&paths, &["app/net/util.c"], None), ["", "app/net/util.c"]);
        assert_eq!(matched(&paths, &["util.c"], None), ["", ""]);
        assert_eq!(matched(&paths, &["util.c"], Some(paths[0])), ["util.c", ""]);
        assert_eq!(matched(&["util.c"], &["app/disk/util.c", "app/net/util.c"], None), [""]);
        assert_eq!(matched(&["./util.c", "/app/util.c"], &["util.c"], None), ["util.c"; 2]);
    }
}
