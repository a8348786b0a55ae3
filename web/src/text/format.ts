import { type English, language, locale, t } from "./language";

type NounOf<Message> = Message extends `{n} ${infer Noun}s` ? Noun : never;

/** "1 row", "1,200 rows" */
export function count(number: number, noun: NounOf<English>): string {
  if (number === 1 && language.value === "en") return `1 ${noun}`;
  return t(`{n} ${noun}s`, { n: number.toLocaleString("en") });
}

/** With commas between them, as the language has those. */
export function list(items: string[]): string {
  return items.join(language.value === "zh" ? "、" : ", ");
}

export function duration(milliseconds: number): string {
  if (milliseconds < 1) return "<1 ms";
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  return `${(milliseconds / 1000).toFixed(1)} s`;
}

export function size(bytes: number): string {
  if (bytes < 1e3) return count(bytes, "byte");
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** The time if it is today, and else the date. */
export function when(time: number): string {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString(locale(), { timeStyle: "short" })
    : date.toLocaleDateString(locale(), { dateStyle: "medium" });
}

/** The start of a text, on one line. */
export function abridge(text: string, most: number): string {
  const characters = [...text.trim().replace(/\s+/g, " ")];
  return characters.length > most
    ? `${characters
        .slice(0, most - 1)
        .join("")
        .trimEnd()}…`
    : characters.join("");
}

/** One of the server's phrases, with a capital and a full stop. */
export function sentence(phrase: string): string {
  const stop = /\p{Script=Han}/u.test(phrase) && language.value === "zh" ? "。" : ".";
  return phrase.replace(/^./, (first) => first.toUpperCase()).replace(/[^.?!。？！]$/, `$&${stop}`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The index in `text` of an offset in its UTF-8 bytes, which is how the server counts. */
export function indexOfByte(text: string, offset: number): number {
  const bytes = new TextEncoder().encode(text).subarray(0, Math.max(offset, 0));
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes).length;
}
