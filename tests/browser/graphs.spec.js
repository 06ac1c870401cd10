import { STACKS, example, expect, fixture, test } from "./app.js";

/** The colours along a stretch of one row of the flame graph. */
function coloursIn(page, row, from, to) {
  return page.locator("canvas").evaluate(
    (canvas, [row, from, to]) => {
      const { data } = canvas.getContext("2d").getImageData(canvas.width * from, (row * 20 + 3) * devicePixelRatio, canvas.width * (to - from), 1);
      return [...new Set(new Uint32Array(data.buffer))];
    },
    [row, from, to],
  );
}

async function pointAt(page, row, share) {
  const box = await page.locator("canvas").boundingBox();
  return [box.x + box.width * share, box.y + row * 20 + 10];
}

test.describe("the flame graph", () => {
  test.use({ deviceScaleFactor: 2 });
  test.beforeEach(async ({ app }) => {
    await app.visit("#view=flame");
    await app.open(STACKS);
  });

  test("is the first view, sharp, with tooltips and selection", async ({ app, page }) => {
    expect(await page.locator("canvas").evaluate((canvas) => canvas.width / canvas.clientWidth)).toBe(2);
    await page.mouse.move(...(await pointAt(page, 2, 0.7)));
    await expect(page.getByRole("tooltip")).toHaveText(/parse 30\.0% \(300 samples\)/);
    await page.mouse.click(...(await pointAt(page, 2, 0.7)));
    await expect(app.panel.getByRole("heading", { level: 2 })).toHaveText("parse");
    await app.button("Bottom-up").click();
    await page.mouse.move(...(await pointAt(page, 1, 0.2)));
    await expect(page.getByRole("tooltip")).toContainText("kernel 50.0%");
  });

  test("zooms, pans, and goes back", async ({ app, page }) => {
    await page.mouse.dblclick(...(await pointAt(page, 2, 0.7)));
    await expect(page).toHaveURL(/zoom=600000000000-900000000000/);
    await page.mouse.move(...(await pointAt(page, 2, 0.1)));
    await page.mouse.down();
    await page.mouse.move(...(await pointAt(page, 2, 0.9)), { steps: 3 });
    await page.mouse.up();
    await page.mouse.move(...(await pointAt(page, 2, 0.5)));
    await expect(page.getByRole("tooltip")).toContainText("solve");
    await app.press("0");
    await expect(page).not.toHaveURL(/zoom/);
  });

  test("moves with the arrow keys, and says where it is", async ({ app, page }) => {
    for (const [key, said] of [["ArrowDown", "main: 100.0%"], ["ArrowDown", "solve: 60.0%"], ["ArrowRight", "parse: 30.0%"]]) {
      await app.press(key);
      await expect(page.locator(".graph-tools [aria-live]")).toContainText(said);
    }
  });

  test("greys what a search does not match, and stripes estimates", async ({ app, page }) => {
    const [grey, solve] = [await coloursIn(page, 0, 0.3, 0.5), await coloursIn(page, 2, 0.3, 0.5)];
    expect(solve).toHaveLength(1);
    expect(solve).not.toEqual(grey);
    await app.search.fill("parse");
    await expect.poll(() => coloursIn(page, 2, 0.3, 0.5)).toEqual(grey);
    await expect.poll(() => coloursIn(page, 2, 0.7, 0.8)).not.toEqual(grey);
    await app.open(fixture("gprof/full.txt"));
    expect((await coloursIn(page, 1, 0.3, 0.5)).length).toBeGreaterThan(1);
  });
});

test.describe("the call graph", () => {
  test("has counts and cycles, and selects, searches and zooms", async ({ app, page }) => {
    await app.visit("#view=graph");
    await app.open(fixture("gprof/full.txt"));
    await expect(page.locator(".edge").filter({ hasText: "25,000×" })).toHaveCount(1);
    await expect(page.locator(".cycle rect")).toHaveCount(3);
    const node = page.locator(".node").filter({ hasText: "settle" });
    await node.click();
    await expect(app.panel.getByRole("heading", { level: 2 })).toHaveText("settle");
    await expect(page.locator(".edge.selected")).toHaveCount(2);
    await app.press("ArrowUp");
    await expect(page.locator(".node.selected")).toContainText("power");
    const { width } = await node.boundingBox();
    await app.button("Zoom in").click();
    await expect.poll(async () => (await node.boundingBox()).width).toBeGreaterThan(width * 1.4);
    await app.search.fill("Meter");
    await expect(page.locator(".node.matched")).toHaveCount(3);
  });

  test("shows fewer or more, or what is around a function", async ({ app, page }) => {
    await app.visit("#view=graph");
    await app.open(example("planner.txt"));
    const shown = await page.locator(".node").count();
    await app.button("Fewer").click();
    await expect.poll(() => page.locator(".node").count()).toBeLessThan(shown);
    await expect(page.locator(".edge [stroke-dasharray]")).not.toHaveCount(0);
    await expect(page.locator(".graph-tools")).toContainText(/of 31 functions; the rest have/);
    await page.locator(".node").filter({ hasText: "noise" }).click({ button: "right" });
    await page.getByRole("menuitem", { name: "around it" }).click();
    await expect(page.locator(".node").filter({ hasText: "pop_cheapest" })).toHaveCount(0);
    await expect(page.locator(".node").filter({ hasText: "height" })).toHaveCount(1);
  });
});
