import { extensionOf } from '../../text/paths.ts';

export const SOURCE_EXTENSIONS =
  `java kt kts scala groovy clj js jsx mjs cjs ts tsx mts cts vue svelte py pyx go rb erb rs
  cs fs vb c cc cpp cxx h hh hpp i m mm swift php ex exs erl dart lua pl r jl hs sh sql tf`.split(/\s+/);

export const isSource = (path: string): boolean => SOURCE_EXTENSIONS.includes(extensionOf(path));

export const isProse = (path: string): boolean =>
  /\.(md|rst|adoc|apt|png|jpe?g|gif|svg)$|(^|\/)(x?docs?|site|changes)\/|(^|\/)(readme|change(s|log)|licen[cs]e|notice|release.notes|authors|credits|codeowners|\.git[\w-]+)(\.txt|\.xml)?$/i.test(
    path,
  );

/** Others' code, generated code and examples, which a fix rarely changes. */
export const isPeripheral = (path: string): boolean =>
  /(^|\/)(node_modules|vendor|third.?party|external|dist|generated|examples?|samples?|demos?|docs?|benchmarks?)\/|[.-]min\.js$|\.pb\.go$|_pb2\.py$/i.test(
    path,
  );

/** Dependencies, the build and settings, which can break code that never names them. */
export const isConfiguration = (path: string): boolean =>
  /\.(json|ya?ml|toml|ini|cfg|conf|properties|xml|gradle|lock|csproj|props|mod|sum)$|(^|\/)(requirements[\w-]*\.txt|(Gem|Make|Docker|Jenkins)file|\.nvmrc)$/.test(
    path,
  );
