import { BadInput, messageOf } from '../../schemas/errors.ts';
import type { Webhook } from '../../schemas/ports/receive.ts';
import { looksLikeTestReport } from '../kit/reports/index.ts';
import type { NamedBytes } from '../kit/reports/unpack.ts';

const MOST_FILES = 5000;

export interface Upload {
  reports: NamedBytes[];
  logs: NamedBytes[];
  fields: Record<string, string>;
}

/** The body decides whether it is multipart: pipelines often send a content type that says otherwise. */
const boundaryOf = (body: Buffer): string | undefined =>
  /^\s*--([^\r\n]{1,200})\r\ncontent-/i.exec(body.toString('latin1', 0, 300))?.[1];

/** The files of an upload, and the plain fields of its form. */
export async function readUpload({ body }: Webhook): Promise<Upload> {
  const boundary = boundaryOf(body);
  if (!boundary) return { reports: [{ bytes: body }], logs: [], fields: {} };

  const { Busboy } = await import('@fastify/busboy');
  const parts: { field: string; name: string | undefined; chunks: Buffer[] }[] = [];
  await new Promise((resolve, reject) => {
    const parser = new Busboy({
      headers: { 'content-type': `multipart/form-data; boundary="${boundary}"` },
      isPartAFile: () => true,
      limits: { parts: MOST_FILES },
    });
    parser.on('file', (field, stream, name) => {
      const chunks: Buffer[] = [];
      parts.push({ field, name, chunks });
      stream.on('data', (chunk: Buffer) => chunks.push(chunk)).on('error', reject);
    });
    parser.on('partsLimit', () => reject(new Error(`it has more than ${MOST_FILES} parts`)));
    parser.on('error', reject).on('finish', resolve).end(body);
  }).catch((error: unknown) => {
    throw new BadInput(`the multipart body cannot be read: ${messageOf(error)}`);
  });

  const reports: NamedBytes[] = [];
  const logs: NamedBytes[] = [];
  const fields = new Map<string, string>();
  for (const { field, name, chunks } of parts) {
    const bytes = Buffer.concat(chunks);
    if (field === 'log') logs.push({ name: name || field, bytes });
    // `curl -F 'report=<file'` sends a file as a plain field.
    else if (name || bytes.includes('<test') || looksLikeTestReport(bytes))
      reports.push({ name: name || field, bytes });
    else fields.set(field, bytes.toString());
  }
  if (reports.length + logs.length === 0) throw new BadInput('the multipart body holds no file');
  return { reports, logs, fields: Object.fromEntries(fields) };
}
