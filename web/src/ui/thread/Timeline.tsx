import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { thread } from "../../state/thread";
import type { Message, SqlRun } from "../../store/records";
import { t } from "../../text/language";
import { Boundary } from "../common/Boundary";
import { Reply } from "./Reply";
import { Request } from "./Request";
import { RunEntry } from "./RunEntry";

type Row = Message | SqlRun;

function entryOf(row: Row, latest: boolean) {
  if (!("role" in row)) return <RunEntry run={row} latest={latest} />;
  return row.role === "user" ? <Request message={row} /> : <Reply reply={row} />;
}

/** Rendered again only if its own row changes, however fast a reply streams in. */
function Entry({ row, latest }: { row: Row; latest: boolean }) {
  return useMemo(() => <Boundary>{entryOf(row, latest)}</Boundary>, [row, latest]);
}

/** The rounds and runs, in the order in which they happened. */
export function Timeline({ sessionId, blank }: { sessionId: string; blank: ComponentChildren }) {
  const list = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const loaded = thread.value?.sessionId === sessionId ? thread.value : null;
  const runs = loaded?.sqlRuns.filter((run) => run.messageId === null) ?? [];
  const rows = [...(loaded?.messages ?? []), ...runs].sort((a, b) => a.createdAt - b.createdAt);
  const last = rows.at(-1);

  // The newest round is kept in view from its start, until the user scrolls elsewhere.
  useLayoutEffect(() => {
    following.current = true;
  }, [last?.id]);
  useLayoutEffect(() => {
    const start = [...(list.current?.querySelectorAll(".request, .run") ?? [])].at(-1);
    if (following.current) start?.scrollIntoView({ block: "start" });
  }, [
    last?.id,
    last?.status,
    last && "role" in last && last.content.length + last.toolCalls.length,
  ]);
  const release = () => {
    following.current = false;
  };

  return (
    <section
      class="timeline"
      aria-label={t("Results and replies")}
      onWheel={release}
      onPointerDown={release}
      onKeyDown={release}
    >
      <div class="page" ref={list}>
        {rows.map((row) => (
          <Entry key={row.id} row={row} latest={row === runs.at(-1)} />
        ))}
        {loaded && rows.length === 0 && blank}
      </div>
    </section>
  );
}
