// The fields that describe a task, shared by the form for a new one and the card of an open one.
import type { Ref } from "preact";
import { dataOf } from "../../state/data";
import { editSession } from "../../state/sessions";
import type { Session } from "../../store/records";
import { Field } from "../common/Field";
import { Editor } from "../editor/Editor";

type Props = { session: Session };

function bound(session: Session, key: "objective" | "dataNotes" | "expected") {
  return {
    value: session[key],
    onInput: (event: { currentTarget: HTMLTextAreaElement }) =>
      editSession(session.id, { [key]: event.currentTarget.value }),
  };
}

export function Background(
  props: Props & { error?: string | false; input?: Ref<HTMLTextAreaElement> },
) {
  return (
    <Field label="Background" error={props.error}>
      {(control) => (
        <textarea
          {...control}
          {...bound(props.session, "objective")}
          ref={props.input}
          rows={2}
          aria-required
          placeholder="What should the query return? Say it in your own words."
        />
      )}
    </Field>
  );
}

export function Notes({ session }: Props) {
  return (
    <Field label="Notes on test data" optional>
      {(control) => (
        <textarea
          {...control}
          {...bound(session, "dataNotes")}
          rows={2}
          placeholder="Cases to keep in mind, such as missing values or ties."
        />
      )}
    </Field>
  );
}

export function RightAnswer({ session }: Props) {
  return (
    <>
      <div class="field">
        <span class="label">Reference query</span>
        <Editor
          label="Reference query"
          hint="A query that is known to be right"
          value={session.reference}
          data={dataOf(session)}
          onChange={(reference) => editSession(session.id, { reference })}
        />
      </div>
      <Field label="Expected rows" help="As CSV, with the column names on the first line.">
        {(control) => (
          <textarea
            {...control}
            {...bound(session, "expected")}
            class="mono"
            rows={2}
            spellcheck={false}
          />
        )}
      </Field>
    </>
  );
}

/** What Verify will hold the query against, or null. */
export function rightAnswerOf({
  reference,
  expected,
}: Pick<Session, "reference" | "expected">): string | null {
  const given = [reference.trim() && "a reference query", expected.trim() && "expected rows"];
  return given.filter(Boolean).join(" and ") || null;
}
