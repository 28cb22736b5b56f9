import type { z } from 'zod';
import type { ProjectMatching } from '../config/claims.ts';
import type { Connection } from './adapter.ts';
import type { Log } from './log.ts';
import type { OwnTool } from './own-tools.ts';

declare module './adapter.ts' {
  interface Connection {
    /** Further tools, which agents call as `CONNECTION.NAME`. */
    ownTools?: Record<string, OwnTool>;
  }
}

export interface Adapter<
  Settings extends z.ZodType = z.ZodType,
  Shape extends z.ZodRawShape = z.ZodRawShape,
> {
  /** A connection's settings, less `type`, `module` and `webhookSecret`. */
  settings: Settings;
  /** Without it, events find their project by their repository, service or labels. */
  projects?: ProjectMatching<Shape>;
  /** Calls nobody and starts nothing: it runs at each reload, and for commands such as `doctor`. */
  connect(settings: z.output<Settings>, context: { name: string; log: Log }): Connection;
}

/**
 * Declares an adapter, and types its settings. Make it the module's default export.
 *
 * @example
 * export default defineAdapter({
 *   settings: z.strictObject({ ...httpSettings, url: HttpUrl }),
 *   connect(settings) {
 *     const http = new HttpClient({ ...settings, service: 'Chat' });
 *     const send = async ({ document, signal }) => {
 *       await http.send({ method: 'POST', json: { text: renderPlain(document(4000)) }, signal });
 *     };
 *     return { outlet: { send } };
 *   },
 * });
 */
export const defineAdapter = <Settings extends z.ZodType, Shape extends z.ZodRawShape>(
  adapter: Adapter<Settings, Shape>,
) => adapter;
