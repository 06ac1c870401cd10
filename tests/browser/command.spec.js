// The packaged command, unpacked outside the checkout, and the pages that it writes.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DIST, STACKS, example, expect, fixture, openOffline, test } from "./app.js";

let folder;

test.beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "callsight test "));
  const packages = join(DIST, "../target/package");
  execFileSync("tar", ["-xzf", join(packages, readdirSync(packages)[0]), "--strip-components=1"], { cwd: folder });
  writeFileSync(join(folder, "browser"), '#!/bin/sh\nprintf "%s\\n" "$@" >shown\n', { mode: 0o755 });
});
test.afterAll(() => rmSync(folder, { recursive: true }));

function callsight(args, BROWSER = join(folder, "browser")) {
  const options = { cwd: folder, env: { ...process.env, BROWSER, TMPDIR: folder }, input: STACKS.buffer, encoding: "utf8", maxBuffer: 1 << 26 };
  const result = spawnSync(join(folder, "callsight"), args, options);
  expect(result.status, result.stderr).toBe(0);
  return result;
}

test("the archive holds the site and the completions", () => {
  expect(readdirSync(join(folder, "site")).sort()).toEqual(readdirSync(DIST).sort());
  expect(readFileSync(join(folder, "completions/callsight.bash"), "utf8")).toContain("--fail-over");
});

test("open writes a private page, shows it in BROWSER and prints its path", async ({ browser }) => {
  const path = callsight(["open", fixture("gprof/full.txt"), "-"]).stdout.trim();
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(readFileSync(join(folder, "shown"), "utf8")).toBe(`${path}\n`);
  const page = await openOffline(browser, path);
  await expect(page.rows.first()).toContainText(/95\.0%.*0\.38 s.*settle/);
  await page.page.getByRole("combobox", { name: "Profile" }).selectOption("standard input");
  await expect(page.names.first()).toHaveText("kernel");
});

test("BROWSER can list commands with arguments, and none of them need work", () => {
  const path = callsight(["open", "-"], "/nowhere:false:./browser --new-window '--page=%s'").stdout.trim();
  expect(readFileSync(join(folder, "shown"), "utf8")).toBe(`--new-window\n--page=${path}\n`);
  const { stdout, stderr } = callsight(["open", "-"], "false");
  expect(statSync(stdout.trim()).isFile()).toBe(true);
  expect(stderr).toContain("no browser could be started");
});

test("open takes the view options, which the reader can undo", async ({ browser }) => {
  const page = await openOffline(browser, callsight(["open", "-", "--view", "tree", "--focus", "solve"]).stdout.trim());
  await expect(page.names.first()).toHaveText("solve");
  await page.button("Remove focus: solve").click();
  await expect(page.names.first()).toHaveText("main");
});

test("a page from gmon.out has its lines", async ({ browser }) => {
  const page = await openOffline(browser, callsight(["open", example("planner"), example("planner.gmon"), "--view", "source"]).stdout.trim());
  await expect(page.rows.first()).toContainText("planner.cpp:");
});

test("open, export and diff all write the same page", async ({ browser }) => {
  const [before, after] = [example("planner.txt"), example("planner-fixed.txt")];
  const written = (...args) => readFileSync(callsight(["open", ...args]).stdout.trim(), "utf8");
  expect(callsight(["export", before, "--to", "html"]).stdout === written(before)).toBe(true);
  const comparison = callsight(["diff", before, after, "--to", "html"]).stdout;
  expect(comparison === written("--before", before, "--after", after)).toBe(true);
  writeFileSync(join(folder, "diff.html"), comparison);
  const page = await openOffline(browser, join(folder, "diff.html"));
  await expect(page.button(`Remove baseline: ${before}`)).toBeVisible();
  await expect(page.page).toHaveTitle(`${after} – Callsight`);
});
