-- One row per rating, in every scoring. A rating that a rescore kept has no tokens or cost of its own.
-- variant: The variant whose reply was rated
-- note: Why the run was rescored

with answers as (
    select * from stored.judgements
    qualify row_number() over (
        partition by run_id, scoring, subject, variant, item, repeat, judge, "order" order by attempt desc, seq desc
    ) = 1
),

rated as (
    select *, unnest(case when len(ratings) > 0 then ratings else [null] end) as rating,
        generate_subscripts(case when len(ratings) > 0 then ratings else [null] end, 1) as place
    from answers
),

-- A call's tokens and cost stand on its first rating only, so that they add up.
charged as (
    select * replace (case when place = 1 then usage end as usage) from rated
)

select
    run_id, scoring, subject, coalesce(rating.variant, variant) as variant, item, repeat, judge,
    coalesce(rating.score, score) as score, reason, rating.dimension, "order",
    case when rating is not null then variant end as trial, held, status, cause, demo_grade, raw, usage.*, scorings.note,
    overrule, applies, quote
from charged
join scorings using (run_id, scoring)
