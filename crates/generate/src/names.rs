//! Names with the length and punctuation of C++.

use fastrand::Rng;

pub const MODULES: [&str; 9] =
    ["mesh", "solver", "audio", "lexer", "journal", "router", "physics", "crypto", "gc"];
const CLASSES: [&str; 10] =
    ["Ring", "Frame", "Token", "Grid", "Ledger", "Socket", "Pool", "Graph", "Matrix", "Window"];
const ROLES: [&str; 6] = ["", "Builder", "Reader", "Cache", "Visitor", "Set"];
const ACTIONS: [&str; 10] =
    ["push", "scan", "update", "reserve", "emit", "lookup", "advance", "split", "notify", "reduce"];
const ARGUMENTS: [&str; 5] =
    ["<float>", "<char, 16u>", "<std::tuple<long, mesh::Grid const*> >", "", ""];
const PARAMETERS: [&str; 7] = [
    "bool",
    "double",
    "void (*)(void*)",
    "unsigned char const*",
    "std::unique_ptr<mesh::Grid, std::default_delete<mesh::Grid> >&",
    "std::basic_string_view<char, std::char_traits<char> >",
    "std::map<int, long, std::less<int>, std::allocator<std::pair<int const, long> > > const&",
];

fn any<'a>(words: &[&'a str], random: &mut Rng) -> &'a str {
    words[random.u32(..words.len() as u32) as usize]
}

/// A name such as `mesh::RingCache<float>::push17`, which `number` makes unique.
pub fn method(module: &str, number: usize, random: &mut Rng) -> String {
    let [class, role, arguments, action] =
        [&CLASSES[..], &ROLES, &ARGUMENTS, &ACTIONS].map(|words| any(words, random));
    format!("{module}::{class}{role}{arguments}::{action}{number}")
}

/// A parameter list such as `(bool, double)`.
pub fn parameters(random: &mut Rng) -> String {
    let parameters: Vec<_> = (0..random.u8(..5)).map(|_| any(&PARAMETERS, random)).collect();
    format!("({})", parameters.join(", "))
}
