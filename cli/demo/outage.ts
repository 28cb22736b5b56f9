/** The shop's made-up metrics, and the alert that they set off. */
import { minutesAgo } from './repository.ts';
import type { MadeUpSeries } from './stand-ins/prometheus.ts';

export const DEPLOYED_MINUTES_AGO = 25;
const METRIC = 'service:failed_orders:rate5m';

/** Calm, until soon after the last deployment. */
const failuresOf = (service: string, height: number): MadeUpSeries => ({
  name: METRIC,
  labels: { service },
  valueAt(seconds) {
    const isAfter = seconds > Date.now() / 1000 - (DEPLOYED_MINUTES_AGO - 2) * 60;
    return (isAfter ? height : 0.3) * (1 + Math.sin(seconds / 97) / 8);
  },
});

export const METRICS = [failuresOf('storefront', 4), failuresOf('checkout', 4.2)];

export function storefrontAlert() {
  const labels = { alertname: 'OrdersFail', service: 'storefront', severity: 'page' };
  const alert = {
    status: 'firing',
    labels,
    annotations: {
      summary: 'Orders with a discount are refused',
      runbook_url: 'https://runbooks.example.com/storefront',
    },
    startsAt: minutesAgo(DEPLOYED_MINUTES_AGO - 12),
    generatorURL: `https://prometheus.example.com/graph?${new URLSearchParams({ 'g0.expr': `${METRIC} > 1` })}`,
  };
  return { version: '4', groupKey: labels.alertname, status: 'firing', alerts: [alert] };
}
