import { z } from 'zod';
import { Labels } from '../../schemas/names.ts';
import type { ToolHandlers } from '../../schemas/ports/tools.ts';
import type { HttpClient } from '../kit/http/client.ts';

const Rule = z.object({ name: z.string(), query: z.string().default(''), labels: Labels.nullish() });
const Groups = z.object({
  data: z.object({ groups: z.array(z.object({ rules: z.array(Rule).nullish() })) }),
});

/** Prometheus, Mimir's ruler, vmalert and Grafana all list their rules in this form. */
export const ruleTools = (http: HttpClient): ToolHandlers => ({
  async alert_rules({ name }, { signal }) {
    // Older servers ignore the filters.
    const query = { type: 'alert', 'rule_name[]': name, exclude_alerts: 'true' };
    const { groups } = (await http.json(Groups, { path: 'api/v1/rules', query, signal })).data;
    const rules = groups
      .flatMap(({ rules }) => rules ?? [])
      .filter((rule) => rule.name === name && rule.query);
    return { rules: rules.map(({ query, labels }) => ({ expression: query, labels: labels ?? {} })) };
  },
});
