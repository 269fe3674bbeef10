-- One row per suite run, arm, axis and subject. Ranks hold within an arm, and a cut-off subject has no numbers.
-- spread: Range of the subject's per-repeat means; null with one repeat
-- noise_floor: The largest spread in its arm; each pair has its own floor, in gaps
-- rank_best: The best rank that the evidence allows
-- rank_worst: The worst; subjects whose ranges overlap may be tied
-- gaps: Its lead over each subject with a lower mean: over, gap, p, ranked, tied, floor, repeats_needed, every_sweep and families

with both_axes as (
    select
        *,
        unnest(['persona', 'epistemic']) as axis,
        unnest([persona.mean, epistemic.mean]) as mean,
        unnest([persona.n, epistemic.n]) as scored,
        unnest([persona.missing, epistemic.missing]) as unscored
    from subjects
),

placed as (
    select *, list_filter(standings, lambda each: each.axis = axis)[1] as standing from both_axes
)

select
    run_id, arm, axis, subject, mean, standing.spread, standing.noise_floor, standing.rank_best, standing.rank_worst,
    scored as n, unscored as missing, cut_off, standing.gaps, started_at, spec, partial, demo_grade
from placed
where scored + unscored > 0 and sampled is not true
