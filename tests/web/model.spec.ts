import { startModel, startRelay } from "./support/processes";
import { BLAME_THE_NULL, call, FIX, HANG, LOOK_FOR_GUESTS } from "./support/script";
import { expect, test } from "./support/test";
import { badge, button, ENDLESS } from "./support/workbench";

const KEY = "test-key-0123456789";

test("the connection test tells its outcomes apart, and saving updates the label", async ({
  app,
  own,
}) => {
  const replies = [
    { when: "chatty", text: "Hello!", repeat: true },
    { last: "rows", text: "It gave 1.", repeat: true },
    { ...call("execute_sql", { sql: "SELECT 1" }), repeat: true },
  ];
  const model = await own(startModel({ key: KEY, models: ["tiny", "chatty"], replies }));
  const deaf = await own(startRelay(null));
  await app.click("Model settings");
  for (const [endpoint, id, key, outcome] of [
    [deaf.url, "tiny", KEY, "Unreachable"],
    [model.url, "tiny", "wrong", "Bad API key"],
    [model.url, "huge", KEY, "Unknown model"],
    [model.url, "chatty", KEY, "No tool calling"],
    [model.url, "tiny", KEY, "Connected"],
  ] as const) {
    await app.fillModel(endpoint, id, key);
    await app.click("Test connection");
    await expect(badge(app.dialog)).toHaveText(outcome);
  }
  await app.dialog.getByLabel("Context length").fill("32000");
  await app.dialog.getByLabel("Most output tokens").fill("777");
  await app.click("Save");

  await app.page.reload();
  await app.click("Model: tiny");
  await expect(app.dialog.getByLabel("Most output tokens")).toHaveValue("777");
  await expect(app.dialog.getByLabel("API key")).toHaveValue(KEY);
  await app.dialog.getByLabel("Endpoint").fill(deaf.url);
  await expect(app.dialog.getByLabel("API key")).toHaveValue("");
  await app.click("Use no model");
  await expect(button(app.page, "Model: none")).toBeVisible();
  expect(await app.page.evaluate(() => JSON.stringify(localStorage))).not.toContain(KEY);
});

test("a model's calls and card are shown, and a follow-up carries the history", async ({
  app,
  own,
}) => {
  const answer = { text: "Because of **three-valued** logic: see SQL-038." };
  const model = await own(
    startModel({ key: KEY, replies: [LOOK_FOR_GUESTS, BLAME_THE_NULL, answer] }),
  );
  await app.setModel(model.url, "tiny", KEY);
  await app.attach({ name: "brief.txt", content: "Guests count too." });
  await app.startShopExample();

  await expect(badge(app.reply)).toHaveText("Problems found");
  await expect(app.reply.locator("> *")).toContainText([
    "Analyse the query",
    "look for guest",
    "Run a query",
    "NOT IN meets a NULL",
  ]);
  await button(app.reply, "Apply").first().click();
  await app.expectDraft(FIX);
  expect(JSON.stringify(model.requests()[0]?.body)).toContain("Guests count too.");
  await expect.poll(() => app.stored("sqlRuns")).toMatchObject([{ messageId: expect.any(String) }]);

  await app.ask("Why is that?");
  await expect(badge(app.replies.nth(1))).toHaveText("Answered");
  await expect(app.reply.locator("strong")).toHaveText(["three-valued"]);
  await expect(button(app.reply, "SQL-038")).toBeVisible();
  expect(JSON.stringify(model.requests()[2]?.body)).toContain("A guest order empties the result.");

  const exported = await app.download(button(app.history, "Export all"));
  expect(String(exported)).not.toContain(KEY);
  await app.importFile(exported);
  await expect(app.notice).toContainText("1 already here");
});

test("a failed tool and an unclear goal each say so", async ({ app, own }) => {
  const question = "Do cancelled orders count?";
  const unclear = call("submit_diagnosis", {
    verdict: "unclear",
    summary: "It depends.",
    question,
  });
  const model = await own(startModel([call("execute_sql", { sql: "DROP TABLE scores" }), unclear]));
  await app.setModel(model.url);
  await app.write("SELECT count(*) FROM scores");
  await app.start();
  await expect(badge(app.reply)).toHaveText("Needs your answer");
  await expect(app.reply).toContainText(question);
  await expect(app.reply.getByRole("button", { name: "Tool failed Run a query" })).toBeVisible();
  await app.click("Details", app.reply);
  await expect(app.panel).toContainText("DROP TABLE scores");
});

