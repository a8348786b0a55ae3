import { filesOf } from "../../state/thread";
import { openPanel } from "../../state/view";
import { Button } from "../common/Button";

export function FileChips({ sessionId, ids }: { sessionId: string; ids: string[] }) {
  const files = filesOf(sessionId).filter(({ id }) => ids.includes(id));
  if (files.length === 0) return null;
  return (
    <div class="actions chips">
      {files.map(({ id, name }) => (
        <Button key={id} icon="file" onClick={() => openPanel("files", id)}>
          {name}
        </Button>
      ))}
    </div>
  );
}
