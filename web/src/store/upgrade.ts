// Rows of version 1, wherever they were kept: in the database, in an export, or in the journal.
import type { StoreName } from "./records";

type Row = Record<string, unknown>;

const STEPS: Record<StoreName, (row: Row) => Row> = {
  sessions: (row) => ({ dialect: "sqlite", ownDatasetId: "", exercise: null, ...row }),
  messages: (row) => ({
    marking: null,
    hintsShown: 0,
    ...row,
    inputSnapshot: { dialect: "sqlite", ...(row.inputSnapshot as Row) },
  }),
  sqlRuns: (row) => ({ dialect: "sqlite", engine: null, effect: null, changes: [], ...row }),
  attachments: (row) => row,
};

/** Adds what version 2 added, and so leaves a row of version 2 as it is. */
export function upgradeRow<T extends object>(store: StoreName, row: T): T {
  return STEPS[store](row as Row) as T;
}
