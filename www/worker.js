// Runs in each worker, after its module's bindings: starts the module, hands it messages, and reads
// files for it. crates/web/src/worker/host.rs declares these functions.

/** Whether a file stream can read into a buffer that it is given. Older Safari cannot. */
function hasByteStreams() {
  try {
    return Boolean(new Blob().stream().getReader({ mode: "byob" }));
  } catch {
    return false;
  }
}

// Parsers read synchronously. Where WebAssembly can be suspended (JSPI), the input is a stream that
// the browser fills during parsing, which saves a quarter of the time on a large file. Elsewhere
// the worker blocks while each slice is read.
const canSuspend = "Suspending" in WebAssembly && hasByteStreams();

/**
 * @param {Blob} file
 * @returns {() => Promise<Uint8Array>}
 */
function streamed(file) {
  const reader = file.stream().getReader({ mode: "byob" });
  let buffer = new ArrayBuffer(2 << 20);
  return async () => {
    const { value = new Uint8Array() } = await reader.read(new Uint8Array(buffer));
    buffer = value.buffer;
    return value;
  };
}

/**
 * @param {Blob} file
 * @param {number} start
 * @param {number} end
 */
function readSlice(file, start, end) {
  return new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.slice(start, end)));
}

/**
 * @param {Blob} file
 * @returns {() => Uint8Array}
 */
function sliced(file) {
  // Each slice costs a round trip to the browser, so they are large.
  const size = 16 << 20;
  let offset = 0;
  return () => readSlice(file, offset, (offset += size));
}

/** @type {() => Uint8Array | Promise<Uint8Array>} */
let nextChunk;
/** @type {unknown} The last chunk, or why there is none. */
let chunk;
/** @type {unknown} */
let message;

const host = {
  openFile(/** @type {Blob} */ file) {
    nextChunk = canSuspend ? streamed(file) : sliced(file);
  },
  awaitChunk() {
    try {
      chunk = nextChunk();
    } catch (error) {
      chunk = error;
    }
  },
  takeChunk: () => chunk,
  readSlice,
  takeMessage: () => message,
};
Object.assign(self, { callsight: host });

/**
 * Starts the module, with its import of `awaitChunk` made to suspend it.
 * @param {WebAssembly.Module} module
 * @returns {() => void} A function that makes the module handle `message`.
 */
function startSuspendable(module) {
  const wait = async () => (chunk = await Promise.resolve(nextChunk()).catch((error) => error));
  const Plain = WebAssembly.Instance;
  // Wrap the constructor, because the bindings offer no other way to reach the imports.
  WebAssembly.Instance = class extends Plain {
    constructor(/** @type {WebAssembly.Module} */ _, /** @type {WebAssembly.Imports} */ imports = {}) {
      for (const { module: from, name } of WebAssembly.Module.imports(module)) {
        if (name.includes("awaitChunk")) imports[from][name] = new WebAssembly.Suspending(wait);
      }
      super(module, imports);
    }
  };
  const handle = WebAssembly.promising(wasm_bindgen.initSync({ module }).handle_message);
  return () => void handle().catch(reportError);
}

self.onmessage = (/** @type {MessageEvent<{module: WebAssembly.Module, lock: string}>} */ { data: { module, lock } }) => {
  const handle = canSuspend ? startSuspendable(module) : wasm_bindgen.initSync({ module }).handle_message;
  // The page sends nothing to a worker that is reading, so the module is never entered twice.
  self.onmessage = ({ data }) => {
    message = data;
    handle();
  };
  // The lock is held while the worker lives, so the page can tell when the browser kills it.
  const hold = () => {
    self.postMessage("locked");
    return new Promise(() => {});
  };
  navigator.locks?.request(lock, hold).catch(() => {});
};
