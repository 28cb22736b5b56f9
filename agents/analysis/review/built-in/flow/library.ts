import type { Call } from './scope.ts';
import {
  constant,
  either,
  HARMLESS,
  holesIn,
  isTainted,
  joined,
  listOf,
  type Part,
  textOf,
  UNKNOWN,
  type Value,
} from './value.ts';

const words = (list: string): RegExp => new RegExp(`^(?:${list.trim().split(/\s+/).join('|')})$`);

/** Functions whose result holds what they were given. Any other may be a sanitiser, and ends the trail. */
const CONVERTERS = words(`
  str bytes bytearray String string Buffer\\.from String\\.(?:valueOf|copyValueOf) dedent textwrap\\.dedent
  (?:JSON\\.parse|JSON\\.stringify|json\\.loads?|json\\.dumps) (?:sqlalchemy\\.(?:sql\\.)?|sa\\.|.*db\\.)?text
  decodeURI(?:Component)? unescape atob (?:.*\\.)?(?:unquote(?:_plus)?|QueryUnescape|PathUnescape|URLDecoder\\.decode)
  (?:.*\\.)?(?:\\w*b64decode|decodebytes|unhexlify|fromhex|a2b_base64|decompress|DecodeString|decodeBase64)
  (?:.*\\.)?Base64\\..*decode (?:io\\.)?(?:BytesIO|StringIO) (?:io|ioutil)\\.ReadAll json\\.NewDecoder
  strings\\.(?:Trim\\w*|ToLower|ToUpper|Split|Fields|NewReader) bytes\\.NewBufferString
  (?:ByteArray|Buffered|Data|GZIP)InputStream InputStreamReader (?:Buffered|String)Reader
  IOUtils\\.to(?:String|ByteArray) StreamUtils\\.copyTo\\w+ StringUtils\\.(?:trim\\w*|default\\w+)
  Objects\\.(?:toString|requireNonNull\\w*) Optional\\.of\\w* URL(?:SearchParams)? (?:url|querystring|qs)\\.parse
  Object\\.(?:values|keys|entries) (?:Vue\\.|vue\\.)?ref list tuple sorted`);

const CONCATENATORS = words(
  'fmt\\.Sprint(?:ln)? (?:os\\.)?path\\.(?:join|resolve|Join) filepath\\.Join Paths\\.get',
);
const FORMATTERS = words(
  'String\\.format MessageFormat\\.format fmt\\.Sprintf util\\.format (?:.*\\.)?sprintf',
);
const LISTS = words('(?:List|Set|Stream)\\.of Arrays\\.asList Array\\.of');
const EMPTY_LISTS = words('ArrayList LinkedList make');
const BUILDERS = words('String(?:Builder|Buffer)');

/** Methods that leave their receiver's text, for our purposes, as it is. */
const KEEPS_TEXT =
  /^([lr]?strip|trim|stripIndent|to_?String|String|encode|decode|getBytes|intern|(to)?(lower|upper)(Case)?|toArray|stream|bindparams)$/i;
const SANITISER =
  /(?<!un|d)esc|(?<!un)quot|saniti[sz]|literal|encodeFor|clean|(?<!un)safe|secure|valid|slug|hash|digest|hex|uuid|placeholder/i;
const NOT_TEXT =
  /^(int|float|bool|len|length|size|count|ok|round|floor|ceil|abs|min|max|valueOf|Number|Boolean|BigInt|Itoa|Atoi|(last)?indexOf|now|strftime|isoformat|toISOString|toFixed|ordinal|(parse|Parse|Format|get|to|as|Query|Params)(Int|Integer|Uint|Long|Float|Double|Bool|Boolean|Time)\w*|(int|long)Value)$/;
/** Members of a typed object that are numbers, dates or enums more often than text. */
const SELDOM_TEXT =
  /(^|[a-z_])(Ids?|IDs?)$|(^|_|get)(ids?|page\w*|limit|offset|age|year|amount|price|quantity)$|(count|size|num|number|date|time|status|type)$/i;
const SETTINGS = /(^|\.)(env|environ|getenv|config|conf|settings?)(\.|$)/i;

