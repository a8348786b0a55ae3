// Text from a model or the knowledge base. It becomes elements; no part of it is ever parsed as HTML.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { openPanel } from "../../state/view";
import { Sql } from "./Sql";

export function CitationLink({ id, title }: { id: string; title?: string }) {
  return (
    <button type="button" class="citation" onClick={() => openPanel("knowledge", id)}>
      <b>{id}</b>
      {title && (
        <span>
          {" "}
          <Inline text={title} />
        </span>
      )}
    </button>
  );
}

/** Anything but an address on the web stays text. */
export function WebLink({ href, children }: { href: string | null; children: ComponentChildren }) {
  if (!href || !/^https?:\/\//i.test(href)) return <>{children}</>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function withCitations(text: string): ComponentChildren {
  return text
    .split(/\b(SQL-\d{3})\b/)
    .map((part, i) => (i % 2 ? <CitationLink id={part} /> : part));
}

function table({ header, rows }: Tokens.Table): ComponentChildren {
  return (
    <table>
      <thead>
        <tr>
          {header.map((cell) => (
            <th>{elements(cell.tokens)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {row.map((cell) => (
              <td>{elements(cell.tokens)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function element(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "paragraph":
      return <p>{elements(token.tokens)}</p>;
    case "heading":
      return (
        <p>
          <strong>{elements(token.tokens)}</strong>
        </p>
      );
    case "blockquote":
      return <blockquote>{elements(token.tokens)}</blockquote>;
    case "list": {
      const items = token.items.map((item) => <li>{elements(item.tokens)}</li>);
      return token.ordered ? <ol start={token.start || 1}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return table(token);
    case "code":
      return <Sql text={token.text} />;
    case "codespan":
      return <code>{token.text}</code>;
    case "strong":
      return <strong>{elements(token.tokens)}</strong>;
    case "em":
      return <em>{elements(token.tokens)}</em>;
    case "del":
      return <del>{elements(token.tokens)}</del>;
    case "link":
      return <WebLink href={token.href}>{elements(token.tokens)}</WebLink>;
    case "text":
      return token.tokens ? elements(token.tokens) : withCitations(token.text);
    case "escape":
      return token.text;
    case "br":
      return <br />;
    case "hr":
      return <hr />;
    case "space":
      return null;
    default:
      return token.raw; // HTML and images, above all.
  }
}

function elements(tokens: Token[]): ComponentChildren {
  return tokens.map((token) => element(token as MarkedToken));
}

export function Markdown({ text }: { text: string }) {
  return useMemo(() => <div class="prose">{elements(Lexer.lex(text))}</div>, [text]);
}

/** One of the server's sentences, whose only markup is `code`. */
export function Inline({ text }: { text: string }) {
  return <>{text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? <code>{part}</code> : part))}</>;
}
