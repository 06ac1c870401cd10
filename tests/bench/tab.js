// One page in a browser of its own, with its time and its peak memory. Memory is read from /proc.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "@playwright/test";
import { CHROMIUM_OPTIONS, SPEEDSCOPE } from "../browser/server.js";

/** A viewer that takes longer than this has failed. */
const LIMIT_SECONDS = 40;
/** 20 Mbit/s, in bytes a second, with a round trip of 20 ms. */
const SLOW_NETWORK = { offline: false, latency: 20, downloadThroughput: 2.5e6, uploadThroughput: 2.5e6 };

/**
 * @typedef {object} Viewer
 * @property {string} url
 * @property {string} input The selector of its file input.
 * @property {() => void} [watch] Runs in the page first, and makes it mark `callsight:shown`.
 * @property {boolean} [isCold] Whether to time it from the first request, over a slow network.
 *
 * @typedef {{seconds: number, mebibytes: number, longestTask: number}} Opening
 */

function recordTimes() {
  addEventListener("change", () => performance.mark("chosen"), true);
  new PerformanceObserver((list) => {
    for (const task of list.getEntries()) performance.measure("task", { start: task.startTime, duration: task.duration });
  }).observe({ type: "longtask" });
  new PerformanceObserver((list) => {
    if (list.getEntriesByName("callsight:shown").length > 0) console.log("shown");
  }).observe({ type: "mark" });
}

/** speedscope has no mark: it is done with the frame of its first drawing after the import. */
export function watchSpeedscope() {
  let state = "importing";
  console.timeEnd = (label) => {
    if (label === "import") state = "imported";
  };
  const { drawArrays } = WebGLRenderingContext.prototype;
  WebGLRenderingContext.prototype.drawArrays = function (...args) {
    if (state === "imported") {
      state = "drawn";
      setTimeout(() => performance.mark("callsight:shown"));
    }
    drawArrays.apply(this, args);
  };
}

/**
 * The longest task on the main thread since a mark, in milliseconds; 0 if none reached 50.
 * @param {import("@playwright/test").Page} page
 * @param {string} mark
 * @returns {Promise<number>}
 */
export function longestTask(page, mark) {
  return page.evaluate((name) => {
    const since = performance.getEntriesByName(name).at(-1)?.startTime ?? 0;
    const tasks = performance.getEntriesByName("task").filter((task) => task.startTime + task.duration > since);
    return Math.max(0, ...tasks.map((task) => task.duration));
  }, mark);
}

/**
 * Opens files in a viewer, then hands the page to `explore`.
 * @param {Viewer} viewer
 * @param {string[]} files
 * @param {(page: import("@playwright/test").Page) => Promise<void>} [explore]
 * @returns {Promise<Opening | null>} null if the viewer crashed, refused or gave up.
 */
export async function timeOpening(viewer, files, explore) {
  const args = [...CHROMIUM_OPTIONS.args, ...SPEEDSCOPE.args];
  const browser = await chromium.launch({ ...CHROMIUM_OPTIONS, args });
  try {
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    await page.addInitScript(recordTimes);
    if (viewer.watch) await page.addInitScript(viewer.watch);
    /** @type {Promise<boolean>} */
    const outcome = new Promise((resolve) => {
      page.on("console", (message) => message.text() === "shown" && resolve(true));
      for (const failure of ["crash", "pageerror", "dialog"]) page.on(/** @type {"crash"} */ (failure), () => resolve(false));
    });
    if (viewer.isCold) {
      const session = await page.context().newCDPSession(page);
      await session.send("Network.enable");
      await session.send("Network.emulateNetworkConditions", SLOW_NETWORK);
    }
    await page.goto(viewer.url);
    await page.waitForSelector(viewer.input, { state: "attached" });
    if (!viewer.isCold) await sleep(700);

    const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
    const statuses = processInfo.filter(({ type }) => type === "renderer").map(({ id }) => `/proc/${id}/status`);
    const peak = () => Math.max(...statuses.map((path) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(path, "utf8"))?.[1]) / 1024));
    const idle = peak();
    page.setInputFiles(viewer.input, files, { timeout: 0 }).catch(() => {});
    if (!(await Promise.race([outcome, sleep(LIMIT_SECONDS * 1000, false, { ref: false })]))) return null;
    await sleep(200);
    const seconds = await page.evaluate((start) => performance.measure("opening", { start, end: "callsight:shown" }).duration / 1000, viewer.isCold ? 0 : "chosen");
    const opening = { seconds, mebibytes: peak() - idle, longestTask: await longestTask(page, "chosen") };
    await explore?.(page);
    return opening;
  } finally {
    await browser.close();
  }
}
