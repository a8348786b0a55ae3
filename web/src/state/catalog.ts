// What this server offers: its limits and engines, the built-in data sets, and its exercises.
import { computed, signal } from "@preact/signals";
import type { Dialect } from "../api/forms";
import { ask } from "../api/http";
import type { BuiltInData, Config, ExerciseSet } from "../api/replies";
import { language } from "../text/language";

export const DIALECTS: Record<Dialect, string> = {
  sqlite: "SQLite",
  postgres: "PostgreSQL",
  mysql: "MySQL",
};

const datasets = signal<BuiltInData[]>([]);
export const config = signal<Config | null>(null);

/** Null if the server offers none, and undefined until that is known. */
export const exerciseSet = signal<ExerciseSet | null | undefined>(undefined);

/** In the page's language. */
export const builtIns = computed(() =>
  datasets.value.map((data) => {
    const own = data.translations?.[language.value];
    return { ...data, ...own, example: { ...data.example, ...own?.example } };
  }),
);

/** Each built-in example in each language, with the id of its data set. */
export const allExamples = computed(() =>
  datasets.value.flatMap(({ id, example, translations = {} }) =>
    [{ example }, ...Object.values(translations)].map((own) => ({
      id,
      ...example,
      ...own.example,
    })),
  ),
);

export async function loadCatalog(): Promise<void> {
  const asked = language.peek();
  const [listing, settings, { set }] = await Promise.all([
    ask<{ datasets: BuiltInData[] }>("datasets"),
    ask<Config>("config"),
    ask<{ set: ExerciseSet | null }>("exercises"),
  ]);
  datasets.value = listing.datasets;
  config.value = settings;
  if (asked === language.peek()) exerciseSet.value = set;
}

export function engineOf(dialect: Dialect) {
  return config.value?.engines.find((engine) => engine.dialect === dialect);
}
