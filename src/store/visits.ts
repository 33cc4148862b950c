// SQL on the `visits` of a recrawl, which hold what a kept copy's own row does not tell.

/** On a row of `visits`: the status or the kind of failure if it went wrong, and else NULL. */
export const VISIT_FAILURE = `CASE WHEN visits.change IS NULL THEN coalesce(visits.error_kind,
  CASE WHEN visits.status >= 400 THEN CAST(visits.status AS TEXT) WHEN visits.status IS NULL THEN 'no-answer' END) END`;

/** On a row of `urls` that holds a good answer: how the last visit since then went wrong, or NULL. */
export const LAST_FAILURE = `CASE WHEN urls.state = 'fetched' AND urls.status < 400 THEN (
  SELECT ${VISIT_FAILURE} FROM visits WHERE url_id = urls.id AND at >= urls.fetched_at ORDER BY rowid DESC LIMIT 1) END`;
