// A plain static server on a free loopback port.
import { createReadStream, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".wasm": "application/wasm",
};

/** @type {(path: string) => string} */
export const typeOf = (path) => TYPES[extname(path)] ?? "application/octet-stream";

/**
 * Serves a folder under a sub-path, as GitHub Pages does.
 * @param {string} folder
 * @param {Record<string, string>} [headers]
 * @param {(name: string, response: import("node:http").ServerResponse) => unknown} [intercept] Sees each
 *   request first, and returns something true if it has dealt with it.
 * @returns {Promise<{url: string, close: () => void}>}
 */
export async function serve(folder, headers = {}, intercept = () => false) {
  const prefix = "/some/path/";
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://host");
    const name = pathname.slice(prefix.length) || "index.html";
    if (intercept(name, response)) return;
    const path = join(folder, name);
    if (!pathname.startsWith(prefix) || !statSync(path, { throwIfNoEntry: false })?.isFile()) {
      response.writeHead(404, headers).end();
      return;
    }
    response.writeHead(200, { "content-type": typeOf(path), ...headers });
    createReadStream(path).pipe(response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(null)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}${prefix}`, close: () => server.close().closeAllConnections() };
}

/** Keeps Chromium from calling home, which a closed network answers slowly. */
export const CHROMIUM_OPTIONS = {
  executablePath: process.env.CHROMIUM,
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
};

/** The peer's own page, which needs WebGL even where there is no graphics card. */
export const SPEEDSCOPE = {
  folder: fileURLToPath(new URL("../node_modules/speedscope/dist/release", import.meta.url)),
  input: "#file",
  args: ["--enable-unsafe-swiftshader"],
};
