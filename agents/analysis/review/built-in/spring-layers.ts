import type { SgNode } from '@ast-grep/napi';
import type { TreeRule } from './tree-rules.ts';

const CONTROLLER = /@([\w.]+\.)?(Rest)?Controller\b/;
const SERVICE = /@([\w.]+\.)?Service\b/;
const REPOSITORY = /@([\w.]+\.)?Repository\b/;
const TRANSACTIONAL = /@([\w.]+\.)?Transactional\b/;
const DATA_ACCESS =
  /(Repository|Repo|Dao|DAO|Mapper|JdbcTemplate|JdbcClient|EntityManager|MongoTemplate)(<.*)?$/s;
/** Jackson's, MapStruct's and their like touch no database. */
const OTHER_MAPPER = /^(Object|Json|Xml|YAML|Csv|Model|Dozer\w*)Mapper$|(Dto|DTO)Mapper$/;
const CONVERTS = /^(to|as|from|map|convert)([A-Z]|$)|[a-z]To[A-Z]|(Dto|DTO)/;

const textAt = (node: SgNode, field: string): string => node.field(field)?.text() ?? '';
const ofKind = (node: SgNode | null, kind: string): SgNode[] =>
  node?.namedChildren().filter((each) => each.is(kind)) ?? [];
const modifiersOf = (node: SgNode): string => ofKind(node, 'modifiers')[0]?.text() ?? '';
const membersOf = (type: SgNode, kind: string): SgNode[] => ofKind(type.field('body'), `${kind}_declaration`);
const callsIn = (node: SgNode): SgNode[] => node.findAll({ rule: { kind: 'method_invocation' } });

const classes = (root: SgNode, annotation = /^/): SgNode[] =>
  root.findAll({ rule: { kind: 'class_declaration' } }).filter((each) => annotation.test(modifiersOf(each)));

const fieldsOfType = (type: SgNode, pattern: RegExp): SgNode[] =>
  membersOf(type, 'field').filter((field) => pattern.test(textAt(field, 'type')));

const transactionalOn = (node: SgNode): SgNode[] =>
  ofKind(node, 'modifiers').flatMap((each) =>
    each.namedChildren().filter((annotation) => TRANSACTIONAL.test(annotation.text())),
  );

function callsOfDataAccess(controller: SgNode): SgNode[] {
  const names = fieldsOfType(controller, DATA_ACCESS)
    .filter((field) => !OTHER_MAPPER.test(textAt(field, 'type')))
    .flatMap((field) => ofKind(field, 'variable_declarator').map((each) => textAt(each, 'name')));
  if (names.length === 0) return [];
  return callsIn(controller).filter(
    (call) =>
      names.includes(textAt(call, 'object').replace(/^this\./, '')) && !CONVERTS.test(textAt(call, 'name')),
  );
}

/** A private method may be called from a transaction, so only public callers count. */
function callsPastTheProxy(type: SgNode): SgNode[] {
  if (!TRANSACTIONAL.test(type.text()) || TRANSACTIONAL.test(modifiersOf(type))) return [];
  const methods = membersOf(type, 'method').map((node) => ({
    node,
    name: textAt(node, 'name'),
    modifiers: modifiersOf(node),
  }));
  const plain = methods.filter(({ modifiers }) => !TRANSACTIONAL.test(modifiers));
  const transactional = new Set(methods.map(({ name }) => name));
  for (const { name } of plain) transactional.delete(name);
  return (
    plain
      .filter(({ modifiers }) => /\bpublic\b/.test(modifiers))
      .flatMap(({ node }) => callsIn(node))
      .filter((call) => transactional.has(textAt(call, 'name')) && /^(this)?$/.test(textAt(call, 'object')))
      // A lambda may be handed to a `TransactionTemplate`.
      .filter((call) => !call.ancestors().some((each) => each.is('lambda_expression')))
  );
}

const spring = { language: 'java', severity: 'warning', productionOnly: true } as const;

/** For services in three layers: controllers call services, which own the transactions and call repositories. */
export const SPRING_LAYERS: TreeRule[] = [
  {
    ...spring,
    id: 'spring-controller-data-access',
    message: 'A controller reaches the database directly. Go through a service, which owns the transaction.',
    sign: /\w/,
    find: (root) => classes(root, CONTROLLER).flatMap(callsOfDataAccess),
  },
  {
    ...spring,
    id: 'spring-upward-dependency',
    message: 'This class depends on a layer above its own. Move what both need into the lower layer.',
    sign: /Controller|Service/,
    find: (root) =>
      [
        ...classes(root, SERVICE).flatMap((each) => fieldsOfType(each, /Controller$/)),
        ...classes(root, REPOSITORY).flatMap((each) =>
          fieldsOfType(each, /(Controller|(?<!Executor|Conversion)Service(Impl)?)$/),
        ),
      ].flatMap((field) => field.field('type') ?? []),
  },
  {
    ...spring,
    id: 'spring-web-in-service',
    message:
      'A service or repository takes the HTTP request or response. Let the controller pass the values.',
    sign: /HttpServlet|HttpSession/,
    find: (root) =>
      [...classes(root, SERVICE), ...classes(root, REPOSITORY)].flatMap((each) =>
        each.findAll({
          rule: {
            kind: 'type_identifier',
            regex: '^Http(Servlet(Request|Response)|Session)$',
            inside: { kind: 'formal_parameter' },
          },
        }),
      ),
  },
  {
    ...spring,
    id: 'spring-transactional-controller',
    message: 'A controller opens a transaction. Move `@Transactional` to the service.',
    sign: TRANSACTIONAL,
    find: (root) =>
      classes(root, CONTROLLER).flatMap((each) =>
        [each, ...membersOf(each, 'method')].flatMap(transactionalOn),
      ),
  },
  {
    ...spring,
    id: 'spring-transactional-private',
    message: 'Spring’s proxies ignore `@Transactional` on a private or static method.',
    sign: TRANSACTIONAL,
    find: (root) =>
      classes(root)
        .flatMap((each) => membersOf(each, 'method'))
        .filter((method) => /\b(private|static)\b/.test(modifiersOf(method)))
        .flatMap(transactionalOn),
  },
  {
    ...spring,
    id: 'spring-transactional-self-call',
    message:
      'A call within the class bypasses Spring’s proxy, so this method’s `@Transactional` starts no transaction.',
    sign: /\(/,
    find: (root) => classes(root).flatMap(callsPastTheProxy),
  },
];
