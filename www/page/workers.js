// Starts the page's workers.

/** @type {Map<string, Promise<[WebAssembly.Module, string]>>} */
const preparedModules = new Map();

/**
 * A worker's compiled module and the URL of its script. Both are fetched once for all workers of a
 * name. A failure is not remembered, so the next worker tries again.
 * @param {string} name
 * @returns {Promise<[WebAssembly.Module, string]>}
 */
function prepareModule(name) {
  // A worker that is made from a blob obeys the page's Content-Security-Policy.
  /** @param {Response} response */
  const toUrl = async (response) => URL.createObjectURL(new Blob([await response.text()], { type: "text/javascript" }));
  const ready = preparedModules.get(name) ?? Promise.all([compile(name), readFile(`${name}.js`, toUrl)]);
  preparedModules.set(name, ready);
  ready.catch(() => preparedModules.delete(name));
  return ready;
}

/**
 * Starts a worker that gets an `error` event however it ends. A browser does not report a worker that
 * it kills, so each worker holds a lock, and the page waits for that lock to come free.
 * @param {string} name
 * @returns {Promise<Worker>}
 */
async function startWorker(name) {
  const [module, script] = await prepareModule(name);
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
