import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../../text/language";
import { Button } from "./Button";

interface Props {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ComponentChildren;
}

/** Modal for as long as it is rendered. The browser keeps the focus in it, and gives it back. */
export function Dialog({ title, wide, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      class={wide ? "wide" : undefined}
      aria-labelledby={id}
      onCancel={onClose}
      onClose={() => dialog.current && onClose()}
    >
      <h2 id={id}>{title}</h2>
      {children}
      <div class="dialog-close">
        <Button look="quiet" icon="close" label={t("Close")} onClick={onClose} />
      </div>
    </dialog>
  );
}
