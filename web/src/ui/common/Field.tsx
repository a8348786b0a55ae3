import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { t } from "../../text/language";

interface ControlProps {
  id: string;
  "aria-describedby": string;
  "aria-invalid": true | undefined;
}

interface Props {
  label: string;
  optional?: boolean;
  help?: string;
  error?: string | false;
  children: (control: ControlProps) => ComponentChildren;
}

/** A control with its label, and under it the help or else the error. */
export function Field({ label, optional, help, error, children }: Props) {
  const id = useId();
  const note = `${id}-note`;
  return (
    <div class="field">
      <label for={id}>
        {label} {optional && <span class="muted">{t("optional")}</span>}
      </label>
      {children({ id, "aria-describedby": note, "aria-invalid": error ? true : undefined })}
      <p id={note} class={error ? "field-error" : "help"} role={error ? "alert" : undefined}>
        {error || help}
      </p>
    </div>
  );
}
