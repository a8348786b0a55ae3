/*
 * Data sets. The browser holds the user's files and the server only caches them, so every request
 * that needs data goes through `sendWithData`, which uploads them whenever the server lacks them.
 */
import { signal } from "@preact/signals";
import { ApiError, ask, readJson, send } from "../api/http";
import type { BuiltInData, Config, Description } from "../api/replies";
import { loadStore } from "../store/history";
import { type Attachment, filesOfDataset, type Session } from "../store/records";
import { toBase64 } from "../text/base64";
import { size } from "../text/format";

/** A data set, and the conversation whose files it may be made of. */
export interface DataRef {
  sessionId: string;
  datasetId: string;
}

type Upload = Description & { id: string };

export const builtIns = signal<BuiltInData[]>([]);
export const config = signal<Config | null>(null);

const uploads = new Map<string, Promise<Upload>>();
const descriptions = new Map<string, Promise<Description>>();

/** Shares one attempt among its callers, and forgets it if it fails. */
function once<T>(cache: Map<string, Promise<T>>, key: string, make: () => Promise<T>): Promise<T> {
  const known = cache.get(key);
  if (known) return known;
  const attempt = make();
  cache.set(key, attempt);
  attempt.catch(() => cache.delete(key));
  return attempt;
}

export async function loadCatalog(): Promise<void> {
  const [listing, limits] = await Promise.all([
    ask<{ datasets: BuiltInData[] }>("datasets"),
    ask<Config>("config"),
  ]);
  builtIns.value = listing.datasets;
  config.value = limits;
}

export function datasetName(datasetId: string, attachments: Attachment[]): string {
  const ids = filesOfDataset(datasetId);
  if (ids.length === 0)
    return builtIns.value.find(({ id }) => id === datasetId)?.title ?? datasetId;
  const names = attachments.filter(({ id }) => ids.includes(id)).map(({ name }) => name);
  return names.join(", ") || "Your files";
}

export async function upload(files: Pick<Attachment, "name" | "content">[]): Promise<Upload> {
  const bytes = files.reduce((sum, file) => sum + file.content.size, 0);
  const most = (config.value?.limits.body_bytes ?? Infinity) * 0.74; // Base64 takes a third more.
  if (bytes > most) {
    throw new Error(`The data is ${size(bytes)}, and this server takes at most ${size(most)}.`);
  }
  const encoded = files.map(async ({ name, content }) => ({
    name,
    base64: await toBase64(content),
  }));
  return ask<Upload>("data", { files: await Promise.all(encoded) });
}

/** Notes that the server already has these files under this data set's id. */
export function rememberUpload(datasetId: string, uploaded: Upload): void {
  uploads.set(datasetId, Promise.resolve(uploaded));
}

function uploaded({ sessionId, datasetId }: DataRef): Promise<Upload> {
  return once(uploads, datasetId, async () => {
    const attachments = await loadStore("attachments", sessionId);
    const files = filesOfDataset(datasetId).map((id) => attachments.find((file) => file.id === id));
    if (files.every((file) => file !== undefined)) return upload(files);
    throw new Error("A file of this data set has been removed. Choose the data again.");
  });
}

export function describe(data: DataRef): Promise<Description> {
  if (filesOfDataset(data.datasetId).length > 0) return uploaded(data);
  return once(descriptions, data.datasetId, () => ask("schema", { data: data.datasetId }));
}

export async function sendWithData(data: DataRef, route: string, body: object, stop?: AbortSignal) {
  if (filesOfDataset(data.datasetId).length === 0) {
    return send(route, { ...body, data: data.datasetId }, stop);
  }
  const attempt = async () => send(route, { ...body, data: (await uploaded(data)).id }, stop);
  try {
    return await attempt();
  } catch (error) {
    if (!(error instanceof ApiError && error.code === "data_missing")) throw error;
    uploads.delete(data.datasetId);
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

export function dataOf(session: Session): DataRef {
  return { sessionId: session.id, datasetId: session.datasetId };
}
