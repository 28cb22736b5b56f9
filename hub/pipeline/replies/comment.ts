import type { Block, Document, Inline } from '../../../schemas/document.ts';
import type { Event } from '../../../schemas/events.ts';
import type { Report } from '../../../schemas/report.ts';
import { composeReport } from '../../../text/compose.ts';
import { counted, shortCommit } from '../../../text/wording.ts';
import { fitDocument, sizeOf } from './fit.ts';

const SMALLEST_SECTION = 600;

export interface Section {
  agent: string;
  event: Event;
  report: Report;
  /** The console's page for the trace, if these readers may have it. */
  traceUrl: string | undefined;
}

function footer({ agent, event, traceUrl }: Section): Block {
  const { build, commit } = event.refs;
  const facts = [
    `Signalbox ${agent}`,
    build && `${build.job} build ${build.number}`,
    commit && shortCommit(commit),
  ];
  const trace: Inline = traceUrl
    ? { type: 'link', text: event.trace_id, url: traceUrl }
    : { type: 'code', text: event.trace_id };
  return {
    type: 'paragraph',
    content: [{ type: 'text', text: `${facts.filter(Boolean).join(' · ')} · trace ` }, trace],
  };
}

/** One comment from the sections of a thread. What needs attention comes first, so a green job never hides a red one. */
export function composeComment(sections: Section[], maxLength: number): Document {
  const ordered = sections.toSorted(
    (a, b) => Number(a.report.all_clear ?? false) - Number(b.report.all_clear ?? false),
  );
  const shown = ordered.slice(0, Math.max(1, Math.floor(maxLength / SMALLEST_SECTION) - 1));
  const hidden = ordered.length - shown.length;
  const ending: Document =
    hidden > 0
      ? [{ type: 'paragraph', content: [{ type: 'text', text: `… and ${counted(hidden, 'more report')}.` }] }]
      : [];

  let room = maxLength - sizeOf(ending);
  const blocks = shown.flatMap((section, index) => {
    const lead: Document = index > 0 ? [{ type: 'rule' }] : [];
    const end = [footer(section)];
    const share = Math.floor(room / (shown.length - index)) - sizeOf([...lead, ...end]);
    const part = [...lead, ...fitDocument(composeReport(section.report), share), ...end];
    room -= sizeOf(part);
    return part;
  });
  return [...blocks, ...ending];
}
