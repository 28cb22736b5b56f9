import { useState } from 'react';
import { counted } from '../../text/wording.ts';
import { diffLines } from './diff-lines.ts';
import { keyed } from './keyed.ts';

/** A webhook can be 25 MB, which would freeze the page. */
const SHOWN_AT_FIRST = 50_000;
/** They show as nothing, or reorder what is around them, so code could read other than it runs. */
const UNSEEN =
  /([^\P{Cc}\n\r\t]|\r(?!\n|$)|[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff])/u;

function Exact({ text }: { text: string }) {
  return keyed(text.split(UNSEEN)).map(([key, part]) =>
    key % 2 === 0 ? (
      part
    ) : (
      <mark key={key}>U+{part.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}</mark>
    ),
  );
}

export function Code({ text, isWhole = false }: { text: string; isWhole?: boolean }) {
  const [isOpen, setOpen] = useState(isWhole);
  const hidden = isOpen ? 0 : text.length - SHOWN_AT_FIRST;
  return (
    <pre>
      <Exact text={hidden > 0 ? text.slice(0, SHOWN_AT_FIRST) : text} />
      {hidden > 0 && (
        <button type="button" onClick={() => setOpen(true)}>
          Show {counted(hidden, 'more character')}
        </button>
      )}
    </pre>
  );
}

export const jsonOf = (value: unknown): string => JSON.stringify(value, null, 2) ?? '';

export function Diff({ diff }: { diff: string }) {
  return (
    <pre className="diff">
      {keyed(diffLines(diff)).map(([key, { kind, text }]) => (
        <span key={key} className={kind}>
          <Exact text={text} />
          {'\n'}
        </span>
      ))}
    </pre>
  );
}
