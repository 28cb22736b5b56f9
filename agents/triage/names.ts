import type { TestName } from '../../schemas/test-report.ts';

export { code, listTests, testName } from '../../text/test-names.ts';

export const testId = (test: TestName): string => `${test.class_name}\n${test.name}`;
