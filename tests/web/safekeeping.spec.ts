// Nothing is lost without the page saying so.
import { randomBytes } from "node:crypto";
import { startModel, startRelay, startServer } from "./support/processes";
import { BLAME_THE_NULL, HANG, LOOK_FOR_GUESTS } from "./support/script";
import { expect, test } from "./support/test";
import { badge, button, type Workbench } from "./support/workbench";

/** Keeps this tab from writing sessions, as a slow disk would, until the page ends or is released. */
function stallStorage({ page }: Workbench) {
  return page.evaluateHandle(async () => {
    const request = indexedDB.open("sqlattest");
    await new Promise((resolve) => request.addEventListener("success", resolve));
    const store = request.result.transaction("sessions", "readwrite").objectStore("sessions");
    const stall = { released: false };
    const spin = () => stall.released || store.count().addEventListener("success", spin);
    spin();
    return stall;
  });
}

/** What has been typed and is not stored yet. */
function journal({ page }: Workbench): Promise<string> {
  return page.evaluate(() => Object.values(localStorage).join());
}

test("a reload restores every draft, even one that had not reached the database", async ({
  app,
}) => {
  await app.field("Background").fill("Half a thought");
  await app.page.reload();
  await expect(app.field("Background")).toHaveValue("Half a thought");

  await app.start("A whole thought");
  await stallStorage(app);
  await app.write("SELECT 'typed last'");
  await app.field("Follow-up question").fill("Not sent yet");
  await app.page.reload();
  await expect(app.page.getByRole("heading", { level: 1 })).toHaveText("A whole thought");
  await app.expectDraft("SELECT 'typed last'");
  await expect(app.field("Follow-up question")).toHaveValue("Not sent yet");
});

test("a second tab follows the first, and learns of a deletion", async ({ app, open }) => {
  await app.start();
  const second = await open(app.page.url());
  await app.run("SELECT 'from the first tab'");
  await second.expectDraft("SELECT 'from the first tab'");
  await expect(second.lastRun.getByRole("cell")).toHaveText(["from the first tab"]);

  await second.click("Delete", second.history);
  await second.click("Delete", second.dialog);
  await expect(app.notice).toContainText("deleted in another tab");
});

test("when two tabs change the same draft at once, both texts are kept", async ({ app, open }) => {
  await app.start();
  const second = await open(app.page.url());
  await expect(second.editor).toBeVisible();
  // The tabs share the journal, and an earlier write that ended now would change it.
  for (const tab of [app, second]) await expect.poll(() => journal(tab)).toBe("");
  const stall = await stallStorage(app);
  const texts = new Map([
    [app, "SELECT 'first'"],
    [second, "SELECT 'second'"],
  ]);
  for (const [tab, text] of texts) {
    await tab.write(text);
    await expect.poll(() => journal(tab)).toContain(text);
  }
  await stall.evaluate((held) => Object.assign(held, { released: true }));

  // The later write wins, and either tab's may be the later.
  await expect.poll(async () => (await app.notice.count()) + (await second.notice.count())).toBe(1);
  const [winner, loser] = (await second.notice.count()) ? [second, app] : [app, second];
  await expect(winner.notice).toContainText("Two tabs changed the same text");
  for (const tab of texts.keys()) await tab.expectDraft(String(texts.get(winner)));
  await winner.openTab("Files");
  await expect(winner.panel.locator(".preview")).toHaveText(String(texts.get(loser)));
});

test("a reply stays live in a second tab, and is incomplete once its own tab is gone", async ({
  app,
  open,
  own,
}) => {
  await app.setModel((await own(startModel([HANG]))).url);
  await app.startShopExample();
  const second = await open(app.page.url());
  await expect(second.reply).toContainText(HANG.text);
  await expect(badge(second.reply)).toHaveText("Generating");

  await app.page.reload();
  for (const { reply } of [app, second]) {
    await expect(badge(reply)).toHaveText("Incomplete");
    await expect(reply).toContainText(HANG.text);
  }
});

