import { expect, it } from 'vitest';
import { checkFile, loadRules, NO_RULES } from '../index.ts';

const chosen = await loadRules(['.signalbox/review.yml'], async () => 'packs: [spring-layers]');
const rulesOf = (text: string, rules = chosen) =>
  checkFile({ path: 'src/main/java/shop/A.java', text }, rules).findings.map(({ rule }) => rule);

it.each([
  [
    'controller-data-access',
    '@RestController class A { OrderRepository orders; void a() { this.orders.findAll(); } }',
  ],
  [
    'controller-data-access',
    '@Controller class A { @Autowired OrderMapper m; void a() { m.selectById(1); } }',
  ],
  ['upward-dependency', '@Service class A { private final OrderController b; }'],
  ['upward-dependency', '@Repository class A { OrderService b; }'],
  ['web-in-service', '@Service class A { void a(HttpServletRequest request) {} }'],
  ['transactional-controller', '@RestController class A { @Transactional public void a() {} }'],
  ['transactional-private', '@Service class A { @Transactional(readOnly = true) private void a() {} }'],
  [
    'transactional-self-call',
    '@Service class A { public void a() { b(); } @Transactional public void b() {} }',
  ],
])('finds spring-%s, only if the pack is chosen: %s', (rule, text) => {
  expect(rulesOf(text)).toEqual([`spring-${rule}`]);
  expect(rulesOf(text, NO_RULES)).toEqual([]);
});

it.each([
  '@RestController class A { OrderService s; ObjectMapper j; OrderMapper m; void a(HttpServletRequest r) { j.writeValueAsString(m.toDto(s.find())); } }',
  '@Service class A { OrderRepository r; MailService m; @Transactional public void a() { r.save(); b(); } @Transactional public void b() {} }',
  '@Service @Transactional class A { public void a() { b(); } @Transactional public void b() {} }',
  '@Service class A { public void a() { self.b(); template.execute(s -> b()); } @Transactional public void b() {} }',
  '@Repository class A { ExecutorService pool; }',
])('passes %s', (text) => {
  expect(rulesOf(text)).toEqual([]);
});
