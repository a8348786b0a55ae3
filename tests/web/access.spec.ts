// The keyboard, narrow screens, and axe-core's checks of each screen.
import type { Locator } from "@playwright/test";
import { expectAccessible } from "./support/access";
import { expect, test } from "./support/test";
import { badge, button } from "./support/workbench";

/** Presses a key, Tab unless told otherwise, until the target has the focus. */
async function reach(target: Locator, key = "Tab"): Promise<void> {
  for (let presses = 0; presses < 40; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await target.page().keyboard.press(key);
  }
  await expect(target).toBeFocused();
}

test("the whole loop works from the keyboard", async ({ app }) => {
  const { keyboard } = app.page;
  const activate = async (target: Locator, key?: string) => {
    await expect(target).toBeEnabled();
    await reach(target, key);
    await keyboard.press("Enter");
  };
  await reach(app.page.getByRole("radio", { name: "School" }));
  await keyboard.press("ArrowRight");
  await activate(button(app.page, "Fill in an example"), "Shift+Tab");
  await activate(button(app.page, "Start"));
  await expect(app.editor).toBeFocused();
  await activate(button(app.reply, "Apply").first());

  const citation = app.reply.locator(".citation").first();
  await activate(citation);
  await expect(app.panel.getByRole("tab", { name: "Knowledge" })).toBeFocused();
  await keyboard.press("ArrowRight");
  await expect(app.panel.getByRole("tab", { name: "SQL test", selected: true })).toBeFocused();
  await keyboard.press("Escape");
  await expect(citation).toBeFocused();

  await reach(app.editor, "Shift+Tab");
  await keyboard.press("Control+Enter");
  await expect(badge(app.lastRun)).toHaveText("Success");
  await keyboard.press("Control+Shift+Enter");
  await expect(badge(app.replies.nth(1))).toHaveText("Verified");

  await activate(button(app.page, "Model: none"), "Shift+Tab");
  await expect(app.dialog.getByLabel("Endpoint")).toBeFocused();
  await keyboard.press("Escape");
  await expect(button(app.page, "Model: none")).toBeFocused();
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe-core finds no serious problem in ${colorScheme}`, async ({ app }) => {
    await app.page.emulateMedia({ colorScheme });
    await app.page.getByRole("radio", { name: "Your own" }).check();
    await button(app.page, "Start").click({ force: true });
    await app.attach({ name: "brief.txt", content: "Be brief." });
    await app.openTab("Files");
    await expectAccessible(app.page);

    await app.startShopExample();
    await app.reply.locator(".citation").first().click();
    await expect(app.panel.getByRole("region", { name: "Right example" })).toBeVisible();
    await expectAccessible(app.page);

    await app.run("SELECT *, NULL FROM orders, customers");
    await app.openTab("Data");
    await expect(app.panel.getByRole("table", { name: "Sample" })).toBeVisible();
    await expectAccessible(app.page);

    await app.openTab("SQL test");
    await app.click("Trace the query");
    await expect(app.panel.getByRole("list", { name: "Steps" })).toBeVisible();
    await expectAccessible(app.page);

    await app.reply.locator(".call").first().click();
    await expectAccessible(app.page);
    await app.click("Model: none");
    await expectAccessible(app.page);
  });
}

test("on a narrow screen the side columns fold away", async ({ app }) => {
  await app.page.setViewportSize({ width: 360, height: 700 });
  await expect(app.history).toHaveCount(0);
  await app.startShopExample();
  await expect(badge(app.reply)).toHaveText("Problems found");
  const overflows = () =>
    app.page
      .locator("html, .conversation")
      .evaluateAll((all) => all.some((e) => e.scrollWidth > e.clientWidth));
  expect(await overflows()).toBe(false);

  await app.openTab("Files");
  await app.click("History");
  await expect(app.panel).toHaveCount(0);
  await expectAccessible(app.page);
  await app.click("New task");
  await expect(app.history).toHaveCount(0);
  expect(await overflows()).toBe(false);
});
