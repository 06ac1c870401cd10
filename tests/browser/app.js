// The built page, served under a sub-path. Every test also checks that it raised no error and
// requested nothing but its own files.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { test as base, expect } from "@playwright/test";
import { serve } from "./server.js";

export { expect };
export const DIST = fileURLToPath(new URL("../../dist", import.meta.url));
export const fixture = (name) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));
export const example = (name) => `${DIST}/examples/${name}`;
export const text = (name, content) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });

export const STACKS = text(
  "stacks.txt",
  ["main;parse;std::sort<int>(int);compare 300", "main;solve;step;step;kernel 500", "main;solve;log 100", "main 100", ""].join("\n"),
);

export class App {
  constructor(page, url) {
    Object.assign(this, { page, url });
    this.rows = page.getByRole("rowgroup").getByRole("row");
    this.names = this.rows.locator(".label");
    this.panel = page.getByRole("complementary");
    this.alert = page.getByRole("alert");
    this.search = page.getByRole("searchbox");
    this.dialog = page.getByRole("dialog");
  }

  async visit(fragment = "") {
    await this.page.goto(this.url + fragment);
    await this.button("Open").waitFor();
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  row(name) {
    return this.rows.filter({ has: this.page.locator(".label").getByText(name, { exact: true }) });
  }

  pick(...files) {
    return this.page.locator("input[type=file]").setInputFiles(files);
  }

  /** Runs `action`, and waits until a new profile has been painted. */
  async shows(action) {
    const marks = () => this.page.evaluate(() => performance.getEntriesByName("callsight:shown").length);
    const before = await marks();
    await action();
    await expect.poll(marks, { intervals: [20] }).toBe(before + 1);
  }

  open(...files) {
    return this.shows(() => this.pick(...files));
  }

  async drop(path, selector = "body") {
    const dataTransfer = await this.page.evaluateHandle(
      ([name, bytes]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], name));
        return transfer;
      },
      [basename(path), [...readFileSync(path)]],
    );
    await this.page.dispatchEvent(selector, "drop", { dataTransfer });
  }

  /** Drops files and folders as the desktop does, so that the page gets handles for them. */
  async dropFromDisk(...files) {
    const session = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files, dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"]) await session.send("Input.dispatchDragEvent", { type, x: 300, y: 400, data });
  }

  tab(name) {
    return this.page.getByRole("tab", { name }).click();
  }

  press(key) {
    return this.page.keyboard.press(key);
  }

  /** The path of an exported file. */
  async export(title) {
    if (!(await this.dialog.isVisible())) await this.button("Export").click();
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.dialog.getByText(title).click()]);
    const path = base.info().outputPath(download.suggestedFilename());
    await download.saveAs(path);
    await expect(this.dialog).toBeHidden();
    return path;
  }
}

/** Opens a saved page from disk, with no network. */
export async function openOffline(browser, path) {
  const page = await (await browser.newContext({ offline: true })).newPage();
  await page.goto(pathToFileURL(path).href);
  return new App(page, "");
}

export const test = base.extend({
  site: [
    // eslint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const site = await serve(DIST);
      await use(site);
      site.close();
    },
    { scope: "worker" },
  ],
  app: async ({ page, site }, use) => {
    const app = Object.assign(new App(page, site.url), { requests: [], allowed: [site.url, "blob:"] });
    const errors = [];
    page.context().on("request", (request) => app.requests.push(request));
    page.on("pageerror", (error) => errors.push(error.message));
    await use(app);
    const isForeign = (request) => request.method() !== "GET" || !app.allowed.some((start) => request.url().startsWith(start));
    expect(app.requests.filter(isForeign).map((request) => request.url())).toEqual([]);
    expect(errors.filter((message) => !message.includes("on purpose"))).toEqual([]);
  },
});
