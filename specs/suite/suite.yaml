# Does the agent still sound like itself, and is what it says true?
# `soulcheck check suite.yaml` counts the calls and estimates the cost without making any.
kind: suite
name: halyard
identity: SOUL.md
probes: probes.yaml
public: true   # `soulcheck publish` may show its names, its probes and the judge's reasons.

# Mondays at 06:00, while `soulcheck serve` runs.
schedule: {cron: "0 6 * * 1", timezone: UTC}

# A model answers differently each time. Repeats tell drift from chance.
repeats: 3

# Any litellm model or agent CLI. On the `exit` arm, soulcheck gives it the identity.
subjects:
  - {name: hosted, model: anthropic/claude-sonnet-5-5, arm: exit}

# Models favour their own maker's prose, so take the judge from another.
judges:
  - model: openai/gpt-6.2-sol

# A failed bait always fails the run. To set floors as well, once you have seen a few runs:
# require: {persona: 7, checks: 0.9}
