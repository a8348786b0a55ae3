import { useRef } from "preact/hooks";
import type { Preview } from "../../api/replies";
import { abridge } from "../../text/format";
import { t } from "../../text/language";
import { Choice, type Options } from "../common/Choice";

const USUAL = [
  "utf-8",
  "windows-1252",
  "windows-1250",
  "windows-1251",
  "gb18030",
  "big5",
  "shift_jis",
  "euc-kr",
  "macintosh",
];

interface Props {
  preview: Preview;
  chosen: string | undefined;
  onChange: (encoding: string | undefined) => void;
}

/** Nobody knows their file's encoding by its name, so each is shown with what it makes of a line. */
export function EncodingChoice({ preview, chosen, onChange }: Props) {
  const samples = useRef(preview.encodings);
  samples.current = preview.encodings ?? samples.current;
  const options: Options =
    samples.current?.map(({ name, sample }) => [name, `${abridge(sample, 40)} (${name})`]) ??
    USUAL.map((name) => [name, name]);
  const value = chosen ?? preview.encoding?.toLowerCase() ?? "";
  return (
    <Choice
      label={t("Encoding")}
      value={value}
      options={value ? options : [["", t("Choose…")], ...options]}
      error={!preview.encoding && t("Choose the one that reads rightly.")}
      onChange={(name) => onChange(name || undefined)}
    />
  );
}
