// Starts the page. The build puts this last, after the other scripts of this folder.

/** Tells whoever times the page that the frame now being drawn shows a new profile. It resolves after that frame. */
async function markShown() {
  await new Promise((resolve) => requestAnimationFrame(resolve));
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  await new Promise((resolve) => (port1.onmessage = resolve));
  performance.mark("callsight:shown");
  port1.close();
  // The call graph is now a key press away.
  setTimeout(() => prepareModule("layout"), 300);
}

/** Asks the browser to keep the site for use offline. It waits until the download is in nobody's way. */
async function keepOffline() {
  await prepareModule("worker").module.catch(() => {});
  const register = () => navigator.serviceWorker?.register("service-worker.js").catch(() => {});
  addEventListener("online", register);
  register();
  // While a tab holds this lock, the service worker keeps the files of its build.
  navigator.locks?.request(SITE_FILES["saved.html"], { mode: "shared" }, () => new Promise(() => {})).catch(() => {});
}

/** Starts the app. On the site it keeps trying, and says what is wrong meanwhile. */
async function start() {
  const parsed = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
  if (isSaved) await parsed;
  for (;;) {
    try {
      const compiled = compile("app");
      // Every profile needs this, so it downloads while the app starts. The app reports a failure.
      prepareModule("worker");
      const [module] = await Promise.all([compiled, parsed]);
      await wasm_bindgen({ module_or_path: module });
      return isSaved || keepOffline();
    } catch (error) {
      const isTooOld = isSaved || error instanceof WebAssembly.CompileError || error instanceof WebAssembly.RuntimeError;
      const advice = isTooOld ? "Reload the page, or try a current Chrome, Firefox or Safari." : "It will keep trying.";
      const textContent = `Callsight could not start (${/** @type {Error} */ (error).message}). ${advice}`;
      document.body.replaceChildren(Object.assign(document.createElement("p"), { role: "alert", className: "empty", textContent }));
      if (isTooOld) return;
      await sleep(STALL_MILLISECONDS);
    }
  }
}

// Only a page whose link names a profile to fetch may connect to other sites.
if (!isSaved && !new URLSearchParams(location.hash.slice(1)).has("url")) {
  const narrower = { httpEquiv: "Content-Security-Policy", content: "connect-src 'self'" };
  document.head.append(Object.assign(document.createElement("meta"), narrower));
}

// crates/web/src/host.rs declares these functions.
Object.assign(window, {
  callsight: {
    startWorker,
    viewerFiles,
    savedFiles,
    download,
    fileFrom,
    transferred,
    pickHandles,
    pickFolder,
    reread,
    save,
    copy: async (/** @type {string} */ text) => navigator.clipboard.writeText(text),
    markShown,
    isSaved: () => isSaved,
  },
});

start();
