import { Search as SearchIcon } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { Form, useSearchParams } from 'react-router';
import { PAGES } from '../../schemas/api/pages.ts';

export function Search() {
  const input = useRef<HTMLInputElement>(null);
  const sought = useSearchParams()[0].get('q') ?? '';

  useEffect(() => {
    function focusOnSlash(event: KeyboardEvent) {
      if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      input.current?.select();
    }
    document.addEventListener('keydown', focusOnSlash);
    return () => document.removeEventListener('keydown', focusOnSlash);
  }, []);

  return (
    <Form action={PAGES.traces} className="search" role="search">
      <SearchIcon />
      <input
        key={sought}
        ref={input}
        type="search"
        name="q"
        defaultValue={sought}
        aria-label="Find a trace"
        placeholder="Trace, #34, SHOP-12, commit, job#5"
        autoComplete="off"
        spellCheck={false}
      />
      <kbd>/</kbd>
    </Form>
  );
}
