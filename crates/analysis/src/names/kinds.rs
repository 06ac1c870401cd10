//! What a name says about the code behind it.

use callsight_profile::{FunctionId, Functions, Profile};

use serde::{Deserialize, Serialize};

use super::waits::{is_lock_call, spin_of, wait_of};

/// Code that the linker adds, which runs once or never.
const START_UP: &[&str] = &[
    "frame_dummy",
    "register_tm_clones",
    "deregister_tm_clones",
    "__do_global_dtors_aux",
    "__do_global_ctors_aux",
    "_dl_relocate_static_pie",
    "__libc_csu_init",
    "__libc_csu_fini",
    "__stack_chk_fail_local",
    "__gmon_start__",
    "call_gmon_start",
    "call_weak_fn",
    "_start",
    "_init",
    "_fini",
    "etext",
    "data_start",
    "__gcc_deregister_frame",
    "__gcc_register_frame",
];

/// A symbol that gprof charged for unnamed code which lies after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Misattribution {
    /// Start-up code with more cost or calls than it can really have.
    StartUp,
    /// `_init` with no calls in or out: the stubs through which libraries are called.
    Stubs,
}

impl Misattribution {
    pub fn of(profile: &Profile, id: FunctionId, name: &str) -> Option<Self> {
        let graph = profile.graph().filter(|_| profile.source.drops_symbols)?;
        let calls = graph.calls[id.index()].unwrap_or(0);
        // A static initialiser can be slow, but it runs once in each of the runs that were summed.
        if name.starts_with("_GLOBAL__") || name.starts_with("__static_initialization_and_") {
            return (calls > 100).then_some(Self::StartUp);
        }
        if !START_UP.contains(&name) || (graph.costs[0].own[id.index()] == 0.0 && calls <= 1) {
            return None;
        }
        let is_alone =
            || calls == 0 && graph.arcs.iter().all(|arc| arc.caller != id || arc.calls == 0);
        Some(if name == "_init" && is_alone() { Self::Stubs } else { Self::StartUp })
    }

    /// The words that go before the symbol's name in its label.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::StartUp => "unnamed code near ",
            Self::Stubs => "library-call stubs near ",
        }
    }
}

/// Whose code a function is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// The program that was profiled.
    Own,
    /// A language's runtime, or a library that the system has installed.
    Library,
    /// The operating system.
    Kernel,
}

impl Origin {
    pub(super) fn of(functions: &Functions, id: FunctionId, scope: &str, name: &str) -> Self {
        let is_installed = functions.module(id).is_some_and(|module| {
            starts_with_any(&module.path, &["/usr/lib", "/lib"]) && module.path.contains(".so")
        });
        // The tools that fold perf's stacks put this mark on the kernel's functions.
        if is_kernel(functions, id) || functions.name(id).ends_with("_[k]") {
            Self::Kernel
        } else if is_installed || is_library(scope, name) || is_from_system(functions, id) {
            Self::Library
        } else {
            Self::Own
        }
    }
}

/// Whether a name is that of a language's runtime or a common library.
pub(crate) fn is_library(scope: &str, name: &str) -> bool {
    const SCOPES: &str =
        "std __gnu_cxx __gnu_debug __gnu_parallel __cxxabiv1 __pstl boost absl Eigen tbb hashbrown";
    // Programs have their own `core` and `alloc`, so these count only with one of Rust's modules.
    const RUST_MODULES: &str = "alloc any array borrow boxed cell char clone cmp collections convert core_arch ffi fmt future hash hint intrinsics iter mem num ops option panic panicking ptr raw_vec rc result slice str string sync task time unicode vec";
    const STARTS: &[&str] = &[
        "__",
        "operator new",
        "operator delete",
        "pthread_",
        "GOMP_",
        "gomp_",
        "_L_",
        "_IO_",
        "_int_",
        "_Unwind_",
        "_dl_",
        "_gfortran_",
        "_M_",
        "_S_",
        "runtime.",
        "java.",
        "javax.",
        "jdk.",
        "sun.",
        "ntdll!",
        "KERNEL32!",
        "KERNELBASE!",
    ];
    const NAMES: &str = "malloc calloc realloc free memcpy memmove memset memcmp strlen strcmp _start start_thread clone clone3";
    let is_in = |words: &str, word: &str| words.split(' ').any(|listed| listed == word);
    let mut scopes = scope.trim_start_matches('<').split("::");
    match (scopes.next().unwrap_or(""), scopes.next().unwrap_or("")) {
        // Python's `__init__` and its like are the user's.
        ("", _) if name.starts_with("__") && name.ends_with("__") => false,
        ("", _) => {
            starts_with_any(name, STARTS)
                || is_in(NAMES, name)
                || name.ends_with("@plt")
                || wait_of(name, false).is_some()
        }
        ("core" | "alloc", module) => is_in(RUST_MODULES, module),
        ("fmt", inner) => {
            inner == "detail" || inner.strip_prefix('v').is_some_and(|n| n.parse::<u8>().is_ok())
        }
        (outermost, _) => is_in(SCOPES, outermost),
    }
}

