// The site as it is deployed: bad connections, no connection, and a new build arriving.
import { createHash } from "node:crypto";
import { cpSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { chromium } from "@playwright/test";
import { App, DIST, STACKS, example, expect, test } from "./app.js";
import { CHROMIUM_OPTIONS, serve } from "./server.js";

const HASHED = /^([a-z]+)-([0-9a-f]{12})(\.[a-z]+)$/;
const sha256 = (content, encoding) => createHash("sha256").update(content).digest(encoding);

/** Serves a copy of the site that the test may change. */
async function ownSite(page, intercept) {
  const folder = test.info().outputPath("site");
  cpSync(DIST, folder, { recursive: true });
  const site = await serve(folder, { "cache-control": "max-age=600" }, intercept);
  return { ...site, folder, app: new App(page, site.url) };
}

/** Replaces the site by a build in which every module and script differs, and the old files are gone. */
function deployNewBuild(folder) {
  let [page, worker] = ["index.html", "service-worker.js"].map((name) => readFileSync(`${folder}/${name}`, "utf8"));
  const scriptHash = () => sha256(/<script>(.*)<\/script>/s.exec(page)[1], "base64");
  const oldScriptHash = scriptHash();
  for (const name of readdirSync(folder).filter((name) => HASHED.test(name))) {
    // The three bytes are a custom section of WebAssembly that has no name.
    const content = Buffer.concat([readFileSync(`${folder}/${name}`), Buffer.from(name.endsWith(".wasm") ? [0, 1, 0] : "\n")]);
    const newName = name.replace(HASHED, `$1-${sha256(content, "hex").slice(0, 12)}$3`);
    rmSync(`${folder}/${name}`);
    writeFileSync(`${folder}/${newName}`, content);
    [page, worker] = [page, worker].map((text) => text.replaceAll(name, newName));
  }
  writeFileSync(`${folder}/index.html`, page.replace(oldScriptHash, scriptHash()));
  writeFileSync(`${folder}/service-worker.js`, worker);
}

const build = (page) => page.evaluate(() => globalThis.eval("SITE_FILES")["saved.html"]);
const keptBuilds = (page) => page.evaluate(async () => (await caches.keys()).map((name) => name.split(" ").at(-1)));
const isKept = (page) => page.waitForFunction(() => navigator.serviceWorker.controller);

test("every script and module is named by its content", () => {
  const code = readdirSync(DIST).filter((name) => /\.(js|wasm|css)$/.test(name) && name !== "service-worker.js");
  expect(code.filter((name) => name.endsWith(".wasm"))).toHaveLength(4);
  for (const name of code) expect(HASHED.exec(name)?.[2], name).toBe(sha256(readFileSync(`${DIST}/${name}`), "hex").slice(0, 12));
});

for (const [fault, answer] of [
  ["is refused", (response) => response.writeHead(503).end()],
  ["breaks off", (response) => response.writeHead(200, { "content-length": 999 }).write("\0asm", () => response.destroy())],
  ["stalls", (response) => response.writeHead(200).write("\0asm")],
]) {
  test(`a download that ${fault} is asked for again`, async ({ browser }) => {
    const page = await browser.newPage({ serviceWorkers: "block" });
    const failed = new Set();
    const failsOnce = (name, response) => HASHED.test(name) && !failed.has(name) && failed.add(name) && (answer(response), true);
    const { app, close } = await ownSite(page, failsOnce);
    await app.visit();
    await app.open(STACKS);
    await app.tab("Call graph");
    await expect(page.locator(".node")).toHaveCount(8);
    await expect(app.alert).toBeHidden();
    expect(failed.size).toBe(5);
    await page.close();
    close();
  });
}

test("after an outage the page carries on without a reload", async ({ browser }) => {
  const page = await browser.newPage({ serviceWorkers: "block" });
  let down = /^(app|worker|layout)-/;
  const { app, url, close } = await ownSite(page, (name, response) => down.test(name) && response.writeHead(503).end());
  await page.goto(url);
  await expect(app.alert).toContainText("It will keep trying");
  down = /^(worker|layout)-/;
  await app.pick(STACKS);
  await expect(app.alert).toContainText("could not be loaded (the server answered 503)");
  down = /^layout-/;
  await app.open(STACKS);
  await app.tab("Call graph");
  await expect(app.alert).toContainText("could not be laid out");
  down = /^$/;
  await app.button("Try again").click();
  await expect(page.locator(".node")).toHaveCount(8);
  await page.close();
  close();
});

test("a link's side panel fills even if its call graph cannot be laid out", async ({ browser }) => {
  const page = await browser.newPage({ serviceWorkers: "block" });
  const { app, close } = await ownSite(page, (name, response) => name.startsWith("layout-") && response.writeHead(503).end());
  await app.visit("#view=graph&select=main");
  await app.pick(STACKS);
  await expect(app.alert).toContainText("could not be laid out");
  await expect(app.panel).toContainText("main");
  await page.close();
  close();
});

test("after one visit everything works offline, and only the site's own files are kept", async ({ page }) => {
  const { app, url, folder, close } = await ownSite(page);
  writeFileSync(`${folder}/secret.txt`, STACKS.buffer);
  await app.visit();
  await isKept(page);
  await page.goto("about:blank");
  await app.visit("#url=secret.txt");
  await expect(app.names.first()).toHaveText("kernel");
  const kept = await page.evaluate(async () => (await (await caches.open((await caches.keys())[0])).keys()).map(({ url }) => url));
  const own = readdirSync(DIST, { recursive: true }).filter((name) => !["examples", "icons", "service-worker.js"].includes(name));
  expect(kept.map((address) => address.slice(url.length) || "index.html").sort()).toEqual(own.sort());

  close();
  await (await page.context().newCDPSession(page)).send("Network.clearBrowserCache");
  await page.goto("about:blank");
  await app.visit("#view=graph");
  await app.shows(() => page.getByText("gmon.out and its program").click());
  await expect(page.locator(".node").first()).toBeVisible();
  expect(readFileSync(await app.export("Save as HTML"), "utf8")).toContain("file:worker.wasm");
});

test("a new build is picked up, while a tab of the old one keeps working", async ({ page, context }) => {
  const { app, url, folder, close } = await ownSite(page);
  await app.visit();
  await isKept(page);
  const oldBuild = await build(page);
  await page.evaluate(() => caches.open("another site's"));
  deployNewBuild(folder);

  const later = new App(await context.newPage(), url);
  await later.page.addInitScript(() => navigator.serviceWorker?.addEventListener("controllerchange", () => (window.isTakenOver = true)));
  await later.visit();
  const newBuild = await build(later.page);
  expect(newBuild).not.toBe(oldBuild);
  await later.open(STACKS);
  await later.page.waitForFunction(() => window.isTakenOver);

  // The old tab has not fetched this module yet, and the server no longer has it.
  await (await context.newCDPSession(page)).send("Network.clearBrowserCache");
  await app.open(example("planner"), example("planner.gmon"));
  await page.close();

  close();
  await expect.poll(async () => (await later.page.reload(), keptBuilds(later.page))).toEqual(["site's", newBuild]);
  expect(await build(later.page)).toBe(newBuild);
  await later.open(STACKS);
});

test("the browser offers to install the page", async ({ site }) => {
  // A private window, which is what the other tests get, can install nothing.
  const context = await chromium.launchPersistentContext(test.info().outputPath("profile"), CHROMIUM_OPTIONS);
  const app = new App(await context.newPage(), site.url);
  await app.visit();
  const session = await context.newCDPSession(app.page);
  expect((await session.send("Page.getAppManifest")).manifest).toMatchObject({ name: "Callsight", startUrl: site.url });
  expect((await session.send("Page.getInstallabilityErrors")).installabilityErrors).toEqual([]);
  await context.close();
});
