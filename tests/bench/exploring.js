// Times what a user does with an open profile: from the key press to the frame that shows the result.
import { longestTask } from "./tab.js";

/** Runs in the page first. It marks each question to a worker, and each frame after an answer. */
export function watchWorkers() {
  const Plain = Worker;
  window.Worker = class extends Plain {
    /** @param {ConstructorParameters<typeof Plain>} args */
    constructor(...args) {
      super(...args);
      this.addEventListener("message", ({ data }) => {
        if (!Array.isArray(data) || data[0].Progress) return;
        performance.mark("answered");
        requestAnimationFrame(() => setTimeout(() => performance.mark("drawn")));
      });
    }

    /** @param {[unknown, any?]} args */
    postMessage(...args) {
      if (Array.isArray(args[0])) performance.mark("asked");
      super.postMessage(...args);
    }
  };
  for (const event of ["keydown", "pointerup", "wheel"]) addEventListener(event, () => performance.mark("acted"), true);
}

/** Runs in the page: the milliseconds from the last input to its last frame, once all is quiet. */
function settled() {
  const marks = (/** @type {string} */ name) => performance.getEntriesByName(name).map(({ startTime }) => startTime);
  const [acted, drawn] = [marks("acted").at(-1) ?? 0, marks("drawn").at(-1) ?? 0];
  const isQuiet = marks("asked").length === marks("drawn").length && performance.now() > Math.max(acted, drawn) + 400;
  return isQuiet && { milliseconds: Math.max(0, drawn - acted) };
}

/** @typedef {import("@playwright/test").Page} Page */

/** @type {(...keys: string[]) => (page: Page) => Promise<void>} */
const press = (...keys) => async (page) => {
  for (const key of keys) await page.keyboard.press(key);
};

/** @type {(title: string) => (page: Page) => Promise<void>} */
const exporting = (title) => async (page) => {
  await page.keyboard.press("e");
  await Promise.all([page.waitForEvent("download", { timeout: 300_000 }), page.getByRole("dialog").getByText(title).click()]);
};

/** Drags over the timeline, between two shares of the recording. @type {(from: number, to: number) => (page: Page) => Promise<void>} */
const dragging = (from, to) => async (page) => {
  const { x, y, width } = (await page.locator(".plot").boundingBox()) ?? { x: 0, y: 0, width: 0 };
  await page.mouse.move(x + from * width, y + 5);
  await page.mouse.down();
  await page.mouse.move(x + to * width, y + 5, { steps: 2 });
  await page.mouse.up();
};

/** For a profile with a timeline. @type {[string, (page: Page) => Promise<unknown>][]} */
const TIME_STEPS = [
  ["range of a tenth", dragging(0.4, 0.5)],
  ["range of nine tenths", dragging(0.05, 0.95)],
  ["", press("T", "Escape")],
  ["flame chart", press("6")],
  ["", (page) => page.keyboard.press("3").then(() => page.locator(".flame").focus())],
];

/** Steps without a title only prepare the next. @type {[string, (page: Page) => Promise<unknown>][]} */
const STEPS = [
  ["", press("ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown")],
  ["zoom", press("Enter")],
  ["invert flame graph", press("i")],
  ["", press("i")],
  ["call graph", press("4")],
  ["show table", press("1")],
  ["sort", (page) => page.getByRole("button", { name: "Total", exact: true }).click()],
  ["scroll", (page) => page.mouse.move(400, 600).then(() => page.mouse.wheel(0, 3000))],
  ["select", (page) => page.mouse.click(700, 500)],
  ["search", press("/", "7")],
  ["", press("Escape")],
  ["show tree", press("2")],
  ["", press("Home", "ArrowLeft")],
  ["expand", press("ArrowRight")],
  ["", press("ArrowDown")],
  ...Object.entries({ focus: "f", "only my code": "u", "collapse recursion": "r", hide: "h" }).flatMap(([title, key]) => [
    /** @type {[string, ReturnType<typeof press>]} */ ([title, press(key)]),
    /** @type {[string, ReturnType<typeof press>]} */ (["", press("Backspace")]),
  ]),
  ["", press("Home", "ArrowDown")],
  ["drop", press("d")],
  ["", press("Backspace", "1")],
  ["export CSV", exporting("Table as CSV")],
  ["export flame SVG", exporting("Flame graph as SVG")],
  ["export folded", exporting("Folded stacks")],
  ["export JSON", exporting("Callsight JSON")],
];

/**
 * Runs in the page: the mean milliseconds from frame to frame, while each frame scrolls the table or zooms the flame graph.
 * @param {"scrolling" | "zooming"} motion
 */
async function frameInterval(motion) {
  const FRAMES = 60;
  const [view, start] = [document.querySelector(".focus-target"), await new Promise(requestAnimationFrame)];
  let end = start;
  for (let frame = 0; frame < FRAMES; frame++) {
    if (motion === "scrolling") view?.scrollBy(0, 40);
    else view?.dispatchEvent(new KeyboardEvent("keydown", { key: frame % 12 < 6 ? "+" : "-", bubbles: true }));
    end = await new Promise(requestAnimationFrame);
  }
  return (end - start) / FRAMES;
}

/**
 * @param {Page} page It shows a flame graph.
 * @param {string} baseline A second profile to compare with.
 * @returns {Promise<Map<string, number>>} Milliseconds per step.
 */
export async function explore(page, baseline) {
  const times = new Map();
  /** @type {typeof STEPS} */
  const comparing = [
    ["", () => page.setInputFiles("input[type=file]", baseline)],
    ["", () => page.getByRole("option").first().waitFor({ state: "attached", timeout: 300_000 })],
    ["", press("c")],
    ["compare", () => page.getByRole("button", { name: "Baseline", exact: true }).click()],
  ];
  await page.evaluate(() => performance.mark("exploring"));
  const timeSteps = (await page.locator(".timeline").count()) ? TIME_STEPS : [];
  /** @param {typeof STEPS} steps */
  const time = async (steps) => {
    for (const [title, act] of steps) {
      await act(page);
      const result = await (await page.waitForFunction(settled, null, { polling: 100, timeout: 300_000 })).jsonValue();
      if (title && result) times.set(title, result.milliseconds);
    }
  };
  await time([...timeSteps, ...STEPS]);
  for (const [tab, motion] of /** @type {const} */ ([["3", "zooming"], ["1", "scrolling"]])) {
    await time([["", press(tab)]]);
    times.set(`a frame of ${motion}`, await page.evaluate(frameInterval, motion));
  }
  await time(comparing);
  return times.set("longest task", await longestTask(page, "exploring"));
}
