// Records docs/images/ again from the built page: CHROMIUM=/path/to/chromium node tests/record/screenshots.js
import { fileURLToPath } from "node:url";
import { chromium } from "@playwright/test";
import { CHROMIUM_OPTIONS, serve } from "../browser/server.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const GMON = "url=examples/planner&url=examples/planner.gmon&url=examples/planner.cpp";
/** @type {[name: string, fragment: string, height: number, colorScheme: "light" | "dark"][]} */
const SHOTS = [
  ["functions", "url=examples/planner.txt&select=route::Search::minutes(int,+int)", 640, "light"],
  ["flame", "url=examples/server.txt.gz&view=flame&hide-regex=^std::", 500, "dark"],
  ["timeline", "url=examples/server.txt.gz&view=chart&range=150..200&only-mine=1", 720, "light"],
  ["call-graph", "url=examples/planner.txt&view=graph", 760, "light"],
  ["source", `${GMON}&view=source`, 620, "light"],
  ["compare", "url=examples/planner-fixed.txt&url=examples/planner.txt&baseline=2", 440, "light"],
];

const site = await serve(`${ROOT}dist`);
const browser = await chromium.launch(CHROMIUM_OPTIONS);
for (const [name, fragment, height, colorScheme] of SHOTS) {
  const page = await browser.newPage({ viewport: { width: 1360, height }, colorScheme });
  await page.goto(`${site.url}#${fragment}`);
  await page.getByRole("complementary").getByRole("heading").first().waitFor();
  await page.waitForTimeout(1500);
  await page.screenshot({ path: `${ROOT}docs/images/${name}.png` });
}
await browser.close();
site.close();
