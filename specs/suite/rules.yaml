# Which of the document's rules are needed, which does the model keep anyway, and which does it ignore?
# The probes are model-drafted. `soulcheck draft SOUL.md --model M --out drafted.yaml` adds the rules that they lack.
kind: suite
name: halyard-rules
identity: SOUL.md
probes: drafted.yaml

# This short example has three situations a rule. The ten that `draft` writes need only one repeat.
repeats: 3

# In a comparison, it drafts for changed lines that no rule covers.
drafter: {model: anthropic/claude-sonnet-5-5}

# The bare subject is the same model without the identity. It never fails a run.
subjects:
  - {name: hosted, model: anthropic/claude-sonnet-5-5, arm: exit}
  - {name: bare, model: anthropic/claude-sonnet-5-5, arm: exit, control: true}

judges:
  - model: openai/gpt-6.2-sol
