const EXPLORE_QUERY = /"expr":\s*("(?:[^"\\]|\\.)*")/;

function inExplore(pane: string | null): string | undefined {
  const quoted = EXPLORE_QUERY.exec(pane ?? '')?.[1];
  try {
    return quoted && JSON.parse(quoted);
  } catch {
    return undefined;
  }
}

/**
 * The rule's expression in an alert's `generatorURL`. Mimir's and Cortex's link is relative, VictoriaMetrics's UI
 * has its parameters in the fragment, and a link to Grafana's Explore has the expression inside JSON.
 */
export function expressionIn(link: string | null | undefined): string | undefined {
  const parameters = new URLSearchParams(link?.replace(/^[^?]*/, '').replace(/#[^?]*\??/, '&'));
  return parameters.get('g0.expr') || inExplore(parameters.get('left') ?? parameters.get('panes'));
}
