import { STACKS, example, expect, test } from "./app.js";

test.beforeEach(({ app }) => app.visit());

test("a baseline among the open profiles gives changes in each view", async ({ app, page }) => {
  await app.open(example("planner-fixed.txt"), example("planner.txt"));
  await app.button("Compare").click();
  await app.button("Baseline").click();
  await expect(app.rows.first()).toContainText(/▼ −0\.\d\d s.*pop_cheapest/);
  await expect(page.locator(".headline")).toContainText(/^Faster: .*pop_cheapest fell .* became/);
  await app.tab("Call tree");
  await expect(page.getByRole("columnheader", { name: "Δ cost" })).toBeVisible();
  await app.tab("Flame graph");
  await expect(page.getByText("Red grew, blue shrank")).toBeVisible();
  await app.button("Remove baseline: planner.txt").click();
  await expect(page.locator(".headline")).toContainText("of the time");
});

test("a report dropped on Compare is the baseline of gmon.out", async ({ app, page }) => {
  await app.open(example("planner"), example("planner.gmon"));
  await app.shows(() => app.drop(example("planner.txt"), "#compare"));
  await expect(page.locator(".headline")).toContainText("no function changed beyond noise.");
});

test("profiles in unlike units are refused", async ({ app }) => {
  await app.open(STACKS);
  await app.drop(example("planner.txt"), "#compare");
  await expect(app.alert).toContainText("one measures seconds and the other samples");
  await app.button("Stop comparing").click();
  await expect(app.names.first()).toHaveText("kernel");
});

test("plain weights take the unit that the user chooses, and the link keeps it", async ({ app, page }) => {
  await app.open(STACKS);
  await page.getByRole("combobox", { name: "Unit" }).selectOption("bytes");
  await expect(page.locator(".headline")).toContainText("of all bytes");
  await expect(page).toHaveURL(/unit=bytes/);
});

test("a comparison says what its profiler cannot see, and which side a finding is about", async ({ app, page }) => {
  await app.open(example("planner-fixed.txt"));
  await app.shows(() => app.drop(example("planner.txt"), "#compare"));
  await expect(page.locator(".blind-spots")).toContainText("shared libraries");
  await expect(page.locator(".finding .title").first()).toContainText(/^(Before|After): /);
});
