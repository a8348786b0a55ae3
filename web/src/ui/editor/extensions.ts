// What CodeMirror is given: the usual keys, SQL with the schema's names, and the findings.
import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { keywordCompletionSource, SQLite, schemaCompletionSource } from "@codemirror/lang-sql";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, linter, lintKeymap } from "@codemirror/lint";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, tooltips } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { Finding } from "../../api/forms";
import type { Table } from "../../api/replies";
import { askWithData, type DataRef } from "../../state/data";
import { indexOfByte } from "../../text/format";

const TYPING_PAUSE_MS = 600;

function acceptFirstOrChosen(view: EditorView): boolean {
  if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}

export function basics(): Extension {
  const nonce = document.querySelector<HTMLElement>("meta[name=csp-nonce]")?.nonce ?? "";
  return [
    EditorView.cspNonce.of(nonce),
    EditorView.lineWrapping,
    lineNumbers(),
    history(),
    SQLite.language,
    SQLite.language.data.of({ autocomplete: keywordCompletionSource(SQLite, true) }),
    syntaxHighlighting(classHighlighter),
    bracketMatching(),
    closeBrackets(),
    // With nothing selected, Enter after an alias starts a line instead of completing the alias.
    autocompletion({ icons: false, selectOnOpen: false, interactionDelay: 0 }),
    tooltips({ position: "fixed" }),
    keymap.of([
      { key: "Tab", run: acceptFirstOrChosen },
      ...closeBracketsKeymap,
      ...defaultKeymap,
      ...historyKeymap,
      ...lintKeymap,
    ]),
  ];
}

function quoted(name: string): string {
  return /^[\p{L}_][\p{L}\d_]*$/u.test(name) ? name : `"${name.replaceAll('"', '""')}"`;
}

/** Tables, their columns after a dot, and any column by its bare name. */
export function names(tables: Table[]): Extension {
  const columnsOf = (table: Table) =>
    table.columns.map(({ name, type }) => ({ label: name, apply: quoted(name), detail: type }));
  const schema = Object.fromEntries(tables.map((table) => [table.name, columnsOf(table)]));
  const bare = [...new Map(tables.flatMap(columnsOf).map((c) => [c.label, c])).values()];
  const autocomplete = schemaCompletionSource({ dialect: SQLite, schema, tables: bare });
  return SQLite.language.data.of({ autocomplete });
}

function diagnosticOf(sql: string, finding: Finding): Diagnostic {
  return {
    from: indexOfByte(sql, finding.start),
    to: indexOfByte(sql, finding.end),
    severity: finding.severity === "hint" ? "info" : finding.severity,
    message: finding.message.replaceAll("`", ""),
    source: finding.rule,
  };
}

/** Underlines findings in each pause of the typing. Run and Diagnose report what fails here. */
export function findings(data: DataRef): Extension {
  let latest: AbortController | undefined;
  const check = async (view: EditorView) => {
    latest?.abort();
    latest = new AbortController();
    const sql = view.state.doc.toString();
    if (!sql.trim()) return [];
    return askWithData<{ findings: Finding[] }>(data, "findings", { sql }, latest.signal).then(
      (reply) => reply.findings.map((finding) => diagnosticOf(sql, finding)),
      () => [],
    );
  };
  return linter(check, { delay: TYPING_PAUSE_MS });
}
