// Record, look, edit, rebuild and look again, with a real compiler.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { STACKS, expect, fixture, test, text } from "./app.js";

/** A project whose time goes to one function. `lap` makes a version of it, builds that and runs it. */
function project() {
  const folder = test.info().outputPath("tides");
  mkdirSync(`${folder}/build`, { recursive: true });
  const run = (program, ...args) => execFileSync(program, args, { cwd: `${folder}/build` });
  const lap = (hot, millions, padding) => {
    const others = Array.from({ length: padding }, (_, n) => `int spare${n}(int n) { return n * ${n + 2}; }\n`).join("");
    const spin = (name, rounds) => `void ${name}(void) { for (long i = 0; i < ${rounds}; i++) sink += i; /* ${name} ${rounds} */ }\n`;
    const calls = ["load", "predict", "print"];
    const functions = calls.map((name) => spin(name, name === hot ? millions * 1e6 : 1e6)).join("");
    writeFileSync(`${folder}/tides.c`, `volatile long sink;\n${others}${functions}int main(void) { ${calls.join("(); ")}(); }\n`);
    run("cc", "-g", "-pg", "-c", `${folder}/tides.c`);
    run("cc", "-pg", "tides.o", "-o", "tides");
    run("./tides");
  };
  return { folder, lap, program: `${folder}/build/tides`, counts: `${folder}/build/gmon.out`, source: `${folder}/tides.c` };
}

const currentLine = (page) => page.locator(".code-line.current");

test.beforeEach(({ app }) => app.visit());

test("two laps by dropping files", async ({ app, page }) => {
  test.skip(process.platform !== "linux", "-pg needs Linux");
  const { lap, program, counts, source } = project();
  lap("predict", 300, 0);
  await app.open(program, counts, source);
  await app.row("predict").click();
  await app.press("f");
  await app.search.fill("pred");
  await app.tab("Source");
  await expect(currentLine(page)).toContainText("predict 300000000");

  for (const [hot, padding, last] of [["load", 9, "tides with gmon.out"], ["print", 20, "tides with gmon.out (2)"]]) {
    lap(hot, 200, padding);
    await app.pick(counts);
    await expect(page.locator(".request")).toContainText("it has been rebuilt");
    await expect(app.alert).toBeHidden();
    await app.open(program);
    await expect(page.locator(".headline")).toContainText(hot);
    await expect(app.search).toHaveValue("");
    await expect(page.getByText("Drop tides.c")).toBeVisible();
    await app.pick(source);
    await expect(currentLine(page)).toContainText(`${hot} 200000000`);
    await app.button("Compare with the last run").click();
    await expect(app.button(`Remove baseline: ${last}`)).toBeVisible();
    await expect(page.locator(".headline")).toHaveAttribute("data-verdict");
  }

  await app.button("Remove baseline: tides with gmon.out (2)").click();
  await page.getByRole("combobox", { name: "Profile" }).selectOption({ index: 0 });
  await expect(app.button("Remove focus: predict")).toBeVisible();
  await expect(currentLine(page)).toContainText("predict 300000000");
});

for (const [what, dropped] of [["a folder", ({ folder }) => [folder]], ["files", ({ program, counts, source }) => [program, counts, source]]]) {
  test(`two laps by reloading ${what}`, async ({ app, page }) => {
    test.skip(process.platform !== "linux", "-pg needs Linux");
    const tides = project();
    tides.lap("predict", 200, 0);
    await app.shows(() => app.dropFromDisk(...dropped(tides)));
    await app.tab("Source");
    await expect(currentLine(page)).toContainText("predict 200000000");
    await app.button("Reload").click();
    await expect(page.getByText("Nothing has changed")).toBeVisible();
    for (const [hot, padding] of [["load", 9], ["print", 20]]) {
      tides.lap(hot, 200, padding);
      await app.shows(() => app.button("Reload").click());
      await expect(currentLine(page)).toContainText(`${hot} 200000000`);
      await expect(app.button("Compare with the last run")).toBeVisible();
    }
    await expect(page.getByRole("option")).toHaveCount(3);
    await expect(app.alert).toBeHidden();
  });
}

test("a profile whose file was overwritten survives a crash", async ({ app, page }) => {
  const path = test.info().outputPath("run.folded");
  writeFileSync(path, "main;first 5\n");
  await app.open(path);
  await page.waitForTimeout(3000);
  writeFileSync(path, "main;second 50\n");
  await Promise.all(page.workers().map((worker) => worker.evaluate(() => self.close()).catch(() => {})));
  await expect(app.alert).toContainText("Your profiles were opened again");
  await expect(app.names.first()).toHaveText("first");
});

test("Open takes files and a folder, and a zip file is a folder", async ({ app, page }) => {
  const choose = async (button, path) => (await Promise.all([page.waitForEvent("filechooser"), app.button(button).click()]))[0].setFiles(path);
  const folder = test.info().outputPath("runs");
  mkdirSync(folder);
  writeFileSync(`${folder}/a.txt`, readFileSync(fixture("gprof/full.txt")));
  writeFileSync(`${folder}/notes.txt`, "Run it on Monday.\n");
  await app.shows(() => choose("Open a folder", folder));
  await app.shows(() => choose("Open", fixture("gdb/tree.txt")));
  await app.open(fixture("packed/graph.zip"));
  await expect(page.getByRole("option")).toHaveText(["runs/a.txt", "tree.txt", "graph with graph.zip/graph.gmon"]);
  await expect(app.alert).toBeHidden();
  await expect(app.button("Compare with the last run")).toBeHidden();
});

test("Cancel gives up one file, and every error stays", async ({ app, page }) => {
  const endless = text("endless.gz", Buffer.concat(Array(800).fill(gzipSync("main;a 1\n".repeat(2e6)))));
  const letters = Array.from({ length: 8 }, (_, n) => text(`letter${n}.txt`, "Dear reader"));
  await app.pick(endless, STACKS, ...letters);
  await expect(app.button("Cancel all")).toBeVisible();
  await app.drop(fixture("gprof/full.txt"));
  await app.button("Cancel").click();
  await expect(page.getByRole("option")).toHaveText(["stacks.txt", "full.txt"]);
  await expect(app.alert.locator("p")).toHaveCount(8);
});
