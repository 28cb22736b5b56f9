import { BadInput } from '../../../../schemas/errors.ts';
import type { Setup } from '../../../policy/setup.ts';
import type { ReadUpload } from '../../../store/test-history/reader.ts';

/** Traces from before outcomes were stored still have their uploads, which name every test. */
export const uploadReader =
  (setup: () => Pick<Setup, 'connections' | 'redact'>): ReadUpload =>
  async ({ connection, endpoint, headers, query, body, encoding }) => {
    const { connections, redact } = setup();
    const webhook = { endpoint, headers, query, body: Buffer.from(body, encoding) };
    try {
      const translation = await connections.get(connection)?.receiver?.translate(webhook);
      const event = translation && 'event' in translation ? translation.event : undefined;
      return event?.type === 'test_result' ? redact(event.tests?.outcomes) : undefined;
    } catch (error) {
      if (error instanceof BadInput) return undefined;
      throw error;
    }
  };
