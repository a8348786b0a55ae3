/** How much of each attached file goes with a message. */
export const ATTACHED_BYTES = 64_000;

/** It stands for bytes that are not Unicode. */
export const REPLACEMENT = "\uFFFD";

/** The first `most` bytes of a file as text, or null if it is not text. */
export async function readText(blob: Blob, most: number): Promise<string | null> {
  const text = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsText(blob.slice(0, most)); // As UTF-8, unless a byte-order mark says UTF-16.
  });
  if (text.includes("\0")) return null;
  const splitByCut = blob.size > most && text.endsWith(REPLACEMENT);
  return splitByCut ? text.slice(0, -1) : text;
}
