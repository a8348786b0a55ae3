/*
 * Data sets. The browser holds the user's files and the server only caches them, so every request
 * that needs data goes through `sendWithData`, which uploads them whenever the server lacks them.
 */
import type { Dialect } from "../api/forms";
import { ApiError, ask, readJson, send } from "../api/http";
import type { Description, Words } from "../api/replies";
import { loadStore } from "../store/history";
import { type Attachment, COMPARISON, filesOfDataset, type Session } from "../store/records";
import { toBase64 } from "../text/base64";
import { list, size } from "../text/format";
import { language, t } from "../text/language";
import { builtIns, config, exerciseSet } from "./catalog";
import { filesOf, thread } from "./thread";

/** A data set, and the conversation whose files it may be made of. */
export interface DataRef {
  sessionId: string;
  datasetId: string;
  dialect: Dialect;
  /** Statements that are loaded with the files. */
  script?: string;
}

export type DataFile = Pick<Attachment, "name" | "content" | "reading">;

type Upload = Description & { id: string };

const uploads = new Map<string, Promise<Upload>>();
const descriptions = new Map<string, Promise<Description>>();
const vocabularies = new Map<string, Promise<Words>>();

/** Shares one attempt among its callers, and forgets it if it fails. */
function once<T>(cache: Map<string, Promise<T>>, key: string, make: () => Promise<T>): Promise<T> {
  const known = cache.get(key);
  if (known) return known;
  const attempt = make();
  cache.set(key, attempt);
  attempt.catch(() => cache.delete(key));
  return attempt;
}

export function dataOf({ id, datasetId, dialect, dataDraft }: Session): DataRef {
  return { sessionId: id, datasetId, dialect, script: id === COMPARISON ? dataDraft : undefined };
}

export function datasetName(datasetId: string, attachments: Attachment[]): string {
  if (datasetId === exerciseSet.value?.data) return t("Course");
  const ids = filesOfDataset(datasetId);
  if (ids.length === 0)
    return builtIns.value.find(({ id }) => id === datasetId)?.title ?? datasetId;
  const names = attachments.filter(({ id }) => ids.includes(id)).map(({ name }) => name);
  return list(names) || t("Your files");
}

/** It changes whenever anything does that the server's answers about the data depend on. */
export function keyOfData(data: DataRef, attachments = filesOf(data.sessionId)): string {
  const readings = filesOfDataset(data.datasetId).map(
    (id) => attachments.find((file) => file.id === id)?.reading,
  );
  return JSON.stringify([data.datasetId, data.dialect, data.script, readings, language.value]);
}

/** Files as the server wants them. */
export function encodeFiles(files: DataFile[]): Promise<object[]> {
  const bytes = files.reduce((sum, file) => sum + file.content.size, 0);
  const most = (config.value?.limits.body_bytes ?? Infinity) * 0.74; // Base64 takes a third more.
  if (bytes > most) {
    const sizes = { size: size(bytes), most: size(most) };
    throw new Error(t("The data is {size}, and this server takes at most {most}.", sizes));
  }
  const encode = async ({ name, content, reading }: DataFile) => ({
    name,
    ...reading,
    base64: await toBase64(content),
  });
  return Promise.all(files.map(encode));
}

export async function upload(files: DataFile[], dialect: Dialect): Promise<Upload> {
  return ask<Upload>("data", { files: await encodeFiles(files), dialect });
}

export function scriptOf({ script }: DataRef): DataFile[] {
  return script === undefined ? [] : [{ name: "schema.sql", content: new Blob([script]) }];
}

/** Uploads the data unless that is done. `attachments` must include its files. */
export function uploadOnce(data: DataRef, attachments: Attachment[]): Promise<Upload> {
  return once(uploads, keyOfData(data, attachments), async () => {
    const files = filesOfDataset(data.datasetId).map((id) => attachments.find((f) => f.id === id));
    if (!files.every((file) => file !== undefined)) {
      throw new Error(t("A file of this data set has been removed. Choose the data again."));
    }
    return upload([...scriptOf(data), ...files], data.dialect);
  });
}

async function attachmentsOf(sessionId: string): Promise<Attachment[]> {
  const open = thread.peek();
  return open?.sessionId === sessionId ? open.attachments : loadStore("attachments", sessionId);
}

function isOwn({ datasetId, script }: DataRef): boolean {
  return filesOfDataset(datasetId).length > 0 || script !== undefined;
}

export async function describe(data: DataRef): Promise<Description> {
  if (isOwn(data)) return uploadOnce(data, await attachmentsOf(data.sessionId));
  const { datasetId, dialect } = data;
  return once(descriptions, keyOfData(data), () => ask("schema", { data: datasetId, dialect }));
}

export function wordsOf(dialect: Dialect): Promise<Words> {
  return once(vocabularies, dialect, () => ask(`words?dialect=${dialect}`));
}

export async function sendWithData(data: DataRef, route: string, body: object, stop?: AbortSignal) {
  const sendAbout = (id: string) => send(route, { ...body, data: id, dialect: data.dialect }, stop);
  if (!isOwn(data)) return sendAbout(data.datasetId);
  const attachments = await attachmentsOf(data.sessionId);
  const attempt = async () => sendAbout((await uploadOnce(data, attachments)).id);
  try {
    return await attempt();
  } catch (error) {
    if (!(error instanceof ApiError && error.code === "data_missing")) throw error;
    uploads.delete(keyOfData(data, attachments));
    return attempt();
  }
}

export async function askWithData<T>(
  data: DataRef,
  route: string,
  body: object,
  stop?: AbortSignal,
) {
  return readJson<T>(await sendWithData(data, route, body, stop), stop);
}
