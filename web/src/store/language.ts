// The language that the user chose, which overrides the browser's.
import { browserLanguage, type Language, language } from "../text/language";
import { readLocal, writeLocal } from "./local";

const KEY = "sqlattest.language";

export function chooseLanguage(chosen: Language): void {
  language.value = chosen;
  writeLocal(KEY, chosen);
}

export function restoreLanguage(): void {
  const chosen = readLocal(KEY);
  language.value = chosen === "en" || chosen === "zh" ? chosen : browserLanguage();
}
