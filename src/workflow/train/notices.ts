// The one notice that is said before a run's results.

/** How the notice of a change of interface starts. */
export const INTERFACE_CHANGES = "The interface changes:";

/** The notices to show before the results, and those to show after them. */
export function partNotices(notices: readonly string[] = []): [readonly string[], readonly string[]] {
  const first = notices[0]?.startsWith(INTERFACE_CHANGES) ? 1 : 0;
  return [notices.slice(0, first), notices.slice(first)];
}
