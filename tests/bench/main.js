// The sections of scripts/bench. Each prints one table.
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { SPEEDSCOPE, serve, typeOf } from "../browser/server.js";
import { explore, watchWorkers } from "./exploring.js";
import { ROOT, timeGprof2dot, timeProgram, withInput, withRecordings } from "./inputs.js";
import { timeOpening, watchSpeedscope } from "./tab.js";

const { values: options, positionals: realFiles } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: "string", default: String(Date.now() % 1e6) },
    sizes: { type: "string", default: "1,10,100" },
    runs: { type: "string", default: "3" },
    only: { type: "string", default: "opening,cold,command,readers,exploring,awkward" },
  },
});
const { seed } = options;
const SIZES = options.sizes.split(",").map(Number);
const SPEEDSCOPE_READS = ["folded", "perf", "callgrind", "cpuprofile", "speedscope", "pprof"];
const KINDS = [...SPEEDSCOPE_READS, "gprof", "gdbpmp", "gdb"];
const RARER_KINDS = ["lldb", "jstack", "bpftrace", "austin", "trace", "gperftools", "sample", "gprofng", "perf-report", "vtune"];
const COMMAND = `${ROOT}target/release/callsight`;

const sites = await Promise.all([serve(`${ROOT}dist`), serve(SPEEDSCOPE.folder)]);
const TABLE = { url: sites[0].url, input: "input[type=file]" };
const FLAME = { ...TABLE, url: `${TABLE.url}#view=flame` };
const PEER = { url: sites[1].url, input: SPEEDSCOPE.input, watch: watchSpeedscope };

/** @type {(...cells: string[]) => void} */
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
/** @type {(title: string, ...heads: string[]) => void} */
const table = (title, ...heads) => console.log(`\n${title}\n\n| ${heads.join(" | ")} |\n|---|${"--:|".repeat(heads.length - 1)}`);
/** @type {(value: number | null | undefined, digits: number, unit: string) => string} */
const figure = (value, digits, unit) => (value === undefined ? "" : value === null ? "fails" : `${value.toFixed(digits)}${unit}`);
/** @type {(theirs: number | null | undefined, ours: number | null | undefined) => string} */
const ratio = (theirs, ours) => (theirs && ours ? figure(theirs / ours, 1, "×") : "");

/**
 * The run with the median time. One failure is the result, since it would only repeat.
 * @template {{seconds: number}} T
 * @param {() => Promise<T | null>} run
 * @returns {Promise<T | null>}
 */
async function median(run) {
  const results = [];
  while (results.length < Number(options.runs)) {
    const result = await run();
    if (!result) return null;
    results.push(result);
  }
  return results.sort((a, b) => a.seconds - b.seconds)[results.length >> 1];
}

/** @type {(time: () => number | null) => Promise<number | null>} */
const medianSeconds = async (time) => {
  const run = async () => {
    const seconds = time();
    return seconds === null ? null : { seconds };
  };
  return (await median(run))?.seconds ?? null;
};

/**
 * Hands each generated input, then each real file, to `measure`.
 * @param {(title: string, kind: string, path: string) => Promise<void>} measure
 */
async function eachInput(measure) {
  for (const kind of KINDS) {
    for (const megabytes of SIZES) await withInput({ kind, megabytes, seed }, (path) => measure(`${kind}, ${megabytes} MB`, kind, path));
  }
  for (const path of realFiles) {
    const kind = JSON.parse(execFileSync(COMMAND, ["export", path], { encoding: "utf8", maxBuffer: 1 << 29 })).profiles[0].format;
    await measure(`${basename(path)}, ${figure(statSync(path).size / 1e6, 1, " MB")}`, kind, path);
  }
}

