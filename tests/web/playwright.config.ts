import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";
import { BUILD } from "./support/processes";

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
  if (!found) throw new Error("These tests need Chromium on PATH: install the package chromium.");
  return found;
}

// The limits only end a test that has failed, so they allow for a very busy machine.
export default defineConfig({
  testMatch: "*.spec.ts",
  outputDir: process.env.RESULTS ?? join(BUILD, "tests/web/results"),
  reporter: "./support/tap.ts",
  workers: 1,
  timeout: 300_000,
  expect: { timeout: Number(process.env.PATIENCE_MS ?? 90_000) },
  use: {
    actionTimeout: Number(process.env.PATIENCE_MS ?? 90_000),
    viewport: { width: 1360, height: 860 },
    locale: "en-GB",
    contextOptions: { reducedMotion: "reduce" },
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: findChromium(),
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
});
