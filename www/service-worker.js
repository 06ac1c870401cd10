// Keeps the site's own files, so that the page works offline. It never sees or stores a profile:
// requests for anything else are left to the browser. The build puts OFFLINE before this script.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;

/** Other sites can share this origin, so a cache's name starts with the site's address. */
const CACHE_PREFIX = `callsight ${scope} `;
/** A file that is named after its content, such as `app-0123456789ab.wasm`. */
const HASHED = /^[a-z]+-([0-9a-f]{12})\.[a-z]+$/;
/** How long to wait for the server before a kept copy is used. */
const PATIENCE_MILLISECONDS = 3000;

/**
 * Whether a download is the file of this build. A deployment may be under way, or a captive portal
 * may have answered, and a wrong file would be kept for good.
 * @param {string} name
 * @param {Response} response
 * @returns {Promise<boolean>}
 */
async function isGenuine(name, response) {
  if (name === "./") return (await response.text()).includes(OFFLINE.build);
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await response.arrayBuffer()));
  const hash = [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return hash.startsWith(HASHED.exec(name)?.[1] ?? "");
}

/** Keeps every file of this build, or fails. */
async function install() {
  /** @type {(name: string, cache: RequestCache) => Promise<[string, Response]>} */
  const download = async (name, cache) => {
    const response = await fetch(name, { cache, signal: AbortSignal.timeout(120_000) });
    if (!response.ok || !(await isGenuine(name, response.clone()))) throw new Error(`${name} is not of this build`);
    return [name, response];
  };
  // The page has just fetched some of the hashed files, so the browser's cache is tried first.
  const downloads = OFFLINE.files.map((name) => download(name, HASHED.test(name) ? "default" : "no-cache").catch(() => download(name, "reload")));
  const files = await Promise.all(downloads);
  const cache = await caches.open(CACHE_PREFIX + OFFLINE.build);
  await Promise.all(files.map(([name, response]) => cache.put(name, response)));
  await worker.skipWaiting();
}

/** Deletes older builds, except those that an open tab holds the lock of and may still need. */
async function deleteOldBuilds() {
  // A newer service worker may be filling its cache.
  if (worker.registration.installing || worker.registration.waiting) return;
  for (const name of await caches.keys()) {
    const build = name.slice(CACHE_PREFIX.length);
    if (!name.startsWith(CACHE_PREFIX) || build === OFFLINE.build) continue;
    await navigator.locks.request(build, { ifAvailable: true }, (lock) => lock && caches.delete(name));
  }
}

/**
 * For a file whose name stays the same from build to build: the server's copy, or else the kept one.
 * @param {string} name
 * @param {Request} request
 * @returns {Promise<Response>}
 */
async function newest(name, request) {
  const kept = await caches.match(name, { cacheName: CACHE_PREFIX + OFFLINE.build });
  const fresh = fetch(request, { cache: "no-cache" });
  if (!kept) return fresh;
  /** @type {Promise<Response>} */
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MILLISECONDS, kept));
  return Promise.race([fresh.then((response) => (response.status < 500 ? response : kept), () => kept), late]);
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim().then(deleteOldBuilds)));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET" || !request.url.startsWith(scope)) return;
  const name = request.url.slice(scope.length).replace(/[?#].*/, "").replace(/^(index\.html)?$/, "./");
  if (HASHED.test(name)) {
    // It can be of any build, since a tab of an older one may be asking.
    event.respondWith(caches.match(name).then((kept) => kept ?? fetch(request)));
  } else if (OFFLINE.files.includes(name)) {
    event.respondWith(newest(name, request));
    event.waitUntil(deleteOldBuilds());
  }
});
