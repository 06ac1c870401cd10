import { expect, fixture, openOffline, STACKS, test, text } from "./app.js";

const PHASES = fixture("parallel/phase-planted.perf.gz");
const CONVOY = fixture("parallel/lock-planted.gdb.gz");
const timeline = (page) => page.getByRole("region", { name: "Timeline" });
const headline = (page) => page.locator(".headline");
const rangeChip = (page) => page.getByRole("button", { name: /^Remove range/ });

/** Drags over the timeline, between two shares of the recording. */
async function drag(page, from, to) {
  const { x, y, width, height } = await timeline(page).locator(".plot").boundingBox();
  await page.mouse.move(x + from * width, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + to * width, y + height / 2, { steps: 4 });
  await page.mouse.up();
}

test("a dragged range is a chip and a link, every view follows, and Back undoes it", async ({ app, page }) => {
  await app.visit();
  await app.open(PHASES);
  await expect(headline(page)).toContainText("solve");
  await drag(page, 0.99, 0.88);
  await expect(rangeChip(page)).toBeVisible();
  await expect(headline(page)).toContainText("under reindex");
  await expect(page).toHaveURL(/range=0\.9\d+\.\.1\.0\d+/);
  await expect(app.row("solve")).toHaveCount(0);
  const link = new URL(page.url()).hash;
  await page.goBack();
  await expect(rangeChip(page)).toBeHidden();
  await expect(app.row("solve")).toHaveCount(1);

  await page.goto("about:blank");
  await app.visit(link);
  await app.open(PHASES);
  await expect(headline(page)).toContainText("under reindex");
  await rangeChip(page).click();
  await expect(headline(page)).toContainText("solve");
});

test("a range is chosen by keyboard, by its ends, or by a phase", async ({ app, page }) => {
  await app.visit();
  await app.open(CONVOY);
  await app.press("T");
  for (const key of ["ArrowRight", "ArrowRight", "Tab", "Home", "ArrowRight"]) await app.press(key);
  await expect(rangeChip(page)).toHaveText("range: samples 2–3");
  await drag(page, 3.95 / 25, 10 / 25);
  await expect(rangeChip(page)).toHaveText("range: samples 2–9");
  await app.press("Escape");
  await expect(rangeChip(page)).toBeHidden();

  await app.open(PHASES);
  await timeline(page).getByRole("button", { name: /^Phase: reindex/ }).click();
  await expect(headline(page)).toContainText("under reindex");
});

test("one range is compared with another", async ({ app, page }) => {
  await app.visit();
  await app.open(PHASES);
  await drag(page, 0.1, 0.2);
  await app.button("Compare with another range").click();
  await drag(page, 0.89, 0.99);
  await expect(app.row("solve")).toContainText("gone");
  await expect(page).toHaveURL(/baseline-range=/);
  await page.getByRole("button", { name: /^Remove baseline/ }).click();
  await expect(headline(page)).toContainText("under reindex");
});

test("a range outside the recording says how long that is", async ({ app, page }) => {
  await app.visit("#range=90..99");
  await app.pick(CONVOY);
  await expect(app.alert).toContainText("25 samples long");
  await app.button("Show the whole recording").click();
  await expect(headline(page)).toContainText("queue for index_mutex in lookup, probably behind compact");
  await expect(timeline(page).getByRole("list", { name: "Threads" }).getByRole("listitem")).toHaveCount(11);
});

test("the flame chart is in time order, and only offered where there is one", async ({ app, page }) => {
  await app.visit();
  await app.open(PHASES);
  await app.tab("Flame chart");
  const { x, y, width } = await page.locator("canvas").boundingBox();
  await expect(async () => {
    await page.mouse.move(x + width * 0.9, y + 90);
    await page.mouse.move(x + width * 0.95, y + 90);
    await expect(page.getByRole("tooltip")).toContainText(/reindex 0\.9\d+–1\.0\d+ s/, { timeout: 300 });
  }).toPass();
  await app.tab("Functions");
  await app.open(STACKS);
  await expect(timeline(page)).toBeHidden();
  await expect(page.getByRole("tab", { name: "Flame chart" })).toBeHidden();
});

test("a saved page keeps the timeline and the range", async ({ app, browser }) => {
  await app.visit("#range=0.95..");
  await app.open(PHASES);
  const { page } = await openOffline(browser, await app.export("Save as HTML"));
  await expect(headline(page)).toContainText("under reindex");
  await rangeChip(page).click();
  await expect(headline(page)).toContainText("solve");
  await expect(timeline(page).getByRole("button", { name: /^Phase: reindex/ })).toBeVisible();
});

test("ranks are threads: the slow one is named, grouped by and chosen", async ({ app, page }) => {
  await app.visit();
  await app.open(fixture("gmon/ranks"), ...[0, 1, 2, 3].map((rank) => fixture(`gmon/ranks-planted-${rank}.gmon`)));
  await expect(page.locator(".finding")).toContainText("refine makes ranks-planted-2.gmon slower");
  await expect(page.getByRole("columnheader", { name: "Most" })).toBeVisible();
  await app.button("Thread").click();
  await expect(app.names.first()).toHaveText("ranks-planted-2.gmon");
  await app.press("t");
  await app.dialog.getByRole("searchbox").fill("planted-2");
  await app.button("Only these").click();
  await expect(headline(page)).toContainText("is in refine");
});

test("the files of one callgrind run open as one profile", async ({ app, page }) => {
  const part = (thread) => text(`out.7-0${thread}`, `# callgrind format\npid: 7\npart: 1\nthread: ${thread}\nevents: Ir\nfn=work\n1 10\n`);
  await app.visit();
  await app.open(text("out.7", ""), part(1), part(2));
  await expect(app.button("All 2 threads")).toBeVisible();
  await expect(page.locator(".facts")).toContainText("20 Ir");
  await expect(app.alert).toBeHidden();
});

test("the thread list puts blocked threads first, and shows a pool that is partly chosen", async ({ app }) => {
  await app.visit();
  await app.open(CONVOY);
  await app.press("t");
  await expect(app.dialog.locator(".thread").first()).toContainText("blocked");
  await app.button("6 threads").click();
  await app.dialog.locator("li li").getByRole("checkbox").first().uncheck();
  await expect(app.button("5 of 6 threads")).toBeVisible();
  await expect(app.dialog.locator("input:indeterminate")).toHaveCount(1);
});
