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
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, linter, lintKeymap } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, tooltips } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { Finding } from "../../api/forms";
import { askWithData, type DataRef } from "../../state/data";
import { indexOfByte } from "../../text/format";
import { t } from "../../text/language";
import { SYNTAX } from "../common/dialects";
import { complete } from "./completion";

const TYPING_PAUSE_MS = 600;

function acceptFirstOrChosen(view: EditorView): boolean {
  if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}

/** A list that covered a button would take the click that was meant for it. */
function tooltipSpace({ dom }: EditorView) {
  const { top } = dom.getBoundingClientRect();
  const buttons = [...(dom.closest("form, dialog")?.querySelectorAll(".button.primary") ?? [])];
  const bottoms = buttons
    .map((button) => button.getBoundingClientRect().top - 2)
    .filter((y) => y > top);
  return { top, left: 0, right: innerWidth, bottom: Math.min(innerHeight, ...bottoms) };
}

export function basics(): Extension {
  const nonce = document.querySelector<HTMLElement>("meta[name=csp-nonce]")?.nonce ?? "";
  return [
    EditorView.cspNonce.of(nonce),
    EditorView.lineWrapping,
    lineNumbers(),
    history(),
    syntaxHighlighting(classHighlighter),
    bracketMatching(),
    closeBrackets(),
    tooltips({ position: "fixed", tooltipSpace }),
    keymap.of([
      { key: "Tab", run: acceptFirstOrChosen },
      ...closeBracketsKeymap,
      ...defaultKeymap,
      ...historyKeymap,
      ...lintKeymap,
    ]),
  ];
}

/** The dialect's syntax, with its words and the data's names to complete. */
export function dialect(data: DataRef): Extension {
  return [
    SYNTAX[data.dialect].language,
    autocompletion({
      override: [(context) => complete(data, context)],
      icons: false,
      selectOnOpen: false, // So Enter after an alias starts a line instead of completing the alias.
      interactionDelay: 0,
    }),
  ];
}

/** CodeMirror's own few words. */
export function phrases(): Extension {
  return EditorState.phrases.of({
    Completions: t("Completions"),
    Diagnostics: t("Findings"),
    "No diagnostics": t("No findings"),
    close: t("Close"),
  });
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
