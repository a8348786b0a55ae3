import { Field } from "./Field";

export type Options = [value: string, words: string][];

interface Props {
  label: string;
  value: string;
  options: Options;
  error?: string | false;
  onChange: (value: string) => void;
}

/** A labelled list to choose from. A value that it lacks is shown as it is. */
export function Choice({ label, value, options, error, onChange }: Props) {
  const all: Options = options.some(([own]) => own === value)
    ? options
    : [[value, value], ...options];
  return (
    <Field label={label} error={error}>
      {(control) => (
        <select
          {...control}
          value={value}
          onChange={(event) => onChange(event.currentTarget.value)}
        >
          {all.map(([own, words]) => (
            <option key={own} value={own}>
              {words}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}
