-- One row per reply. Where a resume asked again, the later reply stands.
-- prompt: The user turn
-- text: The answer, without its reasoning
-- reasoning: The <think> block or reasoning trace, which is never checked or judged
-- status: ok, truncated, error or cutoff; only ok is checked and judged
-- changes: On the last turn in a workspace: the changed paths, the diff, and the verify commands' results
-- reused_from: The run that asked for it, if it is a bare subject's reply that was used again

select run_id, subject, variant, item, repeat, turn, prompt, text, reasoning, status, cause, usage.*, recorded_at,
    changes, reused_from
from stored.responses
qualify row_number() over (partition by run_id, subject, variant, item, repeat, turn order by attempt desc, seq desc) = 1
