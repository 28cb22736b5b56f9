import { z } from 'zod';
import type { Address } from '../address.ts';
import type { ProjectMatching } from '../config/claims.ts';
import type { Project } from '../config/project.ts';
import type { Event } from '../events.ts';
import type { Log } from './log.ts';
import type { OwnTool } from './own-tools.ts';
import type { Receiver, Translation } from './receive.ts';
import type { CommentsByKind, Outlet, Statuses } from './reply.ts';
import type { ToolHandlers } from './tools.ts';

/** One line of `signalbox doctor`. */
export const Check = z.object({
  subject: z.string(),
  ok: z.boolean(),
  detail: z.string().describe('What was found and, on a failure, how to fix it'),
});
export type Check = z.infer<typeof Check>;

export interface Discovery {
  repositories?: { name: string; url: string }[];
  jobs?: { name: string; repositoryUrls: string[] }[];
}

/** One configured outside system. It offers only the ports that its settings make possible. */
export interface Connection {
  receiver?: Receiver;
  tools?: ToolHandlers;
  /** Further tools, which agents call as `CONNECTION.NAME`. */
  ownTools?: Record<string, OwnTool>;
  comments?: CommentsByKind;
  outlet?: Outlet;
  /** Set if this forge reads the patterns in CODEOWNERS as regular expressions, and not as globs. */
  ownerPatterns?: 'regex';
  statuses?: Statuses;
  /**
   * Adds what the webhook left out, before a run. The hub asks the event's source, then the project's forge.
   * Returns the same object when it has nothing to add.
   */
  complete?(event: Event, project: Project | undefined, signal: AbortSignal): Promise<Event>;
  /** What happened since a time, with the identities that its webhooks would have had. */
  missed?(since: Date, projects: Project[], signal: AbortSignal): AsyncIterable<Translation>;
  /** As `missed`, for one project's builds. The hub asks only once this connection has told it of one. */
  missedBuilds?(since: Date, project: Project, signal: AbortSignal): AsyncIterable<Translation>;
  /** Whether the user may push to the repository of this thread. */
  isMaintainer?(user: string, address: Address, signal: AbortSignal): Promise<boolean>;
  /** Whether the commit is one of this pull request's. */
  hasCommit?(address: Address, commit: string, signal: AbortSignal): Promise<boolean>;
  /** The number of the pull request that brought a commit into its target. */
  mergedPullRequest?(repository: string, commit: string, signal: AbortSignal): Promise<number | undefined>;
  /** The Authorization header for cloning this URL, if it is on this connection's own host. */
  cloneAuthorization?(url: string): Promise<string | undefined>;
  check?(projects: Project[]): Promise<Check[]>;
  discover?(): Promise<Discovery>;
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
