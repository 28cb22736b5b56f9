import { Search as SearchIcon } from 'lucide-react';
import { useEffect, useLayoutEffect, useRef } from 'react';
import { Form } from 'react-router';
import { PAGES } from '../../schemas/api/pages.ts';
import { useFilter } from '../parts/filters.tsx';

export function Search() {
  const input = useRef<HTMLInputElement>(null);
  const [[sought], [project]] = [useFilter('q'), useFilter('project')];

  // The box follows the address, but stays the same element, and so keeps the focus.
  useLayoutEffect(() => {
    if (input.current) input.current.value = sought;
  }, [sought]);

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
        ref={input}
        type="search"
        name="q"
        aria-label="Find a trace"
        placeholder="#34, SHOP-12, commit, job or URL"
        autoComplete="off"
        spellCheck={false}
      />
      {project && <input type="hidden" name="project" value={project} />}
      <kbd>/</kbd>
    </Form>
  );
}
