import { defineConfig } from "@playwright/test";
import { settings } from "./settings";
import { launchOptions } from "./support/chromium";

export default defineConfig({
  testDir: "tests",
  globalSetup: "./seed.ts",
  // The tests share one instance of the app, and may depend on their order.
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  retries: settings.retries,
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: settings.timeout },
  use: {
    viewport: settings.viewport,
    locale: settings.locale,
    timezoneId: settings.zone,
    testIdAttribute: settings.testId,
    actionTimeout: settings.timeout * 2,
    navigationTimeout: 30_000,
    contextOptions: { reducedMotion: "reduce" },
    screenshot: "only-on-failure",
    launchOptions: launchOptions(),
  },
});
