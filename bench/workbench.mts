/*
 * How much a long history and a large file slow the workbench down, as ratios from one run.
 *
 *     scripts/build && SQLATTEST=$PWD/build/sqlattest tests/web/run -c bench.config.ts
 *
 * A small and a large browser profile take turns at each action. A time runs from the input to the
 * frame after the outcome is in the page, by the page's own clock.
 */
import { readFileSync } from "node:fs";
import { expect, test } from "../tests/web/support/test";
import { button, type Workbench } from "../tests/web/support/workbench";

const ROUNDS = 5;
const CONVERSATIONS = 1000;
const CSV_BYTES = 10e6;

/** Does something once, and gives the milliseconds that it took. */
type Action = (app: Workbench, round: number) => Promise<number>;

/** From the last input in `act` until an element that `selector` selects holds `text`. */
async function timed(app: Workbench, selector: string, text: string, act: () => Promise<void>) {
  const watch = await app.page.evaluateHandle(
    ([selector, text]) => {
      const milliseconds = new Promise<number>((resolve) => {
        let start = 0;
        const mark = () => {
          start = performance.now();
        };
        for (const type of ["click", "keydown", "beforeinput", "change"]) {
          addEventListener(type, mark, { capture: true, once: true });
        }
        const look = () => {
          const found = [...document.querySelectorAll(selector)].some((e) =>
            e.textContent.includes(text),
          );
          if (start && found) setTimeout(() => resolve(performance.now() - start));
          else requestAnimationFrame(look);
        };
        look();
      });
      return { milliseconds };
    },
    [selector, text] as const,
  );
  await act();
  return watch.evaluate(({ milliseconds }) => milliseconds);
}

async function compare(small: Workbench, large: Workbench, actions: Record<string, Action>) {
  const median = (times: number[]) => times.sort((a, b) => a - b)[times.length >> 1] ?? 0;
  console.log("| Action | Small, ms | Large, ms | Ratio |");
  for (const [name, action] of Object.entries(actions)) {
    const [few, many]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      few.push(await action(small, round));
      many.push(await action(large, round));
    }
    const [a, b] = [median(few), median(many)];
    console.log(`| ${name} | ${a.toFixed(0)} | ${b.toFixed(0)} | ${(b / a).toFixed(1)} |`);
  }
}

/** Copies of the tests' exported conversation, which has a diagnosis, a run and a file. */
function historyOf(count: number): string {
  const one = readFileSync(
    new URL("../tests/web/fixtures/export-v1.json", import.meta.url),
    "utf8",
  );
  const copies = Array.from({ length: count }, (_, n) =>
    JSON.parse(
      one.replace(/\b[0-9a-f]{24}\b/g, `$&${n}`).replaceAll("Pets of unknown age", `Task #${n}.`),
    ),
  );
  const stores = ["sessions", "messages", "sqlRuns", "attachments"];
  const rows = stores.map((store) => [store, copies.flatMap((copy) => copy[store])]);
  return JSON.stringify({ ...copies[0], ...Object.fromEntries(rows) });
}

function csvOf(bytes: number): string {
  let csv = "id,city,amount,note\n";
  for (let id = 0; csv.length < bytes; id++) {
    csv += `${id},City ${id % 50},${(id * 37) % 1000}.25,Order number ${id} of the year\n`;
  }
  return csv;
}

const typeKey: Action = async (app, round) => {
  await app.write(`SELECT ${round}`);
  return timed(app, ".cm-content", `${round}x`, () => app.page.keyboard.press("x"));
};

function runQuery(sql: string): Action {
  return async (app, round) => {
    await app.write(`SELECT 'round ${round}', * FROM (${sql})`);
    return timed(app, ".run td", `round ${round}`, () => app.page.keyboard.press("Control+Enter"));
  };
}

const loadPage: Action = async ({ page }) => {
  await page.reload();
  const shown = await page.waitForFunction(
    () => document.querySelector(".history a") && performance.now(),
  );
  return Number(await shown.jsonValue());
};

test(`${CONVERSATIONS} conversations against 10`, async ({ app, open, browser, server }) => {
  const large = await open(server.url, await browser.newContext());
  for (const [profile, count] of [
    [app, 10],
    [large, CONVERSATIONS],
  ] as const) {
    await profile.importFile(historyOf(count));
    await expect(profile.notice).toContainText("Imported");
  }
  const find = (profile: Workbench, round: number) =>
    profile.history.getByRole("searchbox").fill(`Task #${round}.`);
  await compare(app, large, {
    "Load the page": loadPage,
    Search: async (profile, round) => {
      await profile.history.getByRole("searchbox").fill("nothing");
      return timed(profile, ".history a", `Task #${round}.`, () => find(profile, round));
    },
    "Open a conversation": async (profile, round) => {
      await profile.click("New task");
      await find(profile, round);
      const link = profile.history.getByRole("link", { name: `Task #${round}.` });
      const time = await timed(profile, ".run td", "Rex", () => link.click());
      await profile.history.getByRole("searchbox").clear();
      return time;
    },
    "Type a key": typeKey,
    "Run a query": runQuery("SELECT count(*) FROM pets"),
  });
});

test(`a CSV file of ${CSV_BYTES / 1e6} MB against 10 kB`, async ({
  app,
  open,
  browser,
  server,
}) => {
  const large = await open(server.url, await browser.newContext());
  const [smallCsv, largeCsv] = [csvOf(1e4), csvOf(CSV_BYTES)];
  await compare(app, large, {
    "Load the file": async (profile, round) => {
      await profile.click("New task");
      await profile.page.getByRole("radio", { name: "Your own" }).check();
      // Each round's file differs, so that the server's cache does not have it.
      const content = (profile === large ? largeCsv : smallCsv).replace("note", `note${round}`);
      const time = await timed(profile, ".schema", `note${round}`, async () => {
        await profile.upload(button(profile.page, "Add files"), { name: "sales.csv", content });
        await profile.click("Load");
      });
      await profile.start();
      return time;
    },
    "Type a key": typeKey,
    "Run a query over every row": runQuery("SELECT city, sum(amount) FROM sales GROUP BY city"),
    "Run a query for the first rows": runQuery("SELECT * FROM sales"),
  });
});
