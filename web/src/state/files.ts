// A conversation's files, and which of them make up its data set.
import { deleteAttachment, loadStore } from "../store/history";
import { describeStorageError } from "../store/outbox";
import {
  type Attachment,
  blankSession,
  datasetOfFiles,
  filesOfDataset,
  newId,
  type Session,
  textFile,
} from "../store/records";
import { messageOf, size } from "../text/format";
import { t } from "../text/language";
import { dataOf, datasetName, scriptOf, uploadOnce } from "./data";
import { ATTACHED_BYTES, previewText, settleReading } from "./preview";
import { editSession, sessionOf } from "./sessions";
import { editTask } from "./task";
import { filesOf, record, reloadThread } from "./thread";
import { choosingOwnData, tell, warn } from "./view";

const MOST_FILE_BYTES = 100e6;

export const DATA_EXTENSIONS = [".sql", ".csv", ".tsv", ".db", ".sqlite", ".sqlite3"];

export function looksLikeData({ name }: { name: string }): boolean {
  return DATA_EXTENSIONS.some((extension) => name.toLowerCase().endsWith(extension));
}

/** Copies the bytes, since a File stops being readable once it changes on disk. */
async function attachmentOf(sessionId: string, file: File): Promise<Attachment> {
  const { name } = file;
  if (file.size > MOST_FILE_BYTES) {
    const sizes = { name, size: size(file.size), most: size(MOST_FILE_BYTES) };
    throw new Error(t("{name} is {size}; the limit is {most}.", sizes));
  }
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error(t("{name} could not be read. Is it a folder?", { name }));
  });
  const mimeType = file.type || "application/octet-stream";
  const content = new Blob([bytes], { type: mimeType });
  return { id: newId(), sessionId, name, mimeType, content, createdAt: Date.now() };
}

/** Attaches files to the draft, so that they go with the next message. */
export async function attachFiles(sessionId: string, files: File[]): Promise<void> {
  for (const file of files) {
    try {
      const attachment = await attachmentOf(sessionId, file);
      const attachmentIds = [...(sessionOf(sessionId)?.attachmentIds ?? []), attachment.id];
      editSession(sessionId, { attachmentIds });
      record("attachments", attachment);
      if ((await previewText(attachment, ATTACHED_BYTES)).encodings) {
        const name = file.name;
        warn(t("{name} is not Unicode. Choose its encoding in Files to have it read.", { name }));
      }
    } catch (error) {
      warn(messageOf(error));
    }
  }
}

/** The data set's files with these added, in place of any with the same names. */
async function withFiles({ id, datasetId }: Session, added: Attachment[]): Promise<Attachment[]> {
  const attachments = await loadStore("attachments", id);
  const others = filesOfDataset(datasetId)
    .flatMap((fileId) => attachments.filter((file) => file.id === fileId))
    .filter((file) => !added.some(({ name }) => name === file.name));
  return [...others, ...added];
}

/** If the server cannot load the files, it rejects and nothing changes. */
async function load(session: Session, added: Attachment[]): Promise<void> {
  const files = await withFiles(session, added);
  const datasetId = datasetOfFiles(files.map(({ id }) => id));
  await uploadOnce({ ...dataOf(session), datasetId }, files);
  editTask(session.id, { datasetId });
  for (const file of added) record("attachments", file);
}

const loads = new Map<string, Promise<void>>();

function loadAsData(session: Session, added: Attachment[]): Promise<void> {
  const loading = load(session, added).finally(() => loads.delete(session.id));
  loads.set(session.id, loading);
  return loading;
}

/** Waits for files that are on their way to being the data, and rejects if they fail. */
export async function dataLoaded(sessionId: string): Promise<void> {
  await loads.get(sessionId);
}

const isScript = ({ name }: Attachment) => /\.sql$/i.test(name);

/**
 * Makes the files part of the conversation's data, once the user has seen how they are read. If
 * they cancel, nothing changes.
 */
export async function addToData(sessionId: string, files: Attachment[]): Promise<void> {
  const session = sessionOf(sessionId);
  if (!session) return;
  const settled: Attachment[] = [];
  for (const file of [...files].sort((a, b) => +isScript(b) - +isScript(a))) {
    const scripts = isScript(file) ? [] : await withFiles(session, settled);
    const beside = [...scriptOf(dataOf(session)), ...scripts.filter(isScript)];
    const outcome = await settleReading({ file, beside, dialect: session.dialect });
    if (!outcome) return;
    settled.push(outcome);
  }
  await loadAsData(session, settled);
}

export async function addFilesToData(sessionId: string, files: File[]): Promise<void> {
  await addToData(sessionId, await Promise.all(files.map((file) => attachmentOf(sessionId, file))));
}

function unusedName(files: Attachment[]): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? "pasted.sql" : `pasted-${number}.sql`;
    if (!files.some((file) => file.name === name)) return name;
  }
}

/** Makes the pasted statements, if there are any, a file of the data set. */
export async function loadPasted(sessionId: string): Promise<void> {
  const session = sessionOf(sessionId);
  if (!session?.dataDraft.trim()) return;
  const statements = session.dataDraft;
  const name = unusedName(await loadStore("attachments", sessionId));
  await loadAsData(session, [textFile(sessionId, name, statements)]);
  if (sessionOf(sessionId)?.dataDraft === statements) editSession(sessionId, { dataDraft: "" });
}

export function chooseBuiltIn(sessionId: string, datasetId: string): void {
  const before = sessionOf(sessionId)?.datasetId ?? "";
  choosingOwnData.value = null;
  editTask(sessionId, { datasetId, ...(filesOfDataset(before)[0] && { ownDatasetId: before }) });
}

/** Goes back to the files that were in use before a built-in data set was chosen. */
export function chooseOwnData(sessionId: string): void {
  choosingOwnData.value = sessionId;
  const ids = filesOfDataset(sessionOf(sessionId)?.ownDatasetId ?? "").filter((id) =>
    filesOf(sessionId).some((file) => file.id === id),
  );
  if (ids.length > 0) editTask(sessionId, { datasetId: datasetOfFiles(ids), ownDatasetId: "" });
}

export function dropFromData({ id, sessionId }: Attachment): void {
  const ids = filesOfDataset(sessionOf(sessionId)?.datasetId ?? "");
  if (!ids.includes(id)) return;
  const rest = ids.filter((other) => other !== id);
  const fallback = blankSession(sessionId).datasetId;
  editSession(sessionId, { datasetId: rest.length > 0 ? datasetOfFiles(rest) : fallback });
  if (rest.length > 0 || !fallback) return;
  const name = datasetName(fallback, []);
  tell(t("No data file is left, so the data set is now “{name}”.", { name }));
}

export async function removeFile(file: Attachment): Promise<void> {
  try {
    await deleteAttachment(file);
  } catch (error) {
    const reason = describeStorageError(error);
    return warn(t("{name} was not removed. {reason}", { name: file.name, reason }));
  }
  dropFromData(file);
  const waiting = sessionOf(file.sessionId)?.attachmentIds ?? [];
  editSession(file.sessionId, { attachmentIds: waiting.filter((id) => id !== file.id) });
  await reloadThread();
}
