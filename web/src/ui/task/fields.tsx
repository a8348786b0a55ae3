// The fields that describe a task, shared by the form for a new one and the card of an open one.
import type { Ref } from "preact";
import { dataOf } from "../../state/data";
import { editSession } from "../../state/sessions";
import { editTask } from "../../state/task";
import type { Session } from "../../store/records";
import { t } from "../../text/language";
import { Field } from "../common/Field";
import { Editor } from "../editor/Editor";

type Props = { session: Session };

/** The props of a text area that edits a field of the session. */
export function bound(session: Session, key: "objective" | "dataNotes" | "expected" | "dataDraft") {
  return {
    value: session[key],
    onInput: (event: { currentTarget: HTMLTextAreaElement }) =>
      editTask(session.id, { [key]: event.currentTarget.value }),
  };
}

export function Background(
  props: Props & { error?: string | false; input?: Ref<HTMLTextAreaElement> },
) {
  return (
    <Field label={t("Background")} error={props.error}>
      {(control) => (
        <textarea
          {...control}
          {...bound(props.session, "objective")}
          ref={props.input}
          rows={2}
          aria-required
          placeholder={t("What should the query return? Say it in your own words.")}
        />
      )}
    </Field>
  );
}

export function Notes({ session }: Props) {
  return (
    <Field label={t("Notes on test data")} optional>
      {(control) => (
        <textarea
          {...control}
          {...bound(session, "dataNotes")}
          rows={2}
          placeholder={t("Cases to keep in mind, such as missing values or ties.")}
        />
      )}
    </Field>
  );
}

export function RightAnswer({ session }: Props) {
  return (
    <>
      <div class="field">
        <span class="label">{t("Reference query")}</span>
        <Editor
          label={t("Reference query")}
          hint={t("A query that is known to be right")}
          value={session.reference}
          data={dataOf(session)}
          onChange={(reference) => editSession(session.id, { reference })}
        />
      </div>
      <Field
        label={t("Expected rows")}
        help={t("As CSV, with the column names on the first line.")}
      >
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
  if (!reference.trim()) return expected.trim() ? t("expected rows") : null;
  return expected.trim() ? t("a reference query and expected rows") : t("a reference query");
}
