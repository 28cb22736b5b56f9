import { z } from 'zod';
import { Grade, Mark } from '../grades.ts';
import { Timestamp } from '../names.ts';

export const Counts = z.object({ right: z.int(), wrong: z.int(), unknown: z.int() });
export type Counts = z.infer<typeof Counts>;

const Group = z.object({
  agent: z.string(),
  verdict: z.string().describe('`none` for a report without one, and `other` for one that is no plain word'),
  project: z.string().optional(),
});

export const Figure = Group.extend(Counts.shape);
export type Figure = z.infer<typeof Figure>;

export const Accuracy = z.object({
  figures: z.array(Figure),
  unread: z.int().describe('Reports of an earlier version that have yet to be read, and are not counted'),
});
export type Accuracy = z.infer<typeof Accuracy>;

export const Ground = z
  .object({
    time: Timestamp,
    grade: Mark,
    user: z.string().optional().describe('Who marked it. Without one, later events have scored it'),
    why: z.string(),
    note: z.string().optional(),
    evidence: z
      .object({ trace_id: z.string(), title: z.string() })
      .optional()
      .describe('The trace that shows it, or that holds the command'),
  })
  .describe("A person's mark, or a score from what happened next");
export type Ground = z.infer<typeof Ground>;

export const Case = Group.extend({
  trace_id: z.string(),
  route: z.string(),
  time: Timestamp,
  title: z.string(),
  grade: Grade,
  mark: Mark.describe('The latest mark, which outweighs any score'),
  why: z.string(),
  grounds: z.array(Ground).describe('Oldest first'),
}).describe('One answer, with its grade');
export type Case = z.infer<typeof Case>;

export const Cases = z.object({
  cases: z.array(Case),
  next: z.string().optional().describe('Pass it as `before` for the next page'),
});
export type Cases = z.infer<typeof Cases>;
