// What the page says outside of any conversation.
import { useEffect } from "preact/hooks";
import { confirmation, notice } from "../../state/view";
import { flush, storageFault } from "../../store/outbox";
import { t } from "../../text/language";
import { Button } from "../common/Button";
import { Dialog } from "../common/Dialog";
import { Icon } from "../common/Icon";
import { downloadHistory } from "./export";

const NOTICE_MS = 6000;

/** Good news goes away by itself; bad news stays until it is dismissed. */
export function Notice() {
  const shown = notice.value;
  const dismiss = () => {
    notice.value = null;
  };
  useEffect(() => {
    const timer = shown && !shown.bad ? setTimeout(dismiss, NOTICE_MS) : undefined;
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div class="notices" aria-live="polite">
      {shown && (
        <div class="notice">
          <Icon name={shown.bad ? "alert" : "check"} />
          <p>{shown.text}</p>
          <Button look="quiet" icon="close" label={t("Dismiss")} onClick={dismiss} />
        </div>
      )}
    </div>
  );
}

export function StorageBanner() {
  if (!storageFault.value) return null;
  return (
    <div class="banner actions" role="alert">
      <Icon name="alert" />
      <p>
        <b>{t("Your latest changes are not saved.")}</b> {storageFault.value}{" "}
        {t(
          "They last while this page is open: export them, or delete conversations or files to make room.",
        )}
      </p>
      <Button onClick={() => downloadHistory()}>{t("Export all")}</Button>
      <Button onClick={flush}>{t("Try again")}</Button>
    </div>
  );
}

export function Confirmation() {
  if (!confirmation.value) return null;
  const { title, text, action, confirm } = confirmation.value;
  const close = () => {
    confirmation.value = null;
  };
  const accept = () => {
    close();
    confirm();
  };
  return (
    <Dialog title={title} onClose={close}>
      <div class="stack">
        <p>{text}</p>
        <div class="actions">
          <Button onClick={close}>{t("Cancel")}</Button>
          <Button look="danger" onClick={accept}>
            {action}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
