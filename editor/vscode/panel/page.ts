/** Runs in the panel's page. Whatever the hub or its model said enters it as text. */
import type { Latitude } from '../../../schemas/editor.ts';
import type { Action, PanelState } from './messages.ts';

declare function acquireVsCodeApi(): { postMessage(message: Action | 'loaded'): void };
const vscode = acquireVsCodeApi();

const STOPS: { latitude: Latitude; label: string; hint: string }[] = [
  { latitude: 'tidy', label: 'Tidy only', hint: 'Layout, local names and comments' },
  { latitude: 'simplify', label: 'Simplify', hint: 'Less repetition and nesting, with the same algorithms' },
  { latitude: 'optimize', label: 'Optimize', hint: 'Faster or simpler, with the same behaviour' },
  { latitude: 'rewrite', label: 'Rewrite', hint: 'Any design that keeps the behaviour and the signatures' },
];

function find<Found extends HTMLElement>(selector: string): Found {
  const found = document.querySelector<Found>(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return found;
}

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const slider = find<HTMLInputElement>('[type=range]');
const instruction = find<HTMLInputElement>('[type=text]');
let shown: PanelState | undefined;

function ask(afresh: boolean): void {
  const wishes = {
    latitude: shown?.wishes.latitude && STOPS[slider.valueAsNumber]?.latitude,
    instruction: instruction.hidden ? undefined : instruction.value.trim(),
  };
  vscode.postMessage({ type: 'ask', wishes, afresh });
}

function markStop(): void {
  for (const [place, stop] of [...find('#stops').children].entries())
    stop.classList.toggle('chosen', place === slider.valueAsNumber);
  slider.ariaValueText = STOPS[slider.valueAsNumber]?.label ?? null;
}

/** In a report, a part between backticks is code, and nothing else is markup. */
const prose = (className: string, text: string) =>
  element(
    'p',
    className,
    ...text.split(/`([^`\n]+)`/).map((part, place) => (place % 2 ? element('code', '', part) : part)),
  );

function link(label: string, action: Action): HTMLElement {
  const button = element('button', 'link', label);
  button.onclick = () => vscode.postMessage(action);
  return button;
}

function said({ waiting, failure, proposal, files }: PanelState): HTMLElement[] {
  if (waiting) return [element('p', 'quiet', waiting), element('div', 'progress')];
  const problems = [
    ...(failure ? [failure] : []),
    ...files.flatMap(({ name, conflict }) =>
      conflict ? `${name} ${conflict}, so this cannot be applied. Ask again.` : [],
    ),
  ].map((text) => element('p', 'problem', text));
  if (!proposal) return problems;
  const links = [
    ...files.map(({ name, note }, file) =>
      link(note ? `${name} (${note})` : name, { type: 'preview', file }),
    ),
    link(`Trace ${proposal.trace_id.slice(0, 8)}`, { type: 'trace' }),
  ];
  return [
    ...problems,
    prose('quiet', proposal.title),
    prose('', proposal.explanation),
    element('p', 'links', ...links),
  ];
}

function show(state: PanelState): void {
  const { heading, wishes, waiting, awaitsPreview, canApply } = state;
  find('main').hidden = false;
  find('h1').textContent = heading;
  find('#said').replaceChildren(...said(state));

  find('#latitude').hidden = !wishes.latitude;
  slider.valueAsNumber = Math.max(
    0,
    STOPS.findIndex(({ latitude }) => latitude === wishes.latitude),
  );
  markStop();
  instruction.hidden = wishes.instruction === undefined;
  if (heading !== shown?.heading || wishes.instruction !== shown.wishes.instruction)
    instruction.value = wishes.instruction ?? '';

  find('#preview').hidden = !awaitsPreview;
  find('#apply').hidden = awaitsPreview;
  find<HTMLButtonElement>('#apply').disabled = !canApply;
  find('#discard').textContent = waiting ? 'Cancel' : 'Discard';
  shown = state;
}

for (const [place, { label, hint }] of STOPS.entries()) {
  const stop = Object.assign(element('span', '', label), { title: hint });
  stop.onclick = () => {
    slider.valueAsNumber = place;
    ask(false);
  };
  find('#stops').append(stop);
}
slider.oninput = markStop;
slider.onchange = () => ask(false);
find('form').onsubmit = (event) => {
  event.preventDefault();
  ask(true);
};
find('#preview').onclick = () => vscode.postMessage({ type: 'preview', file: 0 });
find('#apply').onclick = () => vscode.postMessage({ type: 'apply' });
find('#discard').onclick = () => vscode.postMessage({ type: 'discard' });
window.addEventListener('message', ({ data }: MessageEvent<PanelState>) => show(data));
vscode.postMessage('loaded');
