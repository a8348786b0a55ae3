// The page's language. A message is its own key, so one that lacks a translation is a type error.
import { signal } from "@preact/signals";
import chinese from "./zh.json";

export type Language = "en" | "zh";
export type English = keyof typeof chinese;

/** The first of the browser's languages that the page has. */
export function browserLanguage(): Language {
  const first = navigator.languages.find((name) => /^(en|zh)\b/.test(name));
  return first?.startsWith("zh") ? "zh" : "en";
}

export const language = signal(browserLanguage());

/** Translates a message, and fills in its `{names}`. Make it a whole sentence or label. */
export function t(message: English, values: Record<string, string | number> = {}): string {
  const text = language.value === "zh" ? chinese[message] : message;
  return text.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/** For Intl: the browser's own variety of the page's language, such as en-GB, if it has one. */
export function locale(): string {
  return navigator.languages.find((name) => name.startsWith(language.value)) ?? language.value;
}