/// Whether a program or a thread starts in a function of this name.
pub(crate) fn is_entry_point(name: &str) -> bool {
    const NAMES: &str =
        "main MAIN__ _start start_thread thread_start _dl_start _dl_start_user runtime.main";
    NAMES.split(' ').any(|listed| listed == name)
        || starts_with_any(
            name,
            &["__libc_start_", "runtime.goexit", "runtime.mstart", "runtime.mcall"],
        )
        || matches!(name.trim_start_matches("__GI_").trim_start_matches('_'), "clone" | "clone3")
}

pub(crate) fn is_kernel(functions: &Functions, id: FunctionId) -> bool {
    let is_kernel = |path: &str| {
        path.starts_with("[kernel") || path.contains("vmlinux") || path.contains(".ko")
    };
    functions.module(id).is_some_and(|module| is_kernel(&module.path))
}

/// The name of the function that a compiler made this clone from, as `solve` of `solve.isra.0`.
pub(crate) fn without_clone(name: &str) -> &str {
    const KINDS: &str = "isra constprop part cold lto_priv localalias llvm __uniq specialized";
    if memchr::memchr(b'.', name.as_bytes()).is_none() {
        return name;
    }
    let name = name.split(" [clone .").next().unwrap_or(name);
    let is_suffix = |suffix: &str| {
        let is_kind = |word: &str| KINDS.split(' ').any(|kind| kind == word);
        let is_number = |word: &str| word.starts_with(|digit: char| digit.is_ascii_digit());
        // A lone word could be a method, as in `Piece.part`. Only `cold` has no number.
        let is_complete =
            suffix.ends_with(|digit: char| digit.is_ascii_digit()) || suffix.ends_with("cold");
        is_complete
            && suffix.split('.').next().is_some_and(is_kind)
            && suffix.split('.').all(|word| is_kind(word) || is_number(word))
    };
    let mut dots = name.match_indices('.').map(|(at, _)| at).take(16);
    dots.find(|&at| at > 0 && is_suffix(&name[at + 1..])).map_or(name, |at| &name[..at])
}

/// Whether a function's module or source file is the system's.
pub(crate) fn is_from_system(functions: &Functions, id: FunctionId) -> bool {
    const MODULES: &[&str] = &[
        "libc.",
        "libc-",
        "libm.",
        "libm-",
        "libstdc++",
        "libc++",
        "libgcc_s",
        "libpthread",
        "libgfortran",
        "libgomp",
        "libomp",
        "libiomp",
        "ld-",
        "[kernel",
        "[vdso",
        "libsystem_",
        "libdispatch.",
        "dyld",
        "ntdll.",
        "kernel32.",
        "KernelBase.",
        "msvcrt.",
        "ucrtbase.",
    ];
    const FILES: &[&str] = &["/usr/include/", "../sysdeps/", "./nptl/", "node:"];
    functions
        .module(id)
        .is_some_and(|module| starts_with_any(super::file_name(&module.path), MODULES))
        || functions.file(id).is_some_and(|file| starts_with_any(file, FILES))
}

pub(super) fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

/// Whether a function is library code, a lock or wait wrapper, or unknown. A wait in such a
/// function is attributed to its caller.
pub(crate) fn is_plumbing(scope: &str, name: &str) -> bool {
    const WORDS: &[&str] = &[
        "lock",
        "locker",
        "lock_guard",
        "unique_lock",
        "scoped_lock",
        "shared_lock",
        "wait",
        "wait_for",
        "wait_until",
        "waituntil",
        "waitinterval",
        "timed_wait",
        "sleep",
        "sleep_for",
    ];
    name.starts_with('?')
        || (scope.is_empty() && name.starts_with('_'))
        || is_library(scope, name)
        || WORDS.iter().any(|word| word.eq_ignore_ascii_case(name))
        || wait_of(name, true).is_some()
        || is_lock_call(scope, name)
        || spin_of(scope, name).is_some()
}
