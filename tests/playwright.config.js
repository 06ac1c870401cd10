import { CHROMIUM_OPTIONS } from "./browser/server.js";

export default {
  testDir: "browser",
  fullyParallel: true,
  workers: 2,
  forbidOnly: true,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: { launchOptions: CHROMIUM_OPTIONS, viewport: { width: 1400, height: 850 } },
};
