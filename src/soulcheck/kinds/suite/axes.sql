-- One row per suite run, subject and axis. A subject that was cut off has no mean, and a sampled control no row.
-- low: Lower end of the mean's 95% interval; null with one repeat
-- high: Upper end of that interval

with both_axes as (
    select *, 'persona' as axis, persona as score from subjects
    union all
    select *, 'epistemic', epistemic from subjects
)

select
    run_id, started_at, spec, subject, arm, axis,
    score.mean, score.interval[1] as low, score.interval[2] as high,
    score.n, score.missing, score.change, cut_off, partial, demo_grade
from both_axes
where score.n + score.missing > 0 and sampled is not true
