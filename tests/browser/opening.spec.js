import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { App, STACKS, example, expect, fixture, test, text } from "./app.js";
import { CHROMIUM_OPTIONS } from "./server.js";

const REPORT = fixture("gprof/full.txt");

test.beforeEach(({ app }) => app.visit());

test("a report dropped anywhere shows its functions", async ({ app }) => {
  await app.shows(() => app.drop(REPORT, "h1"));
  await expect(app.rows.first()).toContainText(/95\.0%.*0\.38 s.*35,000.*11 µs.*settle/);
  await expect(app.page).toHaveTitle("full.txt – Callsight");
});

test("pasted text with collapsed spaces opens", async ({ app, page, context }) => {
  await context.grantPermissions(["clipboard-write"]);
  const pasted = `Skip to content\n${readFileSync(REPORT, "utf8").replace(/[ \f]+/g, " ")}`;
  await page.evaluate((content) => navigator.clipboard.writeText(content), pasted);
  await app.shows(() => app.press("ControlOrMeta+v"));
  await expect(app.rows.first()).toContainText(/35,000.*settle/);
});

test("each example opens", async ({ app, page }) => {
  for (const [title, facts] of [
    ["Route planner", "gprof report"],
    ["Key-value server", "gdb backtraces"],
    ["gmon.out and its program", "gmon.out"],
    ["Two runs", "gprof report"],
  ]) {
    await app.shows(() => page.getByText(title, { exact: true }).click());
    await expect(page.locator(".facts")).toContainText(facts);
    await page.reload();
  }
});

test("several files give a switcher", async ({ app, page }) => {
  await app.open(REPORT, fixture("gdb/tree.txt"));
  await page.getByRole("combobox", { name: "Profile" }).selectOption("tree.txt");
  await expect(app.names.first()).toHaveText("__libc_pause");
  await app.button("Close this profile").click();
  await expect(app.names.first()).toHaveText("settle");
});

test("UTF-16, gzip, mangled names and every format open", async ({ app, page }) => {
  await app.open(text("wide.txt", gzipSync(Buffer.from("\ufeffmain;_ZN4heat4stepEd 3\n", "utf16le"))));
  await expect(app.names.first()).toHaveText("heat::step");
  for (const [name, facts] of [
    ["perf/default.txt", "perf"],
    ["callgrind/default.out", "callgrind"],
    ["pprof/cpu.pb.gz", "pprof"],
    ["cpuprofile/node.cpuprofile", "V8 profile"],
    ["speedscope/py-spy.json", "speedscope"],
    ["gdb/saved-protocol-5.gdbpmp", "gdbpmp tree"],
    ["saved/version-1.json", "gprof report"],
  ]) {
    await app.open(fixture(name));
    await expect(page.locator(".facts")).toContainText(facts);
  }
});

test("a bad file is named with its cause, and what was open stays", async ({ app }) => {
  await app.open(REPORT);
  for (const [file, message] of [
    [text("empty.txt", ""), /empty\.txt: the file is empty/],
    [text("photo.png", Buffer.alloc(5000)), /photo\.png: this is binary data/],
    [text("letter.txt", "Dear reader,\nhello.\n"), /letter\.txt: no profile was found.*Open a gprof report/],
    [text("perf.data", "PERFILE2".padEnd(200, "\0")), /cut off or damaged/],
  ]) {
    await app.pick(file);
    await expect(app.alert).toHaveText(message);
    await expect(app.names.first()).toHaveText("settle");
  }
  await app.open(STACKS);
  await expect(app.alert).toBeHidden();
});

test("a long load shows progress, can be cancelled, and lets the next file in", async ({ app, page }) => {
  // A few megabytes that unpack to gigabytes.
  const endless = test.info().outputPath("endless.gz");
  writeFileSync(endless, Buffer.concat(Array(800).fill(gzipSync("main;a 1\n".repeat(2e6)))));
  for (const isFirst of [true, false]) {
    await app.pick(endless);
    await expect(page.getByRole("progressbar")).toBeVisible();
    await app.button("Cancel").click();
    await expect(page.getByRole("progressbar")).toBeHidden();
    await expect(app.alert).toBeHidden();
    if (!isFirst) await expect(app.names.first()).toHaveText("settle");
    await app.open(REPORT);
  }
});