test("a broken stream keeps what had arrived, and can be retried", async ({
  open,
  own,
  server,
}) => {
  const relay = await own(startRelay(server));
  const app = await open(relay.url);
  await app.setModel((await own(startModel([HANG, LOOK_FOR_GUESTS, BLAME_THE_NULL]))).url);
  await app.startShopExample();
  await expect(app.reply).toContainText(HANG.text);
  relay.redirect(server);
  await expect(badge(app.reply)).toHaveText("Incomplete");
  await expect(app.reply).toContainText(HANG.text);
  await app.click("Retry", app.reply);
  await expect(badge(app.replies)).toHaveText(["Incomplete", "Problems found"]);
});

test("a question may follow a reply whose connection is slow to close", async ({ app, own }) => {
  await app.page.evaluate(() => {
    const fetchNow = fetch;
    window.fetch = async (...request) => {
      const response = await fetchNow(...request);
      if (!response.url.includes("/api/diagnose")) return response;
      const neverEnding = response.body?.pipeThrough(new TransformStream(), { preventClose: true });
      return new Response(neverEnding, response);
    };
  });
  await app.setModel((await own(startModel([{ text: "Yes.", repeat: true }]))).url);
  await app.start();
  for (const turn of [0, 1]) {
    await app.ask("Is it so?");
    await expect(badge(app.replies.nth(turn))).toHaveText("Answered");
  }
});

test("a new conversation takes a question at once, however slow the storage", async ({ app }) => {
  await app.page.evaluate(() => {
    const { getAll } = IDBIndex.prototype;
    IDBIndex.prototype.getAll = function (...query) {
      const unanswered = new Promise(() => {}) as never;
      return this.objectStore.name === "messages" ? unanswered : getAll.apply(this, query);
    };
  });
  await app.start();
  await app.write("SELECT 'typed at once'");
  await app.ask("Why does NOT IN return nothing?");
  await expect(badge(app.replies)).toHaveText(["Answered"]);
});

test("a late reply goes to the conversation that asked", async ({ app }) => {
  await app.page.route("**/api/diagnose?*", async (route) => {
    await expect(app.page.getByRole("heading", { name: "Another task" })).toBeVisible();
    await route.continue();
  });
  await app.startShopExample();
  await app.click("New task");
  await app.start("Another task");
  await expect
    .poll(() => app.stored("messages"))
    .toContainEqual(expect.objectContaining({ status: "problems" }));
  await expect(app.replies).toHaveCount(0);
  await app.history.getByRole("link", { name: "Find the customers" }).click();
  await expect(badge(app.reply)).toHaveText("Problems found");
});

test("the user's data survives a restart of the server", async ({ open, own, server }) => {
  const relay = await own(startRelay(server));
  const app = await open(relay.url);
  await app.useFiles({ name: "tides.csv", content: "metres\n4\n" });
  await app.start();
  relay.redirect(null);
  await app.run("SELECT metres FROM tides", "Connection failed");
  relay.redirect(await own(startServer()));
  await app.click("Retry", app.lastRun);
  await expect(app.lastRun.getByRole("cell")).toHaveText(["4"]);
});

test("full storage is announced, and what did not fit can be exported or saved later", async ({
  open,
  server,
  context,
}) => {
  const app = await open(`${server.url}licenses.txt`);
  const devtools = await context.newCDPSession(app.page);
  const origin = new URL(server.url).origin;
  await devtools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 500_000 });
  await app.page.goto(server.url);
  await app.start();
  const content = randomBytes(1_000_000);
  await app.upload(button(app.page, "Attach files"), { name: "large.bin", content });
  const banner = app.page.getByRole("alert");
  await expect(banner).toContainText("storage is full");
  await app.run("SELECT 'still at work'");

  const exported = JSON.parse(String(await app.download(button(banner, "Export all"))));
  expect(exported.attachments[0].base64 === content.toString("base64")).toBe(true);

  // A run holds its lock while it still tries to store, which with room would end the banner.
  await expect
    .poll(() => app.page.evaluate(() => navigator.locks.query()))
    .toMatchObject({ held: [] });
  await devtools.send("Storage.overrideQuotaForOrigin", { origin });
  await app.click("Try again");
  await expect(banner).toHaveCount(0);
  await app.page.reload();
  await expect(button(app.page, "large.bin")).toBeVisible();
  await app.expectDraft("SELECT 'still at work'");
});
