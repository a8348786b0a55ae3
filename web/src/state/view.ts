// What is open on the screen. None of it is stored.
import { signal } from "@preact/signals";
import { COMPARISON, NEW_TASK } from "../store/records";

export type Tab = "data" | "knowledge" | "test" | "calls" | "files";

/** Under this width the side columns cover the middle one; styles/layout.css agrees. */
const narrowScreen = matchMedia("(max-width: 900px)");

/** Under this width only one side column is open at a time. */
const THREE_COLUMNS = 1200;

export const narrow = signal(narrowScreen.matches);
export const historyOpen = signal(!narrow.value);
export const settingsOpen = signal(false);

/** `item` is what the tab should show. Each request is a new object, even for the same item. */
export const panel = signal<{ tab: Tab; item?: string } | null>(null);

/** The session whose data picker is on "Your own", though it may have no such data yet. */
export const choosingOwnData = signal<string | null>(null);

/** The conversation whose editor is to get the focus, since the button that had it is gone. */
export const justBegun = signal<string | null>(null);

export const notice = signal<{ text: string; bad: boolean } | null>(null);

export const confirmation = signal<{
  title: string;
  text: string;
  action: string;
  confirm: () => void;
} | null>(null);

/** Stands where a session's id would, while the list of exercises is open. */
export const EXERCISES = "exercises";

const PAGES = [NEW_TASK, COMPARISON, EXERCISES];

function sessionInAddress(): string {
  const page = PAGES.find((id) => addressOf(id) === location.hash);
  return page ?? location.hash.match(/^#\/c\/(\w+)$/)?.[1] ?? NEW_TASK;
}

export const currentId = signal(sessionInAddress());

export function foldAway(): void {
  historyOpen.value = !narrow.value;
  if (narrow.value) panel.value = null;
}

narrowScreen.addEventListener("change", () => {
  narrow.value = narrowScreen.matches;
  foldAway();
});

addEventListener("hashchange", () => {
  currentId.value = sessionInAddress();
});

export function addressOf(sessionId: string): string {
  if (sessionId === NEW_TASK) return "#/";
  return PAGES.includes(sessionId) ? `#/${sessionId}` : `#/c/${sessionId}`;
}

export function openSession(sessionId: string): void {
  location.hash = addressOf(sessionId);
  currentId.value = sessionId;
  if (narrow.value) foldAway();
}

export function openPanel(tab: Tab, item?: string): void {
  panel.value = { tab, item };
  if (innerWidth < THREE_COLUMNS) historyOpen.value = false;
}

export function toggleHistory(): void {
  historyOpen.value = !historyOpen.value;
  if (innerWidth < THREE_COLUMNS) panel.value = null;
}

export function tell(text: string): void {
  notice.value = { text, bad: false };
}

export function warn(text: string): void {
  notice.value = { text, bad: true };
}
