import { STACKS, expect, fixture, test, text } from "./app.js";

test.beforeEach(({ app }) => app.visit());

test("functions sort by a column, in both directions, and filter", async ({ app, page }) => {
  await app.open(STACKS);
  await expect(app.names.first()).toHaveText("kernel");
  await app.button("Total").click();
  await expect(app.names.first()).toHaveText("main");
  await app.button("Total").click();
  await expect(app.names.first()).toHaveText("log");
  await expect(page.getByRole("columnheader", { name: "Total" })).toHaveAttribute("aria-sort", "ascending");
  await app.search.fill("SO");
  await expect(app.names).toHaveText(["std::sort", "solve"]);
  await expect(page.getByRole("search")).toContainText("2 matches · 90.0%");
});

test("the panel follows the selection, and its links move it", async ({ app }) => {
  await app.open(fixture("gprof/full.txt"));
  await app.row("settle").click();
  const callers = app.panel.getByRole("region", { name: "Callers" }).getByRole("listitem");
  await expect(callers).toHaveText([/57\.1%.*factor.*20,000/, /42\.9%.*power.*15,000/]);
  await callers.getByRole("button", { name: "power" }).click();
  await expect(app.panel.getByRole("heading", { level: 2 })).toHaveText("power");
  await expect(app.row("power")).toHaveAttribute("aria-selected", "true");
});

test("the tree opens along the hottest path, and obeys keys and clicks", async ({ app, page }) => {
  await app.open(STACKS);
  await app.tab("Call tree");
  await expect(app.names).toHaveText(["main", "solve", "step", "step", "kernel", "log", "parse"]);
  await app.row("parse").locator(".twisty").click();
  await expect(app.names.last()).toHaveText("std::sort");
  const cursor = page.getByRole("row", { selected: true });
  for (const [key, name, length] of [
    ["ArrowRight", "std::sort", 8],
    ["ArrowRight", "std::sort", 9],
    ["Home", "main", 9],
    ["ArrowDown", "solve", 9],
    ["ArrowLeft", "solve", 5],
    ["ArrowLeft", "main", 5],
  ]) {
    await app.press(key);
    await expect(cursor.locator(".label")).toHaveText(name);
    await expect(app.rows).toHaveCount(length);
  }
  await app.button("Bottom-up").click();
  await expect(app.names.nth(1)).toHaveText("step");
  await expect(page.getByText(/^Estimated/)).toBeHidden();
});

test("a tree from a graph says that it is estimated, and shows recursion", async ({ app, page }) => {
  await app.open(fixture("gprof/full.txt"));
  await app.tab("Call tree");
  await expect(page.getByText(/^Estimated/)).toBeVisible();
  await expect(app.row("sum").last()).toContainText("recursive");
});

test("100,000 rows exist only where the list is scrolled to", async ({ app, page }) => {
  await app.open(text("wide.txt", Array.from({ length: 100_000 }, (_, n) => `main;f${n} ${100_000 - n}\n`).join("")));
  await page.getByRole("grid").evaluate((list) => (list.scrollTop = list.scrollHeight / 2));
  await expect(app.row("f50010")).toBeInViewport();
  expect(await app.rows.count()).toBeLessThan(100);
  await app.press("End");
  await expect(page.getByRole("row", { selected: true })).toContainText("main");
  await expect(app.row("f99999")).toBeInViewport();
});

test("search steps through its matches in the tree", async ({ app, page }) => {
  await app.open(STACKS);
  await app.tab("Call tree");
  await app.button("Regular expression").click();
  await app.search.fill("^(comp|log");
  await expect(page.getByRole("search")).toContainText("Not a valid regex");
  await app.search.fill("^(comp|log)");
  for (const name of ["compare", "log"]) {
    await app.button("Next match").click();
    await expect(page.getByRole("row", { selected: true })).toContainText(name);
  }
  await expect(page.locator(".row.matched")).toHaveCount(2);
});

test("the metric switch shows calls", async ({ app }) => {
  await app.open(fixture("gprof/full.txt"));
  await app.button("calls").click();
  await expect(app.rows.nth(1)).toContainText(/25,000.*factor/);
});

test("threads are merged, and can be chosen by name", async ({ app, page }) => {
  await app.open(fixture("gdb/tree.txt"));
  await app.button("All 2 threads").click();
  await expect(app.dialog).toContainText("100% in __libc_pause under main");
  await page.getByRole("searchbox", { name: "Filter threads" }).fill("sorter");
  await app.button("Only these").click();
  await expect(app.rows.first()).toContainText(/45\.0%.*__random/);
  await expect(app.button("sorter (1) (2)")).toBeVisible();
});

test("a finding gives its next step, and waiting can be hidden", async ({ app, page }) => {
  await app.open(fixture("gdb/tree.txt"));
  const findings = page.getByRole("region", { name: "Findings" });
  await findings.getByText("Threads are idle 50% of the time").click();
  await findings.getByRole("button", { name: "Hide waiting" }).click();
  await expect(page.locator(".facts")).toContainText("40 samples (50.0% of the whole)");
});
