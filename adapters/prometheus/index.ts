import { z } from 'zod';
import { HttpUrl, Secret } from '../../schemas/config/values.ts';
import { defineAdapter } from '../../schemas/ports/adapter.ts';
import { HttpClient, httpSettings } from '../kit/http/client.ts';
import { authorizationOf } from '../kit/http/login.ts';
import { checkQueries, metricTools } from './metrics.ts';
import { ruleTools } from './rules.ts';
import { alertReceiver } from './webhook.ts';

export default defineAdapter({
  settings: z
    .strictObject({
      ...httpSettings,
      user: z.string().min(1).optional().describe('For Basic authentication'),
      token: Secret.optional().describe(
        'A Bearer token or, with a user, the Basic password. It needs only /api/v1/query_range and /api/v1/rules, and /api/v1/query for `signalbox doctor`',
      ),
      tenant: z.string().optional().describe('The X-Scope-OrgID of Mimir or Cortex'),
      rules: z
        .strictObject({
          url: HttpUrl.describe(
            'vmalert, or https://GRAFANA/api/prometheus/grafana. Tested against a stand-in only',
          ),
          token: Secret.optional().describe('A Bearer token for it'),
        })
        .optional()
        .describe('Where alerting rules are listed, if not at url: vmalert, or Grafana'),
      timestampHeader: z
        .string()
        .default('X-Grafana-Alerting-Timestamp')
        .describe("The header with Grafana's signed timestamp"),
    })
    .refine(
      ({ user, token }) => user === undefined || token !== undefined,
      'a user needs its password in token',
    ),

  connect({ url, tenant, timestampHeader, rules, ...settings }) {
    const receiver = alertReceiver(timestampHeader);
    if (!url) return { receiver };

    const headers = () => ({ ...authorizationOf(settings), ...(tenant && { 'x-scope-orgid': tenant }) });
    const http = new HttpClient({ ...settings, url, service: 'Prometheus', headers });
    const ruler = rules
      ? new HttpClient({
          ...settings,
          url: rules.url,
          service: 'The list of rules',
          headers: () => authorizationOf(rules),
        })
      : http;
    return {
      receiver,
      tools: { ...metricTools(http), ...ruleTools(ruler) },
      check: () => checkQueries(http),
    };
  },
});
