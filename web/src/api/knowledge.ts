import { ask } from "./http";
import type { KnowledgeEntry } from "./replies";

/** So that the words fit in an address, however they are encoded. */
const MOST_CHARACTERS = 300;

/** The best entries for some words, or with none every entry. */
export async function searchKnowledge(words: string, stop: AbortSignal): Promise<KnowledgeEntry[]> {
  const query = words && `?${new URLSearchParams({ q: words.slice(0, MOST_CHARACTERS) })}`;
  return (await ask<{ entries: KnowledgeEntry[] }>(`knowledge${query}`, undefined, stop)).entries;
}

export function knowledgeEntry(id: string, stop: AbortSignal): Promise<KnowledgeEntry> {
  return ask(`knowledge/${encodeURIComponent(id)}`, undefined, stop);
}
