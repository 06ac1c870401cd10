import { readFileSync } from "node:fs";
import { example, expect, fixture, test, text } from "./app.js";

const gmon = (name) => fixture(`gmon/${name}`);

test.beforeEach(({ app }) => app.visit());

for (const [first, second, request] of [
  ["graph.gmon", "graph", "Now open the executable that wrote graph.gmon"],
  ["graph", "graph.gmon", "Now open the gmon.out that graph wrote"],
]) {
  test(`given ${first}, the page asks for the other half`, async ({ app, page }) => {
    await app.pick(gmon(first));
    await expect(page.getByRole("status")).toContainText(request);
    const native = () => app.requests.filter((sent) => sent.url().includes("/native-") && !sent.serviceWorker());
    expect(native()).toEqual([]);
    await app.open(gmon(second));
    expect(native()).not.toEqual([]);
    await expect(app.row("scan")).toContainText("31");
    await expect(page.getByText(request)).toBeHidden();
  });
}

test("several gmon files are added up, but the same one counts once", async ({ app }) => {
  await app.open(gmon("graph.gmon"), gmon("graph"), gmon("graph.gmon"));
  await expect(app.row("scan")).toContainText("31");
  await app.open(...["a.gmon", "b.gmon"].map((name) => text(name, readFileSync(gmon("graph.gmon")))));
  await expect(app.row("scan")).toContainText("62");
});

test("the wrong executable is refused, and the right one still fits", async ({ app }) => {
  await app.pick(gmon("graph.gmon"), gmon("clones"));
  await expect(app.alert).toContainText("does not match clones");
  await app.open(gmon("graph"));
  await expect(app.row("scan")).toBeVisible();
});

test("a stripped executable waits for its debug file", async ({ app }) => {
  await app.pick(gmon("graph.gmon"), gmon("graph-stripped"));
  await expect(app.alert).toContainText("stripped");
  await app.open(gmon("graph.debug"));
  await expect(app.row("scan")).toBeVisible();
});

test("the Source view lists lines, and shows the code once it is dropped", async ({ app, page }) => {
  await app.open(example("planner"), example("planner.gmon"));
  await app.tab("Source");
  await expect(app.rows.first()).toContainText(/planner\.cpp:\d+.*pop_cheapest/);
  await expect(page.getByText("Drop planner.cpp")).toBeVisible();
  await app.drop(example("planner.cpp"));
  await expect(page.locator(".code-line.current")).toContainText(/%.*entries_/);
  await app.row("length").first().click();
  await expect(page.locator(".code-line.current")).toContainText("sum += table");
  await app.button("Inlined functions").click();
  await expect(app.row("pop_cheapest").filter({ hasNotText: "inlined" })).toHaveCount(1);
});

test("a dropped folder serves a gprof -l report", async ({ app, page, context }) => {
  await app.open(fixture("gprof/lines.txt"));
  await app.tab("Source");
  const session = await context.newCDPSession(page);
  const data = { items: [], files: [fixture("../programs")], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) await session.send("Input.dispatchDragEvent", { type, x: 300, y: 400, data });
  await expect(page.locator(".code-line.current")).toContainText("%");
  await expect(app.alert).toBeHidden();
});
