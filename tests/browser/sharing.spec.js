import { readFileSync } from "node:fs";
import { STACKS, example, expect, fixture, openOffline, test, text } from "./app.js";
import { serve } from "./server.js";

test("exports hold what is on screen", async ({ app }) => {
  await app.visit("#focus=solve");
  await app.open(STACKS);
  for (const [title, expected] of [
    ["Table as CSV", /\nkernel,500,83\.3/],
    ["Table as Markdown", /\| 83\.3% ±3\.0 500 \| .* `kernel` \|/],
    ["Flame graph as SVG", /^<svg.*kernel/s],
    ["Call graph as SVG", /^<svg.*kernel/s],
    ["Call graph as DOT", /^digraph.*kernel/s],
    ["Folded stacks", /^solve;step;step;kernel 500\nsolve;log 100\n$/],
    ["Callsight JSON", /^\{"version":1.*"total":600/],
  ]) {
    const content = readFileSync(await app.export(title), "utf8");
    expect(content).toMatch(expected);
    expect(content).not.toContain("parse");
  }
});

test("a saved page opens from disk, offline, with its view, and can be saved again", async ({ app, browser }) => {
  await app.visit("#view=tree&hide=solve");
  await app.open(STACKS);
  const saved = await openOffline(browser, await app.export("Save as HTML"));
  await expect(saved.names.nth(1)).toHaveText("step");
  await expect(saved.page).toHaveTitle("stacks.txt – Callsight");
  await saved.button("Remove hide: solve").click();
  await saved.tab("Call graph");
  await expect(saved.page.locator(".node")).toHaveCount(8);
  const again = await openOffline(browser, await saved.export("Save as HTML"));
  await expect(again.page.locator(".node")).toHaveCount(8);
});

test("a saved page keeps a comparison, and has source code only if asked", async ({ app, browser, page }) => {
  await app.visit("#view=source");
  await app.open(example("planner"), example("planner.gmon"), example("planner.cpp"));
  await app.shows(() => app.drop(example("planner-fixed.txt"), "#compare"));
  const without = await openOffline(browser, await app.export("Save as HTML"));
  await expect(without.page.getByText("Drop planner.cpp")).toBeVisible();
  await expect(without.button("Remove baseline: planner-fixed.txt")).toBeVisible();
  await app.button("Export").click();
  await page.getByLabel("Include source code").check();
  const withSource = await openOffline(browser, await app.export("Save as HTML"));
  await expect(withSource.page.locator(".code-line.current")).toContainText("entries_");
});

test("a link opens a hosted profile in its view, or says why not", async ({ app, page }) => {
  const [open, closed] = [await serve(fixture("gprof"), { "access-control-allow-origin": "*" }), await serve(fixture("gprof"))];
  app.allowed.push(open.url, closed.url);
  await app.visit(`#url=${open.url}full.txt&view=tree&focus=power`);
  await expect(app.names).toHaveText(["power", "settle", "power"]);
  await expect(page).toHaveURL(/#url=http.*full\.txt&view=tree&focus=power/);
  await app.visit(`#url=${closed.url}full.txt`);
  await expect(app.alert).toContainText("CORS");
  await app.visit(`#url=${open.url}absent.txt`);
  await expect(app.alert).toContainText("404");
  await app.visit("#url=examples/planner-fixed.txt&url=examples/planner.txt&baseline=2");
  await expect(page.locator(".headline")).toContainText("became");
  [open, closed].forEach((server) => server.close());
});

test("names stay text in every view and in a saved page", async ({ app, browser, page }) => {
  const names = ["</script><script>alert(1)</script>", "<img src=x onerror=alert(1)>", "=cmd()", '"]&amp'];
  await app.visit("#full-names=1");
  await app.open(text("<b>.txt", names.map((name, n) => `main;${name} ${9 - n}\n`).join("")));
  await expect(app.names).toHaveText([...names, "main"]);
  await app.tab("Call graph");
  await expect(page.locator(".node title").filter({ hasText: names[1] })).toHaveCount(1);
  await expect(page.locator("body :is(img, script, b)")).toHaveCount(0);
  await app.tab("Functions");
  await app.rows.first().click();
  const saved = await openOffline(browser, await app.export("Save as HTML"));
  await expect(saved.names).toHaveText([...names, "main"]);
});
