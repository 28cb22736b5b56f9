import { z } from 'zod';

/** The `source.component` of an event that someone asked for through MCP. It says nothing about the pipeline. */
export const EDITOR = 'mcp';

const Line = z.int().positive();

export const EditorFile = z.object({
  file: z.string().min(1).max(4096).describe('Its path from the root of the repository'),
  content: z
    .string()
    .max(1_000_000)
    .optional()
    .describe("The editor's buffer, saved or not. Left out, the file is read from the default branch"),
});

export const Latitude = z
  .enum(['tidy', 'simplify', 'optimize', 'rewrite'])
  .describe('How much may change, from names and layout alone to the whole design. "optimize" unless set');
export type Latitude = z.infer<typeof Latitude>;

export const CodeRequest = EditorFile.extend({
  task: z.enum(['generate_code', 'generate_test', 'optimize_code']),
  instruction: z.string().max(10_000).optional().describe('What is wanted, in words'),
  latitude: Latitude.optional(),
  cursor: z.object({ line: Line }).optional().describe('Lines count from 1'),
  selection: z
    .object({ start_line: Line, end_line: Line })
    .refine(({ start_line, end_line }) => start_line <= end_line, 'it ends before it starts')
    .optional()
    .describe('Whole lines, both ends included'),
});
export type CodeRequest = z.infer<typeof CodeRequest>;
