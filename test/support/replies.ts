import fc from 'fast-check';
import { composeComment } from '../../hub/pipeline/replies/comment.ts';
import type { Document } from '../../schemas/document.ts';
import { Report } from '../../schemas/report.ts';

export const MARKER = 'a1'.repeat(16);
const { signal } = new AbortController();

export const threadAt = (address: object, project?: object, marker = MARKER): any => ({
  address,
  marker,
  project,
  signal,
});

/** A reply as the courier hands it to a connection, by default about a firing alert. */
export function replyWith(given: object, eventFields: object = {}): any {
  const report = Report.parse(given);
  const event: any = {
    type: 'incident_analysis',
    trace_id: 'f'.repeat(32),
    title: report.title,
    status: 'firing',
    labels: {},
    refs: {},
    ...eventFields,
  };
  const section = { agent: 'mine', event, report, traceUrl: undefined };
  return {
    id: 'reply',
    ...section,
    signal,
    document: (maxLength: number) => composeComment([section], maxLength),
  };
}

/** Documents whose every string is made of these pieces of markup. Each real link leads to `https://ok.example/`. */
export function hostileDocuments(pieces: string[]): fc.Arbitrary<Document> {
  const text = fc
    .array(fc.constantFrom(...pieces, ' ', '\n', '\r', 'a', 'é'), { maxLength: 8 })
    .map((parts) => parts.join(''));
  const inline = fc.oneof(
    fc.record({ type: fc.constantFrom('text', 'strong', 'code'), text }),
    fc.record({
      type: fc.constant('link'),
      text,
      url: fc.oneof(
        text.map((path) => `https://ok.example/${path}`),
        fc.constant('javascript:alert(1)'),
      ),
    }),
  );
  const line = fc.array(inline, { maxLength: 4 });
  const block = fc.oneof(
    fc.record({ type: fc.constantFrom('heading', 'paragraph'), content: line }),
    fc.record({ type: fc.constant('list'), items: fc.array(line, { maxLength: 2 }) }),
    fc.record({
      type: fc.constant('table'),
      columns: fc.tuple(text, text),
      rows: fc.array(fc.tuple(line, line), { maxLength: 2 }),
    }),
    fc.record({ type: fc.constant('code'), text, language: text }),
  );
  return fc.array(block, { maxLength: 3 });
}
