/*
 * The model for new conversations, and the API keys. They are kept apart from history, so that no
 * export can hold a key. A key belongs to the endpoint that it was saved with, and goes to no other.
 */
import { computed, signal } from "@preact/signals";
import * as v from "valibot";
import { readLocal, writeLocal } from "./local";
import { Model } from "./records";

const KEY = "sqlattest.settings";

const Settings = v.object({
  version: v.literal(1),
  model: v.nullable(Model),
  endpoints: v.array(v.object({ url: v.string(), apiKey: v.string() })),
});

type Settings = v.InferOutput<typeof Settings>;

function load(): Settings {
  const parsed = v.safeParse(Settings, readLocal(KEY));
  return parsed.success ? parsed.output : { version: 1, model: null, endpoints: [] };
}

const settings = signal(load());

addEventListener("storage", (event) => {
  if (event.key === KEY || event.key === null) settings.value = load();
});

export const savedModel = computed(() => settings.value.model);

/** Undefined if this browser's user has never saved that endpoint. */
export function apiKeyFor(endpoint: string): string | undefined {
  return settings.value.endpoints.find(({ url }) => url === endpoint)?.apiKey;
}

function store(next: Settings): boolean {
  settings.value = next;
  return writeLocal(KEY, next);
}

/** False if the browser refused to keep it, in which case it lasts as long as the page. */
export function saveModel(model: Model, apiKey: string): boolean {
  const others = settings.value.endpoints.filter(({ url }) => url !== model.endpoint);
  return store({ version: 1, model, endpoints: [...others, { url: model.endpoint, apiKey }] });
}

/** Forgets every key too. */
export function forgetModel(): void {
  store({ version: 1, model: null, endpoints: [] });
}
