import { z } from 'zod';
import type { JobReport } from '../kit/forge/ci/ci.ts';
import { type Run, reportOf } from '../kit/reports/runs.ts';

const Text = z.string().catch('');

const OUTCOMES = { success: 'passed', skipped: 'skipped', failed: 'failed', error: 'failed' } as const;

const Case = z
  .object({
    status: z.enum(['success', 'skipped', 'failed', 'error']),
    classname: Text,
    name: Text,
    file: Text,
    // GitLab keeps the body of a failure here, and drops its message.
    system_output: Text,
    stack_trace: Text,
  })
  .transform(
    ({ status, classname, name, file, system_output, stack_trace }): Run => ({
      class_name: classname,
      name,
      outcome: OUTCOMES[status],
      facts: () => ({ file, details: `${system_output}\n${stack_trace}` }),
    }),
  );

/** What GitLab has read from `artifacts:reports:junit`. Each job has a suite, but those of `parallel: N` share one. */
export const PipelineReport = z
  .object({ test_suites: z.array(z.object({ name: Text, test_cases: z.array(Case).default([]) })) })
  .transform(({ test_suites }): JobReport[] =>
    test_suites
      .filter(({ test_cases }) => test_cases.length > 0)
      .map(({ name, test_cases }) => ({ name, tests: reportOf(test_cases) })),
  );

/** A suite has the name of its job, which may have lost its "1/3" or ": [linux]". */
export const isSuiteOf = (suite: string, job: string): boolean =>
  job.startsWith(suite) && /^(?:|[\s:]+(?:\d+[\s:/\\]+\d+|\[.*\]))$/.test(job.slice(suite.length));
