// Every test gets a fresh browser profile, and fails if a page throws, breaks its content security
// policy or asks another host for anything.
import { type BrowserContext, test as base, type ConsoleMessage, expect } from "@playwright/test";
import { COURSE, type Service, startServer } from "./processes";
import { Workbench } from "./workbench";

interface Fixtures {
  /** Opens the workbench in a new tab: of this profile, unless another is given. */
  open: (url?: string, profile?: BrowserContext) => Promise<Workbench>;
  app: Workbench;
  /** Stops a service when the test ends. */
  own: <T extends Service>(starting: Promise<T>) => Promise<T>;
}

/** When typing replaces coloured text, Chromium itself tries an inline style, which is rightly refused. */
function breaksPolicy(line: ConsoleMessage): boolean {
  const ours = line.location().url.endsWith("/app.js");
  return /Security Policy/.test(line.text()) && (ours || !/inline style/.test(line.text()));
}

export const test = base.extend<Fixtures, { server: Service }>({
  server: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it
    async ({}, use) => {
      const server = await startServer({ options: ["--exercises", COURSE] });
      await use(server);
      await server.stop();
    },
    { scope: "worker" },
  ],

  open: async ({ context, server, locale }, use) => {
    const faults: string[] = [];
    await use(async (url = server.url, profile = context) => {
      const page = await profile.newPage();
      page.on("pageerror", (error) => faults.push(String(error.stack)));
      page.on("console", (line) => breaksPolicy(line) && faults.push(line.text()));
      page.on("request", (request) => {
        const { origin, protocol } = new URL(request.url());
        if (protocol !== "data:" && origin !== new URL(url).origin) faults.push(request.url());
      });
      await page.goto(url);
      return new Workbench(page, locale?.startsWith("zh") ? "zh" : "en");
    });
    expect(faults).toEqual([]);
  },

  app: async ({ open }, use) => use(await open()),

  // biome-ignore lint/correctness/noEmptyPattern: as above
  own: async ({}, use) => {
    const services: Service[] = [];
    await use(async (starting) => {
      const service = await starting;
      services.push(service);
      return service;
    });
    await Promise.all(services.map((service) => service.stop()));
  },
});

/** Defines the same tests for a browser in English and for one in Chinese. */
export function inBothLanguages(define: () => void): void {
  for (const locale of ["en-GB", "zh-CN"]) {
    test.describe(locale, () => {
      test.use({ locale });
      define();
    });
  }
}

export { expect };
