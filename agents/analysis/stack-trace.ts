import { stripVTControlCharacters } from 'node:util';

/** A place in the code that a stack trace or a compiler names. */
export interface Frame {
  /** As printed, with forward slashes. For the JVM and for .NET without symbols, made from the class's name. */
  file: string;
  line?: number;
  /** The function or method, without its class. */
  symbol?: string;
  /** The full name of a JVM or .NET class, without inner classes. */
  className?: string;
  /** The line of the text that names it, from 0. */
  at: number;
}

/** Longer lines are minified code or data, and would only cost time. */
const LONGEST_LINE = 1000;
const EXTENSION =
  '(?:[cm]?[jt]sx?|vue|svelte|py|pyx|go|rb|rake|erb|rs|java|kts?|scala|groovy|cs|fs|vb|c|cc|cpp|cxx|h|hh|hpp|swift|php|exs?|dart)';

const JVM =
  /(?:^|\s)at (?:[\w.@-]*\/){0,2}([\p{L}\d_$.]+)\.([^.(]+)\(([\p{L}\d_$-]+\.\w+|Unknown Source)(?::(\d+))?\)/u;
const DOTNET = /(?:^|\s)at ([\p{L}\d_.`+<>|[\],]+)\([^()]*\)(?: in (.+):line (\d+)|\s*$)/u;
const PYTHON = /File "([^"]+)", line (\d+)(?:, in (\S+))?/;
const NODE = new RegExp(
  String.raw`(?:^|\s)at (?:(?:async |new )?([^\s()]+)(?: \[as \w+\])? \(|async )?(\S.*\.${EXTENSION})(?:\?[^:]*)?:(\d+):\d+\)?(?: \{)?\s*$`,
);
/** `file:12`, `file(12,5)`, `file:[12,5]` and `file: (12, 5)`, as compilers and most test runners print. */
const PLACE = new RegExp(
  String.raw`(?<![^\s('"\`[=,])((?:file:\/+)?(?:(?:\/|\d+>)?[A-Za-z]:)?[^\s:('"\`[=,]+\.${EXTENSION})(?::\[?|:? ?\(|:line )(\d+)`,
);

type Place = Omit<Frame, 'at'>;

function placeOf(file: string, line?: string, symbol?: string): Place {
  const plain = file
    .replace(/^(?:file:\/\/|webpack(?:-internal)?:\/\/[^/]*\/|https?:\/\/[^/]*\/)/, '')
    // Maven puts a slash before a drive, and MSBuild the number of a project.
    .replace(/^(?:\/|\d+>)(?=[A-Za-z]:)/, '')
    .replace(/\\+/g, '/')
    .replaceAll('%20', ' ')
    .replace(/^(?:\.\.?\/)+/, '');
  const name = symbol?.split(/[.#:]/).at(-1);
  return {
    file: plain,
    ...(/^[1-9]\d{0,8}$/.test(line ?? '') && { line: Number(line) }),
    ...(name && /^[\p{L}_$].{0,300}$/u.test(name) && { symbol: name }),
  };
}

function jvmPlace([, qualified = '', method = '', file = '', line]: string[]): Place {
  const className = qualified.replace(/\$.*/, '');
  const folders = className.split('.');
  const simpleName = folders.pop() ?? '';
  const symbol = method === '<init>' ? simpleName : method.replace(/^lambda\$|\$.*/g, '');
  const path = [...folders, file.includes('.') ? file : `${simpleName}.java`].join('/');
  return { ...placeOf(path, line, symbol), className };
}

function dotnetPlace([, qualified = '', file, line]: string[]): Place {
  // The compiler names an async method or a lambda `Class.<Method>d__3.MoveNext`.
  const names = qualified
    .replace(/[.+]<>\w+|`\d+|\[[^[\]]*\]/g, '')
    .replace(/[.+]<+([^<>]+)>.*/, '.$1')
    .split(/\.+/);
  const symbol = names.pop();
  const className = names.join('.').replace(/\+.*/, '');
  return { ...placeOf(file ?? `${className.replaceAll('.', '/')}.cs`, line, symbol), className };
}

/** Ruby and pytest name the function after the place, Vitest before it, and Go and Rust on the line above. */
function symbolNear(text: string, { index, 0: place }: RegExpExecArray, above: string): string | undefined {
  return (/^: ?in [`']?(?:(?:block|rescue) (?:\(\d+ levels\) )?in )?([\w.#:?!]+)/.exec(
    text.slice(index + place.length),
  ) ??
    /❯ (\S+) $/.exec(text.slice(0, index)) ??
    (/^\s+\S+\.go:\d+(?: \+0x\w+)?\s*$/.test(text)
      ? /\.(\w+)(?:\.func[\d.]+)?\([^()]*\)\s*$/.exec(above)
      : null))?.[1];
}

function placeIn(text: string, above: string): Place | undefined {
  const jvm = JVM.exec(text);
  if (jvm) return jvmPlace(jvm);
  const dotnet = DOTNET.exec(text);
  if (dotnet?.[1]?.includes('.')) return dotnetPlace(dotnet);
  const [, script, scriptLine, scope] = PYTHON.exec(text) ?? [];
  if (script) return placeOf(script, scriptLine, scope);
  const rust = /^\s*\d+: +(?:0x\w+ - )?(.+?)(?:::\{\{closure\}\}|::h[\da-f]{16})*\s*$/.exec(above)?.[1];
  const [, caller, module, moduleLine] = NODE.exec(text) ?? [];
  if (module && !/["']|panicked at /.test(text))
    return placeOf(module, moduleLine, caller ?? (module.endsWith('.rs') ? rust : undefined));
  const place = PLACE.exec(text);
  return place?.[1] ? placeOf(place[1], place[2], symbolNear(text, place, above)) : undefined;
}

/** The frames of the stack traces and compiler errors in a text. Each trace's innermost frame comes first. */
export function parseFrames(text: string): Frame[] {
  const frames: Frame[] = [];
  /** Python prints the innermost frame last, so a traceback's frames wait here until it ends. */
  let traceback: Frame[] = [];
  const endTraceback = () => {
    for (const frame of traceback.reverse()) frames.push(frame);
    traceback = [];
  };

  let above = '';
  for (const [at, raw] of text.split('\n').entries()) {
    const line = raw.length > LONGEST_LINE ? '' : stripVTControlCharacters(raw).trimEnd();
    const place = placeIn(line, above);
    const isPython = place?.file.endsWith('.py');
    if (place ? !isPython : /Traceback \(most recent|^_{3,} [^_ ]/.test(line)) endTraceback();
    if (place) (isPython ? traceback : frames).push({ ...place, at });
    above = line;
  }
  endTraceback();
  return frames;
}
