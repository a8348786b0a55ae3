import { basename } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Reporter, TestCase, TestError, TestResult } from "@playwright/test/reporter";

/** The Test Anything Protocol, by which Meson and scripts/test count cases. */
export default class Tap implements Reporter {
  private cases = 0;

  onTestEnd(test: TestCase, { status, errors, duration }: TestResult): void {
    const name = [basename(test.location.file, ".spec.ts"), ...test.titlePath().slice(3)].join(
      ": ",
    );
    const passed = status === "passed" || status === "skipped";
    for (const error of errors) this.onError(error);
    const remark = status === "skipped" ? " # SKIP" : "";
    console.log(`${passed ? "ok" : "not ok"} ${++this.cases} ${name}${remark}`);
    console.log(`# ${(duration / 1000).toFixed(1)} s`);
  }

  /** Of a test that speaks TAP, Meson shows only standard error. */
  onError({ message, snippet }: TestError): void {
    console.error(stripVTControlCharacters(`${message}\n${snippet ?? ""}`));
  }

  onStdOut(chunk: string | Buffer): void {
    console.log(String(chunk).trimEnd().replace(/^/gm, "# "));
  }

  onEnd(): void {
    console.log(`1..${this.cases}`);
  }
}
