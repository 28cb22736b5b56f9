import { z } from 'zod';
import type { AddressOf } from '../../schemas/address.ts';
import { NotFound, Refused } from '../../schemas/errors.ts';
import type { Event } from '../../schemas/events.ts';
import type { Comments, Posted, Reply, Thread } from '../../schemas/ports/reply.ts';
import { oneLine } from '../../text/wording.ts';
import { isOver } from '../kit/payload/status.ts';
import { issuePath, type JiraApi, unless } from './api.ts';
import type { Issue } from './issue.ts';
import { DOUBLE, markerLabel, OUR_TICKET, RESOLVED, slug } from './labels.ts';
import type { TicketSettings } from './settings.ts';
import { wikiOf } from './text/render.ts';
import { issuesLabelled } from './ticket-search.ts';
import { transition } from './transitions.ts';

const LONGEST_SUMMARY = 255;
const Created = z.object({ key: z.string() });

const isClosed = ({ fields }: Issue) => fields.status?.statusCategory?.key === 'done';
const textOf = (reply: Reply) => ({
  summary: oneLine(reply.event.title, LONGEST_SUMMARY),
  description: wikiOf(reply),
});

function labelsOf({ marker, project }: Thread, event: Event): string[] {
  const { alertname, severity } = event.type === 'incident_analysis' ? event.labels : {};
  const topics = [project?.jiraLabels?.[0], alertname, severity, event.refs.service].map((text) =>
    slug(text ?? ''),
  );
  return [...new Set([OUR_TICKET, markerLabel(marker), ...topics, isOver(event) ? RESOLVED : ''])].filter(
    Boolean,
  );
}

/** A topic, such as an incident, is one ticket, whose summary and description show the latest report. */
export class Tickets implements Comments<AddressOf<'topic'>> {
  constructor(
    private readonly api: JiraApi,
    private readonly settings: TicketSettings,
    readonly settleMs: number,
  ) {}

  async find(thread: Thread): Promise<Posted[]> {
    const isStranger = await this.api.strangers(thread.signal);
    const labelled = await issuesLabelled(
      this.api,
      this.#projectOf(thread),
      markerLabel(thread.marker),
      thread.signal,
    );
    // A person's clone has the labels too. Closed tickets are earlier incidents, not doubles.
    const ours = labelled.filter(({ fields }) => !isStranger(fields.creator));
    const open = ours.filter((ticket) => !isClosed(ticket));
    const latest = ours.filter(({ fields }) => !fields.labels.includes(DOUBLE)).slice(-1);
    const current = open.length > 0 ? open : latest.filter((ticket) => this.#isRecent(ticket));
    return current.map(({ key }) => this.#posted(key));
  }

  async create(thread: Thread, reply: Reply): Promise<Posted> {
    const { project, signal } = thread;
    const component = project?.jiraComponents?.[0];
    const { labels: ownLabels, ...ownFields } = this.settings.fields;
    const fields = {
      issuetype: { name: this.settings.issueType },
      ...(component && { components: [{ name: component }] }),
      ...ownFields,
      project: { key: this.#projectOf(thread) },
      ...textOf(reply),
      labels: [...labelsOf(thread, reply.event), ...[ownLabels ?? []].flat().map(String).map(slug)],
    };
    const { key } = await this.api.http.json(Created, {
      method: 'POST',
      path: 'rest/api/2/issue',
      json: { fields },
      signal,
    });
    // The key must be remembered even if the workflow refuses, or a retry would open a second ticket.
    if (isOver(reply.event)) await this.#resolve(key, signal).catch(unless(Refused));
    return this.#posted(key);
  }

  async update({ signal }: Thread, { id: key }: Posted, reply: Reply): Promise<void> {
    const ticket = await this.api.issue(key, signal);
    const closed = ticket && isClosed(ticket) ? ticket : undefined;
    if (!isOver(reply.event)) {
      if (closed) await this.#reopen(closed, signal);
      return this.#edit(key, textOf(reply), [{ remove: RESOLVED }], signal);
    }

    const marking = this.#edit(key, textOf(reply), [{ add: RESOLVED }], signal);
    // Many workflows lock a closed ticket, and whoever closed it needs no telling.
    if (closed) return marking.catch(unless(Refused));
    await marking;
    await this.#resolve(key, signal);
  }

  /** Deleting needs a permission that few would give. The marker goes last, so that a retry still finds the double. */
  async remove({ marker, signal }: Thread, { id: key }: Posted): Promise<void> {
    await this.#edit(
      key,
      { description: 'Signalbox opened this ticket twice. The older one is kept up to date.' },
      [{ add: DOUBLE }],
      signal,
    );
    const goal = {
      state: 'closed',
      name: this.settings.resolveTransition,
      resolution: /duplicate/i,
    } as const;
    await transition(this.api, key, goal, signal).catch(unless(Refused));
    await this.#edit(key, {}, [{ remove: markerLabel(marker) }], signal).catch(unless(Refused));
  }

  async #edit(key: string, fields: object, labels: object[], signal: AbortSignal): Promise<void> {
    await this.api.http.send({
      method: 'PUT',
      path: issuePath(key),
      json: { fields, update: { labels } },
      signal,
    });
  }

  async #resolve(key: string, signal: AbortSignal): Promise<void> {
    const name = this.settings.resolveTransition;
    if (name) await transition(this.api, key, { state: 'closed', name }, signal);
  }

  /** Nobody would see news in a closed ticket, so one that stays closed gives way to a new one. */
  async #reopen(ticket: Issue, signal: AbortSignal): Promise<void> {
    const goal = { state: 'open', name: this.settings.reopenTransition } as const;
    const isReopened =
      this.#isRecent(ticket) && (await transition(this.api, ticket.key, goal, signal).catch(unless(Refused)));
    if (!isReopened) throw new NotFound(`${ticket.key} is closed for good`);
  }

  #isRecent({ fields }: Issue): boolean {
    const closedAt = fields.resolutiondate ?? fields.updated;
    return closedAt === undefined || Date.now() - Date.parse(closedAt) < this.settings.reopenWithin;
  }

  #projectOf({ project }: Thread): string {
    const key = project?.jiraProject ?? this.settings.project;
    if (!key)
      throw new Refused(
        "a ticket needs a Jira project: set the project's jiraProject, or the connection's tickets.project",
      );
    return key.toUpperCase();
  }

  #posted(key: string): Posted {
    return { id: key, url: this.api.urlOf(key) };
  }
}
