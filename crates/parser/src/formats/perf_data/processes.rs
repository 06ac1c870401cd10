//! Follows what each thread is called and what each process has mapped, through fork, exec and dlopen.

use std::rc::Rc;

use callsight_binary::hexadecimal;
use hashbrown::HashMap;
use linux_perf_event_reader::{CpuMode, EventRecord, Mmap2FileId, RawData};

use super::maps::{Mapping, Maps};
use super::modules::{KERNEL, Kind, Modules};
use super::text;

/// The flag of a fork that perf made up, for a process that was already running.
const MADE_UP_FORK: u16 = 1 << 13;
const EXECUTABLE: u32 = 4;

#[derive(Default)]
pub struct Processes {
    pub kernel: Maps,
    /// By process. A child shares its parent's until either changes them.
    maps: HashMap<i32, Rc<Maps>>,
    no_maps: Maps,
    /// By thread.
    names: HashMap<i32, String>,
    /// Counts the changes, so that what was worked out before one is not used after it.
    pub revision: u64,
}

/// What both versions of the record of a mapping say.
struct Mapped<'a> {
    process: i32,
    mode: CpuMode,
    path: RawData<'a>,
    mapping: Mapping,
    file: Option<Mmap2FileId>,
}

impl Processes {
    pub fn maps(&self, process: i32) -> &Maps {
        self.maps.get(&process).map_or(&self.no_maps, |maps| maps)
    }

    pub fn name(&self, thread: i32) -> String {
        self.names.get(&thread).cloned().unwrap_or_else(|| {
            if thread == 0 { "swapper".to_owned() } else { format!(":{thread}") }
        })
    }

    pub fn apply(&mut self, record: EventRecord, flags: u16, modules: &mut Modules) {
        let mapping = |start: u64, length, offset| Mapping {
            start,
            end: start.saturating_add(length),
            module: 0,
            offset,
        };
        self.revision += 1;
        match record {
            // The old mappings outlive an exec, because the samples taken during it still lead there.
            EventRecord::Comm(record) => {
                _ = self.names.insert(record.tid, text(&record.name.as_slice()))
            }
            EventRecord::Fork(record) => {
                self.names
                    .extend(self.names.get(&record.ptid).map(|name| (record.tid, name.clone())));
                if record.pid == record.tid
                    && record.pid != record.ppid
                    && flags & MADE_UP_FORK == 0
                {
                    self.maps.insert(
                        record.pid,
                        self.maps.get(&record.ppid).cloned().unwrap_or_default(),
                    );
                }
            }
            EventRecord::Mmap(it) if it.is_executable => {
                let mapping = mapping(it.address, it.length, it.page_offset);
                self.map(
                    Mapped {
                        process: it.pid,
                        mode: it.cpu_mode,
                        path: it.path,
                        mapping,
                        file: None,
                    },
                    modules,
                );
            }
            EventRecord::Mmap2(it)
                if it.protection & EXECUTABLE != 0 || it.cpu_mode == CpuMode::Kernel =>
            {
                let mapping = mapping(it.address, it.length, it.page_offset);
                self.map(
                    Mapped {
                        process: it.pid,
                        mode: it.cpu_mode,
                        path: it.path,
                        mapping,
                        file: Some(it.file_id),
                    },
                    modules,
                );
            }
            _ => {}
        }
    }

    fn map(
        &mut self,
        Mapped { process, mode, path, mut mapping, file }: Mapped,
        modules: &mut Modules,
    ) {
        let mut path = text(&path.as_slice());
        let is_anonymous = [
            "//anon",
            "/dev/zero",
            "/anon_hugepage",
            "[anon",
            "[heap",
            "[stack",
            "/SYSV",
            "/memfd:",
        ];
        let kind = match mode {
            CpuMode::Kernel => Kind::Kernel,
            CpuMode::GuestKernel | CpuMode::GuestUser => return,
            _ if is_anonymous.iter().any(|start| path.starts_with(start)) => Kind::Jit,
            _ => Kind::File,
        };
        // The kernel is written as `[kernel.kallsyms]_text`, with the address of that symbol for an offset.
        if let Some(symbol) = path.strip_prefix(KERNEL) {
            modules.kernel_landmark =
                Some((symbol.to_owned(), mapping.offset)).filter(|&(_, address)| address != 0);
            path = KERNEL.to_owned();
        } else if kind == Kind::Jit {
            path = format!("/tmp/perf-{process}.map");
        }
        let (build_id, inode) = match file {
            Some(Mmap2FileId::BuildId(id)) if !id.is_empty() => (Some(hexadecimal(&id)), None),
            Some(Mmap2FileId::InodeAndVersion(file)) => (None, Some(file.inode)),
            _ => (None, None),
        };
        mapping.module = modules.position(path, build_id, kind);
        if kind != Kind::File {
            mapping.offset = mapping.start;
        }
        let module = &mut modules.all[mapping.module as usize];
        (module.inode, module.code_offset) = (inode, mapping.offset);
        if kind == Kind::Kernel {
            &mut self.kernel
        } else {
            Rc::make_mut(self.maps.entry(process).or_default())
        }
        .insert(mapping);
    }
}
