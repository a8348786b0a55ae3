// The export's format: history as one JSON file, with what it takes to notice damage.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import * as v from "valibot";
import { fromBase64, toBase64 } from "../text/base64";
import { t } from "../text/language";
import {
  ALL_STORES,
  type Attachment,
  FileLabel,
  Message,
  ROW_STORES,
  type RowLists,
  Session,
  SqlRun,
  type StoreName,
} from "./records";
import { upgradeRow } from "./upgrade";

const FORMAT = "sqlattest-history";
const VERSION = 2;

export type History = RowLists & { sessions: Session[] };

const Header = v.object({ format: v.literal(FORMAT), version: v.number() });

const eachStore = <T>(value: (store: StoreName) => T) =>
  Object.fromEntries(ALL_STORES.map((store) => [store, value(store)])) as Record<StoreName, T>;

/** Loose enough for every version. */
const Lists = v.object(eachStore(() => v.array(v.record(v.string(), v.unknown()))));

const Contents = v.object({
  contents: v.object(eachStore(() => v.object({ count: v.number(), sha256: v.string() }))),
});

const StoredFile = v.object({
  ...FileLabel.entries,
  base64: v.string(),
  /** Version 1 has neither. */
  size: v.optional(v.number()),
  sha256: v.optional(v.string()),
});

const Rows = v.object({
  sessions: v.array(Session),
  messages: v.array(Message),
  sqlRuns: v.array(SqlRun),
  attachments: v.array(StoredFile),
});

async function checksumOfFile(content: Blob): Promise<string> {
  return bytesToHex(sha256(new Uint8Array(await content.arrayBuffer())));
}

/** Over the rows as compact JSON. A file's content is left out, since its row has a sum of it. */
function summaryOf(rows: object[]) {
  const json = JSON.stringify(rows.map((row) => ({ ...row, base64: undefined })));
  return { count: rows.length, sha256: bytesToHex(sha256(utf8ToBytes(json))) };
}

async function packFile({ content, ...label }: Attachment) {
  const [sha256, base64] = await Promise.all([checksumOfFile(content), toBase64(content)]);
  return { ...label, size: content.size, sha256, base64 };
}

export async function writeArchive(history: History): Promise<Blob> {
  const rows = { ...history, attachments: await Promise.all(history.attachments.map(packFile)) };
  const contents = eachStore((store) => summaryOf(rows[store]));
  const json = JSON.stringify({ format: FORMAT, version: VERSION, contents, ...rows });
  return new Blob([json], { type: "application/json" });
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(t("The file is not JSON, or is cut short."));
  }
}

function parse<S extends v.GenericSchema>(schema: S, json: unknown): v.InferOutput<S> {
  const parsed = v.safeParse(schema, json, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const place = v.getDotPath(parsed.issues[0]) ?? "";
  throw new Error(t("The file is damaged at {place}.", { place }));
}

function checkContents(json: unknown): void {
  const [{ contents }, lists] = [parse(Contents, json), parse(Lists, json)];
  for (const store of ALL_STORES) {
    const [found, stated] = [summaryOf(lists[store]), contents[store]];
    if (found.count !== stated.count) {
      const counts = { store, found: found.count, stated: stated.count };
      throw new Error(t("The file is damaged: it has {found} of its {stated} {store}.", counts));
    }
    if (found.sha256 !== stated.sha256) {
      throw new Error(t("The file is damaged: its {store} fail their checksum.", { store }));
    }
  }
}

async function unpackFile(file: v.InferOutput<typeof StoredFile>): Promise<Attachment> {
  const { base64, size, sha256, ...label } = file;
  const content = fromBase64(base64, label.mimeType);
  const isSound =
    content &&
    (sha256 === undefined || (content.size === size && (await checksumOfFile(content)) === sha256));
  if (isSound) return { ...label, content };
  throw new Error(t("The file's attachment {name} is damaged.", { name: label.name }));
}

function checkLinks(history: History): void {
  const sessionIds = new Set(history.sessions.map(({ id }) => id));
  for (const store of ALL_STORES) {
    if (new Set(history[store].map(({ id }) => id)).size < history[store].length) {
      throw new Error(t("The file is damaged: two of its {store} have the same id.", { store }));
    }
  }
  for (const store of ROW_STORES) {
    if (history[store].some((row) => !sessionIds.has(row.sessionId))) {
      throw new Error(
        t("The file is damaged: one of its {store} belongs to no conversation.", { store }),
      );
    }
  }
}

/** Reads any version. An error says what is wrong with the file. */
export async function readArchive(file: Blob): Promise<History> {
  const json = parseJson(await file.text());
  if (!v.is(Header, json)) throw new Error(t("The file is not an export of sqlattest's history."));
  if (json.version === VERSION) checkContents(json);
  else if (json.version !== 1) {
    const versions = { found: json.version, newest: VERSION };
    throw new Error(
      t("The file is of version {found}, and this sqlattest reads up to {newest}.", versions),
    );
  }
  const lists = parse(Lists, json);
  const upgraded = eachStore((store) => lists[store].map((row) => upgradeRow(store, row)));
  const rows = parse(Rows, upgraded);
  const history = { ...rows, attachments: await Promise.all(rows.attachments.map(unpackFile)) };
  checkLinks(history);
  return history;
}
