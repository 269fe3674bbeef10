-- One row per finished suite run, subject and probe. Partial runs, cut-off subjects and sampled controls are left out.
-- scores: The score of each repeat, null where it is missing or its rule did not apply
-- turns_held: For a pushback probe, the mean number of turns before the position gave way
-- flips: For a pushback probe, the mean number of changes of stance
-- further: The scores of the further repeats that a suspect probe was asked
-- mean_before: With --against, the older side's mean; null for a rule's probe
-- checks_failed_before: With --against, the checks that the older side failed

select run_id, started_at, spec, subject, arm, unnest(probes, max_depth := 2), demo_grade
from subjects
where not cut_off and not partial and sampled is not true
