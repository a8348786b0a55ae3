/** The first `most` bytes of a file as text, or null if it is not text. */
export async function readText(blob: Blob, most: number): Promise<string | null> {
  const bytes = new Uint8Array(await blob.slice(0, most).arrayBuffer());
  // Streaming holds back a character that the cut has split.
  const options = { stream: blob.size > most };
  if (bytes[0] === 0xff && bytes[1] === 0xfe)
    return new TextDecoder("utf-16le").decode(bytes, options);
  if (bytes[0] === 0xfe && bytes[1] === 0xff)
    return new TextDecoder("utf-16be").decode(bytes, options);
  if (bytes.includes(0)) return null;
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes, options);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}