test("a reply waits, generates, shows a running call, and can be stopped", async ({ app, own }) => {
  const model = await own(
    startModel([{ text: "Trying this.", ...call("execute_sql", { sql: ENDLESS }) }, HANG]),
  );
  await app.setModel(model.url);
  await app.page.route("**/api/diagnose?*", async (route) => {
    await expect(badge(app.reply)).toHaveText("Waiting");
    await route.continue();
  });
  await app.startShopExample();
  await expect(app.reply.getByRole("button", { name: "Running Run a query" })).toBeVisible();
  await expect(badge(app.reply)).toHaveText("Generating");
  await expect(app.reply.locator(".finding[open]")).toContainText("NULL");
  await expect(button(app.page, "Diagnose")).toBeDisabled();
  await app.click("Stop", app.reply);
  await expect(badge(app.reply)).toHaveText("Stopped");
  await expect(app.reply).toContainText("Trying this.");
  await expect(app.reply).not.toContainText("Running");
  await expect(button(app.reply, "Apply").first()).toBeVisible();
});

test("without its model a reply falls back on the rules, and can be retried", async ({
  app,
  own,
}) => {
  const refusal = { status: 401, body: { error: { message: "Incorrect API key" } } };
  await app.setModel((await own(startModel([refusal]))).url);
  await app.startShopExample();
  await expect(badge(app.reply)).toHaveText("Model unavailable");
  await expect(button(app.reply, "Apply").first()).toBeVisible();
  await expect(app.reply).not.toContainText(/SQLATTEST_|--[a-z]/);
  await app.setModel((await own(startModel([LOOK_FOR_GUESTS, BLAME_THE_NULL]))).url);
  await app.click("Retry", app.reply);
  await expect(app.replies.nth(1)).toContainText("A guest order empties the result.");

  await app.click("Model: tiny");
  await app.click("Use no model");
  await app.click("Diagnose");
  await expect(badge(app.replies.nth(2))).toHaveText("Model unavailable");
  await expect(button(app.reply, "Apply").first()).toBeVisible();
});

test("a conversation keeps its model, and rows are withheld once the user says so", async ({
  app,
  own,
}) => {
  const look = call("execute_sql", { sql: "SELECT name FROM students WHERE id = 3" });
  const model = await own(
    startModel([look, { text: "It is Carla." }, look, { text: "No idea.", repeat: true }]),
  );
  await app.setModel(model.url, "first");
  await app.start();
  await app.write("SELECT name FROM students");
  await app.ask("Who is third?");
  await expect(badge(app.reply)).toHaveText("Answered");

  await app.click("Model: first");
  await app.fillModel(model.url, "second");
  await app.dialog.getByLabel("Only the schema").check();
  await app.click("Save");
  await app.ask("And now?");
  await expect(badge(app.replies.nth(1))).toHaveText("Answered");
  await app.click("Switch to second");
  await app.ask("And you?");
  await expect(badge(app.replies.nth(2))).toHaveText("Answered");

  const requests = model.requests();
  expect(requests.map(({ body }) => body.model)).toEqual([...Array(4).fill("first"), "second"]);
  expect(JSON.stringify(requests[1])).toContain("Carla");
  expect(JSON.stringify(requests.slice(2))).not.toContain("Carla");
});

test("rows that the rules quoted in an answer do not reach a model that may see none", async ({
  app,
  own,
}) => {
  await app.click("Fill in an example");
  await app.click("Start");
  await expect(badge(app.reply)).toHaveText("Problems found");
  await app.ask("Why is Hugo missing?");
  await expect(app.replies.nth(1)).toContainText("Hugo Silva");

  const model = await own(startModel([{ text: "No idea." }]));
  await app.click("Model: none");
  await app.fillModel(model.url);
  await app.dialog.getByLabel("Only the schema").check();
  await app.click("Save");
  await app.click("Switch to tiny");
  await app.ask("And now?");
  await expect(badge(app.replies.nth(2))).toHaveText("Answered");
  expect(JSON.stringify(model.requests())).not.toContain("Silva");
});
