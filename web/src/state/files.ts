// A conversation's files, and which of them make up its data set.
import { deleteAttachment, loadStore } from "../store/history";
import { describeStorageError } from "../store/outbox";
import {
  type Attachment,
  blankSession,
  datasetOfFiles,
  filesOfDataset,
  newId,
  textFile,
} from "../store/records";
import { ATTACHED_BYTES, REPLACEMENT, readText } from "../text/decode";
import { messageOf, size } from "../text/format";
import { rememberUpload, upload } from "./data";
import { editSession, sessionOf } from "./sessions";
import { record, reloadThread } from "./thread";
import { tell, warn } from "./view";

const MOST_FILE_BYTES = 100e6;

export const DATA_EXTENSIONS = [".sql", ".csv", ".tsv", ".db", ".sqlite", ".sqlite3"];

export function looksLikeData({ name }: { name: string }): boolean {
  return DATA_EXTENSIONS.some((extension) => name.toLowerCase().endsWith(extension));
}

/** Copies the bytes, since a File stops being readable once it changes on disk. */
export async function attachmentOf(sessionId: string, file: File): Promise<Attachment> {
  if (file.size > MOST_FILE_BYTES) {
    throw new Error(`${file.name} is ${size(file.size)}; the limit is ${size(MOST_FILE_BYTES)}.`);
  }
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} could not be read. Is it a folder?`);
  });
  const mimeType = file.type || "application/octet-stream";
  const content = new Blob([bytes], { type: mimeType });
  return { id: newId(), sessionId, name: file.name, mimeType, content, createdAt: Date.now() };
}

/** Attaches files to the draft, so that they go with the next message. */
export async function attachFiles(sessionId: string, files: File[]): Promise<void> {
  for (const file of files) {
    try {
      const attachment = await attachmentOf(sessionId, file);
      const attachmentIds = [...(sessionOf(sessionId)?.attachmentIds ?? []), attachment.id];
      editSession(sessionId, { attachmentIds });
      record("attachments", attachment);
      if ((await readText(attachment.content, ATTACHED_BYTES))?.includes(REPLACEMENT)) {
        warn(
          `${file.name} is not Unicode, so some of its characters cannot be read. Save it as UTF-8, and attach it again.`,
        );
      }
    } catch (error) {
      warn(messageOf(error));
    }
  }
}

async function dataFilesOf(sessionId: string): Promise<Attachment[]> {
  const ids = filesOfDataset(sessionOf(sessionId)?.datasetId ?? "");
  const attachments = await loadStore("attachments", sessionId);
  return ids.flatMap((id) => attachments.filter((file) => file.id === id));
}

/**
 * Makes the files part of the conversation's data, in place of a built-in data set or of files
 * with the same names. If the server cannot load them, it rejects and nothing changes.
 */
export async function addToData(sessionId: string, added: Attachment[]): Promise<void> {
  const names = added.map(({ name }) => name);
  const others = (await dataFilesOf(sessionId)).filter(({ name }) => !names.includes(name));
  const files = [...others, ...added];
  const datasetId = datasetOfFiles(files.map(({ id }) => id));
  rememberUpload(datasetId, await upload(files));
  editSession(sessionId, { datasetId });
  for (const file of added) record("attachments", file);
}

function unusedName(files: Attachment[]): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? "pasted.sql" : `pasted-${number}.sql`;
    if (!files.some((file) => file.name === name)) return name;
  }
}

/** Makes the pasted statements, if there are any, a file of the data set. */
export async function loadPasted(sessionId: string): Promise<void> {
  const statements = sessionOf(sessionId)?.dataDraft;
  if (!statements?.trim()) return;
  const name = unusedName(await loadStore("attachments", sessionId));
  await addToData(sessionId, [textFile(sessionId, name, statements)]);
  if (sessionOf(sessionId)?.dataDraft === statements) editSession(sessionId, { dataDraft: "" });
}

export function dropFromData({ id, sessionId }: Attachment): void {
  const ids = filesOfDataset(sessionOf(sessionId)?.datasetId ?? "");
  if (!ids.includes(id)) return;
  const rest = ids.filter((other) => other !== id);
  const fallback = blankSession(sessionId).datasetId;
  editSession(sessionId, { datasetId: rest.length > 0 ? datasetOfFiles(rest) : fallback });
  if (rest.length === 0) tell(`No data file is left, so the data set is now “${fallback}”.`);
}

export async function removeFile(file: Attachment): Promise<void> {
  try {
    await deleteAttachment(file);
  } catch (error) {
    return warn(`${file.name} was not removed. ${describeStorageError(error)}`);
  }
  dropFromData(file);
  const waiting = sessionOf(file.sessionId)?.attachmentIds ?? [];
  editSession(file.sessionId, { attachmentIds: waiting.filter((id) => id !== file.id) });
  await reloadThread();
}
