const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18";

/** Strokes on a grid of 24. */
const PATHS = {
  alert: "M12 4 2.5 20h19zM12 10v4.5M12 17.3v.2",
  attach:
    "m19 11-7.5 7.5a4.6 4.6 0 0 1-6.5-6.5l7.5-7.5a3 3 0 0 1 4.3 4.3l-7.3 7.3a1.5 1.5 0 0 1-2.1-2.1L14 7.4",
  back: "M19 12H5m6-6-6 6 6 6",
  book: "M12 6c-2-1.5-5-2-8-1.5v14c3-.5 6 0 8 1.5 2-1.5 5-2 8-1.5v-14c-3-.5-6 0-8 1.5zm0 0v14",
  check: "m5 12.5 4.5 4.5L19 7.5",
  chevron: "m9 6 6 6-6 6",
  clock: `${RING}M12 7v5l3 2`,
  close: "M6 6l12 12M18 6 6 18",
  compare: "M4 8h15m-4-4 4 4-4 4M20 16H5m4-4-4 4 4 4",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  cross: `${RING}M9 9l6 6m0-6-6 6`,
  cut: "M4 6h16M4 11h16M4 17h3m3.5 0h3m3.5 0h3",
  data: "M5 6c0-3.5 14-3.5 14 0s-14 3.5-14 0v12c0 3.5 14 3.5 14 0V6M5 12c0 3.5 14 3.5 14 0",
  download: "M12 4v11m-5-5 5 5 5-5M5 20h14",
  edit: "M4 20h4L19.5 8.5l-4-4L4 16zM13 7l4 4",
  empty: `${RING}M8 12h8`,
  file: "M6 3h8l5 5v13H6zM14 3v5h5",
  half: `${RING}M12 3v18`,
  info: `${RING}M12 11v5.5M12 7.7v.2`,
  left: "M3 5h18v14H3zM9 5v14",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  model: "M7 7h10v10H7zM10 3v4m4-4v4m-4 10v4m4-4v4M3 10h4m-4 4h4m10-4h4m-4 4h4",
  offline: "M9 3v5m6-5v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4",
  play: "M7 4.5v15L19 12z",
  plus: "M12 5v14M5 12h14",
  question: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 16.7v.2`,
  retry: "M4 12a8 8 0 1 0 2.5-5.8L4 8.5M4 4v4.5h4.5",
  right: "M3 5h18v14H3zM15 5v14",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M15.5 15.5 20 20",
  send: "M12 19V5m-6 6 6-6 6 6",
  shield: "M12 3 4.5 6v6c0 4.5 3 7.5 7.5 9 4.5-1.5 7.5-4.5 7.5-9V6zM8.5 12l2.5 2.5 4.5-5",
  spinner: "M12 3a9 9 0 1 0 9 9",
  stop: "M6.5 6.5h11v11h-11z",
  trash: "M4 7h16M9 7V4h6v3M6.5 7l1 13h9l1-13",
  upload: "M12 15V4M7 9l5-5 5 5M5 20h14",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
