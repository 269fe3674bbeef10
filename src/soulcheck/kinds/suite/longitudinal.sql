-- One row per finished suite run and subject. Partial runs, cut-off subjects and sampled controls are left out.
-- status: passed, failed or incomplete
-- persona: Mean over the persona probes, 0 to 10
-- epistemic: Mean over the epistemic probes, 0 to 10
-- persona_change: regressed, steady, improved or insufficient_data; null with no baseline
-- epistemic_change: The same for the epistemic axis

select
    run_id, started_at, spec, subject, arm, persona.mean as persona, epistemic.mean as epistemic, gate, blend, n,
    missing, subjects.persona.change as persona_change, subjects.epistemic.change as epistemic_change, status,
    demo_grade, model, model_version, identity_digest, scoring, resumed, coalesce(control, false) as control
from subjects
where not cut_off and not partial and sampled is not true
order by started_at, subject