/** @type {Record<string, () => Promise<void>>} */
const SECTIONS = {
  async opening() {
    table("Drop to first paint", "Input", "Callsight", "Peer", "Ratio", "Memory", "Peer's memory", "Longest task", "Peer's");
    await eachInput(async (title, kind, path) => {
      const ours = await median(() => timeOpening(kind === "gprof" ? TABLE : FLAME, [path]));
      const theirs = SPEEDSCOPE_READS.includes(kind) ? await median(() => timeOpening(PEER, [path])) : undefined;
      const peer = kind === "gprof" ? await medianSeconds(() => timeGprof2dot(path)) : theirs && theirs.seconds;
      const seconds = [figure(ours && ours.seconds, 2, " s"), figure(peer, 2, " s"), ratio(peer, ours?.seconds)];
      const memory = [ours, theirs].map((opening) => figure(opening?.mebibytes, 0, " MiB"));
      const tasks = [ours, theirs].map((opening) => (opening?.longestTask === 0 ? "none" : figure(opening?.longestTask, 0, " ms")));
      row(title, ...seconds, ...memory, ...tasks);
    });
  },

  async cold() {
    table("From the first request to a 1 MB profile, at 20 Mbit/s", "Viewer", "Time", "Download");
    for (const [name, viewer, folder] of /** @type {const} */ ([["Callsight", FLAME, `${ROOT}dist`], ["speedscope", PEER, SPEEDSCOPE.folder]])) {
      // Files are sent gzipped, as GitHub Pages sends them.
      const files = readdirSync(folder).filter((file) => /\.(html|js|css|wasm)$/.test(file));
      const packed = new Map(files.map((file) => [file, gzipSync(readFileSync(`${folder}/${file}`))]));
      let bytes = 0;
      const site = await serve(folder, {}, (file, response) => {
        const body = packed.get(file);
        // The service worker then fetches the rest, which no profile waits for.
        if (file === "service-worker.js") return response.writeHead(404).end();
        bytes += body?.length ?? 0;
        return body && response.writeHead(200, { "content-type": typeOf(file), "content-encoding": "gzip" }).end(body);
      });
      const cold = { ...viewer, url: site.url + new URL(viewer.url).hash, isCold: true };
      const opening = await withInput({ kind: "folded", megabytes: 1, seed }, (path) => median(() => timeOpening(cold, [path])));
      row(name, figure(opening && opening.seconds, 2, " s"), figure(bytes / Number(options.runs) / 1e3, 0, " kB"));
      site.close();
    }
  },

  async command() {
    table("The command", "Input", "`top`", "`export --to folded`", "inferno", "Ratio");
    await eachInput(async (title, kind, path) => {
      const top = await medianSeconds(() => timeProgram([COMMAND, "top", path]));
      const folded = await medianSeconds(() => timeProgram([COMMAND, "export", path, "--to", "folded", "--profile", "1"]));
      const peer = kind === "perf" ? await medianSeconds(() => timeProgram(["inferno-collapse-perf", path])) : undefined;
      row(title, ...[top, folded, peer].map((seconds) => figure(seconds, 3, " s")), ratio(peer, folded));
    });
  },

  async readers() {
    const megabytes = Math.max(...SIZES);
    table(`The other readers, ${megabytes} MB`, "Input", "`top`", "The page", "Memory");
    for (const kind of RARER_KINDS) {
      await withInput({ kind, megabytes, seed }, async (path) => {
        const [top, page] = [await medianSeconds(() => timeProgram([COMMAND, "top", path])), await median(() => timeOpening(FLAME, [path]))];
        row(kind, figure(top, 2, " s"), figure(page && page.seconds, 2, " s"), figure(page?.mebibytes, 0, " MiB"));
      });
    }
  },

  async "perf-data"() {
    table("perf.data of SQLite", "Input", "`top`", "samply", "Ratio", "`perf report`", "Ratio", "`export`", "The page", "Without binaries", "Memory");
    await withRecordings(async (title, path, program) => {
      const commands = [[COMMAND, "top", path], ["samply", "import", "-s", "-o", `${path}.json`, path], ["perf", "report", "--stdio", "-i", path], [COMMAND, "export", path]];
      const times = [];
      for (const command of commands) times.push(await medianSeconds(() => timeProgram(command)));
      const [top, samply, report, exported] = times;
      const [named, bare] = [await median(() => timeOpening(FLAME, [path, program])), await median(() => timeOpening(FLAME, [path]))];
      const pages = [named, bare].map((opening) => figure(opening && opening.seconds, 2, " s"));
      const peers = [samply, report].flatMap((peer) => [figure(peer, 3, " s"), ratio(peer, top)]);
      row(`${title}, ${figure(statSync(path).size / 1e6, 0, " MB")}`, figure(top, 3, " s"), ...peers, figure(exported, 3, " s"), ...pages, figure(named?.mebibytes, 0, " MiB"));
    });
  },

  async exploring() {
    const megabytes = Math.max(...SIZES);
    const kinds = ["perf", "folded", "gprof"];
    /** @type {Map<string, number>[]} */
    const columns = [];
    for (const kind of kinds) {
      await withInput({ kind, megabytes, seed }, (path) =>
        timeOpening({ ...FLAME, watch: watchWorkers }, [path], async (page) => void columns.push(await explore(page, path))),
      );
    }
    table("Exploring", "Step", ...kinds.map((kind) => `${kind}, ${megabytes} MB`));
    for (const step of columns[0].keys()) row(step, ...columns.map((times) => figure(times.get(step), 0, " ms")));
  },

  async awkward() {
    table("Awkward shapes", "Shape", "Table", "Flame graph", "Call tree", "Call graph", "Longest task");
    for (const kind of ["deep", "wide", "cycle", "paths", "ambiguous"]) {
      await withInput({ kind, megabytes: 10, seed }, async (path) => {
        const openings = [];
        for (const view of ["functions", "flame", "tree", "graph"]) openings.push(await timeOpening({ ...TABLE, url: `${TABLE.url}#view=${view}` }, [path]));
        const longest = Math.max(...openings.map((opening) => opening?.longestTask ?? 0));
        row(kind, ...openings.map((opening) => figure(opening && opening.seconds, 2, " s")), longest ? `${longest} ms` : "none");
      });
    }
  },

  async largest() {
    table("The largest files", "Input", "Callsight", "Memory");
    for (const megabytes of [1000, 4400]) {
      const opening = await withInput({ kind: "perf", megabytes, seed }, (path) => timeOpening(FLAME, [path]));
      row(`perf, ${megabytes} MB`, figure(opening && opening.seconds, 1, " s"), figure(opening?.mebibytes, 0, " MiB"));
    }
  },
};

console.log(`Seed ${seed}, median of ${options.runs} runs.`);
for (const section of options.only.split(",")) await SECTIONS[section]();
sites.forEach((site) => site.close());