const PLACEHOLDER = /(%%|%(?:\(\w+\)|\d\$|\[\d\])?[-+#0\d.]*[a-zA-Z])/;
const BRACES = /(\{\{|\}\}|\{[\w.]*(?:[!:][^{}]*)?\})/;

/** The holes of a value, without the text around them. */
const someOf = (value: Value): Value => (holesIn(value).length > 0 ? { parts: holesIn(value) } : HARMLESS);

/** What a member, or a method that we know nothing about, gives. */
export function memberOf(object: Value, name: string): Value {
  const known = object.fields?.get(name) ?? (/^\d+$/.test(name) ? object.items?.[Number(name)] : undefined);
  if (known) return known;
  // A request's field that is called `size` holds whatever was sent.
  if (isTainted(object)) return /^(length|ok)$/.test(name) ? HARMLESS : someOf(object);
  if (NOT_TEXT.test(name)) return HARMLESS;
  if (object.members) return SELDOM_TEXT.test(name) ? HARMLESS : { parts: [object.members] };
  const isFixed = holesIn(object).every(({ origin }) => origin === 'harmless');
  return isFixed || isConstantName(name) || SETTINGS.test(object.path ?? '') ? HARMLESS : UNKNOWN;
}

export const isConstantName = (name: string): boolean => /^_*[A-Z][A-Z\d_]+$/.test(name);

/** Any one element of a collection. */
export const elementOf = (collection: Value): Value =>
  collection.fields ? someOf(joined([...collection.fields.values()])) : someOf(collection);

export function formatted(
  template: Value,
  { args, named }: Omit<Call, 'path'>,
  placeholder = PLACEHOLDER,
): Value {
  if (!placeholder.test(textOf(template))) return joined([template, ...args, ...named.values()], ' ');
  let next = 0;
  function filled(slot: string): Part[] {
    if (/^(%%|%n|\{\{|\}\})$/.test(slot)) return [slot.slice(1)];
    const [, inBraces, inBrackets, fromOne] = /^(?:\{(\w+)|%\((\w+)|%\[?(\d)[$\]])/.exec(slot) ?? [];
    const name = inBraces ?? inBrackets;
    const value = name
      ? (named.get(name) ?? args[Number(name)])
      : args[fromOne ? Number(fromOne) - 1 : next++];
    return (/^%.*[dfxti]$|:.*[df]\}$/.test(slot) ? HARMLESS : (value ?? HARMLESS)).parts;
  }
  const parts = template.parts.flatMap((part) =>
    typeof part === 'string'
      ? part.split(placeholder).flatMap((piece, at) => (at % 2 ? filled(piece) : [piece]))
      : [part],
  );
  return joined([{ parts }]);
}

export const appended = (base: Value, values: Value[]): Value =>
  base.items
    ? listOf([...base.items, ...values.flatMap((value) => value.items ?? [value])])
    : joined([base, ...values]);

function replaced(text: Value, [pattern, replacement = HARMLESS]: Value[]): Value {
  const sought = textOf(pattern);
  if (holesIn(replacement).length > 0 && sought)
    return {
      parts: joined(
        text.parts.map((part) =>
          typeof part === 'string' ? pastedInto(part, sought, replacement) : { parts: [part] },
        ),
      ).parts,
    };
  const removesDanger = /\[\^|\\[WD]|['";\0]/.test(sought);
  return removesDanger && textOf(text).startsWith('\0') ? HARMLESS : { parts: text.parts };
}

const pastedInto = (text: string, sought: string, replacement: Value): Value =>
  joined(
    text.split(sought).flatMap((piece, at) => (at > 0 ? [replacement, constant(piece)] : [constant(piece)])),
  );

const joinedWith = (list: Value, separator?: Value): Value =>
  list.items ? joined(list.items, textOf(separator) || ' ') : { parts: list.parts };

function resultOfFunction({ path, args, named }: Call): Value | undefined {
  const [first = HARMLESS, ...rest] = args;
  if (CONVERTERS.test(path))
    return first.members ? { parts: [first.members] } : { parts: first.parts, items: first.items };
  if (CONCATENATORS.test(path)) return joined(args);
  if (FORMATTERS.test(path)) {
    const [template = HARMLESS, ...values] = first.path?.startsWith('Locale.') ? rest : args;
    return formatted(template, { args: values, named }, path.startsWith('Message') ? BRACES : PLACEHOLDER);
  }
  if (LISTS.test(path)) return appended(listOf([]), args);
  if (EMPTY_LISTS.test(path)) return listOf(first.items ?? []);
  if (BUILDERS.test(path)) return joined(args);
  if (path === 'append') return appended(first.items ? first : listOf([first]), rest);
  if (path === 're.sub' && args[2]) return replaced(args[2], args);
  if (path === 'strings.Join') return joinedWith(first, rest[0]);
  if (path === 'String.join') return joinedWith(appended(listOf([]), rest), first);
  if (/^strings\.Replace(All)?$/.test(path)) return replaced(first, rest);
  return undefined;
}

export const APPENDS = /^(append|push|add|addAll|extend|WriteString|write)$/;

function resultOfMethod(name: string, receiver: Value, call: Call): Value | undefined {
  const [first = HARMLESS, second] = call.args;
  const isText = !receiver.items && receiver.parts.some((part) => typeof part === 'string');
  if (APPENDS.test(name) || name === 'concat') return appended(receiver, call.args);
  if (name === 'join') return isText ? joinedWith(first, receiver) : joinedWith(receiver, call.args[0]);
  if (name === 'format' && isText) return formatted(receiver, call, BRACES);
  // What passes a filter may have passed an allow-list.
  if (name === 'filter' && first.path !== 'Boolean') return HARMLESS;
  if (name === 'formatted') return formatted(receiver, call);
  if (/^replace(All|First)?$/.test(name)) return replaced(receiver, call.args);
  if (KEEPS_TEXT.test(name) && !receiver.members) return { parts: receiver.parts, items: receiver.items };
  if (name === 'split' && isText) return { parts: receiver.parts };
  if (/^(get|getOrDefault)$/.test(name)) {
    // Flask's `args.get('page', type=int)`
    if (call.named.has('type')) return HARMLESS;
    const found = receiver.fields?.get(textOf(first)) ?? memberOf(receiver, textOf(first));
    return second ? either(found, second) : found;
  }
  return undefined;
}

/** What a call gives, as far as the standard libraries' names tell. */
export function resultOf(name: string, receiver: Value | undefined, call: Call): Value {
  const known = resultOfFunction(call) ?? (receiver && resultOfMethod(name, receiver, call));
  if (known) return known;
  if (SANITISER.test(name) || NOT_TEXT.test(name) || SETTINGS.test(call.path)) return HARMLESS;
  return receiver ? memberOf(receiver, name) : UNKNOWN;
}
