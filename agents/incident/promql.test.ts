import { expect, it } from 'vitest';
import { labelList, matcher } from './promql.ts';

it('quotes a label name with dots, and no other', () => {
  expect(labelList(['job', 'service.name'])).toBe('job,"service.name"');
  expect(matcher('service.name', '=', 'cart')).toBe('"service.name"="cart"');
});
