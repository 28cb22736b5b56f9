import { expect, test } from 'vitest';
import { startSink } from '../../test/support/http.ts';
import adapter from './index.ts';
import { expressionIn } from './link.ts';

test.each([
  'http://prometheus/graph?g0.expr=up+%3D%3D+0&g0.tab=1',
  '/graph?g0.expr=up+%3D%3D+0&g0.tab=1',
  'prometheus:9090/graph?g0.expr=up+%3D%3D+0#top',
  'http://victoria/vmui/#/?g0.expr=up%20%3D%3D%200',
  `/explore?left=${encodeURIComponent('{"queries":[{"refId":"A","expr":"up == 0"}]}')}`,
])('finds the expression in %s', (link) => expect(expressionIn(link)).toBe('up == 0'));

test('finds none in a link to an alert’s page', () => {
  for (const link of ['http://vmalert/vmalert/alert?group_id=1&alert_id=2', '?left={"expr":"\\x"}', null])
    expect(expressionIn(link)).toBeUndefined();
});

test('asks for rules where the config says, with that place’s own token', async () => {
  const rules = [
    { name: 'Down', query: 'up == 0', labels: null },
    { name: 'Other', query: 'a' },
  ];
  const ruler = await startSink(() => ({
    body: JSON.stringify({ data: { groups: [{ rules }, { rules: null }] } }),
  }));
  const settings = {
    url: `${ruler.url}/metrics`,
    token: 'for-metrics',
    rules: { url: `${ruler.url}/ruler`, token: 'for-rules' },
  };
  const { tools } = adapter.connect(adapter.settings.parse(settings), { name: 'alerts' });

  expect(await tools.alert_rules({ name: 'Down' }, {})).toEqual({
    rules: [{ expression: 'up == 0', labels: {} }],
  });
  expect(ruler.requests).toMatchObject([
    {
      url: expect.stringMatching(/^\/ruler\/api\/v1\/rules/),
      headers: { authorization: 'Bearer for-rules' },
    },
  ]);
});
