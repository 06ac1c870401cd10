import axe from "axe-core";
import { example, expect, fixture, test } from "./app.js";

async function audit(page, what) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  expect(violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)), what).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${what} fits the screen`).toBe(true);
}

for (const [colorScheme, width] of [["light", 1400], ["dark", 1400], ["light", 400], ["dark", 400]]) {
  test.describe(`${colorScheme}, ${width} px wide`, () => {
    test.use({ colorScheme, viewport: { width, height: 850 } });

    test("no view has a violation", async ({ app, page }) => {
      await app.visit();
      await audit(page, "the empty page");
      await app.open(example("planner"), example("planner.gmon"), example("planner.cpp"));
      await app.rows.first().click();
      await app.search.fill("route");
      for (const [tab, content] of [["Functions", ".rows"], ["Call tree", ".matched"], ["Flame graph", "canvas"], ["Call graph", ".node"], ["Source", ".code-line.current"]]) {
        await app.tab(tab);
        await page.locator(content).first().waitFor();
        await audit(page, tab);
      }
      await app.shows(() => app.drop(example("planner-fixed.txt"), "#compare"));
      await app.tab("Functions");
      await page.locator(".grew").first().waitFor();
      await audit(page, "a comparison");
      await app.open(fixture("parallel/threads-planted.perf.gz"));
      await page.getByRole("button", { name: /^Phase/ }).first().click();
      await app.tab("Flame chart");
      await page.locator(".chart-ruler span").first().waitFor();
      await audit(page, "the timeline and the flame chart");
    });

    test("no dialog, menu or message has a violation", async ({ app, page }) => {
      await app.visit();
      await app.open(fixture("gdb/tree.txt"), fixture("gprof/full.txt"), fixture("gmon/graph.gmon"), fixture("gmon/README.md"));
      await app.alert.waitFor();
      await audit(page, "messages");
      await app.button("Dismiss").click();
      await app.button("Never mind").click();
      await page.locator(".finding summary").last().click();
      await app.rows.first().click({ button: "right" });
      await audit(page, "the menu");
      await app.press("Escape");
      for (const [key, content] of [["t", "sorter"], ["c", "Baseline"], ["e", "Save as HTML"], ["?", "Next match"]]) {
        await app.press(key);
        await expect(app.dialog).toContainText(content);
        await audit(page, content);
        await app.press("Escape");
        await expect(app.dialog).toBeHidden();
      }
    });
  });
}
