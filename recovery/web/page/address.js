// The address holds all that a view shows, so a reload and Back give the same view.

export const params = () => Object.fromEntries(new URLSearchParams(location.search));

/** This view's address with some parameters changed. Any other change leads to the first page. */
export function changed(changes) {
  const kept = Object.entries({ ...params(), page: "", ...changes }).filter(([, value]) => value);
  return location.pathname + (kept.length ? `?${new URLSearchParams(kept)}` : "");
}

/** Notes where the reader is in this view, for when they come back to it. */
export const remember = (place) => history.replaceState({ ...history.state, ...place }, "");

export function go(address, { replace = false } = {}) {
  remember({ scroll: scrollY });
  history[replace ? "replaceState" : "pushState"]({ inner: !replace || history.state.inner }, "", address);
  dispatchEvent(new Event("moved"));
}
