import { readFileSync } from "node:fs";
import { startModel } from "./support/processes";
import { expect, test } from "./support/test";
import { badge, button, type Workbench } from "./support/workbench";

const STORES = ["sessions", "messages", "sqlRuns", "attachments"];
const PETS = { name: "pets.csv", content: "name,age\nRex,3\nTom,\n" };

function fixture(name: string) {
  return JSON.parse(readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8"));
}

function sizes(app: Workbench): Promise<number[]> {
  return Promise.all(STORES.map(async (store) => (await app.stored(store)).length));
}

/** A conversation with a row in every store. All the fixtures hold the same one. */
async function askAboutPets(app: Workbench): Promise<void> {
  await app.useFiles(PETS);
  await app.write("SELECT name FROM pets WHERE age = NULL");
  await app.start("Pets of unknown age");
  await expect(badge(app.reply)).toHaveText("Problems found");
  await app.run("SELECT name, age FROM pets");
}

async function expectPets(app: Workbench): Promise<void> {
  await app.history.getByRole("link", { name: "Pets of unknown age" }).click();
  await app.expectDraft("SELECT name, age FROM pets");
  await expect(app.reply.locator(".added").first()).toContainText("age IS NULL");
  await expect(app.lastRun.getByRole("cell")).toHaveText(["Rex", "3", "Tom", "NULL"]);
  await app.run("SELECT max(age) FROM pets");
}

function install({ page }: Workbench, database: ReturnType<typeof fixture>): Promise<void> {
  return page.evaluate(async ({ name, version, stores }) => {
    const request = indexedDB.open(name, version);
    request.onupgradeneeded = () => {
      for (const { name, keyPath, indexes, rows } of stores) {
        const store = request.result.createObjectStore(name, { keyPath });
        for (const index of indexes) store.createIndex(index, index);
        for (const row of rows)
          store.add(name === "attachments" ? { ...row, content: new Blob([row.content]) } : row);
      }
    };
    await new Promise((resolve) => request.addEventListener("success", resolve));
    request.result.close();
  }, database);
}

test("conversations are searched, reopened and renamed", async ({ app }) => {
  await app.start("Best scores");
  await app.write("SELECT max(score) FROM scores");
  await app.click("New task");
  await app.start("Class sizes");
  const links = app.history.getByRole("link");
  await expect(links).toContainText(["Class sizes", "Best scores"]);

  await app.history.getByRole("searchbox").fill("MAX best");
  await expect(links).toHaveText([/Best scores/]);
  await links.click();
  await app.expectDraft("SELECT max(score) FROM scores");

  await app.click("Rename", app.history);
  await app.page.keyboard.type("Not this");
  await app.page.keyboard.press("Escape");
  await expect(links).toHaveText([/Best scores/]);
  await app.click("Rename", app.history);
  await app.page.keyboard.type("Top marks\n");
  await app.page.reload();
  await expect(links).toContainText(["Top marks", "Class sizes"]);
});

test("deleting asks first, and empties all four stores", async ({ app }) => {
  await askAboutPets(app);
  await app.click("Delete", app.history);
  await app.click("Cancel");
  await expect.poll(() => sizes(app)).toEqual([1, 2, 1, 1]);
  await app.click("Delete", app.history);
  await app.click("Delete", app.dialog);
  await expect(app.page.getByRole("heading", { name: "New task" })).toBeVisible();
  expect(await sizes(app)).toEqual([0, 0, 0, 0]);

  await app.page.goBack();
  await expect(app.page.getByRole("heading", { level: 1 })).toContainText("not in this browser");
});

test("an export from one profile is imported into another, once", async ({
  app,
  open,
  browser,
  server,
}) => {
  await askAboutPets(app);
  const exported = await app.download(button(app.history, "Export"));

  const profile = await browser.newContext();
  const other = await open(server.url, profile);
  await other.importFile(exported);
  await expect(other.notice).toHaveText("Imported 1 conversation.");
  await other.importFile(exported);
  await expect(other.notice).toHaveText("Imported 0 conversations; 1 already here.");
  await expectPets(other);
  await profile.close();
});

test("a bad import says why and changes nothing", async ({ app }) => {
  const good = fixture("export-v1.json");
  const [request, reply] = good.messages;
  const damaged = (changes: object) => JSON.stringify({ ...good, ...changes });
  for (const [content, reason] of [
    [damaged({}).slice(0, -40), "not JSON"],
    ["[]", "not an export"],
    [damaged({ version: 3 }), "version 3"],
    [damaged({ messages: [request, { ...reply, toolCalls: 7 }] }), "messages.1.toolCalls"],
    [damaged({ messages: [request, request] }), "the same id"],
    [damaged({ messages: [{ ...request, sessionId: "x" }] }), "no conversation"],
    [damaged({ attachments: [{ ...good.attachments[0], base64: "!" }] }), "pets.csv is damaged"],
  ] as const) {
    await app.importFile(content);
    await expect(app.notice).toContainText(reason);
  }
  expect(await sizes(app)).toEqual([0, 0, 0, 0]);
});

test("an export that has lost or changed anything is refused", async ({ app }) => {
  const good = fixture("export-v2.json");
  const [file] = good.attachments;
  const [run] = good.sqlRuns;
  for (const [changes, reason] of [
    [{ attachments: [] }, "0 of its 1 attachments"],
    [{ attachments: [{ ...file, base64: file.base64.slice(0, 8) }] }, "pets.csv is damaged"],
    [{ attachments: [{ ...file, base64: `A${file.base64.slice(1)}` }] }, "pets.csv is damaged"],
    [{ sqlRuns: [{ ...run, sql: "SELECT 1" }] }, "sqlRuns fail their checksum"],
    [{ contents: undefined }, "damaged at contents"],
  ] as const) {
    await app.importFile(JSON.stringify({ ...good, ...changes }));
    await expect(app.notice).toContainText(reason);
  }
  expect(await sizes(app)).toEqual([0, 0, 0, 0]);
});

test("an export of version 1 that lacks a file says so, and keeps no whole one out", async ({
  app,
}) => {
  const good = fixture("export-v1.json");
  await app.importFile(JSON.stringify({ ...good, attachments: [] }));
  await expect(app.notice).toContainText("lacks files of “Pets of unknown age”");
  await app.importFile(JSON.stringify(good));
  await expect(app.notice).toHaveText("Imported 1 conversation.");
});

test("an imported conversation cannot call an endpoint that the user never saved", async ({
  app,
  own,
}) => {
  const stranger = await own(startModel([]));
  const exported = fixture("export-v1.json");
  exported.sessions[0].model = {
    endpoint: stranger.url,
    id: "theirs",
    contextLength: null,
    maxOutputTokens: null,
    share: "rows",
  };
  await app.importFile(JSON.stringify(exported));
  await app.history.getByRole("link").click();
  await app.click("Diagnose");
  await expect(badge(app.replies.nth(1))).toHaveText("Model unavailable");
  await expect(app.reply).toContainText("not set up in this browser");
  await expect(app.reply).toContainText("what the built-in rules found");
  expect(stranger.requests()).toEqual([]);
});

for (const version of [1, 2]) {
  test(`version ${version} of the export is read, also as an editor saves it`, async ({ app }) => {
    const json = JSON.stringify(fixture(`export-v${version}.json`), null, 2);
    await app.importFile(`\uFEFF${json.replaceAll("\n", "\r\n")}`);
    await expectPets(app);
  });

  test(`version ${version} of the database is opened`, async ({ open, server }) => {
    const app = await open(`${server.url}licenses.txt`); // Of the same origin, but with no script.
    await install(app, fixture(`database-v${version}.json`));
    await app.page.goto(server.url);
    await expectPets(app);
    await app.click("Diagnose");
    await expect(app.replies.nth(1)).toContainText("Analyse the query");
    await app.importFile(await app.download(button(app.history, "Export all")));
    await expect(app.notice).toContainText("1 already here");
  });
}

test("what version 1 had no time to store is taken up", async ({ open, server }) => {
  const app = await open(`${server.url}licenses.txt`);
  const [base] = fixture("export-v1.json").sessions;
  const change = {
    store: "sessions",
    base: { ...base, datasetId: "shop" },
    patch: { sqlDraft: "SELECT 7" },
  };
  await app.page.evaluate(
    (own) => localStorage.setItem(`sqlattest.unsaved.${own.base.id}`, JSON.stringify(own)),
    change,
  );
  await app.page.goto(server.url);
  await expect
    .poll(() => app.stored("sessions"))
    .toMatchObject([{ sqlDraft: "SELECT 7", dialect: "sqlite" }]);
});
