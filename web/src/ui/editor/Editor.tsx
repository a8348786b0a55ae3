import { isolateHistory } from "@codemirror/commands";
import { Annotation, Compartment, type EditorState, Prec } from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type DataRef, keyOfData } from "../../state/data";
import { basics, dialect, findings, phrases } from "./extensions";

interface Props {
  label: string;
  value: string;
  hint: string;
  data: DataRef;
  /** Whether to underline findings. */
  checked?: boolean;
  onChange: (value: string) => void;
  /** These get the selected text, or "" if that is none or all of it. */
  onSelect?: (selection: string) => void;
  onRun?: (selection: string) => void;
  onDiagnose?: () => void;
}

const fromProps = Annotation.define<true>();
const settings = new Compartment();

function selectionOf(state: EditorState): string {
  const { from, to } = state.selection.main;
  const text = state.sliceDoc(from, to);
  return text.trim() && text.length < state.doc.length ? text : "";
}

function settingsOf({ label, hint, data, checked }: Props) {
  return [
    dialect(data),
    checked ? findings(data) : [],
    phrases(),
    placeholder(hint),
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
  ];
}

function createView(parent: HTMLElement, props: { current: Props }): EditorView {
  const command = (name: "onRun" | "onDiagnose") => (view: EditorView) => {
    props.current[name]?.(selectionOf(view.state));
    return true;
  };
  const commands = [
    { key: "Mod-Enter", run: command("onRun") },
    { key: "Ctrl-Enter", run: command("onRun") },
    { key: "Mod-Shift-Enter", run: command("onDiagnose") },
  ];
  return new EditorView({
    parent,
    doc: props.current.value,
    extensions: [
      basics(),
      settings.of([]),
      Prec.highest(keymap.of(commands)),
      EditorView.updateListener.of(({ transactions, state }) => {
        const typed = transactions.some((t) => t.docChanged && !t.annotation(fromProps));
        if (typed) props.current.onChange(state.doc.toString());
        props.current.onSelect?.(selectionOf(state));
      }),
    ],
  });
}

export function Editor(props: Props) {
  const { value, data, label, hint, checked } = props;
  const holder = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | null>(null);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    view.current = holder.current && createView(holder.current, latest);
    return () => view.current?.destroy();
  }, []);

  // A new value from outside, such as an applied fix, is one step that Undo takes back.
  useLayoutEffect(() => {
    const doc = view.current?.state.doc;
    if (!doc || doc.toString() === value) return;
    view.current?.dispatch({
      changes: { from: 0, to: doc.length, insert: value },
      annotations: [fromProps.of(true), isolateHistory.of("full")],
    });
  }, [value]);

  useLayoutEffect(() => {
    view.current?.dispatch({ effects: settings.reconfigure(settingsOf(props)) });
  }, [data.sessionId, keyOfData(data), label, hint, checked]);

  return <div class="editor" ref={holder} />;
}
