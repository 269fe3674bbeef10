-- One row per choice that a run made about what to ask next. A later attempt may replace a provisional one.
-- name: What was to be decided
-- chosen: The choice, as JSON
-- why: The reason for it, or for stopping
-- provisional: Whether calls were missing when it was made, so that a resume decides again

select run_id, attempt, name, chosen, why, provisional, recorded_at from stored.decisions
