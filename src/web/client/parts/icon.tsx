const PATHS = {
  check: 'M3.5 8.5l3 3 6-7',
  cross: 'M4.5 4.5l7 7m0-7l-7 7',
  dash: 'M4.5 8h7',
  plus: 'M8 3v10M3 8h10',
  arrow: 'M3 8h10M9 4l4 4-4 4',
  chevron: 'M6 4l4 4-4 4',
  gate: 'M8 2l6 6-6 6-6-6z',
  pause: 'M6 4.5v7m4-7v7',
  alert: 'M8 4v4.5M8 11.5v.1',
  later: 'M4 8h.1M8 8h.1M12 8h.1',
  search: 'M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0zM10.5 10.5l3 3',
  chart: 'M3.5 13V9M8 13V3.5M12.5 13V6.5',
  file: 'M4 2.5h5l3 3v8H4zM9 2.5v3h3',
};

export type IconName = keyof typeof PATHS;

/** An icon with no `title` is hidden from screen readers. */
export function Icon({ name, title }: { name: IconName; title?: string }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" role="img" aria-label={title} aria-hidden={!title}>
      <path d={PATHS[name]} />
    </svg>
  );
}
