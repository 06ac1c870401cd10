import { STACKS, expect, test } from "./app.js";

const WHOLE = ["main", "solve", "step", "step", "kernel", "log", "parse"];

test.beforeEach(async ({ app }) => {
  await app.visit("#view=tree");
  await app.open(STACKS);
});

for (const [name, item, chip, tree] of [
  ["solve", "Focus on it", "focus: solve", ["solve", "step", "step", "kernel", "log"]],
  ["solve", "Hide it", "hide: solve", ["main", "step", "step", "kernel", "parse", "log"]],
  ["solve", "Drop it", "drop: solve", ["main", "parse", "std::sort", "compare"]],
  ["solve", "Collapse recursion", "collapse recursion", ["main", "solve", "step", "kernel", "log", "parse"]],
]) {
  test(`${item}, from the context menu, shows a chip that removes it`, async ({ app, page }) => {
    await app.row(name).click({ button: "right" });
    await page.getByRole("menuitem", { name: item }).click();
    await expect(app.names).toHaveText(tree);
    await app.button(`Remove ${chip}`).click();
    await expect(app.names).toHaveText(WHOLE);
  });
}

test("transforms stack, survive a reload, and undo with Back", async ({ app, page }) => {
  await app.row("parse").click();
  await expect(app.panel.getByRole("heading", { level: 2 })).toHaveText("parse");
  await app.press("f");
  await expect(app.names).toHaveText(["parse", "std::sort", "compare"]);
  await app.button("Only my code").click();
  await expect(app.names).toHaveText(["parse", "compare"]);
  await expect(page).toHaveURL(/#view=tree&focus=parse&only-mine=1&select=parse$/);
  await page.goBack();
  await expect(app.names).toHaveCount(3);
  await page.goBack();
  await expect(app.names).toHaveText(WHOLE);
  await page.goForward();
  await page.reload();
  await app.open(STACKS);
  await expect(app.names).toHaveText(["parse", "std::sort", "compare"]);
});

test("what a search matches can be hidden", async ({ app }) => {
  await app.search.fill("s");
  await app.button("Hide these").click();
  await expect(app.names).toHaveText(["main", "kernel", "compare", "log"]);
  await expect(app.search).toHaveValue("");
});

test("the menu works from the keyboard, and copies the full name", async ({ app, page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await app.search.fill("sort");
  await app.press("Enter");
  await expect(page.getByRole("row", { selected: true })).toContainText("sort");
  await app.press("Escape");
  await app.press("Shift+F10");
  await expect(page.getByRole("menuitem").first()).toBeFocused();
  for (let step = 0; step < 3; step++) await app.press("ArrowUp");
  await app.press("Enter");
  await expect(page.getByText("Name copied")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("std::sort<int>(int)");
  await expect(page.getByRole("treegrid")).toBeFocused();
});

test("keys switch views and names, and are listed under ?", async ({ app, page }) => {
  await app.press("1");
  await app.press("s");
  await expect(app.names.filter({ hasText: "sort" })).toHaveText("std::sort<int>(int)");
  await app.press("?");
  await expect(app.dialog).toContainText("Short or full names");
  await app.press("Escape");
  await expect(app.dialog).toBeHidden();
  await expect(page.getByRole("tab", { selected: true })).toHaveText("Functions");
});
