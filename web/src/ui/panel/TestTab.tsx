import { useState } from "preact/hooks";
import type { Session } from "../../store/records";
import { t } from "../../text/language";
import { Tabs } from "../common/Tabs";
import { CasesTest } from "./CasesTest";
import { CompareTest } from "./CompareTest";
import { StepsTest } from "./StepsTest";

const TITLES = { steps: "Clause by clause", cases: "Test data", compare: "Compare" } as const;
const TESTS = { steps: StepsTest, cases: CasesTest, compare: CompareTest };

export function TestTab({ session }: { session: Session }) {
  const [test, setTest] = useState<keyof typeof TESTS>("steps");
  return (
    <Tabs label={t("Tests")} look="segmented" tabs={TITLES} selected={test} onSelect={setTest}>
      {(shown) => {
        const Test = TESTS[shown];
        return <Test session={session} />;
      }}
    </Tabs>
  );
}
