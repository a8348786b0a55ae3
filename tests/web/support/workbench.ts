// The workbench as a user handles it: by roles and by the words on the screen.
import { readFileSync } from "node:fs";
import { expect, type Locator, type Page } from "@playwright/test";

export interface Upload {
  name: string;
  content: string | Buffer;
  mimeType?: string;
}

export const ENDLESS =
  "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";

export const CHINESE = new Map<string, string>(
  Object.entries(
    JSON.parse(readFileSync(new URL("../../../web/src/text/zh.json", import.meta.url), "utf8")),
  ),
);

/** The names of the built-in data sets come from the server. */
const DATA_SETS = new Map([["Shop", "商店"]]);

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

/** The badge that gives the status of a run, a reply or a test. */
export function badge(within: Locator): Locator {
  return within.getByRole("status").locator(".badge");
}

/** Its methods take the English words of the page, whichever language that is in. */
export class Workbench {
  readonly editor: Locator;
  readonly history: Locator;
  readonly panel: Locator;
  readonly dialog: Locator;
  readonly notice: Locator;
  readonly replies: Locator;
  readonly reply: Locator;
  readonly lastRun: Locator;

  constructor(
    readonly page: Page,
    readonly language: "en" | "zh" = "en",
  ) {
    this.editor = page.getByRole("textbox", { name: /^SQL( draft| 草稿)?$/ });
    this.history = page.getByRole("navigation", { name: this.t("History") });
    this.panel = page.getByRole("complementary", { name: this.t("Tools") });
    this.dialog = page.getByRole("dialog");
    this.notice = page.locator(".notice");
    this.replies = page.getByRole("article", { name: this.t("Reply") });
    this.reply = this.replies.last();
    this.lastRun = page.locator("article.run").last();
  }

  /** The page's words for a message. Any other text stays as it is. */
  t(message: string, values: Record<string, string | number> = {}): string {
    const own = this.language === "zh" && (CHINESE.get(message) ?? DATA_SETS.get(message));
    return (own || message).replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
  }

  /** For the server's sentences: several words in a row are in the page's language. */
  async expectOwnLanguage(text: Locator): Promise<void> {
    const english = /[a-z]+ [a-z]+ [a-z]+ /i;
    await expect(text).toContainText(this.language === "zh" ? /\p{Script=Han}{5}/u : english);
  }

  choose(name: string): Promise<void> {
    return this.page.getByRole("radio", { name: this.t(name), exact: true }).check();
  }

  click(name: string, within: Page | Locator = this.page): Promise<void> {
    return button(within, this.t(name)).click();
  }

  field(name: string): Locator {
    return this.page.getByRole("textbox", { name: this.t(name) });
  }

  async write(sql: string, editor = this.editor): Promise<void> {
    await editor.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(sql);
  }

  expectDraft(sql: string): Promise<void> {
    return expect(this.editor.locator(".cm-line")).toHaveText(sql.split("\n"));
  }

  /** Starts a conversation. With no SQL in the form, nothing is diagnosed. */
  async start(background = "Count the students"): Promise<void> {
    await this.field("Background").fill(background);
    await this.click("Start");
    await expect(this.page.getByRole("region", { name: this.t("Task") })).toBeVisible();
  }

  /** The example asks for customers with no order, and has NOT IN meet a NULL. */
  async startShopExample(): Promise<void> {
    await this.choose("Shop");
    await this.click("Fill in an example");
    await this.click("Start");
    await expect(this.reply).toBeVisible();
  }

  /** Runs a query, and waits for its status. */
  async run(sql: string, status = "Success"): Promise<void> {
    const before = await this.page.locator("article.run").count();
    await this.write(sql);
    await this.editor.press("Control+Enter");
    await expect(badge(this.page.locator("article.run").nth(before))).toHaveText(this.t(status));
  }

  async ask(question: string): Promise<void> {
    await this.field("Follow-up question").fill(question);
    await this.field("Follow-up question").press("Enter");
  }

  async openTab(name: string): Promise<void> {
    if (!(await this.panel.isVisible())) await this.click("Tools");
    await this.panel.getByRole("tab", { name: this.t(name), exact: true }).click();
  }

  async fillModel(endpoint: string, id = "tiny", apiKey = ""): Promise<void> {
    await this.dialog.getByLabel("Endpoint").fill(endpoint);
    await this.dialog.getByLabel("API key").fill(apiKey);
    await this.dialog.getByLabel("Model ID").fill(id);
  }

  async setModel(endpoint: string, id = "tiny", apiKey = ""): Promise<void> {
    await this.page.getByRole("button", { name: /^Model: / }).click();
    await this.fillModel(endpoint, id, apiKey);
    await this.click("Save");
  }

  async upload(opener: Locator, ...files: Upload[]): Promise<void> {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), opener.click()]);
    await chooser.setFiles(
      files.map(({ name, content, mimeType = "text/plain" }) => ({
        name,
        mimeType,
        buffer: Buffer.from(content),
      })),
    );
  }

  /** Attaches a file to the draft, which takes until the page has read it. */
  async attach(file: Upload): Promise<void> {
    await this.upload(button(this.page, "Attach files"), file);
    await expect(button(this.page, file.name)).toBeVisible();
  }

  /** Makes files the data set of the form for a new task. */
  async useFiles(...files: Upload[]): Promise<void> {
    await this.choose("Your own");
    await this.upload(button(this.page, "Add files"), ...files);
    for (const { name } of files.filter((file) => file.name.endsWith(".csv"))) {
      await this.click("Load", this.page.getByRole("dialog", { name }));
    }
    for (const { name } of files)
      await expect(this.page.getByRole("checkbox", { name })).toBeChecked();
  }

  async download(opener: Locator): Promise<Buffer> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), opener.click()]);
    return readFileSync(await download.path());
  }

  importFile(content: string | Buffer): Promise<void> {
    return this.upload(button(this.history, "Import"), { name: "history.json", content });
  }

  /** What a store of IndexedDB holds. */
  stored(store: string): Promise<Record<string, unknown>[]> {
    return this.page.evaluate(async (name) => {
      const result = <T>(request: IDBRequest<T>) =>
        new Promise<T>((resolve) =>
          request.addEventListener("success", () => resolve(request.result)),
        );
      const db = await result(indexedDB.open("sqlattest"));
      const rows = await result(db.transaction(name).objectStore(name).getAll());
      db.close();
      return rows.filter((row) => row.id !== "new");
    }, store);
  }
}
