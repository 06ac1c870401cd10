import { cpSync, readFileSync } from "node:fs";
import { example, expect, fixture, openOffline, test } from "./app.js";

const perf = (name) => fixture(`perf-data/${name}`);
const named = (name, buffer) => ({ name, mimeType: "application/octet-stream", buffer });
const lacking = (page) => page.getByRole("region", { name: "Missing binaries" });
const current = (page, pane) => page.getByRole("region", { name: pane }).locator(".code-line.current").first();

test.beforeEach(({ app }) => app.visit());

test("a recording shows its modules at once, and takes its binaries one by one", async ({ app, page }) => {
  await app.open(perf("frame-pointers.data"));
  await expect(app.names.first()).toHaveText("[painter]");
  await expect(lacking(page)).toContainText(/painter \(\d+%\), plugin\.so \(\d+%\)/);
  await app.open(perf("painter"));
  await expect(app.names.first()).toHaveText("blur");
  await expect(app.row("[plugin.so]")).toBeVisible();
  await app.open(perf("plugin.so"));
  await expect(app.row("sharpen")).toBeVisible();
  await expect(app.row("blur")).toBeVisible();
  await expect(lacking(page)).not.toContainText("plugin");
  await expect(page.getByRole("status")).toBeHidden();
  await expect(app.alert).toBeHidden();
});

test("the program may come first, or in a folder", async ({ app, page }) => {
  await app.pick(perf("painter-optimised"));
  await expect(page.getByRole("status")).toContainText("perf.data");
  await app.open(perf("dwarf.data"));
  await expect(page.locator(".headline")).toContainText(/in blur, .* under poster/);
  await expect(page.getByRole("status")).toBeHidden();

  await app.visit("?again");
  const folder = test.info().outputPath("build");
  for (const name of ["two-events.data", "painter"]) cpSync(perf(name), `${folder}/${name}`);
  await app.open(`${folder}/two-events.data`);
  await app.dropFromDisk(folder);
  await expect(app.row("blur")).toBeVisible();
});

test("another build, a damaged binary and a damaged recording leave the profile open", async ({ app }) => {
  await app.open(perf("two-events.data"));
  await app.pick(named("painter", readFileSync(perf("painter-optimised"))));
  await expect(app.alert).toContainText("is not the build that was recorded");
  await app.pick(named("painter", readFileSync(perf("painter")).subarray(0, 5000)));
  await expect(app.alert).toContainText("cut off or damaged");
  await app.pick(named("cut.data", readFileSync(perf("dwarf.data")).subarray(0, 120)));
  await expect(app.alert).toContainText("cut.data: the header");
  await expect(app.names.first()).toHaveText("[painter]");
  await app.open(perf("painter"));
  await expect(app.names.first()).toHaveText("blur");
});

test("the Source view follows calls there and back, with instructions, also in a saved page", async ({ app, page, browser }) => {
  await app.open(perf("dwarf.data"), perf("painter-optimised"), fixture("../programs/painter.c"));
  await app.tab("Source");
  await expect(current(page, "Source code")).toContainText("pixel * 31");
  await app.row("main").filter({ hasText: "painter.c:29" }).click();
  await current(page, "Source code").getByRole("button", { name: /poster \d+/ }).click();
  await expect(current(page, "Source code")).toContainText("blur(900)");
  await app.button("Instructions").click();
  await expect(page.getByRole("region", { name: "Instructions" }).locator(".current", { hasText: "<blur>" })).toContainText("%");
  await current(page, "Source code").getByRole("button", { name: /blur/ }).click();
  await expect(current(page, "Source code")).toContainText(/mix \d.*inlined/);
  await app.button("← Back to painter.c:19").click();
  await app.button("← Back to painter.c:29").click();
  await expect(current(page, "Source code")).toContainText("poster();");

  const bare = await openOffline(browser, await app.export("Save as HTML"));
  await expect(bare.rows.first()).toContainText("painter.c:10");
  await expect(bare.button("Instructions")).toBeHidden();
  await app.button("Export").click();
  await page.getByLabel("Include source code and machine code").check();
  const whole = await openOffline(browser, await app.export("Save as HTML"));
  await expect(current(whole.page, "Instructions")).toBeVisible();
});

test("gmon.out has instructions too", async ({ app, page }) => {
  await app.visit("#view=source&asm=1");
  await app.open(example("planner"), example("planner.gmon"));
  await expect(page.getByRole("region", { name: "Instructions" }).locator(".current .percent").first()).toContainText("%");
});

test("source code may come before the binary that has its lines", async ({ app, page }) => {
  await app.open(perf("dwarf.data"), fixture("../programs/painter.c"));
  await expect(app.alert).toBeHidden();
  await app.pick(perf("painter-optimised"));
  await app.row("blur").click();
  await app.tab("Source");
  await expect(page.locator(".code-line.current")).toBeVisible();
});
