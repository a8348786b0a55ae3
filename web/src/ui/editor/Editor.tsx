import { isolateHistory } from "@codemirror/commands";
import { Annotation, Compartment, Prec } from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { type DataRef, describe } from "../../state/data";
import { basics, findings, names } from "./extensions";

interface Props {
  label: string;
  value: string;
  hint: string;
  data: DataRef;
  /** Whether to underline findings. */
  checked?: boolean;
  onChange: (value: string) => void;
  onRun?: () => void;
  onDiagnose?: () => void;
}

const fromProps = Annotation.define<true>();
const nameSlot = new Compartment();
const findingSlot = new Compartment();

function createView(parent: HTMLElement, props: { current: Props }): EditorView {
  const command = (name: "onRun" | "onDiagnose") => () => {
    props.current[name]?.();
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
      nameSlot.of([]),
      findingSlot.of([]),
      Prec.highest(keymap.of(commands)),
      placeholder(props.current.hint),
      EditorView.contentAttributes.of({ "aria-label": props.current.label, tabindex: "0" }),
      EditorView.updateListener.of(({ transactions, state }) => {
        const typed = transactions.some((t) => t.docChanged && !t.annotation(fromProps));
        if (typed) props.current.onChange(state.doc.toString());
      }),
    ],
  });
}

export function Editor(props: Props) {
  const { value, data, checked } = props;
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

  useEffect(() => {
    let wanted = true;
    view.current?.dispatch({ effects: findingSlot.reconfigure(checked ? findings(data) : []) });
    describe(data).then(
      ({ tables }) =>
        wanted && view.current?.dispatch({ effects: nameSlot.reconfigure(names(tables)) }),
      () => undefined, // The Data tab says why; the editor only goes without the names.
    );
    return () => {
      wanted = false;
    };
  }, [data.sessionId, data.datasetId, checked]);

  return <div class="editor" ref={holder} />;
}
