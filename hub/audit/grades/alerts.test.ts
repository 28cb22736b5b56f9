import { expect, test } from 'vitest';
import { RECOVERY } from '../../../schemas/grades.ts';
import { Report } from '../../../schemas/report.ts';
import { byRollback } from './alerts.ts';

/** Times are in minutes from the firing of the alert. */
const ms = (minute: number) => Date.UTC(2026, 2, 1) + minute * 60_000;
const at = (minute: number) => new Date(ms(minute)).toISOString();

const deployed = (
  version: string,
  minute: number,
  { environment = 'production', service = 'cart' } = {},
) => ({
  version,
  environment,
  production: environment === 'production',
  timestamp: at(minute),
  refs: { service },
});
const RELEASES = [deployed('v0', -2000), deployed('v1', -1000), deployed('v2', -5)];
const ROLLBACK = deployed('v1', 20);

const alert = ({ began = 0, ended = undefined, pod = 'a', expression = 'up == 0' }: any = {}) => ({
  status: ended === undefined ? 'firing' : 'resolved',
  labels: { alertname: 'Slow', pod },
  starts_at: at(began),
  ends_at: ended === undefined ? undefined : at(ended),
  expression,
});
const told = (minute: number, alerts: object[], reports: object[] = []) => ({
  event: { trace_id: 'later', timestamp: at(minute), alerts },
  reports,
});
const resolved = (ended: number, options = {}) => told(ended, [alert({ ended, ...options })]);
const recovered = (minute: number) => ({
  report: { evidence: [{ marks: [{ time: ms(minute) / 1000, label: RECOVERY }] }] },
});

const gradeOf = (deployments: object[], later: object[], { alerts = [alert()], now = 500 } = {}) =>
  byRollback({
    event: { alerts },
    report: Report.parse({ title: 'v2', cause: { key: 'release', service: 'cart', since: at(-5) } }),
    deployments: [...deployments, ...RELEASES],
    later,
    heardUntil: ms(now),
  } as any)?.grade;

test('a rollback that ends the alert bears the blame out, and one that does not refutes it', () => {
  expect(gradeOf([ROLLBACK], [resolved(25)])).toBe('right');
  expect(gradeOf([ROLLBACK], [resolved(200)])).toBe('wrong');
  expect(gradeOf([ROLLBACK], [told(90, [alert(), alert({ began: 90, pod: 'b' })])])).toBe('wrong');
  expect(gradeOf([deployed('v0', 20)], [resolved(200)])).toBe('wrong');
});

test.each([
  ['it ended by itself', [], [resolved(25)]],
  ['it went on, and nothing was rolled back', [], [resolved(200)]],
  ['it ended before the rollback', [ROLLBACK], [resolved(15)]],
  ['it ended as the rollback did', [ROLLBACK], [resolved(20.5)]],
  ['it ended neither soon nor late', [ROLLBACK], [resolved(50)]],
  ['nothing more was heard', [ROLLBACK], []],
  ['the metric had recovered before', [ROLLBACK], [told(23, [alert({ ended: 23 })], [recovered(17)])]],
  ['it came back', [ROLLBACK], [resolved(25), told(40, [alert({ began: 40 })])]],
  ['a new release ended it', [deployed('v3', 20)], [resolved(25)]],
  ['a new release came between', [ROLLBACK, deployed('v3', 22)], [resolved(25)]],
  ['the release was deployed again', [ROLLBACK, deployed('v2', 30)], [resolved(200)]],
  ['two releases were undone', [deployed('v0', 20)], [resolved(25)]],
  ['staging was rolled back', [deployed('v1', 20, { environment: 'staging' })], [resolved(25)]],
  ['another service was rolled back', [deployed('v1', 20, { service: 'mail' })], [resolved(25)]],
  ['the rollback came before the alert', [deployed('v1', -2)], [resolved(5)]],
  ["another pod's alert ended", [ROLLBACK], [resolved(25, { pod: 'b' })]],
  ['a later firing ended', [ROLLBACK], [resolved(200, { began: 150 })]],
])('nothing is shown if %s', (_, deployments, later) => {
  expect(gradeOf(deployments, later)).toBeUndefined();
});

test('it waits to see whether the alert stays away', () => {
  expect(gradeOf([ROLLBACK], [resolved(25)], { now: 40 })).toBeUndefined();
});

test('an alert on a long window may outlast a good rollback by as much', () => {
  const alerts = [alert({ expression: 'rate(errors[5m]) > 1 and rate(errors[2h30m]) > 1' })];
  expect(gradeOf([ROLLBACK], [resolved(200)], { alerts })).toBeUndefined();
  expect(gradeOf([ROLLBACK], [resolved(240)], { alerts })).toBe('wrong');
});

test("a notification's alerts must agree", () => {
  const alerts = [alert(), alert({ pod: 'b' })];
  expect(gradeOf([ROLLBACK], [resolved(25), resolved(26, { pod: 'b' })], { alerts })).toBe('right');
  expect(gradeOf([ROLLBACK], [resolved(25), resolved(200, { pod: 'b' })], { alerts })).toBeUndefined();
});

test('a notification about ten thousand pods is scored without comparing each with each', () => {
  const pods = (more = {}) => Array.from({ length: 10_000 }, (_, pod) => alert({ pod: `${pod}`, ...more }));
  expect(gradeOf([ROLLBACK], [told(25, pods({ ended: 25 }))], { alerts: pods() })).toBe('right');
});
