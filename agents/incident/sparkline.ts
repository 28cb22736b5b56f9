const BARS = '▁▂▃▄▅▆▇█';
const WIDTH = 40;

export function sparkline(values: number[], hasMoved: boolean): string {
  const width = Math.min(WIDTH, values.length);
  const edge = (bar: number) => Math.floor((bar * values.length) / width);
  const means = Array.from({ length: width }, (_, bar) => {
    const part = values.slice(edge(bar), edge(bar + 1));
    return part.reduce((sum, value) => sum + value / part.length, 0);
  });
  const [low, high] = [Math.min(...means), Math.max(...means)];
  // Noise around a steady level should look steady.
  const range = Math.max(high - low, hasMoved ? 0 : Math.abs(high) / 4) || 1;
  return means.map((mean) => BARS[Math.round(((mean - low) / range) * (BARS.length - 1))]).join('');
}
