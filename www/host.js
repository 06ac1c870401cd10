// What the page needs from the browser before, or beside, WebAssembly: its own files, its workers,
// and a copy of itself as one file. crates/web/src/host.rs declares these functions.
"use strict";

const MODULES = ["app", "worker", "extras", "demangler", "symbols", "layout"];
const SAVED_POLICY =
  "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval'; worker-src blob:; " +
  "style-src 'unsafe-inline'; img-src data:; connect-src data:; base-uri 'none'; form-action 'none'";

/**
 * One of the page's own files. A saved page carries them, gzipped, as data URLs.
 * @param {string} name
 * @returns {Promise<Response>}
 */
async function asset(name) {
  const carried = document.getElementById(`asset:${name}`)?.textContent;
  const response = await fetch(carried ?? name);
  if (!response.ok) throw new Error(`${name}: the server answered ${response.status}`);
  return carried ? new Response(response.body?.pipeThrough(new DecompressionStream("gzip"))) : response;
}

/**
 * @param {string} name
 * @returns {Promise<string>}
 */
async function text(name) {
  return (await asset(name)).text();
}

/**
 * @param {string} name
 * @returns {Promise<WebAssembly.Module>}
 */
async function compile(name) {
  const { body } = await asset(`${name}_bg.wasm`);
  // Not every static server knows this type.
  return WebAssembly.compileStreaming(new Response(body, { headers: { "content-type": "application/wasm" } }));
}

/** @type {Map<string, Promise<[WebAssembly.Module, string]>>} */
const prepared = new Map();

/**
 * A module is compiled once for all its workers. Workers made from a blob obey the page's policy.
 * @param {string} name
 * @returns {Promise<[WebAssembly.Module, string]>}
 */
function prepare(name) {
  const script = async () => {
    const [bindings, host] = await Promise.all([`${name}.js`, "worker-host.js"].map(text));
    return URL.createObjectURL(new Blob([bindings, "\n;", host], { type: "text/javascript" }));
  };
  const ready = prepared.get(name) ?? Promise.all([compile(name), script()]);
  prepared.set(name, ready);
  ready.catch(() => prepared.delete(name));
  return ready;
}

/**
 * The worker gets an `error` event however it dies, which a browser does not see to by itself.
 * @param {string} name
 * @returns {Promise<Worker>}
 */
async function startWorker(name) {
  const [module, script] = await prepare(name);
  const worker = new Worker(script, { name });
  const lock = `callsight ${Math.random()}`;
  worker.addEventListener("message", (event) => {
    if (event.data !== "locked") return;
    event.stopImmediatePropagation();
    navigator.locks.request(lock, () => worker.dispatchEvent(new ErrorEvent("error", { message: "it was stopped" })));
  });
  worker.postMessage({ module, lock });
  return worker;
}

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function dataUrl(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

/**
 * @param {string} name
 * @param {Response} content
 * @returns {Promise<string>}
 */
async function carry(name, content) {
  const packed = await new Response(content.body?.pipeThrough(new CompressionStream("gzip"))).blob();
  return `<script type="text/plain" id="asset:${name}">${await dataUrl(packed)}<\/script>\n`;
}

/**
 * The page as one file. Nothing from a profile appears in it but as base64.
 * @param {Blob[]} contents What `carriedFiles` returns when the file is opened.
 * @returns {Promise<Blob>}
 */
async function pack(contents) {
  const linked = [...document.querySelectorAll("link[rel=stylesheet]")].map((link) => link.getAttribute("href") ?? "");
  const styles = document.querySelector("style")?.textContent ?? (await Promise.all(linked.map(text))).join("");
  const files = ["host.js", "worker-host.js", "icon.svg", ...MODULES.flatMap((name) => [`${name}.js`, `${name}_bg.wasm`])];
  const icon = await dataUrl(new Blob([await text("icon.svg")], { type: "image/svg+xml" }));
  const parts = [
    `<!doctype html><html lang="en"><meta charset="utf-8">\n`,
    `<meta http-equiv="Content-Security-Policy" content="${SAVED_POLICY}">\n`,
    `<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="color-scheme" content="light dark">\n`,
    `<title>Callsight</title><link rel="icon" href="${icon}"><style>${styles}</style>\n`,
    // These go in the head, because the app clears the body.
    ...files.map(async (name) => carry(name, await asset(name))),
    ...contents.map((content, index) => carry(`saved-${index}`, new Response(content))),
    "<body>",
    ...["app.js", "host.js"].map(async (name) => `<script>${await text(name)}<\/script>\n`),
  ];
  return new Blob(await Promise.all(parts), { type: "text/html" });
}

/**
 * What a saved page was packed with; nothing on the site.
 * @returns {Promise<Blob[]>}
 */
function carriedFiles() {
  const names = [...document.querySelectorAll('[id^="asset:saved-"]')].map(({ id }) => id.slice("asset:".length));
  return Promise.all(names.map(async (name) => (await asset(name)).blob()));
}

/**
 * @param {string} url
 * @param {AbortSignal} signal
 * @returns {Promise<Blob>}
 */
async function download(url, signal) {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new RangeError(`${response.status} ${response.statusText}`.trim());
  return response.blob();
}

/**
 * The files under the dropped folders, each named by its path. Call it during the drop event.
 * @param {DataTransfer} transfer
 * @returns {Promise<{folders: string[], files: File[]}>}
 */
async function droppedFolders(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry());
  const waiting = /** @type {FileSystemDirectoryEntry[]} */ (entries.filter((entry) => entry?.isDirectory));
  const folders = waiting.map(({ name }) => name);
  /** @type {File[]} */
  const files = [];
  for (const folder of waiting) {
    const reader = folder.createReader();
    /** @returns {Promise<FileSystemEntry[]>} */
    const nextBatch = () => new Promise((resolve) => reader.readEntries(resolve, () => resolve([])));
    for (let batch = await nextBatch(); batch.length > 0; batch = await nextBatch()) {
      for (const entry of batch.filter(({ name }) => !name.startsWith("."))) {
        if (entry.isDirectory) {
          waiting.push(/** @type {FileSystemDirectoryEntry} */ (entry));
          continue;
        }
        /** @type {File | null} */
        const file = await new Promise((resolve) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, () => resolve(null)));
        if (file) files.push(new File([file], entry.fullPath));
      }
    }
  }
  return { folders, files };
}

/**
 * @param {Blob} blob
 * @param {string} name
 */
function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Tells whoever times the page that the frame now being drawn shows a new profile. */
function markShown() {
  requestAnimationFrame(() => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      performance.mark("callsight:shown");
      port1.close();
    };
    port2.postMessage(null);
  });
}

const isSaved = document.getElementById("asset:host.js") !== null;
const mayFetch = !isSaved && new URLSearchParams(location.hash.slice(1)).has("url");
if (!isSaved && !mayFetch) {
  const narrower = { httpEquiv: "Content-Security-Policy", content: "connect-src 'self'" };
  document.head.append(Object.assign(document.createElement("meta"), narrower));
}

Object.assign(window, {
  callsight: {
    startWorker,
    pack,
    carriedFiles,
    download,
    droppedFolders,
    save,
    copy: async (/** @type {string} */ text) => navigator.clipboard.writeText(text),
    markShown,
    isSaved: () => isSaved,
  },
});

compile("app")
  .then((module) => wasm_bindgen({ module_or_path: module }))
  .catch((/** @type {Error} */ error) => {
    const message = `Callsight could not start (${error.message}). Reload the page, or try a current Chrome, Firefox or Safari.`;
    document.body.append(Object.assign(document.createElement("p"), { role: "alert", textContent: message }));
  });
