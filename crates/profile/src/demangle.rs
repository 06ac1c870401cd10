//! Turns symbol names into the names that programmers wrote.

use std::borrow::Cow;
use std::fmt::{self, Write};

/// The longest demangled C++ name, in bytes. A short symbol can expand exponentially.
const LONGEST_NAME: usize = 1 << 18;

/// Whether [`demangle`] could change this name.
fn may_be_mangled(name: &str) -> bool {
    let is_rust = || {
        name.strip_prefix("_R").is_some_and(|rest| rest.starts_with(['C', 'I', 'M', 'N', 'X', 'Y']))
    };
    name.starts_with("_Z") || name.starts_with("__Z") || is_rust() || fortran(name).is_some()
}

/// The readable form of a C++, Rust or Fortran symbol; any other name is returned as it is.
pub fn demangle(name: &str) -> Cow<'_, str> {
    if !may_be_mangled(name) {
        return Cow::Borrowed(name);
    }
    let in_module = || fortran(name).map(|(module, procedure)| format!("{module}::{procedure}"));
    rust(name).or_else(|| cpp(name)).or_else(in_module).map_or(name.into(), Cow::Owned)
}

fn rust(name: &str) -> Option<String> {
    let symbol = rustc_demangle::try_demangle(name).ok()?;
    let plain = format!("{symbol:#}");
    // Legacy Rust symbols are mangled like C++ ones. Only a trailing hash marks them as Rust.
    (name.starts_with("_R") || plain != symbol.to_string()).then_some(plain)
}

fn cpp(name: &str) -> Option<String> {
    if !name.starts_with("_Z") && !name.starts_with("__Z") {
        return None;
    }
    // `cpp_demangle` leaves the end of some templates unparsed, such as `std::swap`. Use the part
    // that it does parse.
    let whole = cpp_demangle::Symbol::new(name.as_bytes());
    let symbol = whole
        .or_else(|_| cpp_demangle::Symbol::with_tail(name.as_bytes()).map(|both| both.0))
        .ok()?;
    let mut text = Bounded(String::new());
    symbol.structured_demangle(&mut text, &cpp_demangle::DemangleOptions::default()).ok()?;
    Some(text.0)
}

/// The module and procedure in a symbol from gfortran, IBM's compiler or Intel's.
fn fortran(name: &str) -> Option<(&str, &str)> {
    // On AIX and PowerPC, the symbol of a function's code starts with a dot.
    let name = name.strip_prefix('.').unwrap_or(name);
    let parts = match name.strip_prefix("__") {
        Some(name) => name.split_once("_MOD_").or_else(|| name.split_once("_NMOD_")),
        None => name.strip_suffix('_')?.split_once("_mp_"),
    };
    let is_name =
        |part: &str| part.starts_with(|letter: char| letter.is_ascii_lowercase() || letter == '_');
    parts.filter(|(module, procedure)| is_name(module) && is_name(procedure) && !name.contains(':'))
}

/// A string that refuses to grow past [`LONGEST_NAME`].
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > LONGEST_NAME {
            return Err(fmt::Error);
        }
        self.0.write_str(text)
    }
}

#[cfg(test)]
mod tests {
    use super::demangle;

    #[test]
    fn each_language_reads_as_written() {
        assert_eq!(demangle("_ZN4mesh4Grid6refineEi"), "mesh::Grid::refine(int)");
        assert_eq!(demangle("__Z3mixiPc"), "mix(int, char*)");
        assert_eq!(demangle("_Z1gi.constprop.0"), "g(int) [clone .constprop.0]");
        assert_eq!(demangle("_ZN4core3fmt5write17h0123456789abcdefE"), "core::fmt::write");
        assert_eq!(demangle("_RNvCs1234_4mine4work"), "mine::work");
        for name in ["__heat_MOD_step", ".__heat_NMOD_step", "heat_mp_step_"] {
            assert_eq!(demangle(name), "heat::step");
        }
    }

    #[test]
    fn other_names_stay() {
        for name in ["main", "_init", "_Zbad", "Zoom", "__MOD_", "s_mp_add", "MAIN__", "f(int)"] {
            assert_eq!(demangle(name), name);
        }
    }
}
