const isOnButton = ({ target }: Event) => target instanceof Element && !!target.closest('main button');

function ignore(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

/** A double click or a held key is one press. By its second half, the button may have become another. */
export function ignoreRepeatedPresses(): void {
  addEventListener('click', (event) => event.detail > 1 && isOnButton(event) && ignore(event), true);
  addEventListener(
    'keydown',
    (event) => event.repeat && event.key === 'Enter' && isOnButton(event) && ignore(event),
    true,
  );
}
