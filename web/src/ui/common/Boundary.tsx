import type { ComponentChildren } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { messageOf } from "../../text/format";
import { t } from "../../text/language";
import { StatusLine } from "./Badge";

/** Keeps a part that cannot be shown from taking the rest of the page with it. */
export function Boundary({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary();
  if (!error) return <>{children}</>;
  return (
    <StatusLine
      status="error"
      text={t("This could not be shown: {reason}", { reason: messageOf(error) })}
    />
  );
}
