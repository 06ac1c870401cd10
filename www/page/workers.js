// Starts the page's workers.

/** @typedef {{module: Promise<WebAssembly.Module>, script: Promise<string>}} Prepared */

/** @type {Map<string, Prepared>} */
const preparedModules = new Map();

/**
 * A worker's compiled module and the URL of its script. Both are fetched once for all workers of a
 * name. A failure is not remembered, so the next worker tries again, and reports it.
 * @param {string} name
 * @returns {Prepared}
 */
function prepareModule(name) {
  // A worker that is made from a blob obeys the page's Content-Security-Policy.
  /** @param {Response} response */
  const toUrl = async (response) => URL.createObjectURL(new Blob([await response.text()], { type: "text/javascript" }));
  const prepared = preparedModules.get(name) ?? { module: compile(name), script: readFile(`${name}.js`, toUrl) };
  preparedModules.set(name, prepared);
  Promise.all([prepared.module, prepared.script]).catch(() => preparedModules.delete(name));
  return prepared;
}

/**
 * Starts a worker that gets an `error` event however it ends. A browser does not report a worker that
 * it kills, so each worker holds a lock, and the page waits for that lock to come free.
 * @param {string} name
 * @returns {Promise<Worker>}
 */
async function startWorker(name) {
  const prepared = prepareModule(name);
  // It starts while its module is still on the way.
  const worker = new Worker(await prepared.script, { name });
  const failed = new Promise((_, reject) => worker.addEventListener("error", () => reject(new Error("its script did not run"))));
  const module = await Promise.race([prepared.module, failed]).catch((error) => {
    worker.terminate();
    throw error;
  });
  const lock = `callsight ${Math.random()}`;
  worker.addEventListener("message", (event) => {
    if (event.data !== "locked") return;
    event.stopImmediatePropagation();
    navigator.locks.request(lock, () => worker.dispatchEvent(new ErrorEvent("error", { message: "it was stopped" })));
  });
  worker.postMessage({ module, lock });
  return worker;
}
