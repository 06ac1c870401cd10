import { STACKS, example, expect, test } from "./app.js";

test.beforeEach(({ app }) => app.visit());

test("a baseline among the open profiles gives changes in each view", async ({ app, page }) => {
  await app.open(example("planner-fixed.txt"), example("planner.txt"));
  await app.button("Compare").click();
  await app.button("Baseline").click();
  await expect(app.rows.first()).toContainText(/▼ −0\.\d\d s.*pop_cheapest/);
  await expect(page.locator(".headline")).toContainText("became");
  await app.tab("Call tree");
  await expect(page.getByRole("columnheader", { name: "Δ points" })).toBeVisible();
  await app.tab("Flame graph");
  await expect(page.getByText("Red grew, blue shrank")).toBeVisible();
  await app.button("Remove baseline: planner.txt").click();
  await expect(page.locator(".headline")).toContainText("of the time");
});

test("a report dropped on Compare is the baseline of gmon.out", async ({ app, page }) => {
  await app.open(example("planner"), example("planner.gmon"));
  await app.shows(() => app.drop(example("planner.txt"), "#compare"));
  await expect(page.locator(".headline")).toContainText("No function's share moved beyond noise.");
});

test("profiles in unlike units are refused", async ({ app }) => {
  await app.open(STACKS);
  await app.drop(example("planner.txt"), "#compare");
  await expect(app.alert).toContainText("one measures seconds and the other samples");
  await app.button("Stop comparing").click();
  await expect(app.names.first()).toHaveText("kernel");
});
