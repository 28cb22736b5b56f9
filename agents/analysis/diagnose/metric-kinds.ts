/** The first that fits a metric's name, with its words apart, decides. */
const KINDS = [
  ['restarts', /restart|oom|\bkill|crash|evict/],
  ['cpu', /cpu|throttl|processor/],
  ['memory', /\bmem|\brss\b|heap|working set|\bswap|\bgc\b/],
  ['disk', /disk|\bfs\b|filesystem|\bio\b|iops|iowait|blkio|storage|volume/],
  ['waiting', /(client|outbound|outgoing|egress|upstream).*(latenc|duration|time)/],
  ['latency', /latenc|\blat\b|duration|delay|elapsed|resp(onse)? time|\b(m?rt|rtt|p\d\d+)\b/],
  ['errors', /\berr|fail|fault|\b5 ?xx|exception|timeout/],
  ['success', /success|\bsucc|availab|\b(up|sr|ready)\b|health/],
  ['pool', /socket|thread|connection|\bfds?\b|queue|pool|goroutine|saturat/],
  ['traffic', /request|\breq|traffic|load|throughput|\b(ops|[qrt]ps|calls|count)\b/],
] as const;

export type MetricKind = (typeof KINDS)[number][0] | 'other';

/** What a service uses up, as opposed to what its callers feel. */
export const INNER: MetricKind[] = ['cpu', 'memory', 'disk', 'restarts', 'pool'];
export const OUTER: MetricKind[] = ['latency', 'errors', 'success'];

export function kindOf(metric: string): MetricKind {
  const words = metric
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, ' ');
  const kind = KINDS.find(([, pattern]) => pattern.test(words))?.[0] ?? 'other';
  // What is left of a resource is in trouble when it falls, so the name gives no direction to rely on.
  return INNER.includes(kind) && /\b(free|avail\w*|idle)\b/.test(words) ? 'other' : kind;
}
