// Exports open in the programs that they are meant for.
import { execFileSync } from "node:child_process";
import { STACKS, expect, test, text } from "./app.js";
import { CHROMIUM_OPTIONS, SPEEDSCOPE, serve } from "./server.js";

const NAMES = ["<script>alert(1)</script>", '"]&amp', "a\\Nb\\", "operator{}|<>"];
const AWKWARD = text("awkward.txt", NAMES.map((name, n) => `main;${name} ${9 - n}\n`).join(""));

test("Graphviz draws the DOT with every name as it is", async ({ app }) => {
  test.skip(!process.env.DOT, "Set DOT to the path of Graphviz's dot.");
  await app.visit("#full-names=1");
  await app.open(AWKWARD);
  const drawn = JSON.parse(execFileSync(process.env.DOT, ["-Tjson", await app.export("Call graph as DOT")], { encoding: "utf8" }));
  const firstLine = (part) => part._ldraw_.find(({ op }) => op === "T").text;
  expect(drawn.objects.map(firstLine).sort()).toEqual([...NAMES, "main"].sort());
  expect(drawn.edges.map(firstLine).sort()).toEqual(["6", "7", "8", "9"]);
});

test("a browser shows each SVG by itself", async ({ app, browser }) => {
  await app.visit("#full-names=1");
  await app.open(AWKWARD);
  for (const title of ["Flame graph as SVG", "Call graph as SVG"]) {
    const image = await browser.newPage();
    await image.goto(`file://${await app.export(title)}`);
    await expect(image.locator("parsererror, script")).toHaveCount(0);
    await expect(image.locator("title").filter({ hasText: NAMES[0] })).toHaveCount(1);
  }
});

test("speedscope finds the same figures in the folded stacks", async ({ app, playwright }) => {
  await app.visit();
  await app.open(STACKS);
  const site = await serve(SPEEDSCOPE.folder);
  const browser = await playwright.chromium.launch({ ...CHROMIUM_OPTIONS, args: [...CHROMIUM_OPTIONS.args, ...SPEEDSCOPE.args] });
  const page = await browser.newPage();
  await page.goto(`${site.url}#view=sandwich`);
  await page.setInputFiles(SPEEDSCOPE.input, await app.export("Folded stacks"));
  for (const name of [/^1,000 \(100%\) 100 \(10%\) main/, /^600 \(60%\) 0 .* solve/, /^500 \(50%\) 500 \(50%\) kernel/]) {
    await expect(page.getByRole("row", { name })).toBeVisible();
  }
  await browser.close();
  site.close();
});
