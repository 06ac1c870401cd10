import { readFileSync } from "node:fs";
import { example, expect, fixture, test, text } from "./app.js";
import { serve } from "./server.js";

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

test("a dropped folder serves a gprof -l report", async ({ app, page }) => {
  await app.open(fixture("gprof/lines.txt"));
  await app.tab("Source");
  await app.dropFromDisk(fixture("../programs"));
  await expect(page.locator(".code-line.current")).toContainText("%");
  await expect(app.alert).toBeHidden();
});

test("a gmon file that was refused does not spoil the next try", async ({ app }) => {
  await app.pick(gmon("graph"));
  await app.pick(gmon("clones.gmon"));
  await expect(app.alert).toContainText("does not match");
  await app.open(gmon("graph.gmon"));
  await expect(app.row("scan")).toContainText("31");
});

test("a baseline can come as gmon.out and then its executable", async ({ app, page }) => {
  await app.open(gmon("graph"), gmon("graph.gmon"));
  await app.drop(gmon("graph-clang.gmon"), "#compare");
  await expect(page.locator(".request")).toContainText("It will be the baseline");
  await app.shows(() => app.drop(gmon("graph-clang")));
  await expect(app.button("Remove baseline: graph-clang with graph-clang.gmon")).toBeVisible();
});

test("a checksum tells the source that was built from another version", async ({ app, page }) => {
  const source = readFileSync(fixture("../programs/gmon/graph.c"), "utf8");
  await app.open(gmon("graph-clang"), gmon("graph-clang.gmon"));
  await app.pick(text("graph.c", `\n${source}`));
  await app.tab("Source");
  await expect(page.getByText("graph.c is another version")).toBeVisible();
  await expect(page.locator(".code-line.current code")).toBeEmpty();
  await app.pick(text("graph.c", source));
  await expect(page.locator(".code-line.current code")).not.toBeEmpty();
  // The checksum also proves it right for the next run.
  await app.open(gmon("graph-clang.gmon"));
  await expect(page.locator(".code-line.current code")).not.toBeEmpty();
});

test("a link compares two builds, or else nothing", async ({ app, page }) => {
  const site = await serve(fixture("gmon"), { "access-control-allow-origin": "*" });
  app.allowed.push(site.url);
  const link = (...names) => `#${names.map((name) => `url=${site.url}${name}`).join("&")}&profile=2&baseline=1`;
  await app.visit(link("graph", "graph.gmon", "graph-clang", "graph-clang.gmon"));
  await expect(app.button("Remove baseline: graph with graph.gmon")).toBeVisible();
  await expect(page).toHaveTitle(/^graph-clang with/);
  await app.visit(link("absent.txt", "graph.txt", "graph-clang.txt"));
  await expect(app.alert).toContainText("its comparison is not shown");
  await expect(app.names.first()).toBeVisible();
  await expect(page.locator(".chip")).toHaveCount(0);
  site.close();
});
