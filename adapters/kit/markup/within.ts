import type { Document } from '../../../schemas/document.ts';
import type { Reply } from '../../../schemas/ports/reply.ts';

/** Renders a reply within a service's limit. Escaping adds an unknown amount, so it shortens until the result fits. */
export function renderWithin(
  limit: number,
  reply: Pick<Reply, 'document'>,
  render: (document: Document) => string,
): string {
  for (let room = limit; ; room = Math.floor(room * 0.7)) {
    const text = render(reply.document(room));
    if (text.length <= limit || room === 0) return text;
  }
}
