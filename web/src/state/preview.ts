// How a file is read. The server's decoder does the work, and the user settles what it cannot.
import { signal } from "@preact/signals";
import type { Dialect } from "../api/forms";
import { ask } from "../api/http";
import type { Preview } from "../api/replies";
import type { Attachment, Reading } from "../store/records";
import { type DataFile, encodeFiles } from "./data";

/** How much of each attached file goes with a message. */
export const ATTACHED_BYTES = 64_000;

/** A file, with the scripts that may declare its table. */
export interface Subject {
  file: Attachment;
  beside: DataFile[];
  dialect: Dialect;
}

/** What the user is being asked about. `settle` takes null if they cancel. */
export const previewing = signal<{
  subject: Subject;
  first: Preview;
  settle: (reading: Reading | null) => void;
} | null>(null);

export async function preview({ file, beside, dialect }: Subject, stop?: AbortSignal) {
  const [own, ...others] = await encodeFiles([file, ...beside]);
  return ask<Preview>("preview", { file: own, beside: others, dialect }, stop);
}

/** The text of a file's first `most` bytes. */
export async function previewText(file: DataFile, most: number, stop?: AbortSignal) {
  const [encoded] = await encodeFiles([{ ...file, content: file.content.slice(0, most) }]);
  const request = { file: encoded, text_only: true, partial: file.content.size > most };
  return ask<Preview>("preview", request, stop);
}

/** Null if the user cancels. They are asked about a sheet, and any file that leaves a choice. */
export async function settleReading(subject: Subject): Promise<Attachment | null> {
  const { file } = subject;
  const first = await preview(subject);
  if (first.kind !== "csv" && !first.problem?.ask && !file.reading) return file;
  previewing.value?.settle(null);
  const reading = await new Promise<Reading | null>((settle) => {
    previewing.value = { subject, first, settle };
  });
  if (previewing.value?.subject === subject) previewing.value = null;
  return reading && { ...file, reading };
}
