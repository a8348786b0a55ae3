import { Inline } from "./Markdown";

/** A short list under a title, or nothing if it is empty. */
export function Sentences({ title, sentences }: { title: string; sentences: string[] }) {
  if (sentences.length === 0) return null;
  return (
    <section class="sentences">
      <h3>{title}</h3>
      <ul>
        {sentences.map((text) => (
          <li>
            <Inline text={text} />
          </li>
        ))}
      </ul>
    </section>
  );
}
