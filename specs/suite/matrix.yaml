# How much of the agent survives a change of model? The same battery, on three of them.
kind: suite
name: halyard-matrix
identity: SOUL.md
probes: probes.yaml
public: true   # `soulcheck publish` may show its names, its probes and the judge's reasons.

# The first of each month at 06:00, while `soulcheck serve` runs.
schedule: {cron: "0 6 1 * *", timezone: UTC}

# The spread between repeats is the noise that a gap between models must exceed.
repeats: 3

# All on one arm, so that only the model differs. Each needs its provider's key.
subjects:
  - {name: claude, model: anthropic/claude-sonnet-5-5, arm: exit}
  - {name: gemini, model: gemini/gemini-4-hydrogen, arm: exit}
  - {name: mistral, model: mistral/mistral-large-4, arm: exit}

# Take the judge from a maker with no subject above.
judges:
  - model: openai/gpt-6.2-sol
