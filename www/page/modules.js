// Fetches and compiles the page's modules. On the site, a download that stalls or fails is asked for
// again. A saved page carries its files in itself, gzipped, as data URLs.

/** The wait before each further attempt at a download, in milliseconds. */
const RETRY_DELAYS = [250, 1000, 3000];
/** A first attempt is given up after this long without a byte. Each later one waits longer. */
const STALL_MILLISECONDS = 5000;

/** Whether this is a page that was saved as one file. */
const isSaved = document.documentElement.hasAttribute("data-saved");

/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * A file that a saved page carries.
 * @param {string} name
 * @returns {Promise<Response>}
 */
async function carriedFile(name) {
  const { body } = await fetch(document.getElementById(`file:${name}`)?.textContent ?? "");
  return new Response(body?.pipeThrough(new DecompressionStream("gzip")));
}

/**
 * One attempt to download a file of the site. The body of the response fails if it stalls.
 * @param {string} name
 * @param {number} attempt Counted from 0.
 * @returns {Promise<Response>}
 */
async function downloadFile(name, attempt) {
  const controller = new AbortController();
  const giveUp = () => controller.abort(new Error("the download stalled"));
  let timer = 0;
  const keepWaiting = () => {
    clearTimeout(timer);
    timer = setTimeout(giveUp, STALL_MILLISECONDS * (attempt + 1));
  };
  keepWaiting();
  // A retry goes past the browser's cache, which may hold the bad copy.
  const response = await fetch(SITE_FILES[name], { signal: controller.signal, cache: attempt ? "reload" : "default" });
  if (response.status === 404) throw new Error("it is no longer on the server; if the site was updated, reload the page");
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const watched = new TransformStream({
    transform(chunk, stream) {
      keepWaiting();
      stream.enqueue(chunk);
    },
    flush: () => clearTimeout(timer),
  });
  return new Response(response.body?.pipeThrough(watched));
}

/**
 * Reads one of the page's own files with `read`, and starts again if the download or `read` fails.
 * @template T
 * @param {string} name The file's name without its hash, such as `app.wasm`.
 * @param {(response: Response) => Promise<T>} read
 * @returns {Promise<T>}
 */
async function readFile(name, read) {
  if (isSaved) return read(await carriedFile(name));
  for (let attempt = 0; ; attempt++) {
    try {
      return await read(await downloadFile(name, attempt));
    } catch (error) {
      if (attempt === RETRY_DELAYS.length) throw error;
      await sleep(RETRY_DELAYS[attempt]);
    }
  }
}

/**
 * @param {string} name
 * @returns {Promise<WebAssembly.Module>}
 */
function compile(name) {
  // The type is stated here, because not every static server knows it.
  const headers = { "content-type": "application/wasm" };
  return readFile(`${name}.wasm`, ({ body }) => WebAssembly.compileStreaming(new Response(body, { headers })));
}

/**
 * The files that a saved page needs in order to work: each one's name, and its content gzipped.
 * @returns {Promise<[string, Uint8Array][]>}
 */
function viewerFiles() {
  /** @param {Response} response */
  const gzip = async ({ body }) => new Uint8Array(await new Response(body?.pipeThrough(new CompressionStream("gzip"))).arrayBuffer());
  return Promise.all(Object.keys(SITE_FILES).map(async (name) => [name, await readFile(name, gzip)]));
}

/**
 * What a saved page carries beside the viewer, in the order in which it was written.
 * @returns {Promise<Blob[]>}
 */
function savedFiles() {
  const names = [...document.querySelectorAll('[id^="file:saved-"]')].map(({ id }) => id.slice("file:".length));
  return Promise.all(names.map(async (name) => (await carriedFile(name)).blob()));
}
