import type { ComponentChildren, JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { warn } from "../../state/view";
import { t } from "../../text/language";
import { Icon, type IconName } from "./Icon";

type Props = Omit<JSX.ButtonHTMLAttributes<HTMLButtonElement>, "icon" | "label"> & {
  icon?: IconName;
  look?: "primary" | "quiet" | "danger" | "link";
  /** The name of a button that shows only its icon. */
  label?: string;
  /** Greyed, but still reached by the keyboard. Only a submit button still acts. */
  off?: boolean;
  children?: ComponentChildren;
};

export function Button({ icon, look, label, off, onClick, children, ...rest }: Props) {
  return (
    <button
      type="button"
      class={`button ${look ?? ""} ${children ? "" : "bare"}`}
      aria-label={label}
      title={label}
      aria-disabled={off || undefined}
      onClick={off ? undefined : onClick}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children && <span>{children}</span>}
    </button>
  );
}

export function CopyButton({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
    } catch {
      warn(t("The browser does not let this page copy. Select the text and copy it yourself."));
    }
  };
  return (
    <Button icon={copied ? "check" : "copy"} onClick={copy} onBlur={() => setCopied(false)}>
      {copied ? t("Copied") : t("Copy")}
    </Button>
  );
}

type FileProps = Props & { accept?: string; single?: boolean; onFiles: (files: File[]) => void };

export function FileButton({ accept, single, onFiles, ...button }: FileProps) {
  const input = useRef<HTMLInputElement>(null);
  const take = ({ currentTarget: chooser }: { currentTarget: HTMLInputElement }) => {
    const files = [...(chooser.files ?? [])];
    chooser.value = ""; // So that the same file can be chosen again.
    if (files.length > 0) onFiles(files);
  };
  return (
    <>
      <Button {...button} onClick={() => input.current?.click()} />
      <input ref={input} type="file" hidden accept={accept} multiple={!single} onChange={take} />
    </>
  );
}
