// What one action leaves behind for the next.

import { STACKS, expect, openOffline, test, text } from "./app.js";

/** One function stands out, and `needle` is a light caller with no cost of its own. */
const HAYSTACK = text("hay.txt", ["main;hot 90000", "main;outer;needle;straw7 1", ...Array.from({ length: 200 }, (_, n) => `main;straw${n} ${300 - n}`), ""].join("\n"));

test("Back and Forward in the flame graph keep each other", async ({ app, page }) => {
  await app.visit("#view=flame&select=straw7");
  await app.open(HAYSTACK);
  const steps = [page.url()];
  for (const name of ["needle", "outer"]) {
    await app.panel.getByRole("button", { name, exact: true }).click();
    await expect(page).toHaveURL(new RegExp(`select=${name}&zoom`));
    steps.push(page.url());
  }
  for (const [move, step] of [["goBack", 1], ["goBack", 0], ["goForward", 1], ["goForward", 2]]) {
    await page[move]();
    await page.waitForTimeout(300);
    expect(page.url()).toBe(steps[step]);
  }
});

test("the next match is reached in the bottom-up tree and in the call graph", async ({ app, page }) => {
  await app.visit("#view=tree&inverted=1");
  await app.open(HAYSTACK);
  await app.search.fill("needle ");
  await app.search.press("Enter");
  await expect(app.row("needle")).toHaveAttribute("aria-selected", "true");
  await app.button("Clear the selection").click();
  await app.tab("Call graph");
  await expect(page.locator(".node").first()).toBeVisible();
  await app.button("Next match").click();
  await expect(page.locator(".node.selected")).toContainText("needle");
  await expect(page.locator(".node.selected")).toBeInViewport();
});

test("pasting into the search box only searches", async ({ app, page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await app.visit();
  await app.open(STACKS);
  await page.evaluate(() => navigator.clipboard.writeText("std::sort"));
  await app.search.focus();
  await app.press("ControlOrMeta+v");
  await expect(app.names).toHaveText(["std::sort"]);
  await expect(app.alert).toBeHidden();
});

test("the keyboard keeps working, and a double click acts once", async ({ app, page }) => {
  await app.visit("#hide=log&hide=parse");
  await app.open(STACKS);
  await app.button("Remove hide: log").dblclick();
  await expect(page.locator(".chip")).toHaveText(["hide: parse"]);
  await expect(page.getByRole("grid")).toBeFocused();
  await app.row("step").click();
  await app.panel.getByRole("button", { name: "Focus" }).dblclick();
  await expect(page.locator(".chip")).toHaveText(["hide: parse", "focus: step"]);
  for (const view of ["2", "3", "4", "5"]) {
    await app.press(view);
    await app.press("r");
    await expect(page.locator(".chip")).toHaveCount(3);
    await app.press("Backspace");
    await expect(page.locator(".chip")).toHaveCount(2);
  }
  await app.press("u");
  await expect(page.getByText("That would change nothing")).toBeVisible();
  await expect(page.locator(".chip")).toHaveCount(2);
});

test("the flame graph's cursor stays on its function", async ({ app, page }) => {
  await app.visit("#view=flame&select=kernel");
  await app.open(STACKS);
  await expect(page.locator(".graph-tools .note")).toContainText("kernel: 50.0%");
  for (const key of ["r", "i"]) {
    await app.press(key);
    await page.waitForTimeout(300);
    await expect(page.locator(".graph-tools .note")).toContainText("kernel: 50.0%");
  }
});

test("a saved page has the same rows open", async ({ app, browser }) => {
  await app.visit("#view=tree");
  await app.open({ ...STACKS, name: "stacks-1.2.txt" });
  await app.row("parse").dblclick();
  await app.row("solve").dblclick();
  const names = ["main", "solve", "parse", "std::sort"];
  await expect(app.names).toHaveText(names);
  const path = await app.export("Save as HTML");
  expect(path).toMatch(/stacks-1\.2\.html$/);
  await expect((await openOffline(browser, path)).names).toHaveText(names);
});

test("a slow regular expression shows progress, and can be cancelled", async ({ app, page }) => {
  await app.visit("#view=tree");
  await app.open(text("long.txt", Array.from({ length: 20_000 }, (_, n) => `main;${"ab".repeat(200)}${n} 1\n`).join("")));
  await app.button("Regular expression").click();
  await page.waitForTimeout(500);
  await app.search.fill("(a|b|.){900}x");
  await expect(page.getByRole("progressbar")).toBeVisible();
  await app.button("Cancel").click();
  await expect(app.search).toHaveValue("");
  await expect(app.names.first()).toHaveText("main");
  await expect(app.alert).toBeHidden();
});

test("no control overlaps another at 400 pixels", async ({ app, page }) => {
  await page.setViewportSize({ width: 400, height: 800 });
  await app.visit("#view=flame&url=examples/server.txt.gz&search=lock");
  await expect(page.locator(".flame")).toBeVisible();
  for (const view of ["1", "2", "3", "4"]) {
    await app.press(view);
    const faults = await page.evaluate(() => {
      const controls = [...document.querySelectorAll(":is(header, .toolbar, .graph-tools) :is(button, select, input)")].filter((one) => one.checkVisibility());
      const boxes = controls.map((control) => control.getBoundingClientRect());
      const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
      return controls.filter((_, at) => boxes[at].right > innerWidth || boxes.slice(0, at).some((box) => overlap(box, boxes[at]))).map((one) => one.outerHTML);
    });
    expect(faults).toEqual([]);
  }
});

test("a name cannot reorder the page", async ({ app, page }) => {
  await app.visit();
  await app.open(text("a\u202eb.txt", "main;evil\u202egnp.exe\u0007 5\n"));
  await expect(app.panel).toContainText("evil");
  expect(await page.evaluate(() => document.title + document.body.textContent)).not.toContain("\u202e");
});
