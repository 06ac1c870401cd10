// Generated inputs, and the timing of programs.
import { execFileSync, spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "callsight-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/**
 * Generates a file, lends it to `use`, and deletes it.
 * @template T
 * @param {{kind: string, megabytes: number, seed: string}} input
 * @param {(path: string) => Promise<T>} use
 * @returns {Promise<T>}
 */
export async function withInput({ kind, megabytes, seed }, use) {
  // speedscope tells some formats by name.
  const name = { callgrind: "callgrind.out.1", cpuprofile: "a.cpuprofile", speedscope: "a.speedscope.json" }[kind] ?? `${kind}.txt`;
  const path = join(mkdtempSync(join(folder, "input-")), name);
  const file = openSync(path, "w");
  spawnSync(`${ROOT}target/release/callsight-generate`, [kind, String(megabytes), seed], { stdio: ["ignore", file, "inherit"] });
  closeSync(file);
  try {
    return await use(path);
  } finally {
    rmSync(path);
  }
}

/**
 * @param {string[]} command
 * @returns {number | null} Seconds; null if it failed.
 */
export function timeProgram([program, ...args]) {
  const start = performance.now();
  const { status } = spawnSync(program, args, { stdio: "ignore" });
  return status === 0 ? (performance.now() - start) / 1000 : null;
}

/**
 * How long gprof2dot takes to parse a report, without its start-up and drawing.
 * @param {string} path
 * @returns {number | null}
 */
export function timeGprof2dot(path) {
  const script = "import sys,time,gprof2dot as g;t=time.time();g.GprofParser(open(sys.argv[1])).parse();print(time.time()-t)";
  const { status, stdout } = spawnSync("python3", ["-c", script, path], { encoding: "utf8", timeout: 300_000 });
  return status === 0 ? Number(stdout) : null;
}

/**
 * Builds SQLite from the sources in the folder `SQLITE`, records it in both ways, and lends each recording to `use`.
 * @param {(title: string, path: string, program: string) => Promise<void>} use
 */
export async function withRecordings(use) {
  const [sources, program, path] = [process.env.SQLITE, join(folder, "sqlite"), join(folder, "perf.data")];
  const files = [`${sources}/sqlite3.c`, `${ROOT}tests/programs/sqlite_workload.c`];
  execFileSync("cc", ["-O2", "-g", "-fno-omit-frame-pointer", `-I${sources}`, ...files, "-lm", "-o", program]);
  for (const [title, options] of [["DWARF", "-F 3000 --call-graph dwarf"], ["Frame pointers", "-F 14000 -g"]]) {
    execFileSync("perf", ["record", "--quiet", "-e", "cpu-clock", ...options.split(" "), "-o", path, program, "26"]);
    await use(title, path, program);
  }
}
