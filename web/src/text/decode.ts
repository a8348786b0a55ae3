/** How much of each attached file goes with a message. */
export const ATTACHED_BYTES = 64_000;

interface Decoded {
  text: string;
  /** The bytes are not Unicode, and Windows-1252 is only the likeliest of the other encodings. */
  guessed?: true;
}

/** The first `most` bytes of a file as text, or null if it is not text. */
export async function readText(blob: Blob, most: number): Promise<Decoded | null> {
  const bytes = new Uint8Array(await blob.slice(0, most).arrayBuffer());
  // Streaming holds back a character that the cut has split.
  const decode = (encoding: string, fatal = false) =>
    new TextDecoder(encoding, { fatal }).decode(bytes, { stream: blob.size > most });
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return { text: decode("utf-16le") };
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return { text: decode("utf-16be") };
  if (bytes.includes(0)) return null;
  try {
    return { text: decode("utf-8", true) };
  } catch {
    return { text: decode("windows-1252"), guessed: true };
  }
}