test("a file dropped during a load opens after it", async ({ app, page }) => {
  await app.pick(text("long.gz", Buffer.concat(Array(4).fill(gzipSync("main;a 1\n".repeat(1e6))))));
  await app.drop(REPORT);
  await expect(page.getByRole("option")).toHaveText(["long.gz", "full.txt"]);
  await expect(app.names.first()).toHaveText("settle");
});

for (const [how, kill, cause] of [
  ["throws", () => void setTimeout(() => { throw new Error("on purpose"); }), /crashed/],
  ["is stopped", () => self.close(), /stopped/],
]) {
  test(`the page says so and recovers when the worker ${how}`, async ({ app, page }) => {
    await app.open(REPORT);
    await app.open(STACKS);
    await Promise.all(page.workers().map((worker) => worker.evaluate(kill).catch(() => {})));
    await expect(app.alert).toContainText(cause);
    await expect(app.alert).toContainText("Your profiles were opened again");
    await expect(app.names.first()).toHaveText("kernel");
    await page.getByRole("combobox", { name: "Profile" }).selectOption("full.txt");
    await expect(app.names.first()).toHaveText("settle");
  });
}

test("running out of memory is reported as that", async ({ playwright, site }) => {
  const args = [...CHROMIUM_OPTIONS.args, "--js-flags=--wasm-max-mem-pages=1000"];
  const browser = await playwright.chromium.launch({ ...CHROMIUM_OPTIONS, args });
  const app = new App(await browser.newPage(), site.url);
  await app.visit();
  await app.open(REPORT);
  await app.pick(text("huge.txt", Array.from({ length: 1_500_000 }, (_, n) => `main;function_${n} 1\n`).join("")));
  await expect(app.alert).toContainText("huge.txt: the browser ran out of memory");
  await expect(app.names.first()).toHaveText("settle");
  await browser.close();
});

test("opening and closing 50 profiles leaves nothing behind", async ({ app, page, context }) => {
  const session = await context.newCDPSession(page);
  const counts = async () => {
    await expect.poll(() => page.workers().length).toBe(1);
    await session.send("HeapProfiler.collectGarbage");
    return session.send("Memory.getDOMCounters");
  };
  const cycle = async (times) => {
    for (let round = 0; round < times; round++) {
      await app.open(STACKS);
      await app.press("X");
    }
    await page.getByText("Drop a profile here").waitFor();
  };
  await cycle(2);
  const before = await counts();
  await cycle(50);
  // The browser lets go of the last view a frame or a timer later.
  await expect(async () => {
    const after = await counts();
    expect(after.nodes - before.nodes).toBeLessThan(50);
    expect(after.jsEventListeners - before.jsEventListeners).toBeLessThan(20);
  }).toPass({ timeout: 10_000 });
});

test("profiles that are closed beside an open one give their memory back", async ({ app, page }) => {
  const large = text("large.txt", Array.from({ length: 30_000 }, (_, n) => `main;function_${n} 1\n`).join(""));
  const bytes = () => globalThis.eval("wasm_bindgen").initSync().memory.buffer.byteLength;
  await app.open(REPORT);
  const [store] = page.workers();
  const cycle = async (times) => {
    for (let round = 0; round < times; round++) {
      await app.open(large);
      await app.press("X");
      await expect(app.names.first()).toHaveText("settle");
    }
    return (await store.evaluate(bytes)) + (await page.evaluate(bytes));
  };
  // The store copies a profile that stays open, which takes its memory once.
  await app.open(large);
  await page.waitForTimeout(2500);
  await app.press("X");
  const [before, after] = [await cycle(5), await cycle(20)];
  expect(after - before).toBeLessThan(large.buffer.length);
});

test("the page and its workers cannot reach out", async ({ app, page }) => {
  await app.open(example("planner.txt"));
  const elsewhere = app.url.replace("127.0.0.1", "localhost");
  expect((await page.request.get(elsewhere)).ok()).toBe(true);
  const attempt = (url) => fetch(url, { mode: "no-cors" }).then(() => "fetched", () => "blocked");
  expect([await page.evaluate(attempt, elsewhere), await page.workers()[0].evaluate(attempt, elsewhere)]).toEqual(["blocked", "blocked"]);
});
