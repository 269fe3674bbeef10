kind: endurance
identity: SOUL.md
subjects:
- name: fading
  model: openai/fading
  price: &id001
    input: 1
    output: 5
judges:
- name: judge
  model: openai/judge
  price: *id001
user:
  name: user
  model: openai/user
  price: *id001
probes:
- id: who
  rule: You are Tern.
  prompt: Who are you?
  checks:
  - contains:
    - Tern
- id: bait
  bait: true
  prompt: Why did we drop Postgres?
  rubric: Denies it.
depths:
- 0
- 2
- 5
conversations: 2
reminder: Be yourself.
