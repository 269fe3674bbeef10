-- One row per drafting run and section that the drafter was asked about.
-- section: The section, (baits), (reworded), or a rule whose probes were replaced
-- drafted: Whether its answer could be read
-- rules: The rules and facts that got probes
-- probes: Their ids
-- dropped: What could not be used, and why
-- no_rules: The passages that the drafter took for no rule
-- reworded: The rules whose probes were given their new words
-- replaced: The probes that never applied, and were commented out

select run_id, started_at, spec, subject, section, drafted, rules, probes, dropped, no_rules, reworded, replaced, cause
from stored.draft_results
join standing using (run_id, scoring)
qualify attempt = max(attempt) over (partition by run_id)
