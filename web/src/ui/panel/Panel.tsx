import { dataOf } from "../../state/data";
import { openPanel, panel, type Tab } from "../../state/view";
import type { Session } from "../../store/records";
import { type English, t } from "../../text/language";
import { Boundary } from "../common/Boundary";
import { Button } from "../common/Button";
import { useDrawerFocus } from "../common/drawer";
import { Tabs } from "../common/Tabs";
import { DataPicker } from "../data/DataPicker";
import { Schema } from "../data/Schema";
import { CallsTab } from "./CallsTab";
import { FilesTab } from "./FilesTab";
import { KnowledgeTab } from "./KnowledgeTab";
import { TestTab } from "./TestTab";

const TABS: Record<Tab, English> = {
  data: "Data",
  knowledge: "Knowledge",
  test: "SQL test",
  calls: "Call details",
  files: "Files",
};

function close(): void {
  panel.value = null;
}

function contentOf(tab: Tab, session: Session) {
  switch (tab) {
    case "data":
      if (session.exercise) return <Schema data={dataOf(session)} expanded />;
      return <DataPicker session={session} expanded />;
    case "knowledge":
      return <KnowledgeTab />;
    case "test":
      return <TestTab session={session} />;
    case "calls":
      return <CallsTab />;
    case "files":
      return <FilesTab session={session} />;
  }
}

export function Panel({ session, tab }: { session: Session; tab: Tab }) {
  const drawer = useDrawerFocus("[role=tab][aria-selected=true]", close, panel.value?.item);
  return (
    <aside class="panel" aria-label={t("Tools")} {...drawer}>
      <Tabs
        key={session.id}
        label={t("Tools")}
        look="underlined"
        tabs={TABS}
        selected={tab}
        onSelect={(next) => openPanel(next)}
      >
        {(shown) => <Boundary>{contentOf(shown, session)}</Boundary>}
      </Tabs>
      <div class="panel-close">
        <Button look="quiet" icon="close" label={t("Close the tools")} onClick={close} />
      </div>
    </aside>
  );
}
